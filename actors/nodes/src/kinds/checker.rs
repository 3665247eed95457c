//! Checks one module against its resources' schemas, and its blocks that are no nodes, once however many instances it has.

use nigari_host::internal::Schemas;
use nigari_model::{Code, ModuleAddress, Owner, Problem};
use nigari_runtime::Waiting;

use super::hypothetical;
use super::schema::{self, Lookup};
use crate::{Answer, Finding, Name, Pass, Revision, Standalone};

/// Of the module at an address with no keys.
struct Checker(ModuleAddress);

pub fn check_every_module(pass: &mut Pass<'_>) {
    if pass.environment().is_traced {
        super::traced::check_settings(pass);
    }
    for module in pass.loaded.modules.values() {
        let checker = pass.standalone(module.address.to_string(), || Checker(module.address.clone()));
        pass.effects.to_check.push(checker);
    }
}

impl Standalone for Checker {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let Some(tree) = pass.loaded.module_at(&self.0) else { return Ok(Answer::Nothing) };
        let mut schemas = Schemas::default();
        for (index, resource) in (0..).zip(&tree.module.outline().resources) {
            let Ok(lookup) = schema::of_resource(tree, index, pass) else { continue };
            schemas.resources.push(lookup.shared().cloned());
            if let (Some(schema), Ok(())) = (lookup.schema(), pass.ready()) {
                pass.effects.problems.extend(tree.module.check_uses(index, schema));
            }
            if let Lookup::Refused(reason) = lookup {
                let detail =
                    format!("{:?} cannot be used: {}.", resource.type_name, reason.trim_end_matches('.'));
                pass.report(Problem::error(Code::InvalidResourceType, detail).at(resource.span));
            }
            // An instance evaluates its provisioners only on request, so their mistakes are found this way.
            if resource.has_provisioners {
                hypothetical::check(tree, Owner::Resource(index), pass);
            }
        }
        let outline = tree.module.outline();
        for block in &outline.providers {
            let lookup = schema::of_provider(&outline.provider_source(&block.name.local_name), pass);
            schemas.providers.push(lookup.ok().and_then(|it| it.shared().cloned()));
        }
        pass.effects.finding = Some(Finding::Schemas(self.0.clone(), Box::new(schemas)));
        if !outline.actions.is_empty() || outline.backend.is_some() {
            let frame = hypothetical::frame(tree, pass);
            tree.module.check_inert_blocks(self.0.is_root(), &mut pass.bare_scope(&frame));
        }
        Ok(Answer::Nothing)
    }

    fn name(&self) -> Name {
        Name { module: self.0.clone(), ..Name::default() }
    }

    fn is_outdated(&self, revision: &Revision) -> bool {
        revision.edits_at(&self.0).is_none_or(|edits| edits.has_other_checks)
    }

    fn is_gone(&self, revision: &Revision) -> bool {
        revision.edits_at(&self.0).is_none()
    }

    fn is_hypothetical(&self) -> bool {
        true
    }
}
