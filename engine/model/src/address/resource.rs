use std::fmt;
use std::sync::Arc;

use super::{InstanceKey, ModuleAddress};

/// The kind of block that declares a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ResourceMode {
    /// A `data` block.
    Data,
    /// An `ephemeral` block.
    Ephemeral,
    /// A `resource` block.
    Managed,
}

/// The address of a resource instance, such as `module.net["eu"].aws_subnet.s[0]`, or of a placeholder.
///
/// It prints and parses in that form, and sorts by module, mode, type, name and key.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceAddress {
    block: Arc<Block>,
    key: InstanceKey,
}

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Block {
    module: ModuleAddress,
    mode: ResourceMode,
    type_name: Box<str>,
    name: Box<str>,
}

impl ResourceAddress {
    /// The address of a resource, with no key.
    pub fn new(module: ModuleAddress, mode: ResourceMode, type_name: &str, name: &str) -> ResourceAddress {
        let block = Arc::new(Block { module, mode, type_name: type_name.into(), name: name.into() });
        ResourceAddress { block, key: InstanceKey::None }
    }

    /// Another instance of the same resource.
    pub fn with_key(&self, key: impl Into<InstanceKey>) -> ResourceAddress {
        ResourceAddress { block: self.block.clone(), key: key.into() }
    }

    /// The module instance that it is in.
    pub fn module(&self) -> &ModuleAddress {
        &self.block.module
    }

    /// The kind of block that declares it.
    pub fn mode(&self) -> ResourceMode {
        self.block.mode
    }

    /// The block's first label, such as `aws_subnet`.
    pub fn type_name(&self) -> &str {
        &self.block.type_name
    }

    /// The block's second label.
    pub fn name(&self) -> &str {
        &self.block.name
    }

    /// Its key among the block's instances.
    pub fn key(&self) -> &InstanceKey {
        &self.key
    }

    /// Whether its key, or that of a module above it, is unknown.
    pub fn is_placeholder(&self) -> bool {
        self.key == InstanceKey::Unknown || self.module().is_placeholder()
    }

    /// Whether `other` is this instance, or one of those that this placeholder stands for.
    pub fn covers(&self, other: &ResourceAddress) -> bool {
        (self.mode(), self.type_name(), self.name()) == (other.mode(), other.type_name(), other.name())
            && self.key.covers(&other.key)
            && self.module().covers(other.module())
    }
}

impl fmt::Display for ResourceAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.module().is_root() {
            write!(out, "{}.", self.module())?;
        }
        let prefix = match (self.mode(), self.type_name()) {
            (ResourceMode::Data, _) => "data.",
            (ResourceMode::Ephemeral, _) => "ephemeral.",
            (ResourceMode::Managed, "data" | "ephemeral" | "module" | "resource") => "resource.",
            (ResourceMode::Managed, _) => "",
        };
        [prefix, self.type_name(), ".", self.name()].into_iter().try_for_each(|part| out.write_str(part))?;
        self.key.fmt(out)
    }
}

impl fmt::Debug for ResourceAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }
}
