//! What an edit changes about providers, and about who uses which.

use std::sync::Arc;

use nigari_model::{Edits, ModuleTree, Owner, RouteTarget};

use super::comparing::{Comparison, renew};
use super::{Revision, onlookers};
use crate::Loaded;

impl Revision {
    /// Also gives `new` the implied configurations that stay, which instances from before an edit have.
    pub(super) fn compare_providers(&mut self, new: &mut Loaded, old: &Loaded) {
        for record in &mut new.implied {
            let known = old
                .implied
                .iter()
                .find(|it| (&it.address, &it.provider) == (&record.address, &record.provider));
            known.inspect(|known| *record = Arc::clone(known));
        }
        for source in new.provider_sources().chain(old.provider_sources()) {
            let facts = |it: &Loaded| {
                let mut required = it.root.outline().required_providers.iter();
                let local_name = required.find(|it| it.source == *source).map(|it| it.local_name.clone());
                let provider = it.provider(source);
                let implied = it.implied.iter().filter(|it| it.provider == provider).map(Arc::as_ptr);
                (Vec::from_iter(implied), provider, it.has_resources(source), local_name)
            };
            let is_same = facts(new) == facts(old)
                && self.compare_places(old.provider_span(source), new.provider_span(source))
                && self.compare_places(old.provider_block_span(source), new.provider_block_span(source));
            self.providers.extend((!is_same).then(|| source.clone()));
        }
        self.has_other_code |= !self.providers.is_empty();
    }
}

impl Comparison<'_> {
    /// Adds the provider blocks and the resources of a module that have another provider, or another way to it.
    pub fn provider_uses(&self, old: &ModuleTree, new: &ModuleTree, edits: &mut Edits) {
        let (before, outline) = (old.module.outline(), new.module.outline());
        for (block, at) in outline.providers.iter().zip(0..) {
            let (owner, local_name) = (Owner::Provider(at), &block.name.local_name);
            let source = outline.provider_source(local_name);
            if source != before.provider_source(local_name) || self.revision.has_other_provider(&source) {
                edits.changed.insert(owner);
                edits.has_other_checks = true;
            } else if self.new.hosts.has_any() && edits.reworded.contains(&owner) {
                // For a host, a configuration keeps the places of its arguments.
                edits.changed.insert(owner);
            }
        }
        let mut renewed = Vec::new();
        for (route, at) in new.routes.iter().zip(0..) {
            let owner = Owner::Resource(at);
            let Some(Owner::Resource(was)) = edits.earlier(owner) else { continue };
            let known = &old.routes[was as usize];
            if known.source != route.source {
                renew(owner, outline, edits);
                renewed.push(owner);
            } else if self.revision.has_other_provider(&route.source)
                || !self.is_same_target(known.target, route.target, edits)
            {
                edits.changed.insert(owner);
            }
        }
        onlookers::add_readers(&renewed, &*new.module, edits);
    }

    fn is_same_target(&self, old: RouteTarget, new: RouteTarget, own: &Edits) -> bool {
        match (old, new) {
            (RouteTarget::Implied(was), RouteTarget::Implied(at)) => {
                Arc::ptr_eq(&self.old.implied[was as usize], &self.new.implied[at as usize])
            }
            (_, RouteTarget::Block { distance, provider, key }) => {
                let edits = self.callers.iter().chain([own]).nth_back(distance as usize);
                matches!(edits.and_then(|it| it.earlier(Owner::Provider(provider))),
                    Some(Owner::Provider(provider)) if old == RouteTarget::Block { distance, provider, key })
            }
            _ => old == new,
        }
    }
}
