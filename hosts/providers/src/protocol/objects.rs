//! Requests and responses about an object that exists already.

use bytes::Bytes;
use prost::Message;

use super::{ClientCapabilities, Diagnostic, Encoded, Identity};

/// An object's attributes, or its identity, as a state file has them, in the shape of some version of its schema.
#[derive(Clone, PartialEq, Message)]
pub struct Stored {
    #[prost(bytes = "bytes", tag = "1")]
    pub json: Bytes,
}

#[derive(Clone, PartialEq, Message)]
pub struct UpgradeRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(uint32, tag = "2")]
    pub version: u32,
    #[prost(message, optional, tag = "3")]
    pub stored: Option<Stored>,
}

#[derive(Clone, PartialEq, Message)]
pub struct MoveRequest {
    #[prost(string, tag = "1")]
    pub source_provider: String,
    #[prost(string, tag = "2")]
    pub source_type_name: String,
    #[prost(uint32, tag = "3")]
    pub source_version: u32,
    #[prost(message, optional, tag = "4")]
    pub stored: Option<Stored>,
    #[prost(string, tag = "5")]
    pub type_name: String,
    #[prost(bytes = "bytes", tag = "6")]
    pub private: Bytes,
    #[prost(message, optional, tag = "7")]
    pub identity: Option<Stored>,
    #[prost(uint32, tag = "8")]
    pub identity_version: u32,
}

/// The protocol has no message for a typed object with its private data, but begins two with those fields.
macro_rules! object_message {
    ($name:ident { $($more:tt)* }) => {
        #[derive(Clone, PartialEq, Message)]
        pub struct $name {
            #[prost(string, tag = "1")]
            pub type_name: String,
            #[prost(message, optional, tag = "2")]
            pub state: Option<Encoded>,
            #[prost(bytes = "bytes", tag = "3")]
            pub private: Bytes,
            $($more)*
        }
    };
}

object_message!(Imported {
    #[prost(message, optional, tag = "4")]
    pub identity: Option<Identity>,
});

object_message!(RefreshRequest {
    #[prost(message, optional, tag = "4")]
    pub provider_meta: Option<Encoded>,
    #[prost(message, optional, tag = "5")]
    pub capabilities: Option<ClientCapabilities>,
    #[prost(message, optional, tag = "6")]
    pub identity: Option<Identity>,
});

/// Answers a request to upgrade, to move or to refresh. The first has no private data, and no identity.
#[derive(Clone, PartialEq, Message)]
pub struct ObjectResponse {
    #[prost(message, optional, tag = "1")]
    pub state: Option<Encoded>,
    #[prost(message, repeated, tag = "2")]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(bytes = "bytes", tag = "3")]
    pub private: Bytes,
    /// After a refresh this tag would hold a deferral, but none is offered.
    #[prost(message, optional, tag = "4")]
    pub moved_identity: Option<Identity>,
    #[prost(message, optional, tag = "5")]
    pub identity: Option<Identity>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ImportRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(string, tag = "2")]
    pub id: String,
    #[prost(message, optional, tag = "3")]
    pub capabilities: Option<ClientCapabilities>,
    #[prost(message, optional, tag = "4")]
    pub identity: Option<Identity>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ImportResponse {
    #[prost(message, repeated, tag = "1")]
    pub objects: Vec<Imported>,
    #[prost(message, repeated, tag = "2")]
    pub diagnostics: Vec<Diagnostic>,
}
