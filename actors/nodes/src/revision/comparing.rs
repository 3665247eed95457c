//! Holds a loaded configuration against the one before it.

use std::sync::Arc;

use nigari_model::{BoundCall, Edits, Given, ModuleTree, Owner, Phase, Problem, Span, Symbol};

use super::{Differences, Revision};
use crate::Loaded;

impl Loaded {
    /// Goes on with the nodes of `earlier`, which must have had the same options, and tells what has changed for
    /// them. `None`, and no change, if that cannot be bounded, so that all have to run again.
    pub fn inherit(&mut self, earlier: &Loaded) -> Option<Revision> {
        let addresses = [&*self, earlier].map(|it| it.modules.values().map(|module| &module.address));
        let implied = [&*self, earlier].map(|it| it.implied.iter().map(|it| (&it.address, &it.provider)));
        let ([addresses, known], [implied, known_implied]) = (addresses, implied);
        (self.can_inherit() && addresses.eq(known) && implied.eq(known_implied)).then_some(())?;

        let mut revision = Revision::default();
        revision.compare_providers(self, earlier)?;
        // Callers come first.
        for (new, old) in self.modules.values().zip(earlier.modules.values()) {
            revision.compare_trees(&old.tree, &new.tree);
        }
        (!revision.is_renumbered(self.root.tree.id)).then_some(())?;
        revision.compare_inputs(self, earlier);
        self.modules.values().for_each(|module| revision.add_onlookers(&module.tree));
        revision.compare_addresses(self, earlier);

        for (module, old) in self.modules.values_mut().zip(earlier.modules.values()) {
            if !revision.is_renumbered(module.tree.id) {
                module.stored = old.stored.clone();
            }
        }
        self.root = Arc::new(earlier.root.stored().view(self.root.tree.clone(), None));
        self.implied.clone_from(&earlier.implied);
        Some(revision)
    }

    /// In apply, impure functions and the files that are written hold for one evaluation. With targets, a host's
    /// call may ask about any node, and none may be called that the targets turn out not to need.
    pub fn can_inherit(&self) -> bool {
        let environment = &self.environment;
        let host_may_ask =
            || self.hosts.has_glue || environment.functions.values().any(|it| it.body.is_none());
        environment.phase != Phase::Apply && (environment.targets.is_empty() || !host_may_ask())
    }
}

impl Revision {
    fn of(&mut self, tree: &ModuleTree) -> &mut Differences {
        self.modules.entry(tree.id).or_default()
    }

    /// Notes a place that only problems show, so that those which show it are worked out again. Whether both or
    /// neither has one.
    fn compare_places(&mut self, old: Option<Span>, new: Option<Span>) -> bool {
        self.shifted.extend(old.filter(|_| old != new).map(|span| span.file));
        old.is_some() == new.is_some()
    }

    fn compare_providers(&mut self, new: &Loaded, old: &Loaded) -> Option<()> {
        let is_same = |source| {
            new.provider(source) == old.provider(source)
                && new.has_resources(source) == old.has_resources(source)
                && self.compare_places(old.provider_span(source), new.provider_span(source))
                && self.compare_places(old.provider_block_span(source), new.provider_block_span(source))
        };
        new.provider_sources().chain(old.provider_sources()).all(is_same).then_some(())
    }

    fn compare_inputs(&mut self, new: &Loaded, old: &Loaded) {
        for (pair, at) in old.inputs.iter().zip(&new.inputs).zip(0..) {
            let is_same = match pair {
                (Given::Nothing, Given::Nothing) | (Given::Anything, Given::Anything) => true,
                (Given::Value(one, was_at), Given::Value(other, is_at)) => {
                    one.is_identical(other) && self.compare_places(*was_at, *is_at)
                }
                _ => false,
            };
            if !is_same {
                self.of(&new.root.tree).changed.insert(Owner::Variable(at));
            }
        }
    }

    fn compare_trees(&mut self, old: &ModuleTree, new: &ModuleTree) {
        let edits = match Arc::ptr_eq(&old.module, &new.module) {
            _ if self.is_renumbered(new.id) => None,
            true => Some(Edits::default()),
            false => new.module.edits_since(&*old.module),
        };
        let Some(mut edits) = edits.filter(|_| self.is_bound_alike(old, new)) else {
            self.of(new).is_renumbered = true;
            return children(new).for_each(|(_, child)| self.of(child).is_renumbered = true);
        };
        self.shifted.extend(edits.shifted);
        let routes = old.routes.iter().zip(&new.routes).zip(0..);
        edits.changed.extend(
            routes.filter(|((old, new), _)| old.target != new.target).map(|(_, at)| Owner::Resource(at)),
        );
        if !edits.changed.is_empty() {
            *self.of(new) = Differences {
                changed: edits.changed,
                has_other_checks: edits.has_other_checks,
                is_renumbered: false,
            };
        }
    }

    /// Whether the loader has made the same of two modules that declare the same.
    fn is_bound_alike(&mut self, old: &ModuleTree, new: &ModuleTree) -> bool {
        let ModuleTree { directory, calls, routes, clashes, deprecated_outputs, .. } = new;
        let child = |call: &BoundCall| match call {
            BoundCall::Loaded { child, .. } => Ok(child.id),
            BoundCall::Missing { is_error } => Err(*is_error),
        };
        let placeless = |problem: &Problem| Problem { span: None, ..problem.clone() };
        (directory, deprecated_outputs, clashes.len())
            == (&old.directory, &old.deprecated_outputs, old.clashes.len())
            && calls.iter().map(child).eq(old.calls.iter().map(child))
            && routes.iter().map(|it| &it.source).eq(old.routes.iter().map(|it| &it.source))
            && old.clashes.iter().zip(clashes).all(|(old, new)| {
                (&old.path, placeless(&old.problem)) == (&new.path, placeless(&new.problem))
                    && self.compare_places(old.problem.span, new.problem.span)
            })
    }

    /// Adds the declarations whose nodes look into another one's code.
    fn add_onlookers(&mut self, tree: &ModuleTree) {
        let (module, outline) = (&tree.module, tree.module.outline());
        if self.is_renumbered(tree.id) {
            return;
        }
        // Code that has no instances knows a module's outputs by their names.
        let renumbered = children(tree).filter(|(_, child)| self.is_renumbered(child.id));
        let renumbered = Vec::from_iter(renumbered.map(|(at, _)| Symbol::Call(at)));
        if !renumbered.is_empty() {
            let reads =
                |owner: &Owner| module.references(*owner).iter().any(|it| renumbered.contains(&it.symbol));
            self.of(tree).changed.extend(outline.owners().filter(reads));
            self.of(tree).has_other_checks = true;
        }
        let Some(Differences { changed, .. }) = self.modules.get_mut(&tree.id) else { return };
        // A `depends_on` that names an instance which is not there stands for all that its block refers to.
        let waits = |owner: &Owner| {
            let mut keyed = module
                .depends_on(*owner)
                .iter()
                .filter(|it| it.key.is_some() || it.reference.attribute.is_some());
            keyed.any(|it| changed.contains(&it.reference.symbol.into()))
        };
        let may_wait = |owner: &Owner| !matches!(owner, Owner::Resource(at) if !outline.resources[*at as usize].has_depends_on);
        let waiting = Vec::from_iter(outline.owners().filter(may_wait).filter(waits));
        // An import is held against the other imports, and against its resource's block.
        let bears_on_imports = changed.iter().any(|it| matches!(it, Owner::Import(_) | Owner::Resource(_)));
        changed.extend(waiting);
        changed.extend((0..outline.imports.len() as u32).filter(|_| bears_on_imports).map(Owner::Import));
    }
}

/// The modules that are loaded, each with the number of its call.
pub(super) fn children(tree: &ModuleTree) -> impl Iterator<Item = (u32, &ModuleTree)> {
    (0..).zip(&tree.calls).filter_map(|(at, call)| match call {
        BoundCall::Loaded { child, .. } => Some((at, &**child)),
        BoundCall::Missing { .. } => None,
    })
}
