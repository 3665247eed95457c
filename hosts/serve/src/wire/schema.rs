//! A schema that the host supplies.

use std::collections::BTreeMap;

use nigari_api as api;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Type;

read_by_name!(Nesting: Single, Group, List, Set, Map);

/// The arguments, computed attributes and nested blocks of a body.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Schema {
    attributes: BTreeMap<String, AttributeSchema>,
    blocks: BTreeMap<String, BlockSchema>,
}

/// One that is neither required nor computed is optional.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AttributeSchema {
    r#type: Type,
    #[serde(default)]
    required: bool,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    computed: bool,
    #[serde(default)]
    sensitive: bool,
    #[serde(default)]
    write_only: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BlockSchema {
    nesting: Nesting,
    body: Schema,
}

type Addition = fn(api::Schema, &str, api::Type) -> api::Schema;

impl From<Schema> for api::Schema {
    fn from(Schema { attributes, blocks }: Schema) -> api::Schema {
        let mut schema = api::Schema::new();
        for (name, it) in attributes {
            let additions: [(bool, Addition); 5] = [
                (it.required, api::Schema::required),
                (it.optional || !(it.required || it.computed), api::Schema::optional),
                (it.computed, api::Schema::computed),
                (it.sensitive, api::Schema::sensitive),
                (it.write_only, api::Schema::write_only),
            ];
            for (_, add) in additions.into_iter().filter(|(applies, _)| *applies) {
                schema = add(schema, &name, it.r#type.0.clone());
            }
        }
        blocks
            .into_iter()
            .fold(schema, |schema, (name, it)| schema.block(&name, it.nesting.into(), it.body.into()))
    }
}
