//! Which declarations differ between two compilations of one module.

use nigari_model::{Edits, Owner, Reference, Symbol};
use nigari_values::ArcStr;
use rustc_hash::FxHashSet;

use super::pairing;
use super::wording::{Reach, Rewording};
use crate::Options;
use crate::module::HclModule;

/// `None` unless `new` has been compiled after `old`, in the same way.
pub(crate) fn edits(old: &HclModule, new: &HclModule) -> Option<Edits> {
    let manner = |it: &HclModule| {
        (Options { lacks_file: false, ..it.origin.options.clone() }, it.origin.layout.series())
    };
    (manner(old) == manner(new)).then_some(())?;
    let Rewording { reach, shifted, has_other_loose_blocks } = Rewording::between(old, new);
    let edits = Edits { kept: pairing::kept(old, new), shifted, ..Edits::default() };
    let mut versions = Versions { old, new, edits };

    let (mut explained, is_idle) = (FxHashSet::default(), reach.is_empty() && versions.edits.kept.is_none());
    for owner in new.outline.owners().take_while(|_| !is_idle) {
        let name = new.origin.layout.text(new.outline.declared_at(owner).file).map(|text| text.name);
        let found = name.map_or(Some(&Reach::Whole), |name| reach.get(&name));
        explained.extend(name.filter(|_| found.is_some()));
        if let Some(was) = versions.edits.earlier(owner) {
            versions.compare(was, owner, found);
        }
    }
    // What is left has gone, or is an action, which no node stands for.
    let has_actions = !(old.outline.actions.is_empty() && new.outline.actions.is_empty());
    versions.edits.has_other_checks = has_other_loose_blocks
        || has_actions && reach.iter().any(|(name, it)| it.changes_meaning() && !explained.contains(name))
        || versions.has_other_checks();
    let judged = versions.judged_otherwise();
    versions.edits.changed.extend(judged);
    Some(versions.edits)
}

struct Versions<'a> {
    old: &'a HclModule,
    new: &'a HclModule,
    edits: Edits,
}

impl Versions<'_> {
    /// Takes a declaration that stays, and how far its own text has changed.
    fn compare(&mut self, was: Owner, owner: Owner, reach: Option<&Reach>) {
        let is_resolved_otherwise = self.edits.kept.is_some() && self.is_resolved_otherwise(was, owner);
        // An instance keeps the place of its header.
        let has_same_header = || self.old.outline.declared_at(was) == self.new.outline.declared_at(owner);
        let is_apart = |name: &ArcStr| match owner {
            Owner::Resource(_) => matches!(name.as_str(), "count" | "for_each"),
            Owner::Call(_) => !matches!(name.as_str(), "providers" | "depends_on"),
            _ => false,
        };
        match reach {
            None if !is_resolved_otherwise => return,
            Some(Reach::Arguments(names))
                if !is_resolved_otherwise
                    && names.iter().all(is_apart)
                    && (!matches!(owner, Owner::Resource(_)) || has_same_header()) =>
            {
                self.edits.in_part.extend((!names.is_empty()).then(|| (owner, names.clone())))
            }
            _ => _ = self.edits.changed.insert(owner),
        }
        self.edits.reworded.push(owner);
    }

    /// Whether the same text may compile to something else, now that the module has other names.
    fn is_resolved_otherwise(&self, was: Owner, owner: Owner) -> bool {
        let (old, new) = (self.old, self.new);
        let (before, after) = (old.graph.reads(was), new.graph.reads(owner));
        let known = before.references.iter().map(|it| Some(it.symbol.into()));
        before.has_searched
            || after.has_searched
            || matches!(owner, Owner::Import(_) | Owner::Removed(_))
            || old.names.is_lenient != new.names.is_lenient
            || !new.names.gaps(new.outline.declared_at(owner).file).is_empty()
            || !after.references.iter().map(|it| self.edits.earlier(it.symbol.into())).eq(known)
    }

    fn edited(&self) -> impl Iterator<Item = Owner> {
        self.edits.changed.iter().chain(self.edits.in_part.keys()).copied()
    }

    /// Whether the checks that are made once for the module see a change in a declaration.
    fn has_other_checks(&self) -> bool {
        let (old, new) = (self.old, self.new);
        let is_read_by_inert_block = |owner| {
            !new.outline.actions.is_empty()
                || new.outline.backend.is_some() && matches!(owner, Owner::Variable(_) | Owner::Local(_))
        };
        let has_provisioners = |it: &HclModule, owner| matches!(owner, Owner::Resource(at) if it.outline.resources[at as usize].has_provisioners);
        let resource = |at| {
            if let Some(Owner::Resource(was)) = self.edits.earlier(Owner::Resource(at)) {
                Some(was)
            } else {
                None
            }
        };
        let differs = |owner| {
            self.edits.earlier(owner).is_some_and(|was| {
                is_read_by_inert_block(owner)
                    || has_provisioners(old, was) != has_provisioners(new, owner)
                    || !new.graph.reads(owner).has_same_uses(old.graph.reads(was), resource)
            })
        };
        let is_checked = |it: &HclModule, owner| {
            matches!(owner, Owner::Resource(_) | Owner::Provider(_)) || !it.graph.reads(owner).uses.is_empty()
        };
        self.edited().any(differs)
            || self.edits.kept.as_ref().is_some_and(|kept| {
                let stayed = FxHashSet::from_iter(kept.values());
                !new.outline.actions.is_empty()
                    || new.outline.backend.is_some()
                    || new.outline.owners().any(|owner| !kept.contains_key(&owner) && is_checked(new, owner))
                    || old.outline.owners().any(|was| !stayed.contains(&was) && is_checked(old, was))
            })
    }

    /// The declarations whose evaluation learns something of others from the module, and not by asking them: whether
    /// a reference leads back, the type of a variable, and whether a local is fixed.
    fn judged_otherwise(&self) -> Vec<Owner> {
        let (old, new) = (self.old, self.new);
        let has_other_type = |owner| match (self.edits.earlier(owner), owner) {
            (Some(Owner::Variable(was)), Owner::Variable(at)) => {
                old.outline.variables[was as usize].ty != new.outline.variables[at as usize].ty
            }
            _ => false,
        };
        let has_other_graph =
            self.edits.kept.is_some() || !old.graph.has_same_edges(&new.graph, self.edited());
        if !has_other_graph && !self.edited().any(has_other_type) {
            return Vec::new();
        }
        let differs = |was, owner, &Reference { symbol, .. }: &Reference| {
            let earlier = self.edits.earlier(symbol.into()).and_then(Owner::symbol);
            match (earlier, symbol) {
                _ if has_other_type(symbol.into()) => true,
                _ if !has_other_graph => false,
                (None, _) => true,
                (Some(Symbol::Local(one)), Symbol::Local(other))
                    if old.graph.is_fixed(one) != new.graph.is_fixed(other) =>
                {
                    true
                }
                (Some(earlier), _) => {
                    old.graph.leads_back(was, earlier) != new.graph.leads_back(owner, symbol)
                }
            }
        };
        let is_judged_otherwise = |owner: &Owner| {
            let was = self.edits.earlier(*owner);
            was.is_some_and(|was| new.graph.of(*owner).iter().any(|it| differs(was, *owner, it)))
        };
        new.outline.owners().filter(is_judged_otherwise).collect()
    }
}
