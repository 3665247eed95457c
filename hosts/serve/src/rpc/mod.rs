//! JSON-RPC 2.0 in both directions, with LSP's framing.
//!
//! lsp-server supplies the types, but not the reader: its own stops at a malformed message, allocates whatever
//! a header asks for, and rounds numbers.

mod calls;
mod fault;
mod frames;
mod message;
mod outbox;

pub use calls::{CallId, Calls};
pub use fault::{Fault, FaultData, Kind};
pub use frames::{BadFrame, Frames};
pub use message::{Incoming, response};
pub use outbox::Outbox;
