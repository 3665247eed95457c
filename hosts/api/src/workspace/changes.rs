//! How one update differs from the last that its host was told of.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use nigari_host::internal::Placer;
use nigari_questions::{Delta, Instances};

use crate::{Diagnostic, Error, ResourceAddress, ResourceInstance};

/// What an [`Update`](crate::Update) found, against the last one whose changes were given. A clone is O(1).
#[derive(Clone)]
pub struct Changes(Arc<Record>);

#[derive(Default)]
struct Record {
    diagnostics: Vec<Diagnostic>,
    instances: Vec<ResourceInstance>,
    removed: Vec<ResourceAddress>,
    previous: BTreeMap<ResourceAddress, ResourceInstance>,
    nodes_run: usize,
}

impl Changes {
    /// All the errors and warnings that there are now, as [`Plan::diagnostics`](crate::Plan::diagnostics) has them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The instances and placeholders that are new, or whose value, outcome or provider instance is another one,
    /// sorted by address. The first time, that is all of them.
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

    /// How many times this update had a node work out an answer.
    pub fn nodes_run(&self) -> usize {
        self.0.nodes_run
    }
}

impl fmt::Debug for Changes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Changes");
        fields.field("instances", &self.instances()).field("removed", &self.removed());
        fields.field("diagnostics", &self.diagnostics()).finish_non_exhaustive()
    }
}

/// The instances as the host last heard of them.
#[derive(Default)]
pub(super) struct Baseline {
    instances: HashMap<ResourceAddress, ResourceInstance>,
    /// What gives them the places that they had then.
    placer: Option<Placer>,
    is_in_step: bool,
}

impl Baseline {
    pub fn advance(&mut self, delta: Delta) -> Result<Changes, Error> {
        let (instances, nodes_run) = delta.take_instances(&mut self.is_in_step)?;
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
                (Some(instance), _) => record.instances.push(placed(instance, &mut self.placer)),
                (None, Some(_)) => record.removed.push(address.clone()),
            }
            record.previous.extend(previous.map(|it| (address, placed(it, &mut then))));
        }
        Ok(Changes(Arc::new(record)))
    }
}

fn placed(instance: ResourceInstance, placer: &mut Option<Placer>) -> ResourceInstance {
    match placer {
        Some(placer) => placer.instance(instance),
        None => instance,
    }
}

fn differ(one: &ResourceInstance, other: &ResourceInstance) -> bool {
    let bare = |value: &crate::Value| nigari_values::Value::from(value.clone()).untracked();
    one.outcome() != other.outcome()
        || one.provider().address() != other.provider().address()
        || !bare(one.planned()).is_identical(&bare(other.planned()))
        || !bare(one.value()).is_identical(&bare(other.value()))
}
