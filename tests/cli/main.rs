//! The `nigari` program, as people and scripts run it.

mod diffs;
mod documents;
mod editing;
#[cfg(unix)]
mod fetching;
mod files;
mod graphs;
mod habits;
#[cfg(unix)]
mod hostile;
mod inputs;
mod loops;
mod mocks;
mod people;
mod planted;
mod program;
mod questions;
mod readme;
mod revisions;
mod secrets;
mod serving;
#[cfg(unix)]
mod signals;
mod stacks;
mod state;
#[cfg(target_os = "linux")]
mod testing;
mod threads;
mod watching;
