//! The attributes by which a provider identifies an object, and their schemas.

use bytes::Bytes;
use prost::Message;

use super::{Diagnostic, Encoded, Named};

#[derive(Clone, PartialEq, Message)]
pub struct Identity {
    #[prost(message, optional, tag = "1")]
    pub value: Option<Encoded>,
}

#[derive(Clone, PartialEq, Message)]
pub struct IdentitySchemas {
    /// By resource type. Each body is an [`IdentitySchema`].
    #[prost(message, repeated, tag = "1")]
    pub schemas: Vec<Named>,
}

#[derive(Clone, PartialEq, Message)]
pub struct IdentitySchema {
    #[prost(uint32, tag = "1")]
    pub version: u32,
    #[prost(message, repeated, tag = "2")]
    pub attributes: Vec<IdentityAttribute>,
}

#[derive(Clone, PartialEq, Message)]
pub struct IdentityAttribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub type_json: Bytes,
    #[prost(bool, tag = "3")]
    pub required: bool,
}

/// Answers an [`UpgradeRequest`](super::UpgradeRequest) that holds an identity.
#[derive(Clone, PartialEq, Message)]
pub struct UpgradedIdentity {
    #[prost(message, optional, tag = "1")]
    pub identity: Option<Identity>,
    #[prost(message, repeated, tag = "2")]
    pub diagnostics: Vec<Diagnostic>,
}
