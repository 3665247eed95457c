//! What the names in expressions stand for, and what follows from them before any value exists.

mod graph;
mod names;
mod place;
mod resolver;
mod suggestions;
mod uses;

pub(crate) use graph::{Graph, Reads};
pub(crate) use names::{Names, ResourceShape};
pub(crate) use place::{Keyed, Part, Place};
pub(crate) use resolver::{Findings, Resolver};
pub(crate) use uses::Use;
