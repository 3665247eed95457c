//! The way to a part of a value.

use std::fmt;

use arcstr::ArcStr;

use crate::{Value, is_plain_name, quote};

/// One step into a value or a resource's configuration.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum PathStep {
    /// An attribute of an object, or a key of a map.
    Name(String),
    /// A position in a list, set or tuple.
    Index(usize),
    /// A key or position that is not known.
    Unknown,
}

impl fmt::Display for PathStep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PathStep::Name(name) if is_plain_name(name) => write!(out, ".{name}"),
            PathStep::Name(name) => write!(out, "[{}]", quote(name)),
            PathStep::Index(index) => write!(out, "[{index}]"),
            PathStep::Unknown => out.write_str("[*]"),
        }
    }
}

impl From<&str> for PathStep {
    fn from(name: &str) -> PathStep {
        PathStep::Name(name.to_owned())
    }
}

impl From<usize> for PathStep {
    fn from(index: usize) -> PathStep {
        PathStep::Index(index)
    }
}

impl Value {
    /// The part at `step`, with its own marks only.
    pub fn part(&self, step: &PathStep) -> Option<&Value> {
        match step {
            PathStep::Name(name) => self.as_entries()?.get(name),
            PathStep::Index(index) => self.as_sequence()?.get(*index),
            PathStep::Unknown => None,
        }
    }

    /// The step that leads to the element at `position` of a collection.
    pub fn step_to(&self, position: usize) -> PathStep {
        let key: Option<&ArcStr> = self.as_entries().and_then(|entries| entries.keys.get(position));
        key.map_or(PathStep::Index(position), |key| PathStep::Name(key.to_string()))
    }
}
