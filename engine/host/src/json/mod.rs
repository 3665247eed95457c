//! The JSON documents, in OpenTofu's formats.

mod checks;
mod diagnostic;
mod plan;
mod resources;
mod value;
mod writer;
