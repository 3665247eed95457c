//! Schemas from the output of `tofu providers schema -json`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use nigari_host::{FunctionCall, HostError, Provider, Providers, Schema, SchemaRequest, Value};
use nigari_model::{self as model, AttributeSchema, BlockSchema, Nesting, ResourceMode};
use nigari_values::{self as values, Type, normalize};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::install::stands_for;
use crate::schema::{invalid, lacks, noun};
use crate::signature::{Parameter, Signature};

/// Provider schemas that were saved earlier. They give typed evaluation with no plugin running.
///
/// The resources of a provider that is not among them stay open. A provider function has its arguments
/// checked, and gives an unknown of its result type. Clones share their data.
#[derive(Clone)]
pub struct Schemas(Arc<BTreeMap<String, SavedProvider>>);

impl Schemas {
    /// Reads the output of `tofu providers schema -json`. A type is decoded only when it is used.
    pub fn from_json(text: String) -> Result<Schemas, HostError> {
        let document: Document = serde_json::from_str(&text)
            .map_err(|error| format!("This is not the output of `tofu providers schema -json`: {error}."))?;
        if !matches!(document.format_version.split('.').next(), Some("0" | "1")) {
            return Err(format!("Schemas in format {} cannot be read.", document.format_version).into());
        }
        Ok(Schemas(Arc::new(document.provider_schemas)))
    }

    fn provider(&self, provider: &Provider) -> Option<&SavedProvider> {
        let elsewhere = || self.0.iter().find(|(source, _)| stands_for(source, provider.source()));
        self.0.get(provider.source()).or_else(|| Some(elsewhere()?.1))
    }
}

impl Providers for Schemas {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let Some(saved) = self.provider(request.provider()) else { return Ok(None) };
        let source = request.provider().source();
        let text = match request.resource_type() {
            None => saved.provider.as_ref(),
            Some((mode, name)) => {
                let index = match mode {
                    ResourceMode::Data => &saved.data_source_schemas,
                    ResourceMode::Ephemeral => &saved.ephemeral_resource_schemas,
                    _ => &saved.resource_schemas,
                };
                Some(index.get(name).ok_or_else(|| lacks(source, noun(mode), name, index.keys()))?)
            }
        };
        let schema = text.map_or(Some(Arc::default()), |text| parse::<Versioned>(text)?.schema());
        Ok(Some(schema.ok_or_else(|| invalid(source))?.into()))
    }

    async fn call(&self, call: FunctionCall) -> Result<Value, HostError> {
        let Some(saved) = self.provider(call.provider()) else { return Ok(values::Value::UNKNOWN.into()) };
        let (source, name) = (call.provider().source(), call.name());
        let text = saved
            .functions
            .get(name)
            .ok_or_else(|| lacks(source, "function", name, saved.functions.keys()))?;
        let signature = parse(text).and_then(Function::signature).ok_or_else(|| invalid(source))?;
        signature.bind(&call)?;
        Ok(values::Value::unknown(signature.result).into())
    }
}

impl fmt::Debug for Schemas {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Schemas").field(&self.0.keys()).finish()
    }
}

fn parse<T: DeserializeOwned>(text: &RawValue) -> Option<T> {
    serde_json::from_str(text.get()).ok()
}

type Index = BTreeMap<String, Box<RawValue>>;

#[derive(Deserialize)]
struct Document {
    format_version: String,
    #[serde(default)]
    provider_schemas: BTreeMap<String, SavedProvider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedProvider {
    provider: Option<Box<RawValue>>,
    resource_schemas: Index,
    data_source_schemas: Index,
    ephemeral_resource_schemas: Index,
    functions: Index,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Versioned {
    #[serde(default)]
    version: u32,
    block: Block,
}

/// Also the inside of a nested attribute, which alone has a `nesting_mode`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    attributes: BTreeMap<String, Attribute>,
    block_types: BTreeMap<String, NestedBlock>,
    nesting_mode: String,
    deprecated: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NestedBlock {
    nesting_mode: String,
    block: Block,
    min_items: usize,
    max_items: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attribute {
    r#type: Json,
    nested_type: Option<Block>,
    required: bool,
    optional: bool,
    computed: bool,
    sensitive: bool,
    write_only: bool,
    deprecated: bool,
}

#[derive(Deserialize)]
struct Function {
    return_type: Json,
    #[serde(default)]
    parameters: Vec<SavedParameter>,
    variadic_parameter: Option<SavedParameter>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SavedParameter {
    name: String,
    r#type: Json,
    is_nullable: bool,
}

impl Versioned {
    fn schema(self) -> Option<Arc<model::Schema>> {
        let mut schema = self.block.schema()?;
        Arc::make_mut(&mut schema).version = self.version;
        Some(schema)
    }
}

impl Block {
    fn schema(self) -> Option<Arc<model::Schema>> {
        let mut schema = model::Schema::default();
        schema.deprecated = self.deprecated;
        for (name, attribute) in self.attributes {
            schema.attributes.insert(normalize(name), attribute.schema()?);
        }
        for (name, NestedBlock { nesting_mode, block, min_items, max_items }) in self.block_types {
            let block =
                BlockSchema { nesting: nesting(&nesting_mode)?, body: block.schema()?, min_items, max_items };
            schema.blocks.insert(normalize(name), block);
        }
        Some(Arc::new(schema))
    }
}

impl Attribute {
    fn schema(self) -> Option<AttributeSchema> {
        let Attribute { required, optional, computed, sensitive, write_only, deprecated, .. } = self;
        let shape = match self.nested_type {
            Some(object) => AttributeSchema::nested(nesting(&object.nesting_mode)?, object.schema()?),
            None => AttributeSchema::new(Type::from_json(&self.r#type)?),
        };
        Some(AttributeSchema { required, optional, computed, sensitive, write_only, deprecated, ..shape })
    }
}

impl Function {
    fn signature(self) -> Option<Signature> {
        let parameter = |it: SavedParameter| {
            let ty = Type::from_json(&it.r#type)?;
            Some(Parameter { name: it.name, ty, takes_null: it.is_nullable, takes_unknown: false })
        };
        Some(Signature {
            parameters: self.parameters.into_iter().map(parameter).collect::<Option<_>>()?,
            variadic: self.variadic_parameter.map_or(Some(None), |variadic| parameter(variadic).map(Some))?,
            result: Type::from_json(&self.return_type)?,
        })
    }
}

fn nesting(mode: &str) -> Option<Nesting> {
    match mode {
        "single" => Some(Nesting::Single),
        "group" => Some(Nesting::Group),
        "list" => Some(Nesting::List),
        "set" => Some(Nesting::Set),
        "map" => Some(Nesting::Map),
        _ => None,
    }
}
