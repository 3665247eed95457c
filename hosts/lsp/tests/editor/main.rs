//! The server as an editor meets it, over pipes.

mod completion;
mod diagnostics;
mod navigation;
mod protocol;
mod secrets;
mod stacks;
mod support;
mod test_files;
mod values;
