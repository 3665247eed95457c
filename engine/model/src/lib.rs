//! Addresses, problems, schemas and the interface of a compiled module.

mod address;
mod block_graph;
mod code;
mod components;
mod decisions;
pub mod description;
mod environment;
mod excerpt;
mod file_readers;
mod files;
mod layout;
mod limits;
mod lines;
mod literal;
mod looks;
mod module;
pub mod module_source;
mod noted;
pub mod outline;
mod problem;
mod provider_source;
mod reach;
mod requirements;
mod schema;
mod scope;
mod secrets;
mod source;
mod span;
mod spellings;
mod topic;
mod totals;
mod tree;
pub mod version;
mod workspace;

pub use address::{
    AddressError, Endpoint, InstanceKey, ModuleAddress, ResourceAddress, ResourceMode, parse_steps,
};
pub use block_graph::{Block, BlockGraph, Vertex, WrittenEdge};
pub use code::Code;
pub use components::components;
pub use decisions::Decisions;
pub use environment::{Environment, HostFunction, Phase, ReadError, RootModule, Touched, clean_path};
pub use excerpt::{Enclosure, Excerpt, Turn};
pub use file_readers::{FILE_READERS, writes_file};
pub use files::{Confined, FileKind, Files, Unfetched, read_bytes, read_text};
pub use layout::{Layout, Numbering, Text};
pub use limits::{Limit, Limits};
pub use literal::Literal;
pub use looks::Look;
pub use module::{
    Compiled, Config, Decoding, Dependency, Edits, Given, HostExpression, Import, InstanceKeys, Instances,
    Lifecycle, Module, Places, Provisioner, ResourceConfig, Trigger, When,
};
pub use noted::Noted;
pub use outline::{Outline, Owner, Reference, Repeat, Symbol};
pub use problem::{Problem, Severity, beyond_opentofu, nearest, suggestion};
pub use provider_source::{DEFAULT_HOST, OTHER_DEFAULT_HOST, ProviderSource, without_default_host};
pub use requirements::without_loops;
pub use schema::{AttributeSchema, BlockSchema, Nesting, Schema};
pub use scope::{CheckStatus, Repetition, Scope, Shared};
pub use secrets::{
    HiddenKeys, Masks, Secrets, has_json_secrets, hidden, names_secret, with_named_parts_hidden,
    with_named_secrets_hidden, with_payload_hidden, with_spelled_secrets_hidden, without_json_secrets,
    without_url_credentials,
};
pub use source::{Place, SourceFile, Sources};
pub use span::{FileId, Series, Span};
pub use spellings::Spellings;
pub use topic::Topic;
pub use totals::Cost;
pub use tree::{
    BoundCall, Clash, Configuration, KeyChoice, ModuleTree, ProviderRoute, RouteTarget, deprecated_output,
};
