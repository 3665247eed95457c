//! Taking blocks and expressions apart without evaluating them, alike in native and JSON syntax.

mod address;
mod argument;
mod block;
mod declaration;

pub(crate) use address::{Address, attribute_name, instance_key, literal_key};
pub(crate) use argument::{Argument, Traversal};
pub(crate) use block::{Block, check_name};
pub(crate) use declaration::Declaration;
