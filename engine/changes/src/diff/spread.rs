//! From what differs to all that it affects, the nearest first.

use std::collections::VecDeque;

use nigari_model::{
    FILE_READERS, InstanceKey, ModuleAddress, ModuleTree, ResourceAddress, ResourceMode, writes_file,
};
use nigari_values::{PathStep, Provenance, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interner::{Id, Interner, Reading};
use super::pairing::{Cause, Row};
use super::paths::{self, is_ignored};
use super::{Item, Status, Subject, When};
use crate::declared::{Declaration, block_of, child_named, declaration};
use crate::{Awaited, Reads};

/// What a row can wait for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Signal {
    /// A value in which there is something that differs.
    Value(Id),
    Provider(String),
    AnyProvider,
    AnyMissingCall,
    /// The instance with this address is updated or replaced. With no key, any instance of the resource.
    Trigger(ResourceAddress),
    /// A resource in one module instance has a change of any kind.
    Beside(ResourceAddress),
    /// The same in any instance of its module.
    Anywhere(ResourceAddress),
}

/// Why what seems known of an instance may not be what its readers get.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Taint {
    /// It keeps the old value of an argument, which its readers pass on in turn.
    Ignored,
    /// It is a data source that will not be read until apply, so what holds its result is not known either.
    PutOff,
    /// The path is the same, but not what is in the file.
    File,
}

struct Spread<'s, 'a, 'i> {
    rows: &'s mut [Row<'a>],
    interner: &'s mut Interner<'i>,
    waiting: FxHashMap<Signal, Vec<usize>>,
    /// The values that are known to hold something that differs.
    reached: FxHashSet<Id>,
    queue: VecDeque<usize>,
    derivations: Option<Derivations>,
}

pub(super) fn spread(rows: &mut [Row<'_>], interner: &mut Interner<'_>) {
    let queue: VecDeque<_> = (0..rows.len()).filter(|at| rows[*at].status.is_some()).collect();
    if queue.is_empty() {
        return;
    }
    let (waiting, reached) = Default::default();
    let mut spread = Spread { rows, interner, waiting, reached, queue, derivations: None };
    (0..spread.rows.len()).for_each(|at| spread.enlist(at));
    spread.enlist_reads();
    while let Some(at) = spread.queue.pop_front() {
        spread.pass_on(at);
    }
    for at in 0..spread.rows.len() {
        if spread.rows[at].status == Some(Status::Affected) {
            spread.rows[at].changes = spread.readings(spread.rows[at].item());
        }
    }
}

/// The value with null for what `ignore_changes` covers.
fn heeded(value: &Value, path: &mut Vec<PathStep>, ignored: &[Vec<PathStep>]) -> Value {
    if is_ignored(path, ignored) {
        return Value::NULL;
    }
    if !ignored.iter().any(|it| it.starts_with(path)) || value.may_grow() {
        return value.clone();
    }
    value.map_elements(|at, part| {
        path.push(value.step_to(at));
        let part = heeded(part, path, ignored);
        path.pop();
        part
    })
}

impl Spread<'_, '_, '_> {
    fn wait(&mut self, signal: Signal, row: usize) {
        self.waiting.entry(signal).or_default().push(row);
    }

    fn enlist(&mut self, at: usize) {
        let Some(item) = self.rows[at].after else { return };
        let body =
            item.body.as_ref().map(|body| (heeded(body, &mut Vec::new(), item.ignored()), item.reading()));
        let others = item.settings.iter().map(|it| &it.1).chain(item.repetition.iter().map(|it| &it.1));
        for (value, reading) in body.into_iter().chain(others.map(|it| (it.clone(), Reading::Shape))) {
            let id = value.has_terms().then(|| self.interner.value(&value, When::After, reading));
            if let Some(id) = id.filter(|id| self.interner.has_origin(*id)) {
                self.wait(Signal::Value(id), at);
            }
        }
        if item.is_missing_call() {
            self.wait(Signal::AnyProvider, at);
        }
        let Some(facts) = &item.facts else { return };
        self.wait(facts.provider.clone().map_or(Signal::AnyProvider, Signal::Provider), at);
        for (address, _) in &facts.triggers {
            let key = if *address.key() == InstanceKey::Unknown {
                InstanceKey::None
            } else {
                address.key().clone()
            };
            self.wait(Signal::Trigger(address.with_key(key)), at);
        }
    }

    /// A data source is not read while what it waits for has a change pending.
    fn enlist_reads(&mut self) {
        let Some(root) = self.interner.side(When::After).root else { return };
        let (mut reads, mut awaited) = (None, FxHashMap::<(usize, u32), Vec<Awaited>>::default());
        for at in 0..self.rows.len() {
            let Some(item) = self.rows[at].after else { continue };
            let Some(address) = item.address().filter(|it| it.mode() == ResourceMode::Data) else { continue };
            let Declaration::At(own, index) = declaration(root, address) else { continue };
            let find = || reads.get_or_insert_with(|| Reads::new(root)).awaited(own.id, index).collect();
            for each in &*awaited.entry((own.id, index)).or_insert_with(find) {
                let signal = match each {
                    Awaited::Beside(index) => tree_at(root, address.module())
                        .map(|tree| Signal::Beside(resource_of(tree, *index, address.module().clone()))),
                    Awaited::Elsewhere { calls, resource } => {
                        declared(root, calls, *resource).map(Signal::Anywhere)
                    }
                    Awaited::Unseen => Some(Signal::AnyMissingCall),
                    Awaited::InCycle => None,
                };
                signal.into_iter().for_each(|signal| self.wait(signal, at));
            }
        }
    }

    fn pass_on(&mut self, at: usize) {
        let (subject, status) = (self.rows[at].subject.clone(), self.rows[at].status);
        match &subject {
            Subject::Provider(address) => {
                self.raise(Signal::Provider(address.clone()), at);
                return self.raise(Signal::AnyProvider, at);
            }
            Subject::Call(_) => self.raise(Signal::AnyMissingCall, at),
            Subject::Instance(address) if address.mode() == ResourceMode::Managed => {
                if matches!(status, Some(Status::Changed | Status::Affected)) {
                    self.trigger(address.clone(), at);
                    self.trigger(address.with_key(InstanceKey::None), at);
                }
                self.raise(Signal::Beside(address.with_key(InstanceKey::None)), at);
                self.raise(Signal::Anywhere(block_of(address)), at);
                let ignored = self.rows[at].item().ignored();
                let meets_ignored = |it: &paths::Change| {
                    it.is_ignored || ignored.iter().any(|path| path.starts_with(&it.path))
                };
                if status == Some(Status::Changed) && self.rows[at].changes.iter().any(meets_ignored) {
                    self.taint(at, Taint::Ignored);
                }
            }
            Subject::Instance(_) => {}
            _ => return,
        }
        if self.rows[at].address().is_some_and(|it| writes_file(it.mode(), it.type_name())) {
            self.taint(at, Taint::File);
        }
        let mut unvisited = vec![self.interner.origin(&subject)];
        while let Some(id) = unvisited.pop() {
            if self.reached.insert(id) {
                unvisited.extend(self.interner.wholes(id));
                self.raise(Signal::Value(id), at);
            }
        }
    }

    fn raise(&mut self, signal: Signal, cause: usize) {
        for at in self.waiting.remove(&signal).unwrap_or_default() {
            self.affect(at, cause);
            if self.rows[at].item().facts.as_ref().is_some_and(|facts| facts.was_read) {
                self.taint(at, Taint::PutOff);
            }
        }
    }

    fn affect(&mut self, at: usize, direct: usize) {
        if self.rows[at].status.is_some() {
            return;
        }
        let (first, length) = self.rows[direct].cause.map_or((direct, 0), |it| (it.first, it.length));
        self.rows[at].status = Some(Status::Affected);
        self.rows[at].cause = Some(Cause { direct, first, length: length + 1 });
        self.queue.push_back(at);
    }

    /// A trigger on an attribute goes on waiting if that is known to stay as it is.
    fn trigger(&mut self, named: ResourceAddress, cause: usize) {
        let signal = Signal::Trigger(named.clone());
        for at in self.waiting.remove(&signal).unwrap_or_default() {
            let triggers = self.rows[at].item().facts.iter().flat_map(|facts| &facts.triggers);
            let is_named = |it: &ResourceAddress| *it == named || it.covers(&named);
            if triggers.filter(|it| is_named(&it.0)).all(|(_, path)| self.stays(cause, path)) {
                self.wait(signal.clone(), at);
            } else {
                self.affect(at, cause);
            }
        }
    }

    fn stays(&mut self, at: usize, path: &[PathStep]) -> bool {
        let row = &self.rows[at];
        let id = |(item, when): (Option<&Item>, When)| {
            let part = path.iter().try_fold(&item?.facts.as_ref()?.result, |value, step| value.part(step))?;
            let is_sure = !path.is_empty() && part.is_wholly_known() && !part.has_terms();
            is_sure.then(|| self.interner.value(part, when, Reading::Exact))
        };
        let [before, after] = [(row.before, When::Before), (row.after, When::After)].map(id);
        before.is_some() && before == after && row.item().ignored().is_empty()
    }

    /// Affects those that hold what seems known of an instance.
    fn taint(&mut self, first: usize, taint: Taint) {
        let mut derivations = self.derivations.take().unwrap_or_else(|| Derivations::of(self.rows));
        let mut unvisited = VecDeque::from([first]);
        while let Some(cause) = unvisited.pop_front() {
            let Some(address) = self.rows[cause].address().cloned() else { continue };
            for at in derivations.take_readers(&address, taint) {
                if taint == Taint::File && !self.may_read_file(at) {
                    continue;
                }
                self.affect(at, cause);
                let was_read = self.rows[at].item().facts.as_ref().is_some_and(|facts| facts.was_read);
                unvisited.extend((taint != Taint::File || was_read).then_some(at));
            }
        }
        self.derivations = Some(derivations);
    }

    /// Any other that is given a path sees no change unless it is given a digest too.
    fn may_read_file(&self, at: usize) -> bool {
        let reads = |it: &ResourceAddress| {
            FILE_READERS.iter().any(|reader| (reader.0, reader.1) == (it.mode(), it.type_name()))
        };
        self.rows[at].address().is_some_and(reads) || self.rows[at].item().is_missing_call()
    }

    /// The arguments through which an item is affected.
    fn readings(&mut self, item: &Item) -> Vec<paths::Change> {
        let settings =
            item.repetition.iter().map(|(name, value)| (vec![name.as_str().into()], value.clone(), true));
        let arguments = paths::arguments(item).into_iter().map(|(path, value)| (path, value, false));
        let mut found = Vec::new();
        for (mut path, value, is_setting) in settings.chain(arguments).filter(|it| it.1.has_terms()) {
            let reading = if is_setting { Reading::Shape } else { item.reading() };
            let id = self.interner.value(&heeded(&value, &mut path, item.ignored()), When::After, reading);
            found.extend(self.reached.contains(&id).then(|| paths::of_reading(path, is_setting, &value)));
        }
        found
    }
}

fn resource_of(tree: &ModuleTree, index: u32, module: ModuleAddress) -> ResourceAddress {
    let declared = &tree.module.outline().resources[index as usize];
    ResourceAddress::new(module, declared.mode, &declared.type_name, &declared.name)
}

fn tree_at<'t>(root: &'t ModuleTree, module: &ModuleAddress) -> Option<&'t ModuleTree> {
    module.steps().try_fold(root, |tree, (name, _)| child_named(tree, name))
}

/// The resource to which these calls lead, with no key anywhere.
fn declared(root: &ModuleTree, calls: &[u32], resource: u32) -> Option<ResourceAddress> {
    let (mut tree, mut module) = (root, ModuleAddress::root());
    for call in calls.iter().map(|call| *call as usize) {
        let name = &tree.module.outline().calls[call].name;
        (tree, module) = (child_named(tree, name)?, module.child(name, InstanceKey::None));
    }
    Some(resource_of(tree, resource, module))
}

/// The provenance of the later side's arguments, turned around. Sets are told by their identity.
#[derive(Default)]
struct Derivations {
    leaves: FxHashMap<ResourceAddress, Vec<usize>>,
    wholes: FxHashMap<usize, Vec<usize>>,
    readers: FxHashMap<usize, Vec<usize>>,
    visited: FxHashSet<(usize, Taint)>,
    /// Keeps the identities from being used again.
    sets: Vec<Provenance>,
}

impl Derivations {
    fn of(rows: &[Row<'_>]) -> Derivations {
        let (mut all, mut seen) = (Derivations::default(), FxHashSet::default());
        for (at, item) in rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.after?))) {
            let values = item.body.iter().chain(item.repetition.iter().map(|it| &it.1));
            let set: Provenance = values.map(Value::deep_provenance).collect();
            all.readers.entry(set.identity()).or_default().push(at);
            let mut unvisited = vec![&set];
            while let Some(next) = unvisited.pop() {
                if !seen.insert(next.identity()) {
                    continue;
                }
                if let Some(address) = next.as_origin::<ResourceAddress>() {
                    all.leaves.entry(address.clone()).or_default().push(next.identity());
                }
                for part in next.parts() {
                    all.wholes.entry(part.identity()).or_default().push(next.identity());
                    unvisited.push(part);
                }
            }
            all.sets.push(set);
        }
        all
    }

    /// The rows that derive from an instance, but for those that an earlier call of the same `kind` has given.
    fn take_readers(&mut self, address: &ResourceAddress, kind: Taint) -> Vec<usize> {
        let (mut unvisited, mut found) = (self.leaves.get(address).cloned().unwrap_or_default(), Vec::new());
        while let Some(set) = unvisited.pop() {
            if self.visited.insert((set, kind)) {
                unvisited.extend(self.wholes.get(&set).into_iter().flatten());
                found.extend(self.readers.get(&set).into_iter().flatten());
            }
        }
        found.sort_unstable();
        found
    }
}
