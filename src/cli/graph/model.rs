//! The instance graph, numbered, as all formats see it.

use std::collections::BTreeSet;
use std::fmt::Display;

use nigari::{Diagnostic, Location, Outcome, Plan, ProviderInstance, ResourceAddress, ResourceInstance};
use nigari_host::internal::{provider_requirements, requirements};
use rustc_hash::FxHashMap;

use super::sets::Sets;

pub struct Graph<'a> {
    /// The resource instances, the provider instances, then the other members of cycles; each part sorted.
    pub nodes: Vec<Node<'a>>,
    pub sets: Sets,
    /// The references that cycles are made of, from the node that waits.
    pub cycle_edges: BTreeSet<(usize, usize)>,
    pub cycles: Vec<&'a Diagnostic>,
    pub diagnostics: Vec<&'a Diagnostic>,
}

pub struct Node<'a> {
    pub address: String,
    pub subject: Subject<'a>,
    /// Its position in [`Graph::sets`].
    pub requires: usize,
    pub provider: Option<usize>,
    pub is_in_cycle: bool,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Resource(&'a ResourceInstance),
    Provider(&'a ProviderInstance),
    /// Anything else that is in a cycle, with the reference by which it waits.
    Member(Option<&'a Location>),
}

#[derive(Clone, Copy)]
pub enum Edge {
    Requirement,
    Provider,
    Cycle,
}

impl Node<'_> {
    pub fn is_placeholder(&self) -> bool {
        matches!(self.subject, Subject::Resource(instance) if instance.address().is_placeholder())
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.subject, Subject::Resource(instance) if instance.outcome() == Outcome::Failed)
    }

    pub fn location(&self) -> Option<Location> {
        match self.subject {
            Subject::Resource(instance) => instance.location(),
            Subject::Provider(instance) => instance.location(),
            Subject::Member(location) => location.cloned(),
        }
    }
}

impl<'a> Graph<'a> {
    pub fn new(plan: &'a Plan) -> Graph<'a> {
        Graph::of(plan, plan.resources().iter().collect(), |_| true)
    }

    /// With these instances, which are sorted, in place of the plan's. It has only the nodes that it `keeps`.
    pub fn of(
        plan: &'a Plan,
        mut resources: Vec<&'a ResourceInstance>,
        keeps: impl Fn(&dyn Display) -> bool,
    ) -> Graph<'a> {
        resources.retain(|instance| keeps(instance.address()));
        // An instance whose choice of provider is unknown has one that no module declares.
        let mut providers: FxHashMap<&str, &ProviderInstance> = FxHashMap::default();
        for provider in plan.providers().iter().chain(resources.iter().map(|it| it.provider())) {
            providers.entry(provider.address()).or_insert(provider);
        }
        let mut providers: Vec<_> = providers.into_values().filter(|it| keeps(&it.address())).collect();
        providers.sort_by_key(|provider| provider.address());

        let required = resources
            .iter()
            .copied()
            .map(requirements)
            .chain(providers.iter().copied().map(provider_requirements));
        let number_of =
            |address: &ResourceAddress| resources.binary_search_by(|it| it.address().cmp(address)).ok();
        let (sets, required) = Sets::new(&Vec::from_iter(required), number_of);
        let node = |address, subject, requires, provider| Node {
            address,
            subject,
            requires,
            provider,
            is_in_cycle: false,
        };
        let mut nodes = Vec::with_capacity(resources.len() + providers.len());
        for &instance in &resources {
            let provider = providers.binary_search_by_key(&instance.provider().address(), |it| it.address());
            let (requires, provider) = (required[nodes.len()], provider.ok().map(|at| resources.len() + at));
            nodes.push(node(instance.address().to_string(), Subject::Resource(instance), requires, provider));
        }
        for instance in providers {
            nodes.push(node(
                instance.address().into(),
                Subject::Provider(instance),
                required[nodes.len()],
                None,
            ));
        }
        let diagnostics = Vec::from_iter(plan.diagnostics());
        let cycles =
            plan.diagnostics().iter().filter(|it| it.cycle_members().any(|member| keeps(&member))).collect();
        let mut graph = Graph { nodes, sets, cycle_edges: BTreeSet::new(), cycles, diagnostics };
        if !graph.cycles.is_empty() {
            graph.mark_cycles();
        }
        graph
    }

    fn mark_cycles(&mut self) {
        let addresses = self.nodes.iter().map(|node| node.address.clone());
        let mut numbers: FxHashMap<String, usize> = addresses.zip(0..).collect();
        for address in
            self.cycles.iter().copied().flat_map(Diagnostic::cycle_members).collect::<BTreeSet<_>>()
        {
            let number = *numbers.entry(address.to_owned()).or_insert(self.nodes.len());
            match self.nodes.get_mut(number) {
                Some(node) => node.is_in_cycle = true,
                None => {
                    let (address, subject) = (address.to_owned(), Subject::Member(None));
                    self.nodes.push(Node {
                        address,
                        subject,
                        requires: 0,
                        provider: None,
                        is_in_cycle: true,
                    });
                }
            }
        }
        for edge in self.cycles.iter().copied().flat_map(Diagnostic::cycle_edges) {
            if let (Some(&from), Some(&to)) = (numbers.get(edge.from()), numbers.get(edge.to())) {
                self.cycle_edges.insert((from, to));
                if let Subject::Member(location @ None) = &mut self.nodes[from].subject {
                    *location = edge.location();
                }
            }
        }
    }

    /// The points to draw beside the nodes. They are numbered after those.
    pub fn junctions(&self) -> impl Iterator<Item = usize> {
        let sets = self.sets.is_junction.iter().zip(self.nodes.len()..);
        sets.filter_map(|(is_junction, number)| is_junction.then_some(number))
    }

    /// Each node or junction that this one leads to, once.
    pub fn edges_from(&self, from: usize) -> impl Iterator<Item = (usize, Edge)> {
        let (ends, provider) = match self.nodes.get(from) {
            Some(node) => (self.sets.ends(node.requires), node.provider),
            None => (self.sets.ends_of_junction(from - self.nodes.len()), None),
        };
        let ends = ends.nodes.into_iter().chain(ends.sets.into_iter().map(|set| self.nodes.len() + set));
        let ordinary = ends.map(|to| (to, Edge::Requirement)).chain(provider.map(|to| (to, Edge::Provider)));
        let in_cycle = self.cycle_edges.range((from, 0)..(from + 1, 0)).map(|(_, to)| (*to, Edge::Cycle));
        ordinary.filter(move |(to, _)| !self.cycle_edges.contains(&(from, *to))).chain(in_cycle)
    }
}
