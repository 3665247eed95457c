//! Which declarations differ between two compilations of one module.

use std::collections::BTreeSet;
use std::sync::Arc;

use nigari_hcl_parser::{Shift, Statement, Words, parse_statement};
use nigari_model::{Edits, FileId, Outline, Owner, Reference, Repeat, Span, Symbol};
use rustc_hash::FxHashMap;

use crate::module::HclModule;

/// `None` unless the two declare the same names in the same way, so that a number means the same in both.
pub(crate) fn edits(old: &HclModule, new: &HclModule) -> Option<Edits> {
    let (before, after) = (Texts::of(old), Texts::of(new));
    let loose = || old.origin.loose.iter().zip(&new.origin.loose);
    let has_same_shape = old.origin.options == new.origin.options
        && old.origin.layout.is_numbered_as(&new.origin.layout)
        && (Arc::ptr_eq(&old.names, &new.names) || old.names.is_same(&new.names))
        && (Arc::ptr_eq(&old.outline, &new.outline) || declare_the_same(&old.outline, &new.outline))
        && old.origin.loose.len() == new.origin.loose.len()
        && loose().all(|(one, other)| after.says_the_same(before.at(*one), after.at(*other)));
    has_same_shape.then_some(())?;

    let mut differing = FxHashMap::default();
    for ((text, one), (_, other)) in old.origin.layout.texts().zip(new.origin.layout.texts()) {
        let (one, other) = (before.at(one), after.at(other));
        let has_same_gaps = old.names.gaps(text) == new.names.gaps(text);
        if !(has_same_gaps && (std::ptr::eq(one, other) || one == other)) {
            differing.insert(text, has_same_gaps && after.says_the_same(one, other));
        }
    }
    let shifted = Vec::from_iter(differing.keys().copied());
    let mut changed = BTreeSet::new();
    for owner in new.outline.owners().take_while(|_| !shifted.is_empty()) {
        let header = new.outline.declared_at(owner);
        let Some(says_the_same) = differing.remove(&header.file) else { continue };
        let has_same_header = header == old.outline.declared_at(owner);
        // An instance keeps the place of its header, and a provider's those of its arguments too.
        let stays = match owner {
            Owner::Provider(_) => !has_same_header.then_some(true)?,
            Owner::Resource(at) => {
                let is_single = |it: &HclModule| it.outline.resources[at as usize].repeat == Repeat::Once;
                (is_single(old) == is_single(new)).then_some(says_the_same && has_same_header)?
            }
            _ => says_the_same,
        };
        changed.extend((!stays).then_some(owner));
    }
    // What is left is an override or an action, which no node stands for alone.
    differing.into_values().all(|says_the_same| says_the_same).then_some(())?;

    let has_other_checks = changed.iter().any(|owner| is_checked_otherwise(old, new, *owner));
    changed.extend(judged_otherwise(old, new, &changed));
    Some(Edits { changed, shifted, has_other_checks })
}

/// What the index of names does not hold.
fn declare_the_same(old: &Outline, new: &Outline) -> bool {
    let texts = |it: &Outline| Vec::from_iter(it.owners().map(|owner| (owner, it.declared_at(owner).file)));
    old.output_names == new.output_names
        && old.skipped == new.skipped
        && old.providers.iter().map(|it| &it.name).eq(new.providers.iter().map(|it| &it.name))
        && old.checks.iter().map(|it| &it.name).eq(new.checks.iter().map(|it| &it.name))
        && texts(old) == texts(new)
}

/// Whether the checks that are made once for the module see this declaration's change.
fn is_checked_otherwise(old: &HclModule, new: &HclModule, owner: Owner) -> bool {
    let has_provisioners = |it: &HclModule| matches!(owner, Owner::Resource(at) if it.outline.resources[at as usize].has_provisioners);
    !new.outline.actions.is_empty()
        || new.outline.backend.is_some() && matches!(owner, Owner::Variable(_) | Owner::Local(_))
        || has_provisioners(old) != has_provisioners(new)
        || !old.graph.has_same_uses(&new.graph, owner)
}

/// The declarations whose evaluation learns something of others from the module, and not by asking them: whether
/// a reference leads back, the type of a variable, and whether a local is fixed.
fn judged_otherwise(old: &HclModule, new: &HclModule, changed: &BTreeSet<Owner>) -> Vec<Owner> {
    let has_other_type =
        |at: u32| old.outline.variables[at as usize].ty != new.outline.variables[at as usize].ty;
    let has_other_graph = !old.graph.has_same_edges(&new.graph, changed.iter().copied());
    if !has_other_graph && !changed.iter().any(|it| matches!(it, Owner::Variable(at) if has_other_type(*at)))
    {
        return Vec::new();
    }
    let differs = |owner, Reference { symbol, .. }: &Reference| match *symbol {
        Symbol::Variable(at) if has_other_type(at) => true,
        _ if !has_other_graph => false,
        Symbol::Local(at) if old.graph.is_fixed(at) != new.graph.is_fixed(at) => true,
        symbol => old.graph.leads_back(owner, symbol) != new.graph.leads_back(owner, symbol),
    };
    new.outline.owners().filter(|owner| new.graph.of(*owner).iter().any(|it| differs(*owner, it))).collect()
}

/// The files of a module, by their ids.
struct Texts<'a> {
    files: FxHashMap<FileId, &'a str>,
    depth: usize,
}

impl<'a> Texts<'a> {
    fn of(module: &'a HclModule) -> Texts<'a> {
        let files = module.origin.files.iter().map(|(_, file)| (file.id, file.text.as_str())).collect();
        Texts { files, depth: module.origin.options.limits.nesting_depth() }
    }

    fn at(&self, span: Span) -> &'a str {
        let file = self.files.get(&span.file).copied().unwrap_or_default();
        file.get(span.start as usize..span.end as usize).unwrap_or(file)
    }

    /// Whether two statements differ in nothing but comments and spacing.
    fn says_the_same(&self, one: &str, other: &str) -> bool {
        let (erase, words) = (Shift::Back(u32::MAX), &mut Words::default());
        let mut placeless = |text| {
            Some(match parse_statement(text, self.depth, words)? {
                Statement::Block(mut block) => {
                    erase.block(&mut block);
                    (Some(block), None)
                }
                Statement::Attribute(mut attribute) => {
                    erase.attribute(&mut attribute);
                    (None, Some(attribute))
                }
            })
        };
        one.trim_end() == other.trim_end() || placeless(one).is_some_and(|one| Some(one) == placeless(other))
    }
}
