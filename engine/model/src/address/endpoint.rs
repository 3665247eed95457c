use std::fmt;

use super::{InstanceKey, ModuleAddress, ResourceAddress};

/// What a `moved` or `removed` block names, from its own module: a call or a resource, or one instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    /// Never the root.
    Module(ModuleAddress),
    Resource(ResourceAddress),
}

impl Endpoint {
    pub fn ends_in_key(&self) -> bool {
        match self {
            Endpoint::Module(module) => {
                module.steps().next_back().is_some_and(|(_, key)| *key != InstanceKey::None)
            }
            Endpoint::Resource(resource) => *resource.key() != InstanceKey::None,
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Endpoint::Module(module) => module.fmt(out),
            Endpoint::Resource(resource) => resource.fmt(out),
        }
    }
}
