//! A git revision as [`Files`](nigari_model::Files), through the user's own `git`.
//!
//! `program` runs only commands that read. `objects` gets trees and blobs as they are asked for, `revision` follows
//! paths through them, and `checkout` says what a blob would be in the work tree.
#![warn(missing_docs)]

mod checkout;
mod error;
mod objects;
mod program;
mod references;
mod repository;
mod revision;

pub use error::GitError;
pub use references::reference_paths;
pub use repository::Repository;
pub use revision::Revision;

/// For the fuzz target: reads the bytes as each kind of answer that git gives.
#[doc(hidden)]
pub fn read_any_answer(bytes: &[u8]) {
    objects::parse_tree(bytes, 20);
    checkout::Indexed::parse(&String::from_utf8_lossy(bytes));
}
