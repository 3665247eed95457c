//! The names of module instances and resource instances.

mod endpoint;
mod key;
mod module;
mod parse;
mod resource;

pub use endpoint::Endpoint;
pub use key::InstanceKey;
pub use module::ModuleAddress;
pub use parse::{AddressError, parse_steps};
pub use resource::{ResourceAddress, ResourceMode};

#[cfg(test)]
mod tests;
