//! Which files of a directory belong to its module, and finding what each declares.

use std::sync::Arc;

use nigari_hcl_parser::{Parsed, Shift, Skimmed, Statement, Words, parse_statement, skim};
use nigari_model::{ResourceMode, SourceFile};
use nigari_values::ArcStr;
use rustc_hash::FxHashSet;

use crate::references::Keyed;
use crate::written::Unparsed;
use crate::{Crew, Options};

/// Each extension, with the one that hides it.
const EXTENSIONS: [(&str, Option<&str>); 4] =
    [(".tf", Some(".tofu")), (".tf.json", Some(".tofu.json")), (".tofu", None), (".tofu.json", None)];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    /// The usual declarations are left unparsed until each is compiled, so that no tree is kept.
    Skim,
    Whole,
}

pub(crate) struct File<'a> {
    pub source: &'a SourceFile,
    pub is_override: bool,
    /// All but `headings`. Its spans count from the start of the file.
    pub parsed: Parsed,
    /// In source order.
    pub headings: Vec<(Heading, Unparsed<'a>)>,
}

/// What a text that is not parsed yet declares.
#[derive(PartialEq)]
pub(crate) enum Heading {
    Variable(ArcStr),
    Local(ArcStr),
    Output(ArcStr),
    Call(ArcStr),
    Resource((ResourceMode, ArcStr, ArcStr)),
}

/// The names that are loaded, out of a directory's sorted names and in the same order.
pub fn module_files(names: &[String]) -> Vec<String> {
    let present: FxHashSet<&str> = names.iter().map(String::as_str).collect();
    let is_loaded = |name: &&String| {
        let is_hidden_by = |stem: &str, extension: &str| present.contains(&*format!("{stem}{extension}"));
        !name.starts_with('.')
            && split(name).is_some_and(|(stem, rival)| !rival.is_some_and(|rival| is_hidden_by(stem, rival)))
    };
    names.iter().filter(is_loaded).cloned().collect()
}

/// A name without its extension, and the extension that would hide it.
fn split(name: &str) -> Option<(&str, Option<&'static str>)> {
    EXTENSIONS.iter().find_map(|(extension, rival)| Some((name.strip_suffix(extension)?, *rival)))
}

pub(crate) fn is_override(name: &str) -> bool {
    let stem = split(name).map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

pub(crate) fn read_all<'a>(
    files: &'a [(ArcStr, Arc<SourceFile>)],
    reading: Reading,
    options: &Options,
    crew: Crew<'_>,
) -> Vec<File<'a>> {
    let depth = options.limits.nesting_depth();
    crew.map(files.iter().collect(), || (), |(), _, (name, source)| read(name, source, reading, depth))
}

fn read<'a>(name: &str, source: &'a SourceFile, reading: Reading, depth: usize) -> File<'a> {
    let (is_override, is_json) = (is_override(name), name.ends_with(".json"));
    let may_skim = reading == Reading::Skim && !is_json && !is_override && !source.is_damaged;
    may_skim.then(|| skimmed(source, depth)).flatten().unwrap_or_else(|| {
        let parsed = source.parse(is_json, depth);
        File { source, is_override, parsed, headings: Vec::new() }
    })
}

fn skimmed(source: &SourceFile, depth: usize) -> Option<File<'_>> {
    let mut file = File { source, is_override: false, parsed: Parsed::default(), headings: Vec::new() };
    let mut type_name = ArcStr::new();
    skim(&source.text, depth, |block| {
        if let Some(heading) = heading(block, &mut type_name) {
            file.headings.push((heading, Unparsed::new(source, block.span, Keyed::of_skimmed(block))?));
        } else if block.kind == "locals" && block.labels.is_empty() && block.is_only_arguments {
            file.headings.reserve(block.arguments.len());
            for &(name, span) in &block.arguments {
                file.headings.push((Heading::Local(name.into()), Unparsed::new(source, span, Keyed::No)?));
            }
        } else {
            let statement =
                parse_statement(source.text.get(block.span.range())?, depth, &mut Words::default());
            let Some(Statement::Block(mut parsed)) = statement else { return None };
            Shift::Forward(block.span.start).block(&mut parsed);
            file.parsed.body.blocks.push(parsed);
        }
        Some(())
    })?;
    Some(file)
}

impl Keyed {
    pub fn of_skimmed(block: &Skimmed<'_>) -> Keyed {
        let has = |wanted| block.arguments.iter().any(|(name, _)| *name == wanted);
        Keyed::by(has("count"), has("for_each"))
    }
}

/// Only for a header that needs no check and no normalizing. Neighbours share `type_name` where they can.
pub(crate) fn heading(block: &Skimmed<'_>, type_name: &mut ArcStr) -> Option<Heading> {
    let is_plain = |label: &&str| {
        label.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
    };
    let mut resource = |mode, own_type: &str, name: &str| {
        if *type_name != own_type {
            *type_name = own_type.into();
        }
        Heading::Resource((mode, type_name.clone(), name.into()))
    };
    Some(match (block.kind, &block.labels[..]) {
        (_, labels) if !labels.iter().all(is_plain) => return None,
        ("variable", &[name]) => Heading::Variable(name.into()),
        ("output", &[name]) => Heading::Output(name.into()),
        ("module", &[name]) => Heading::Call(name.into()),
        ("resource", &[own_type, name]) => resource(ResourceMode::Managed, own_type, name),
        ("data", &[own_type, name]) => resource(ResourceMode::Data, own_type, name),
        ("ephemeral", &[own_type, name]) => resource(ResourceMode::Ephemeral, own_type, name),
        _ => return None,
    })
}
