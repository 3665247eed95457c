//! The messages that describe a provider.
//!
//! A message inside another has the same encoding as bytes, so the large ones are declared as bytes and
//! decoded only when they are needed.

use bytes::Bytes;
use prost::Message;

use super::Diagnostic;

#[derive(Clone, PartialEq, Message)]
pub struct SchemaResponse {
    /// A [`VersionedBlock`].
    #[prost(bytes = "bytes", tag = "1")]
    pub provider: Bytes,
    /// In these three, each body is a [`VersionedBlock`].
    #[prost(message, repeated, tag = "2")]
    pub managed: Vec<Named>,
    #[prost(message, repeated, tag = "3")]
    pub data: Vec<Named>,
    #[prost(message, repeated, tag = "8")]
    pub ephemeral: Vec<Named>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(message, optional, tag = "6")]
    pub capabilities: Option<ServerCapabilities>,
    /// Each body is a [`Function`].
    #[prost(message, repeated, tag = "7")]
    pub functions: Vec<Named>,
}

/// An entry of a map.
#[derive(Clone, PartialEq, Message)]
pub struct Named {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub body: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct ServerCapabilities {
    #[prost(bool, tag = "1")]
    pub plans_deletions: bool,
    #[prost(bool, tag = "2")]
    pub works_without_schema_call: bool,
    #[prost(bool, tag = "3")]
    pub moves_between_types: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct VersionedBlock {
    #[prost(uint32, tag = "1")]
    pub version: u32,
    /// A [`Block`].
    #[prost(bytes = "bytes", tag = "2")]
    pub block: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct Block {
    /// Each is an [`Attribute`], with an [`OnlyInFive`] or an [`OnlyInSix`] in the same bytes.
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub attributes: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
    #[prost(bool, tag = "6")]
    pub deprecated: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    /// A [`Block`].
    #[prost(bytes = "bytes", tag = "2")]
    pub block: Bytes,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(int64, tag = "4")]
    pub min_items: i64,
    #[prost(int64, tag = "5")]
    pub max_items: i64,
}

#[derive(Clone, PartialEq, Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub type_json: Bytes,
    #[prost(bool, tag = "4")]
    pub required: bool,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
    #[prost(bool, tag = "9")]
    pub deprecated: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct OnlyInFive {
    #[prost(bool, tag = "10")]
    pub write_only: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct OnlyInSix {
    #[prost(message, optional, tag = "10")]
    pub nested: Option<NestedObject>,
    #[prost(bool, tag = "11")]
    pub write_only: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct NestedObject {
    /// As in a [`Block`].
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub attributes: Vec<Bytes>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Function {
    #[prost(message, repeated, tag = "1")]
    pub parameters: Vec<Parameter>,
    #[prost(message, optional, tag = "2")]
    pub variadic: Option<Parameter>,
    #[prost(message, optional, tag = "3")]
    pub result: Option<FunctionResult>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Parameter {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub type_json: Bytes,
    #[prost(bool, tag = "3")]
    pub takes_null: bool,
    #[prost(bool, tag = "4")]
    pub takes_unknown: bool,
}

#[derive(Clone, PartialEq, Message)]
pub struct FunctionResult {
    #[prost(bytes = "bytes", tag = "1")]
    pub type_json: Bytes,
}
