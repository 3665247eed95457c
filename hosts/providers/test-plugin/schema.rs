//! What the test provider offers.

use bytes::Bytes;
use nigari_providers::protocol::*;
use nigari_values::Type;
use prost::Message;

use crate::mode;

const SINGLE: i32 = 1;
const LIST: i32 = 2;
const SET: i32 = 3;
const MAP: i32 = 4;
const GROUP: i32 = 5;
const LEVELS: usize = 30;

pub fn response(works_without_schema_call: bool) -> SchemaResponse {
    let named =
        |name: &str, block| Named { name: name.into(), body: bytes(VersionedBlock { version: 3, block }) };
    let echo = block([optional("text"), computed("result")], []);
    let lease = block([optional("text"), computed("result")], []);
    let secret = bytes(Attribute { optional: true, sensitive: true, ..string("token") });
    let is_required = mode() == "needs region" && std::env::var_os("TEST_REGION").is_none();
    let region = bytes(Attribute { required: is_required, optional: !is_required, ..string("region") });
    let is_recent = mode() != "few capabilities";
    let disk = block(
        [optional("text"), optional("zone"), computed("id"), secret.clone()],
        [nested_block("mount", LIST, block([optional("text")], []))],
    );
    SchemaResponse {
        provider: named("", block([region, secret], [])).body,
        managed: vec![named("test_thing", thing()), named("test_nest", nest()), named("test_disk", disk)],
        data: vec![named("test_echo", echo)],
        ephemeral: vec![named("test_lease", lease)],
        diagnostics: Vec::new(),
        capabilities: Some(ServerCapabilities {
            works_without_schema_call,
            plans_deletions: is_recent,
            moves_between_types: is_recent,
        }),
        functions: vec![Named { name: "join".into(), body: bytes(join()) }],
    }
}

pub fn identities() -> IdentitySchemas {
    let attribute = |name: &str, required| IdentityAttribute {
        name: name.into(),
        type_json: json(Type::String),
        required,
    };
    let body = bytes(IdentitySchema {
        version: 1,
        attributes: vec![attribute("name", true), attribute("zone", false)],
    });
    IdentitySchemas { schemas: vec![Named { name: "test_disk".into(), body }] }
}

fn thing() -> Bytes {
    let anything = Attribute { type_json: json(Type::Dynamic), optional: true, ..string("anything") };
    let password = [optional("password"), bytes(OnlyInSix { nested: None, write_only: true })].concat();
    let secret = Attribute { optional: true, sensitive: true, ..string("secret") };
    let attributes = [optional("text"), computed("id"), computed("result"), bytes(anything), bytes(secret)];
    block(attributes.into_iter().chain([password.into()]), [])
}

fn nest() -> Bytes {
    let leaf = || [optional("text"), computed("id")];
    let modes = [("one", SINGLE), ("list", LIST), ("set", SET), ("map", MAP), ("group", GROUP)];
    let blocks = modes.map(|(name, nesting)| nested_block(name, nesting, block(leaf(), [])));
    let deepen = |inner| block(leaf(), [nested_block("level", LIST, inner)]);
    let levels = (1..LEVELS).fold(block(leaf(), []), |inner, _| deepen(inner));
    let rows = nested_attribute("rows", LIST, [optional("text"), nested_attribute("cells", MAP, leaf())]);
    block([rows], blocks.into_iter().chain([nested_block("level", LIST, levels)]))
}

fn join() -> Function {
    let parameter =
        |name: &str| Parameter { name: name.into(), type_json: json(Type::String), ..Parameter::default() };
    Function {
        parameters: vec![parameter("separator")],
        variadic: Some(parameter("parts")),
        result: Some(FunctionResult { type_json: json(Type::String) }),
    }
}

/// The type of the values of a block, as a [`VersionedBlock`] describes it.
pub fn type_of(versioned: Bytes) -> Type {
    block_type(Block::decode(VersionedBlock::decode(versioned).unwrap().block).unwrap())
}

fn block_type(block: Block) -> Type {
    let gathered = |nesting, object| match nesting {
        LIST => Type::list(object),
        SET => Type::set(object),
        MAP => Type::map(object),
        _ => object,
    };
    let attributes = block.attributes.into_iter().map(|encoded| {
        let attribute = Attribute::decode(encoded.clone()).unwrap();
        let ty = match OnlyInSix::decode(encoded).unwrap().nested {
            Some(NestedObject { attributes, nesting }) => {
                gathered(nesting, block_type(Block { attributes, ..Block::default() }))
            }
            None => Type::from_json(&serde_json::from_slice(&attribute.type_json).unwrap()).unwrap(),
        };
        (attribute.name.into(), ty)
    });
    let inner = |it: NestedBlock| {
        (it.name.into(), gathered(it.nesting, block_type(Block::decode(it.block).unwrap())))
    };
    Type::object(attributes.chain(block.blocks.into_iter().map(inner)))
}

fn block(
    attributes: impl IntoIterator<Item = Bytes>,
    blocks: impl IntoIterator<Item = NestedBlock>,
) -> Bytes {
    bytes(Block { attributes: Vec::from_iter(attributes), blocks: Vec::from_iter(blocks), deprecated: false })
}

fn nested_block(name: &str, nesting: i32, block: Bytes) -> NestedBlock {
    NestedBlock { name: name.into(), block, nesting, ..NestedBlock::default() }
}

fn nested_attribute(name: &str, nesting: i32, attributes: impl IntoIterator<Item = Bytes>) -> Bytes {
    let common = Attribute { name: name.into(), optional: true, ..Attribute::default() };
    let nested = Some(NestedObject { attributes: Vec::from_iter(attributes), nesting });
    [bytes(common), bytes(OnlyInSix { nested, write_only: false })].concat().into()
}

fn optional(name: &str) -> Bytes {
    bytes(Attribute { optional: true, ..string(name) })
}

fn computed(name: &str) -> Bytes {
    bytes(Attribute { computed: true, ..string(name) })
}

fn string(name: &str) -> Attribute {
    Attribute { name: name.into(), type_json: json(Type::String), ..Attribute::default() }
}

fn json(ty: Type) -> Bytes {
    ty.to_json().to_string().into()
}

fn bytes(message: impl Message) -> Bytes {
    message.encode_to_vec().into()
}
