//! The library over JSON-RPC, for hosts in other languages. `docs/protocol.md` describes the protocol.
//!
//! `rpc` moves messages and knows no method. `methods` answers the host, `callbacks` asks it, and `wire` has the
//! shapes that both use, from which [`schema`] is generated.

mod callbacks;
mod methods;
mod options;
mod rpc;
mod server;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use methods::schema;
pub use options::Surroundings;
pub use rpc::{BadFrame, Frames};
pub use server::serve;

/// It rises only with a change that could break a host. Methods, optional parameters and keys are added without it.
const PROTOCOL_VERSION: u32 = 1;

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
