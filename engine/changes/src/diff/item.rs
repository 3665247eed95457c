//! What one side of a diff consists of.

use std::fmt;
use std::sync::Arc;

use nigari_model::{ModuleAddress, ModuleTree, ResourceAddress, Span, without_url_credentials};
use nigari_values::{ArcStr, Flags, PathStep, Value};
use rustc_hash::FxHashMap;

/// What an item is, and its address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subject {
    Instance(ResourceAddress),
    /// An instance of a call whose module is missing or remote.
    Call(ModuleAddress),
    Output(String),
    Provider(String),
    /// Of the provider with this source.
    Version(String),
    Backend,
    /// Into this instance. It is not compared, but shown with that if it is added.
    Import(ResourceAddress),
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Instance(address) | Subject::Import(address) => address.fmt(out),
            Subject::Call(address) => address.fmt(out),
            Subject::Output(name) => write!(out, "output.{name}"),
            Subject::Provider(name) | Subject::Version(name) => out.write_str(name),
            Subject::Backend => out.write_str("backend"),
        }
    }
}

/// One thing to compare, as it is configured. All that is unknown in it has a term, or else counts as different.
#[derive(Clone)]
pub struct Item {
    pub subject: Subject,
    /// Its arguments, or an output's value. A call whose module is loaded has none: its instances speak for it.
    pub body: Option<Value>,
    /// With no schema, a provider is yet to convert the arguments, and these are the names of the nested blocks.
    pub open_blocks: Option<Vec<ArcStr>>,
    /// What is no argument, by name.
    pub settings: Vec<(&'static str, Value)>,
    /// Of a placeholder, what decides each of its unknown keys, the outermost first, with its name.
    pub repetition: Vec<(String, Value)>,
    pub span: Option<Span>,
    pub facts: Option<Box<Facts>>,
}

/// What only a resource instance has.
#[derive(Clone)]
pub struct Facts {
    /// The address of its provider instance, if it is known which that is.
    pub provider: Option<String>,
    pub result: Value,
    /// It is a data source whose result was had, so its readers hold no term of it.
    pub was_read: bool,
    pub ignore_changes: Vec<Vec<PathStep>>,
    pub triggers: Vec<(ResourceAddress, Vec<PathStep>)>,
    pub prevent_destroy: bool,
    pub destroy: bool,
}

impl Item {
    pub fn new(subject: Subject, body: Option<Value>, span: Option<Span>) -> Item {
        let (settings, repetition) = (Vec::new(), Vec::new());
        Item { subject, body, open_blocks: None, settings, repetition, span, facts: None }
    }

    pub(super) fn address(&self) -> Option<&ResourceAddress> {
        if let Subject::Instance(address) = &self.subject { Some(address) } else { None }
    }

    pub(super) fn is_missing_call(&self) -> bool {
        matches!(self.subject, Subject::Call(_)) && self.body.is_some()
    }

    pub(super) fn ignored(&self) -> &[Vec<PathStep>] {
        self.facts.as_ref().map_or(&[], |facts| &facts.ignore_changes)
    }
}

/// The settings of a call.
pub fn source_settings(tree: &ModuleTree, call: u32) -> Vec<(&'static str, Value)> {
    let Some((source, version)) = tree.evaluated_sources.get(&call) else { return Vec::new() };
    let secrecy =
        if without_url_credentials(source) == source.as_str() { Flags::NONE } else { Flags::HIDDEN };
    let version = version.iter().map(|version| ("(version)", Value::string(version.clone())));
    [("(source)", Value::string(source.clone()).flagged(secrecy))].into_iter().chain(version).collect()
}

/// All that one evaluation has to compare.
#[derive(Default)]
pub struct Side<'a> {
    pub(super) items: Vec<&'a Item>,
    /// `None` if the stack does not exist on this side.
    pub(super) root: Option<&'a Arc<ModuleTree>>,
    providers: FxHashMap<&'a str, &'a Item>,
    /// The identifier of each.
    pub(super) imports: FxHashMap<&'a ResourceAddress, &'a Value>,
}

impl<'a> Side<'a> {
    pub fn new(root: &'a Arc<ModuleTree>, mut items: Vec<&'a Item>) -> Side<'a> {
        let mut imports = FxHashMap::default();
        items.retain(|item| {
            let Subject::Import(address) = &item.subject else { return true };
            imports.extend(item.body.iter().map(|id| (address, id)));
            false
        });
        let providers = items.iter().filter_map(|item| match &item.subject {
            Subject::Provider(address) => Some((address.as_str(), *item)),
            _ => None,
        });
        Side { providers: providers.collect(), imports, items, root: Some(root) }
    }

    pub(super) fn provider_of(&self, item: &Item) -> Option<&'a Item> {
        self.providers.get(item.facts.as_ref()?.provider.as_deref()?).copied()
    }
}
