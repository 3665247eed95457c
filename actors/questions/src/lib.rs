//! An evaluation as its host meets it: the nodes, run as a program, with the host's questions put to
//! them and their calls put to the host.

mod asking;
mod backend;
mod conclusion;
mod cycle;
mod downstream;
mod host;
mod inputs;
mod labels;
mod lifecycle;
mod live;
mod log;
mod needs;
mod program;
mod sampling;
mod seat;
mod session;
mod targeting;
mod targets;
mod threads;
mod why;

pub use host::AsyncFunctions;
pub use live::{Delta, Instances, Live, News, Resumed};
pub use session::Setup;
pub use threads::{HostRuntime, Threads};

type Run = nigari_runtime::Run<session::Session>;
