//! The public API, as the other hosts see it. `nigari` re-exports it item by item.
//!
//! [`Engine`] and [`Options`] are here, and not with the actors, since they put the default host in place.
#![warn(missing_docs)]

pub mod editing;
mod engine;
pub mod language;
mod options;
mod workspace;

pub use engine::Engine;
pub use nigari_host::*;
pub use nigari_model::{
    AddressError, CheckStatus, FileKind, Files, InstanceKey, Limit, ModuleAddress, Nesting, Phase,
    ResourceAddress, ResourceMode, Severity, When,
};
pub use nigari_values::PathStep;
pub use options::Options;
pub use workspace::{Changes, Update, Workspace, renew_options};
