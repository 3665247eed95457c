//! Planning and applying against a state, through the public API alone.

mod actions;
mod applying;
mod caution;
mod cloud;
mod files;
#[path = "../generated/mod.rs"]
mod generated;
mod hosts;
mod properties;
mod support;
mod targets;
