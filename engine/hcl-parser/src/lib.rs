//! The HCL parser: native syntax, JSON syntax and templates.
//!
//! Text goes through three stages: `scanner` measures its nesting without recursion, the grammar in
//! `hcl.pest` reads it, and `build` makes the tree. `explain` puts the grammar's failures into words.
//! The grammar defines the syntax. `quick` is a shortcut past all three for text that has no mistake.

mod agreement;
pub mod ast;
mod body;
mod build;
mod damaged;
mod error;
mod explain;
mod fragment;
mod grammar;
pub mod json;
mod quick;
mod recovery;
mod scanner;
mod settings;
mod shift;
mod skim;
mod source;
mod unfinished;

pub use agreement::{Accepted, check_agreement};
pub use ast::*;
pub use body::{Parsed, parse_body};
pub use damaged::{SUBSTITUTE, parse_damaged};
pub use error::{ErrorKind, SyntaxError};
pub use fragment::{is_incomplete, parse_expression, parse_template};
pub use grammar::is_identifier;
pub use json::body::parse_json_body;
pub use quick::{Statement, Words};
pub use settings::read_settings;
pub use shift::Shift;
pub use skim::{Skimmed, parse_statement, skim};
pub use unfinished::finished;
