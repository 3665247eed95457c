//! The graph as JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};

use nigari::{Diagnostic, Location};
use serde::{Serialize, Serializer};

use super::model::{Graph, Node, Subject};
use crate::cli::json::{FORMAT_VERSION, write_line};

#[derive(Serialize)]
struct Document<'a> {
    format_version: &'a str,
    resource_instances: Vec<ResourceEntry<'a>>,
    provider_instances: Vec<ProviderEntry<'a>>,
    cycles: Vec<CycleEntry<'a>>,
    diagnostics: &'a [&'a Diagnostic],
}

#[derive(Serialize)]
struct ResourceEntry<'a> {
    #[serde(flatten)]
    node: NodeEntry<'a>,
    provider: &'a str,
    placeholder: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for: Option<Vec<String>>,
}

#[derive(Serialize)]
struct ProviderEntry<'a> {
    #[serde(flatten)]
    node: NodeEntry<'a>,
    provider_name: &'a str,
}

#[derive(Serialize)]
struct NodeEntry<'a> {
    address: &'a str,
    requires: Requirements<'a>,
    in_cycle: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<Location>,
}

#[derive(Serialize)]
struct CycleEntry<'a> {
    members: Vec<&'a str>,
    edges: Vec<EdgeEntry<'a>>,
}

#[derive(Serialize)]
struct EdgeEntry<'a> {
    from: &'a str,
    to: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<&'a Location>,
}

/// Spelt out only as it is written, since all of them together can be as many as the nodes squared.
struct Requirements<'a>(&'a Graph<'a>, &'a Node<'a>);

impl Serialize for Requirements<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Requirements(graph, node) = self;
        let others =
            graph.sets.members(node.requires).into_iter().map(|required| &graph.nodes[required].address);
        serializer.collect_seq(others.filter(|address| !std::ptr::eq(*address, &node.address)))
    }
}

pub fn write(out: &mut impl Write, graph: &Graph<'_>) -> io::Result<()> {
    let mut document = Document {
        format_version: FORMAT_VERSION,
        resource_instances: Vec::new(),
        provider_instances: Vec::new(),
        cycles: graph.cycles.iter().copied().map(cycle_entry).collect(),
        diagnostics: &graph.diagnostics,
    };
    for node in &graph.nodes {
        let (address, requires) = (&node.address, Requirements(graph, node));
        let entry = NodeEntry { address, requires, in_cycle: node.is_in_cycle, range: node.location() };
        match node.subject {
            Subject::Resource(instance) => {
                let awaited =
                    || BTreeSet::from_iter(instance.waits_for()).iter().map(ToString::to_string).collect();
                let (provider, placeholder) = (instance.provider().address(), node.is_placeholder());
                let waits_for = placeholder.then(awaited);
                document.resource_instances.push(ResourceEntry {
                    node: entry,
                    provider,
                    placeholder,
                    waits_for,
                });
            }
            Subject::Provider(instance) => {
                let provider_name = instance.provider().source();
                document.provider_instances.push(ProviderEntry { node: entry, provider_name });
            }
            Subject::Member(_) => {}
        }
    }
    write_line(out, &document)
}

fn cycle_entry(cycle: &Diagnostic) -> CycleEntry<'_> {
    let edges = cycle.cycle_edges().iter();
    CycleEntry {
        members: Vec::from_iter(cycle.cycle_members()),
        edges: edges
            .map(|edge| EdgeEntry { from: edge.from(), to: edge.to(), range: edge.location() })
            .collect(),
    }
}
