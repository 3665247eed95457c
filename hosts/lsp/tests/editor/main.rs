//! The server as an editor meets it, over pipes.

mod completion;
mod diagnostics;
mod navigation;
mod protocol;
mod stacks;
mod support;
mod values;
