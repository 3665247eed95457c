//! The methods that concern the connection as a whole.

use std::sync::Arc;

use lsp_server::RequestId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, now};
use crate::PROTOCOL_VERSION;
use crate::rpc::Kind;
use crate::server::Server;
use crate::wire::Step;

#[derive(Deserialize, JsonSchema)]
pub struct Initialize {
    /// The version that the host was written for.
    protocol_version: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Versions {
    protocol_version: u32,
    nigari_version: &'static str,
}

pub fn initialize(_: &Arc<Server>, Initialize { protocol_version }: Initialize) -> Answer<Versions> {
    if let Some(wanted) = protocol_version.filter(|wanted| *wanted != PROTOCOL_VERSION) {
        let message = format!("This nigari speaks version {PROTOCOL_VERSION} of the protocol, not {wanted}.");
        return Err(Kind::UnsupportedVersion.because(message));
    }
    now(Versions { protocol_version: PROTOCOL_VERSION, nigari_version: env!("CARGO_PKG_VERSION") })
}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    /// Those that have not been released.
    evaluations: usize,
    live_actors: usize,
}

pub fn status(server: &Arc<Server>, _: Nothing) -> Answer<Status> {
    now(Status { evaluations: server.evaluations.count(), live_actors: server.engine.live_actors() })
}

#[derive(Deserialize, JsonSchema)]
pub struct CancelRequest {
    #[schemars(with = "Step")]
    id: RequestId,
}

pub fn cancel_request(server: &Arc<Server>, CancelRequest { id }: CancelRequest) -> Answer<()> {
    server.cancel(&id);
    now(())
}
