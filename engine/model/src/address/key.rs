use std::fmt;
use std::sync::Arc;

use nigari_values::quote;

/// What tells the instances of one block apart. Indices sort as numbers, and `Unknown` comes last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum InstanceKey {
    /// The block has neither `count` nor `for_each`.
    #[default]
    None,
    /// Under `count`.
    Index(usize),
    /// Under `for_each`.
    Name(Arc<str>),
    /// Of a placeholder, which stands for all the instances that the block may turn out to have: `[*]`.
    Unknown,
}

impl InstanceKey {
    pub(super) fn covers(&self, other: &InstanceKey) -> bool {
        *self == InstanceKey::Unknown || self == other
    }
}

impl From<usize> for InstanceKey {
    fn from(index: usize) -> InstanceKey {
        InstanceKey::Index(index)
    }
}

impl From<&str> for InstanceKey {
    fn from(name: &str) -> InstanceKey {
        InstanceKey::Name(name.into())
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InstanceKey::None => Ok(()),
            InstanceKey::Index(index) => write!(out, "[{index}]"),
            InstanceKey::Name(name) => write!(out, "[{}]", quote(name)),
            InstanceKey::Unknown => out.write_str("[*]"),
        }
    }
}
