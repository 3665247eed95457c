//! How one update differs from the last that its host was told of.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use nigari_host::internal::Placer;
use nigari_questions::{Delta, Instances, News};

use crate::{Change, Diagnostic, Error, ResourceAddress, ResourceInstance, Value};

/// What an [`Update`](crate::Update) found, against the last one whose changes were given. A clone is O(1).
#[derive(Clone)]
pub struct Changes(Arc<Record>);

#[derive(Default)]
struct Record {
    diagnostics: Vec<Diagnostic>,
    instances: Vec<ResourceInstance>,
    removed: Vec<ResourceAddress>,
    previous: BTreeMap<ResourceAddress, ResourceInstance>,
    leftovers: Vec<Change>,
    former_leftovers: Vec<Change>,
    nodes_run: usize,
}

impl Changes {
    /// All the errors and warnings that there are now, as [`Plan::diagnostics`](crate::Plan::diagnostics) has them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The instances and placeholders that are new, or whose value, outcome, provider instance or
    /// [change](ResourceInstance::change) is another one, sorted by address. The first time, that is all of them.
    pub fn instances(&self) -> &[ResourceInstance] {
        &self.0.instances
    }

    /// The instances and placeholders that are gone, sorted.
    pub fn removed(&self) -> &[ResourceAddress] {
        &self.0.removed
    }

    /// What an instance that differs, or is gone, was before.
    pub fn previous(&self, address: &ResourceAddress) -> Option<&ResourceInstance> {
        self.0.previous.get(address)
    }

    /// Against a state, what becomes of the objects that no instance has, where that is new or different: each is
    /// deleted, forgotten or deferred. They are sorted as [`Plan::changes`](crate::Plan::changes) are.
    pub fn leftovers(&self) -> &[Change] {
        &self.0.leftovers
    }

    /// What was to become of the objects that are left over no more, sorted. An instance has them, or they have moved.
    pub fn former_leftovers(&self) -> &[Change] {
        &self.0.former_leftovers
    }

    /// How many times this update had a node work out an answer.
    pub fn nodes_run(&self) -> usize {
        self.0.nodes_run
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Changes");
        fields.field("instances", &self.instances()).field("removed", &self.removed());
        fields.field("leftovers", &self.leftovers()).field("former_leftovers", &self.former_leftovers());
        fields.field("diagnostics", &self.diagnostics()).finish_non_exhaustive()
    }
}

/// The instances and the leftovers as the host last heard of them.
#[derive(Default)]
pub(super) struct Baseline {
    instances: HashMap<ResourceAddress, ResourceInstance>,
    /// By their addresses and their deposed keys.
    leftovers: BTreeMap<(ResourceAddress, Option<String>), Change>,
    /// What gives them the places that they had then.
    placer: Option<Placer>,
    is_in_step: bool,
}

impl Baseline {
    pub fn advance(&mut self, delta: Delta) -> Result<Changes, Error> {
        let News { instances, leftovers, nodes_run } = delta.take_news(&mut self.is_in_step)?;
        let mut news = match instances {
            Instances::Some(news) => news,
            Instances::All(all) => {
                let mut news = HashMap::<_, _>::from_iter(self.instances.keys().map(|it| (it.clone(), None)));
                news.extend(all.into_iter().map(|it| (it.address().clone(), Some(it))));
                news.into_iter().collect()
            }
        };
        news.sort_by(|a, b| a.0.cmp(&b.0));
        let mut then = std::mem::replace(&mut self.placer, delta.placer());
        let mut record = Record { diagnostics: delta.diagnostics, nodes_run, ..Record::default() };
        for (address, instance) in news {
            let previous = match &instance {
                Some(instance) => self.instances.insert(address.clone(), instance.clone()),
                None => self.instances.remove(&address),
            };
            match (instance, &previous) {
                (None, None) => {}
                (Some(instance), Some(previous)) if !differ(previous, &instance) => continue,
                (Some(instance), _) => {
                    record.instances.push(placed(instance, &mut self.placer, Placer::instance))
                }
                (None, Some(_)) => record.removed.push(address.clone()),
            }
            record.previous.extend(previous.map(|it| (address, placed(it, &mut then, Placer::instance))));
        }
        let slot = |it: &Change| (it.address().clone(), it.deposed().map(String::from));
        let leftovers = leftovers.into_iter().map(|it| (slot(&it), it)).collect();
        let mut former = std::mem::replace(&mut self.leftovers, leftovers);
        for (slot, change) in &self.leftovers {
            if former.remove(slot).is_none_or(|previous| do_otherwise(&previous, change)) {
                record.leftovers.push(placed(change.clone(), &mut self.placer, Placer::change));
            }
        }
        record.former_leftovers =
            former.into_values().map(|it| placed(it, &mut then, Placer::change)).collect();
        Ok(Changes(Arc::new(record)))
    }
}

fn placed<T>(it: T, placer: &mut Option<Placer>, place: fn(&mut Placer, T) -> T) -> T {
    match placer {
        Some(placer) => place(placer, it),
        None => it,
    }
}

fn are_same(one: &Value, other: &Value) -> bool {
    let bare = |value: &Value| nigari_values::Value::from(value.clone()).untracked();
    bare(one).is_identical(&bare(other))
}

fn differ(one: &ResourceInstance, other: &ResourceInstance) -> bool {
    one.outcome() != other.outcome()
        || one.provider().address() != other.provider().address()
        || !are_same(one.planned(), other.planned())
        || !are_same(one.value(), other.value())
        || one.change().zip(other.change()).is_some_and(|(one, other)| do_otherwise(&one, &other))
}

fn do_otherwise(one: &Change, other: &Change) -> bool {
    fn facts(it: &Change) -> impl PartialEq {
        let why = (it.reason(), it.triggered_by(), it.replace_paths(), it.deferral());
        (it.action(), why, it.is_undecided(), it.has_failed(), it.previous_address())
    }
    let values = [Change::before, Change::importing].map(|value| (value(one), value(other)));
    facts(one) != facts(other)
        || values.iter().any(|(one, other)| match (one, other) {
            (Some(one), Some(other)) => !are_same(one, other),
            _ => one.is_some() != other.is_some(),
        })
}
