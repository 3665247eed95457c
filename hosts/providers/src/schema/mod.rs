//! All that a provider says about itself, decoded one type at a time.

mod decode;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use nigari_model::{ResourceMode, Schema, suggestion};
use prost::Message;

pub use decode::identity_type;

use crate::lock;
use crate::protocol::{self, Named, SchemaResponse, Version};
use crate::signature::Signature;

/// A resource type, or `None` for the provider's own configuration.
pub type BlockKind<'a> = Option<(ResourceMode, &'a str)>;

type Index = BTreeMap<String, Bytes>;

pub struct Catalog {
    version: Version,
    /// Whether each process must be asked for the schema before anything else, even if we have it.
    pub needs_schema_call: bool,
    pub plans_deletions: bool,
    pub moves_between_types: bool,
    provider: Bytes,
    types: HashMap<ResourceMode, Index>,
    functions: Index,
    /// By the address of the bytes that each was decoded from.
    decoded: Mutex<HashMap<(usize, usize), Arc<Schema>>>,
}

impl Catalog {
    /// Indexes a plugin's answer to the schema call.
    pub fn new(version: Version, response: Bytes) -> Result<Catalog, String> {
        let response = SchemaResponse::decode(response).map_err(|error| error.to_string())?;
        if let Some(error) =
            response.diagnostics.iter().find(|it| it.severity != protocol::Diagnostic::WARNING)
        {
            return Err(format!("{}: {}", error.summary, error.detail));
        }
        let index = |entries: Vec<Named>| entries.into_iter().map(|it| (it.name, it.body)).collect();
        let capabilities = response.capabilities.unwrap_or_default();
        Ok(Catalog {
            version,
            needs_schema_call: !capabilities.works_without_schema_call,
            plans_deletions: capabilities.plans_deletions,
            moves_between_types: capabilities.moves_between_types,
            provider: response.provider,
            types: HashMap::from([
                (ResourceMode::Managed, index(response.managed)),
                (ResourceMode::Data, index(response.data)),
                (ResourceMode::Ephemeral, index(response.ephemeral)),
            ]),
            functions: index(response.functions),
            decoded: Mutex::default(),
        })
    }

    pub fn schema(&self, source: &str, kind: BlockKind) -> Result<Arc<Schema>, String> {
        let bytes = match kind {
            None => &self.provider,
            Some((mode, name)) => {
                let index = self.types.get(&mode);
                let missing = || lacks(source, noun(mode), name, index.into_iter().flat_map(Index::keys));
                index.and_then(|index| index.get(name)).ok_or_else(missing)?
            }
        };
        let key = (bytes.as_ptr().addr(), bytes.len());
        if let Some(schema) = lock(&self.decoded).get(&key) {
            return Ok(schema.clone());
        }
        let schema = decode::schema(self.version, bytes.clone()).ok_or_else(|| invalid(source))?;
        lock(&self.decoded).insert(key, schema.clone());
        Ok(schema)
    }

    pub fn signature(&self, source: &str, name: &str) -> Result<Signature, String> {
        let missing = || lacks(source, "function", name, self.functions.keys());
        decode::signature(self.functions.get(name).ok_or_else(missing)?.clone())
            .ok_or_else(|| invalid(source))
    }
}

pub fn noun(mode: ResourceMode) -> &'static str {
    match mode {
        ResourceMode::Data => "data source",
        ResourceMode::Ephemeral => "ephemeral resource type",
        _ => "resource type",
    }
}

pub fn lacks<'a>(source: &str, noun: &str, name: &str, known: impl Iterator<Item = &'a String>) -> String {
    format!("Provider {source} has no {noun} named {name:?}.{}", suggestion(name, known.map(String::as_str)))
}

pub fn invalid(source: &str) -> String {
    format!("The schema of provider {source} is not valid.")
}
