//! From the protocol's messages to the engine's schemas.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use nigari_model::{AttributeSchema, BlockSchema, Nesting, Schema};
use nigari_values::{ArcStr, Type, normalize};
use prost::Message;

use crate::identity::IdentityType;
use crate::protocol::{self, Version};
use crate::signature::{Parameter, Signature};

/// Each level of a schema is up to two levels of a value.
const MAX_NESTING: u32 = crate::msgpack::MAX_DEPTH / 2;

pub fn schema(version: Version, bytes: Bytes) -> Option<Arc<Schema>> {
    let versioned = protocol::VersionedBlock::decode(bytes).ok()?;
    let mut schema = Decoder { version, seen: HashMap::new() }.block(versioned.block, 0)?;
    Arc::make_mut(&mut schema).version = versioned.version;
    Some(schema)
}

pub fn signature(bytes: Bytes) -> Option<Signature> {
    let function = protocol::Function::decode(bytes).ok()?;
    let parameter = |it: protocol::Parameter| {
        let protocol::Parameter { name, type_json, takes_null, takes_unknown } = it;
        Some(Parameter { name, ty: ty(&type_json)?, takes_null, takes_unknown })
    };
    Some(Signature {
        parameters: function.parameters.into_iter().map(parameter).collect::<Option<_>>()?,
        variadic: function.variadic.map_or(Some(None), |variadic| parameter(variadic).map(Some))?,
        result: ty(&function.result?.type_json)?,
    })
}

pub fn identity_type(bytes: Bytes) -> Option<IdentityType> {
    let protocol::IdentitySchema { version, attributes } = Message::decode(bytes).ok()?;
    let attributes =
        attributes.into_iter().map(|it| Some((normalize(it.name), ty(&it.type_json)?, !it.required)));
    Some(IdentityType {
        version,
        constraint: Type::object_with_optional(attributes.collect::<Option<Vec<_>>>()?),
    })
}

struct Decoder {
    version: Version,
    /// A schema that spells out a recursive structure repeats the same blocks thousands of times.
    seen: HashMap<(u32, Bytes), Arc<Schema>>,
}

impl Decoder {
    fn block(&mut self, bytes: Bytes, depth: u32) -> Option<Arc<Schema>> {
        let key = (depth, bytes.clone());
        if let Some(schema) = self.seen.get(&key) {
            return Some(schema.clone());
        }
        let block = protocol::Block::decode(bytes).ok()?;
        let mut schema = self.attributes(block.attributes, depth)?;
        schema.deprecated = block.deprecated;
        for nested in block.blocks {
            let block = BlockSchema {
                nesting: nesting(nested.nesting)?,
                body: self.block(nested.block, depth + 1)?,
                min_items: nested.min_items.try_into().ok()?,
                max_items: nested.max_items.try_into().ok()?,
            };
            schema.blocks.insert(normalize(nested.name), block);
        }
        Some(self.seen.entry(key).or_insert(Arc::new(schema)).clone())
    }

    fn attributes(&self, attributes: Vec<Bytes>, depth: u32) -> Option<Schema> {
        if depth >= MAX_NESTING {
            return None;
        }
        let mut schema = Schema::default();
        schema.attributes =
            attributes.into_iter().map(|it| self.attribute(it, depth)).collect::<Option<_>>()?;
        Some(schema)
    }

    fn attribute(&self, bytes: Bytes, depth: u32) -> Option<(ArcStr, AttributeSchema)> {
        let protocol::Attribute { name, type_json, required, optional, computed, sensitive, deprecated } =
            Message::decode(bytes.clone()).ok()?;
        let (nested, write_only) = match self.version {
            Version::Five => (None, protocol::OnlyInFive::decode(bytes).ok()?.write_only),
            Version::Six => protocol::OnlyInSix::decode(bytes).ok().map(|it| (it.nested, it.write_only))?,
        };
        let shape = match nested {
            Some(object) => {
                let body = self.attributes(object.attributes, depth + 1)?;
                AttributeSchema::nested(nesting(object.nesting)?, Arc::new(body))
            }
            None => AttributeSchema::new(ty(&type_json)?),
        };
        let attribute =
            AttributeSchema { required, optional, computed, sensitive, write_only, deprecated, ..shape };
        Some((normalize(name), attribute))
    }
}

fn nesting(number: i32) -> Option<Nesting> {
    match number {
        1 => Some(Nesting::Single),
        2 => Some(Nesting::List),
        3 => Some(Nesting::Set),
        4 => Some(Nesting::Map),
        5 => Some(Nesting::Group),
        _ => None,
    }
}

fn ty(json: &[u8]) -> Option<Type> {
    Type::from_json(&serde_json::from_slice(json).ok()?)
}
