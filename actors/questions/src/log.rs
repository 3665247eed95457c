//! What the nodes on one thread have found.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use nigari_host::internal::{CheckRecord, DiagnosticRecord, Item, Schemas};
use nigari_host::{Change, ProviderInstance, ResourceInstance};
use nigari_model::{CheckStatus, ModuleAddress, Owner, Problem, Severity, Sources, Span, Topic};
use nigari_nodes::{Effects, Family, Finding, Group, Name, Node};
use nigari_runtime::{NodeId, Nodes};
use nigari_values::Value;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Log {
    pub problems: Problems,
    /// Blocks that pass the node limit on their own.
    pub oversized: Vec<Problem>,
    pub checks: Vec<CheckRecord>,
    pub instances: Vec<ResourceInstance>,
    pub leftovers: Vec<Change>,
    pub finished: usize,
    pub placeholders: usize,
    pub providers: Vec<ProviderInstance>,
    pub modules: Vec<Arc<Family>>,
    pub schemas: Vec<(ModuleAddress, Schemas)>,
    /// By their positions in the root module.
    pub outputs: Vec<(u32, Value)>,
    pub null_outputs: Vec<(ModuleAddress, u32)>,
    pub items: Vec<Item>,
}

impl Log {
    /// Takes all that a node adds to the result, and does nothing else: a workspace records it again for each plan.
    pub fn record(
        &mut self,
        group: &Group,
        node: NodeId,
        effects: Effects,
    ) -> impl IntoIterator<Item = Nodes> + use<> {
        let Effects { problems, checks, finding, to_check, .. } = effects;
        if !(problems.is_empty() && checks.is_empty()) {
            self.add(group.node(node), problems, checks);
        }
        // Its position is today's, though the effects may be from before an edit.
        let output = || match group.node(node) {
            Node::Declared(frame, Owner::Output(at)) => Some((frame.address.clone(), at)),
            _ => None,
        };
        match finding {
            Some(Finding::Instance { instance, .. }) => self.add_instance(instance),
            Some(Finding::Provider(record)) => self.providers.push(record.into()),
            Some(Finding::Output(value)) => self.outputs.extend(output().map(|(_, at)| (at, value))),
            Some(Finding::NullOutput) => self.null_outputs.extend(output()),
            Some(Finding::Expansion { modules, .. }) => self.modules.extend(modules),
            Some(Finding::Schemas(module, schemas)) => self.schemas.push((module, *schemas)),
            Some(Finding::Oversized(problem)) => self.oversized.push(*problem),
            Some(Finding::Items(items)) => self.items.extend(items),
            Some(Finding::Leftover(change)) => self.leftovers.push(change),
            Some(Finding::Reply(_)) | None => {}
        }
        to_check
    }

    fn add(&mut self, node: Node<'_>, problems: Vec<Problem>, checks: Vec<(CheckStatus, Option<String>)>) {
        if !problems.is_empty() {
            self.problems.add(problems, Some(node.name()).filter(|_| !node.is_hypothetical()));
        }
        if let Some(status) =
            checks.iter().map(|(status, _)| *status).max().filter(|_| !node.is_hypothetical())
        {
            let (name, messages) =
                (node.checked_name(), checks.into_iter().filter_map(|(_, message)| message).collect());
            let (address, Name { module, local, key }) = (name.to_string(), name);
            self.checks.push(CheckRecord { address, module, name: local, key, status, messages });
        }
    }

    fn add_instance(&mut self, instance: ResourceInstance) {
        self.finished += 1;
        self.placeholders += usize::from(instance.address().is_placeholder());
        self.instances.push(instance);
    }

    /// Gives all but the problems, which are copied, since more may be asked about them.
    pub fn take(&mut self) -> Log {
        let kept = Log { problems: self.problems.clone(), finished: self.finished, ..Log::default() };
        std::mem::replace(self, kept)
    }

    pub fn merge(mut self, mut other: Log) -> Log {
        self.problems.merge(other.problems);
        self.oversized.append(&mut other.oversized);
        self.checks.append(&mut other.checks);
        self.instances.append(&mut other.instances);
        self.leftovers.append(&mut other.leftovers);
        self.placeholders += other.placeholders;
        self.providers.append(&mut other.providers);
        self.modules.append(&mut other.modules);
        self.schemas.append(&mut other.schemas);
        self.null_outputs.append(&mut other.null_outputs);
        self.outputs.append(&mut other.outputs);
        self.items.append(&mut other.items);
        self
    }
}

/// Problems, of which those with the same place and cause are one.
#[derive(Clone, Default)]
pub struct Problems(FxHashMap<Cause, Merged>);

/// A problem with no place has only its words to tell it apart, so there the detail counts too.
type Cause = (Option<Span>, Severity, Topic, Option<String>);

#[derive(Clone)]
struct Merged {
    problem: Problem,
    lowest: Option<Name>,
    nodes: usize,
}

impl Merged {
    fn rank(&self) -> impl Ord {
        (self.lowest.is_none(), &self.lowest, &self.problem.detail)
    }
}

impl Problems {
    /// Adds the problems of one node, which has no name if it is no instance.
    pub fn add(&mut self, problems: impl IntoIterator<Item = Problem>, node: Option<Name>) {
        let mut seen = FxHashSet::default();
        for problem in problems {
            let detail = problem.span.is_none().then(|| problem.detail.clone());
            let cause = (problem.span, problem.severity, problem.topic.clone(), detail);
            if seen.insert(cause.clone()) {
                self.insert(
                    cause,
                    Merged { problem, nodes: usize::from(node.is_some()), lowest: node.clone() },
                );
            }
        }
    }

    pub fn merge(&mut self, other: Problems) {
        other.0.into_iter().for_each(|(cause, merged)| self.insert(cause, merged));
    }

    fn insert(&mut self, cause: Cause, new: Merged) {
        match self.0.entry(cause) {
            Entry::Vacant(vacant) => _ = vacant.insert(new),
            Entry::Occupied(mut occupied) => {
                let nodes = occupied.get().nodes + new.nodes;
                if new.rank() < occupied.get().rank() {
                    occupied.insert(new);
                }
                occupied.get_mut().nodes = nodes;
            }
        }
    }

    pub fn into_records(mut self, sources: &Sources) -> impl Iterator<Item = DiagnosticRecord> {
        // A mistake that has come out as an error needs no warning that it might.
        let errors: Vec<Cause> = self.0.keys().filter(|cause| cause.1 == Severity::Error).cloned().collect();
        for (span, _, topic, detail) in errors {
            self.0.remove(&(span, Severity::Warning, topic, detail));
        }
        self.0.into_values().map(|merged| DiagnosticRecord {
            address: merged.lowest.map(|name| name.to_string()).filter(|address| !address.is_empty()),
            others: merged.nodes.saturating_sub(1),
            ..DiagnosticRecord::new(merged.problem, sources)
        })
    }
}
