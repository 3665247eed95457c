//! The graph as one page that needs no network.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use nigari::{Diagnostic, ResourceMode, Value};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::depth::depths;
use super::errors::errors_of_nodes;
use super::groups::{Group, groups, place_of};
use super::model::{Graph, Node, Subject};
use crate::cli::json::write_line;
use crate::cli::output::text_of;
use crate::cli::text::{Palette, Plain, some_of, write_attributes, write_diagnostic, write_excerpt};

const MARKUP: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 7] = [
    include_str!("page/layout.js"),
    include_str!("page/canvas.js"),
    include_str!("page/stage.js"),
    include_str!("page/labels.js"),
    include_str!("page/search.js"),
    include_str!("page/panel.js"),
    include_str!("page/page.js"),
];

/// A longer value is cut, so that a few large ones do not make the page slow.
const LONGEST_VALUE: usize = 8 << 10;
const NO_COLOR: Palette = Palette { has_color: false };

/// The graphs of one stack or several. `layout.js` describes these records for the script.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    title: String,
    groups: Vec<Group>,
    nodes: Vec<PageNode>,
    sets: Vec<Vec<[usize; 2]>>,
    includes: Vec<Vec<usize>>,
    cycles: Vec<Cycle>,
    diagnostics: Vec<(bool, String)>,
    pub verdict: Option<String>,
    pub warnings: Vec<String>,
    pub other_changes: Vec<String>,
}

#[derive(Serialize)]
struct Cycle {
    members: Vec<usize>,
    references: Vec<(usize, usize)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageNode {
    group: usize,
    block: String,
    key: String,
    kind: &'static str,
    depth: usize,
    requires: usize,
    provider: Option<usize>,
    is_placeholder: bool,
    is_in_cycle: bool,
    has_failed: bool,
    waits_for: String,
    source: String,
    value: String,
    errors: Vec<usize>,
    status: String,
    change: String,
}

impl PageNode {
    /// The change takes the place of the value, since it withholds what is secret on either side.
    pub fn show_change(&mut self, status: String, change: String) {
        (self.status, self.change, self.value) = (status, change, String::new());
    }
}

impl Page {
    /// It is named after a folder.
    pub fn new(directory: &Path) -> Page {
        let name = std::path::absolute(directory).ok().and_then(|path| Some(path.file_name()?.to_owned()));
        let title = Plain(&name.unwrap_or_else(|| directory.into()).to_string_lossy()).to_string();
        Page { title, groups: vec![Group::new("Stacks".into(), String::new(), None)], ..Page::default() }
    }

    /// `stack` is given for one of several. The nodes that it gives are in the graph's order.
    pub fn add(&mut self, graph: &Graph<'_>, stack: Option<&str>) -> &mut [PageNode] {
        let places: Vec<_> = graph.nodes.iter().map(place_of).collect();
        let (groups, group_of) = groups(places.iter().map(|(module, ..)| module));
        let first_group = self.add_groups(groups, stack);
        let (first_node, first_set, first_error) =
            (self.nodes.len(), self.sets.len(), self.diagnostics.len());
        let described = graph.nodes.iter().zip(&places).zip(depths(graph)).zip(errors_of_nodes(graph));
        self.nodes.extend(
            described.map(|(((node, (module, block, key)), depth), errors)| PageNode {
                group: first_group + group_of.get(module).copied().unwrap_or_default(),
                block: Plain(block).to_string(),
                key: key.to_string(),
                kind: kind_of(node),
                depth,
                requires: first_set + node.requires,
                provider: node.provider.map(|it| first_node + it),
                is_placeholder: node.is_placeholder(),
                is_in_cycle: node.is_in_cycle,
                has_failed: node.has_failed(),
                waits_for: match node.subject {
                    Subject::Resource(instance) => {
                        some_of(BTreeSet::from_iter(instance.waits_for()).into_iter())
                    }
                    _ => String::new(),
                },
                source: node
                    .location()
                    .map(|it| text_of(|out| write_excerpt(out, &it, NO_COLOR)))
                    .unwrap_or_default(),
                value: value_of(node).as_ref().map(value_text).unwrap_or_default(),
                errors: errors.into_iter().map(|it| first_error + it).collect(),
                status: String::new(),
                change: String::new(),
            }),
        );
        for set in &graph.sets.all {
            self.sets.push(runs(&set.nodes, first_node));
            self.includes.push(set.sets.iter().map(|it| first_set + it).collect());
        }
        let members = graph.nodes.iter().zip(first_node..).filter(|(node, _)| node.is_in_cycle);
        let numbers = FxHashMap::from_iter(members.map(|(node, number)| (node.address.as_str(), number)));
        let number_of = |address: &str| numbers.get(address).copied();
        self.cycles.extend(graph.cycles.iter().map(|cycle| {
            let references =
                cycle.cycle_edges().iter().filter_map(|it| number_of(it.from()).zip(number_of(it.to())));
            Cycle {
                members: cycle.cycle_members().filter_map(number_of).collect(),
                references: references.collect(),
            }
        }));
        graph.diagnostics.iter().for_each(|it| self.add_diagnostic(it, stack));
        &mut self.nodes[first_node..]
    }

    /// Gives the number of the first.
    fn add_groups(&mut self, mut groups: Vec<Group>, stack: Option<&str>) -> usize {
        let Some(stack) = stack.map(|name| Plain(name).to_string()) else {
            self.groups = groups;
            return 0;
        };
        let first = self.groups.len();
        for group in &mut groups {
            match &mut group.parent {
                Some(parent) => *parent += first,
                None => (group.label, group.parent) = (stack.clone(), Some(0)),
            }
            group.stack.clone_from(&stack);
        }
        self.groups.extend(groups);
        first
    }

    /// `place` says where it is from, if that is not plain.
    pub fn add_diagnostic(&mut self, diagnostic: &Diagnostic, place: Option<&str>) {
        let heading = place.map(|place| format!("In {}:\n", Plain(place))).unwrap_or_default();
        let text = text_of(|out| write_diagnostic(out, diagnostic, NO_COLOR));
        self.diagnostics.push((diagnostic.is_error(), heading + &text));
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        // Without a `<`, nothing in the data can end its element.
        let data = text_of(|out| write_line(out, self)).replace('<', "\\u003c");
        writeln!(out, "{MARKUP}<style>\n{STYLE}</style>")?;
        writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
        writeln!(out, "<script type=\"module\">\n{}</script>", SCRIPTS.concat())
    }
}

/// The instances of a block are neighbours, so a set that holds them all is short.
fn runs(sorted: &[usize], first: usize) -> Vec<[usize; 2]> {
    sorted.chunk_by(|a, b| a + 1 == *b).map(|run| [first + run[0], first + run[0] + run.len()]).collect()
}

fn kind_of(node: &Node<'_>) -> &'static str {
    match node.subject {
        Subject::Resource(instance) => match instance.address().mode() {
            ResourceMode::Data => "data",
            ResourceMode::Ephemeral => "ephemeral",
            _ => "resource",
        },
        Subject::Provider(_) => "provider",
        Subject::Member(_) => "member",
    }
}

/// A provider's configuration holds credentials that nothing need have marked, so it is left out.
fn value_of(node: &Node<'_>) -> Option<Value> {
    if let Subject::Resource(instance) = node.subject { instance.shown() } else { None }
}

fn value_text(value: &Value) -> String {
    let mut buffer = [0; LONGEST_VALUE];
    let mut cursor = io::Cursor::new(&mut buffer[..]);
    let set = value.entries().filter(|(_, part)| !part.is_null());
    let is_whole = write_attributes(&mut cursor, set, 0, NO_COLOR).is_ok();
    let length = cursor.position() as usize;
    String::from_utf8_lossy(buffer[..length].trim_ascii_end()).into_owned()
        + if is_whole { "" } else { "…" }
}
