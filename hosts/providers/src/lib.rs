//! A client for provider plugins, and a reader of their saved schemas.
//!
//! `plugins` answers the engine. It finds a provider through `install`, learns its `schema`, and has
//! `provider` keep the `process`es that it needs. `calls` and `objects` say what is asked of one, in the
//! messages of `protocol` and with values in `msgpack`.
#![warn(missing_docs)]

mod cache;
mod calls;
mod ephemeral;
mod identity;
mod install;
#[doc(hidden)]
pub mod msgpack;
mod objects;
mod plugins;
mod process;
#[doc(hidden)]
pub mod protocol;
mod provider;
mod report;
mod saved;
mod schema;
mod signature;
mod verdicts;

#[doc(hidden)]
pub use install::cli_configuration::dev_overrides;
pub use plugins::{Plugins, for_mocks, remembering_validations};
pub use saved::Schemas;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// What our locks guard is whole between any two statements, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps file work and long computations off the host's runtime threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string())
}
