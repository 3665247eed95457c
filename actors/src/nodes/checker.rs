//! Checks one module against its resources' schemas, once however many instances it has.

use nigari_model::{Owner, Problem};

use super::hypothetical;
use super::schema::{self, Lookup};
use crate::pass::Pass;
use crate::protocol::Answer;

pub fn answer(module: usize, pass: &mut Pass<'_>) -> Option<Answer> {
    let tree = &pass.loaded.modules[&module].tree;
    let resources = (0..).zip(&tree.module.outline().resources);
    let lookups: Vec<_> =
        resources.clone().map(|(index, _)| schema::of_resource(tree, index, pass)).collect();
    pass.ready()?;
    for ((index, resource), lookup) in resources.zip(lookups.into_iter().flatten()) {
        if let Some(schema) = lookup.schema() {
            pass.effects.problems.extend(tree.module.check_uses(index, schema));
        }
        if let Lookup::Refused(reason) = lookup {
            let detail =
                format!("{:?} cannot be used: {}.", resource.type_name, reason.trim_end_matches('.'));
            pass.report(Problem::error("Invalid resource type", detail).at(resource.span));
        }
        // An instance evaluates its provisioners only on request, so their mistakes are found this way.
        if resource.has_provisioners {
            hypothetical::check(tree, Owner::Resource(index), pass.shard);
        }
    }
    Some(Answer::Nothing)
}
