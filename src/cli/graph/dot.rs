//! The graph for Graphviz. An arrow leads from a node to what it requires.

use std::io::{self, Write};

use super::model::{Edge, Graph, Subject};
use crate::cli::text::Plain;

pub fn write(out: &mut impl Write, graph: &Graph<'_>) -> io::Result<()> {
    writeln!(out, "digraph nigari {{\n  rankdir = RL;\n  node [shape = box, fontname = \"sans-serif\"];")?;
    for (number, node) in graph.nodes.iter().enumerate() {
        let shape = match node.subject {
            Subject::Provider(_) => ", shape = hexagon",
            Subject::Member(_) => ", shape = ellipse",
            Subject::Resource(_) if node.is_placeholder() => ", style = dashed",
            Subject::Resource(_) => "",
        };
        let color = if node.is_in_cycle { ", color = red, fontcolor = red" } else { "" };
        writeln!(out, "  n{number} [label = \"{}\"{shape}{color}];", escaped(&node.address))?;
    }
    for junction in graph.junctions() {
        writeln!(out, "  n{junction} [shape = point];")?;
    }
    for from in (0..graph.nodes.len()).chain(graph.junctions()) {
        for (to, edge) in graph.edges_from(from) {
            let style = match edge {
                Edge::Requirement => "",
                Edge::Provider => " [style = dotted, color = gray]",
                Edge::Cycle => " [color = red, penwidth = 2]",
            };
            writeln!(out, "  n{from} -> n{to}{style};")?;
        }
    }
    writeln!(out, "}}")
}

/// In a label, a backslash starts an escape and an ampersand an entity.
fn escaped(text: &str) -> String {
    Plain(text).to_string().replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
