//! Who evaluates what, and when: the node actors, their protocol and their supervisor.

mod actor;
mod asks;
mod family;
mod frame;
mod host;
mod loaded;
mod log;
mod name;
mod nodes;
mod pass;
mod placement;
mod pool;
mod protocol;
mod questions;
mod registry;
mod run;
mod scope;
mod shard;
mod supervisor;

pub use nodes::resource_result::marked_by_schema;
pub use pool::Pool;
pub use run::Setup;

/// No lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
