//! What a host can do, through the public API alone. Signals order each scenario, and nothing sleeps.

mod as_written;
mod async_functions;
mod cancellation;
mod codes;
mod document;
mod excerpts;
mod failures;
mod inputs;
mod language;
mod leaving;
mod maybe;
#[cfg(feature = "mocks")]
mod mocks;
mod moves;
mod observing;
mod ordering;
#[cfg(feature = "mocks")]
mod policies;
mod provider_instances;
mod providers;
mod questions;
#[cfg(unix)]
mod reach;
mod refusals;
mod requests;
mod runtimes;
mod steering;
mod support;
mod warnings;
mod why;
