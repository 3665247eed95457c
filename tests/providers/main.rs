//! Plans with a real plugin, which is the test plugin of `hosts/providers`.
#![cfg(all(unix, feature = "cli", feature = "providers"))]

mod commands;
mod diagnostics;
mod faults;
mod installing;
mod phases;
mod processes;
mod reads;
mod state;
mod support;
mod testing;
mod updates;
mod values;
