//! The names that a module declares.

use nigari_hcl_parser::{self as ast, Shift};
use nigari_model::{FileId, ProviderSource, ResourceMode, Span, Symbol};
use nigari_values::{ArcStr, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Keyed;
use super::suggestions::Suggestions;
use crate::syntax::Address;

/// The index of a module: all that compiling one declaration may know of the others.
#[derive(Clone, Default)]
pub(crate) struct Names {
    pub variables: FxHashMap<ArcStr, u32>,
    pub locals: FxHashMap<ArcStr, u32>,
    pub calls: FxHashMap<ArcStr, u32>,
    pub resources: FxHashMap<(ResourceMode, ArcStr, ArcStr), u32>,
    /// By the number of the resource.
    pub shapes: Vec<ResourceShape>,
    /// By the number of the call.
    pub call_keys: Vec<Keyed>,
    /// What `required_providers` lists.
    pub providers: FxHashMap<ArcStr, ProviderSource>,
    /// The words of the text that an error hides.
    skipped: FxHashSet<Box<str>>,
    /// An error hides a whole file, which may hold any word.
    pub lacks_file: bool,
    /// The kinds of top-level block that we do not know, and the names that those blocks may declare.
    unknown_kinds: FxHashSet<ArcStr>,
    unknown_names: FxHashSet<Box<str>>,
    /// By type and name.
    pub actions: FxHashMap<(ArcStr, ArcStr), Keyed>,
    /// The evaluation is partial and the module asks for a newer release, whose additions are then unknown.
    pub is_lenient: bool,
    /// Where the parser skipped text, in order.
    gaps: FxHashMap<FileId, Vec<ast::Span>>,
    pub(super) suggestions: Suggestions,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ResourceShape {
    pub keyed: Keyed,
    /// The `check` block that it sits in.
    pub check: Option<u32>,
}

impl Names {
    /// Whether a text with the same gaps compiles to the same against both.
    pub fn is_same(&self, other: &Names) -> bool {
        fn parts(names: &Names) -> impl PartialEq {
            let Names {
                variables,
                locals,
                calls,
                resources,
                shapes,
                call_keys,
                providers,
                skipped,
                lacks_file,
                unknown_kinds,
                unknown_names,
                actions,
                is_lenient,
                gaps: _,
                suggestions: _,
            } = names;
            let declared = (variables, locals, calls, resources, shapes, call_keys, providers, actions);
            (declared, skipped, lacks_file, unknown_kinds, unknown_names, is_lenient)
        }
        parts(self) == parts(other)
    }

    pub fn resource(&self, mode: ResourceMode, type_name: &ArcStr, name: &ArcStr) -> Option<u32> {
        self.resources.get(&(mode, type_name.clone(), name.clone())).copied()
    }

    /// The resource or module call of this very module that an address names.
    pub fn block_at<Key>(&self, address: &Address<Key>) -> Option<Symbol> {
        match (&address.calls[..], &address.resource) {
            ([], Some(it)) => self.resource(it.mode, &it.type_name, &it.name).map(Symbol::Resource),
            ([(name, _)], None) => self.calls.get(name).copied().map(Symbol::Call),
            _ => None,
        }
    }

    pub fn note_skipped(&mut self, text: &str) {
        self.skipped.extend(words(text));
    }

    pub fn note_gaps(&mut self, text: FileId, gaps: Vec<ast::Span>) {
        if !gaps.is_empty() {
            self.gaps.insert(text, gaps);
        }
    }

    pub fn gaps(&self, text: FileId) -> &[ast::Span] {
        self.gaps.get(&text).map_or(&[], Vec::as_slice)
    }

    /// Notes the gaps that touch a block of a file again, counted from the block's start.
    pub fn anchor_gaps(&mut self, block: Span, anchored: FileId) {
        let gaps = self.gaps(block.file);
        let before_end = &gaps[..gaps.partition_point(|gap| gap.start <= block.end)];
        let mut own: Vec<_> =
            before_end.iter().rev().take_while(|gap| block.start <= gap.end).copied().collect();
        own.reverse();
        own.iter_mut().for_each(|gap| Shift::Back(block.start).span(gap));
        self.note_gaps(anchored, own);
    }

    pub fn note_unknown_block(&mut self, kind: ArcStr, names: &str) {
        self.unknown_kinds.insert(kind);
        self.unknown_names.extend(words(names));
    }

    pub fn may_be_skipped(&self, name: &str) -> bool {
        self.lacks_file || self.skipped.contains(name)
    }

    /// The value of a reference to something undeclared, if an earlier problem accounts for it.
    pub fn excuse(&self, root: &str, name: &str) -> Option<Value> {
        if self.may_be_skipped(name) {
            return Some(Value::ERROR);
        }
        let is_in_unknown_block = self.unknown_kinds.contains(root) || self.unknown_names.contains(name);
        is_in_unknown_block.then_some(if self.is_lenient { Value::UNSEEN } else { Value::ERROR })
    }
}

fn words(text: &str) -> impl Iterator<Item = Box<str>> {
    let is_break =
        |character: char| character.is_ascii() && !character.is_alphanumeric() && !"_-".contains(character);
    text.split(is_break).filter(|word| !word.is_empty()).map(Box::from)
}
