//! Text for people, safe at a terminal. Whatever a user wrote passes through [`Plain`] or is quoted.

mod diagnostic;
mod difference;
mod phrases;
mod snippet;
mod style;
mod value;

pub use diagnostic::write_diagnostic;
pub use difference::Difference;
pub use phrases::{counted, counted_diagnostics, some_of};
pub use snippet::{write_citation, write_excerpt, write_snippet};
pub use style::{Palette, Plain, Role};
pub use value::{brief_text, is_secret, write_attributes, write_brief_value, write_value};
