//! The graph as a Mermaid flowchart. An arrow leads from a node to what it requires.

use std::io::{self, Write};

use super::model::{Edge, Graph, Subject};
use crate::cli::text::Plain;

pub fn write(out: &mut impl Write, graph: &Graph<'_>) -> io::Result<()> {
    writeln!(out, "flowchart RL")?;
    writeln!(out, "  classDef placeholder stroke-dasharray: 5 4")?;
    writeln!(out, "  classDef cycle stroke: red, stroke-width: 2px")?;
    for (number, node) in graph.nodes.iter().enumerate() {
        let (opening, closing) = match node.subject {
            Subject::Resource(_) => ("[", "]"),
            Subject::Provider(_) => ("{{", "}}"),
            Subject::Member(_) => ("([", "])"),
        };
        writeln!(out, "  n{number}{opening}\"{}\"{closing}", escaped(&node.address))?;
        for (applies, class) in [(node.is_placeholder(), "placeholder"), (node.is_in_cycle, "cycle")] {
            if applies {
                writeln!(out, "  class n{number} {class}")?;
            }
        }
    }
    for junction in graph.junctions() {
        writeln!(out, "  n{junction}((\" \"))")?;
    }
    for from in (0..graph.nodes.len()).chain(graph.junctions()) {
        for (to, edge) in graph.edges_from(from) {
            let arrow = match edge {
                Edge::Requirement => "-->",
                Edge::Provider => "-.->",
                Edge::Cycle => "==>|cycle|",
            };
            writeln!(out, "  n{from} {arrow} n{to}")?;
        }
    }
    Ok(())
}

/// A label is read as HTML, Markdown and directives, so only what is harmless in all of them stays as it is.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = Plain(text).to_string().chars().collect();
    let is_word =
        |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|it| it.is_alphanumeric());
    let mut label = String::with_capacity(text.len());
    for (at, &character) in characters.iter().enumerate() {
        let is_harmless = match character {
            '.' | '-' | '[' | ']' | '/' => true,
            // Within a word it does not start emphasis.
            '_' => is_word(at.checked_sub(1)) && is_word(Some(at + 1)),
            _ => character.is_alphanumeric(),
        };
        match character {
            _ if is_harmless => label.push(character),
            '"' => label.push_str("#quot;"),
            _ => label.push_str(&format!("#{};", u32::from(character))),
        }
    }
    label
}
