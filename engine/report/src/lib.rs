//! The JSON documents, in OpenTofu's formats.
//!
//! Each is written from a borrowed view of a result, so this package knows none of the public types, and
//! those can have methods that write them. No document holds a character that a terminal would obey.

mod against;
mod checks;
mod configuration;
mod diff;
mod modules;
mod outputs;
mod parts;
mod plan;
mod resources;
mod value;
mod writer;

pub use checks::Check;
pub use configuration::{Configuration, Schemas};
pub use diff::Diff;
pub use plan::Plan;
pub use resources::{Instance, Listed};
pub use value::write_value;
pub use writer::write_line;
