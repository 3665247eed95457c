//! The fetcher against servers on loopback, and git repositories in temporary folders.

mod archives;
mod registries;
#[cfg(unix)]
mod repositories;
mod server;
mod user;
