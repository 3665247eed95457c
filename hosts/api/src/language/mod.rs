//! The language on its own, with no modules, no engine and no threads. `nigari::language` describes it.
//!
//! [`Document`], its parts and [`decode_json`] are for nigari's own hosts, and `nigari` does not export them.

mod body;
mod constraint;
mod document;
mod excerpt;
mod expression;
mod indexing;
mod nesting;
mod scope;
mod source;
mod written;

pub use body::{Block, Body};
pub use constraint::TypeConstraint;
pub use document::{Declaration, Document, Mention};
pub use excerpt::Excerpt;
pub use expression::Expression;
pub use scope::Scope;
pub use source::Use;

/// The name of each built-in function, in no set order. The aliases under `core::` are left out.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    nigari_functions::names().chain(["can", "try"])
}

/// What `jsondecode` gives for `text`, or `None` if it is not JSON or nests too deep. The parts whose keys say that
/// they are secret are [hidden](crate::Value::is_hidden).
pub fn decode_json(text: &str) -> Option<crate::Value> {
    let decoded = nigari_functions::json::decode(text, &source::limits()).ok()?;
    Some(nigari_model::with_named_parts_hidden(&decoded).into())
}

/// Whether more lines could close a bracket, heredoc or comment that an expression leaves open,
/// so that a console should read on.
pub fn is_incomplete(text: &str) -> bool {
    // A heredoc's marker counts only once its line has ended.
    nigari_hcl_parser::is_incomplete(&format!("{text}\n"))
}
