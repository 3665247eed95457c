//! The graph as one page that needs no network.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;

use nigari::{InstanceKey, ModuleAddress, ResourceMode, Value};
use serde::Serialize;

use super::depth::depths;
use super::model::{Graph, Node, Subject};
use crate::cli::json::write_line;
use crate::cli::text::{Palette, Plain, some_of, write_attributes, write_diagnostic, write_excerpt};

const MARKUP: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 4] = [
    include_str!("page/layout.js"),
    include_str!("page/stage.js"),
    include_str!("page/panel.js"),
    include_str!("page/page.js"),
];

/// A longer value is cut, so that a few large ones do not make the page slow.
const LONGEST_VALUE: usize = 8 << 10;
const NO_COLOR: Palette = Palette { has_color: false };

/// `layout.js` describes these records for the script.
#[derive(Serialize)]
struct Page<'a> {
    title: String,
    groups: Vec<Group>,
    nodes: Vec<PageNode>,
    sets: Vec<Vec<[usize; 2]>>,
    includes: Vec<&'a [usize]>,
    cycles: Vec<(usize, usize)>,
    diagnostics: Vec<(bool, String)>,
}

#[derive(Serialize)]
struct Group {
    label: String,
    address: String,
    parent: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageNode {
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
}

pub fn write(out: &mut impl Write, graph: &Graph<'_>, directory: &Path) -> io::Result<()> {
    let places: Vec<_> = graph.nodes.iter().map(place_of).collect();
    let (groups, group_of) = groups(places.iter().map(|(module, ..)| module));
    let described = graph.nodes.iter().zip(&places).zip(depths(graph));
    let nodes = described.map(|((node, (module, block, key)), depth)| PageNode {
        group: group_of.get(module).copied().unwrap_or_default(),
        block: Plain(block).to_string(),
        key: key.to_string(),
        kind: kind_of(node),
        depth,
        requires: node.requires,
        provider: node.provider,
        is_placeholder: node.is_placeholder(),
        is_in_cycle: node.is_in_cycle,
        has_failed: node.has_failed(),
        waits_for: match node.subject {
            Subject::Resource(instance) => some_of(BTreeSet::from_iter(instance.waits_for()).into_iter()),
            _ => String::new(),
        },
        source: node
            .location()
            .map(|it| text_of(|out| write_excerpt(out, &it, NO_COLOR)))
            .unwrap_or_default(),
        value: value_of(node).as_ref().map(value_text).unwrap_or_default(),
    });
    let diagnostics = graph.diagnostics.iter();
    let name = std::path::absolute(directory).ok().and_then(|path| Some(path.file_name()?.to_owned()));
    let page = Page {
        title: Plain(&name.unwrap_or_else(|| directory.into()).to_string_lossy()).to_string(),
        groups,
        nodes: nodes.collect(),
        sets: graph.sets.all.iter().map(|set| runs(&set.nodes)).collect(),
        includes: graph.sets.all.iter().map(|set| &set.sets[..]).collect(),
        cycles: graph.cycle_edges.iter().copied().collect(),
        diagnostics: diagnostics
            .map(|it| (it.is_error(), text_of(|out| write_diagnostic(out, it, NO_COLOR))))
            .collect(),
    };
    // Without a `<`, nothing in the data can end its element.
    let data = text_of(|out| write_line(out, &page)).replace('<', "\\u003c");
    writeln!(out, "{MARKUP}<style>\n{STYLE}</style>")?;
    writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
    writeln!(out, "<script type=\"module\">\n{}</script>", SCRIPTS.concat())
}

/// The instances of a block are neighbours, so a set that holds them all is short.
fn runs(sorted: &[usize]) -> Vec<[usize; 2]> {
    sorted.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[0] + run.len()]).collect()
}

fn text_of(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    _ = write(&mut text);
    String::from_utf8_lossy(text.trim_ascii_end()).into_owned()
}

/// A node's module, its name in that module, and its key.
fn place_of<'a>(node: &'a Node<'_>) -> (ModuleAddress, &'a str, InstanceKey) {
    let (module, key) = match node.subject {
        Subject::Resource(instance) => {
            (instance.address().module().clone(), instance.address().key().clone())
        }
        _ => {
            let starts = node.address.rmatch_indices('.').map(|(at, _)| &node.address[..at]);
            (starts.filter_map(|start| start.parse().ok()).next().unwrap_or_default(), InstanceKey::None)
        }
    };
    let name = node.address.strip_prefix(&format!("{module}.")).unwrap_or(&node.address);
    (module, name.strip_suffix(&key.to_string()).unwrap_or(name), key)
}

/// What can be folded, each before its parts: the module instances, and the calls that have several.
fn groups<'a>(
    used: impl Iterator<Item = &'a ModuleAddress>,
) -> (Vec<Group>, BTreeMap<&'a ModuleAddress, usize>) {
    let used = BTreeSet::from_iter(used).into_iter();
    let modules =
        BTreeSet::from_iter(used.flat_map(|module| std::iter::successors(Some(module), |it| it.parent())));
    let call_of = |module: &'a ModuleAddress| Some((module.parent()?, module.steps().last()?.0));
    let mut calls: BTreeMap<_, (usize, Option<usize>)> = BTreeMap::new();
    for call in modules.iter().copied().filter_map(call_of) {
        calls.entry(call).or_default().0 += 1;
    }
    let mut groups = vec![Group { label: "Root module".into(), address: String::new(), parent: None }];
    let mut positions = BTreeMap::new();
    for module in modules {
        let (Some(caller), Some((name, key))) = (module.parent(), module.steps().last()) else { continue };
        let mut parent = Some(positions.get(caller).copied().unwrap_or_default());
        if let Some((2.., call_group)) = calls.get_mut(&(caller, name)) {
            if call_group.is_none() {
                *call_group = Some(groups.len());
                let address = caller.child(name, InstanceKey::None).to_string();
                groups.push(Group { label: format!("module.{name}"), address, parent });
            }
            parent = *call_group;
        }
        positions.insert(module, groups.len());
        groups.push(Group { label: format!("module.{name}{key}"), address: module.to_string(), parent });
    }
    (groups, positions)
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
