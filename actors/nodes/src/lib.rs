//! The kinds of node. Each is a function from its key and what it reads to an answer and effects, or to
//! "waiting". None can reach the scheduler or the host: it describes what it wants, and returns.

pub mod departed;
mod doubt;
mod effects;
mod family;
mod frame;
mod kinds;
mod loaded;
mod name;
pub mod navigate;
mod node;
mod pass;
mod protocol;
mod revision;
mod scope;
mod slots;

pub use effects::{Effects, Finding};
pub use family::{Family, FamilyKind, count as instance_count, key_at};
pub use frame::{Frame, Origin};
pub use kinds::request_leftovers;
pub use kinds::traced::other_items;
pub use kinds::{body, given, hypothetical_frame, implied_provider, overridden_output};
pub use loaded::{Hosts, Loaded};
pub use name::{Name, local_name};
pub use node::{Group, Member, Node, Standalone};
pub use pass::{Lens, Pass};
pub use protocol::{Answer, HostCall, HostReply, Language, Question, Resolution};
pub use revision::Revision;
pub use scope::NodeScope;
