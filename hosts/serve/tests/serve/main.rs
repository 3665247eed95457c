//! The server, through pipes and lsp-server's own reader and writer. Messages order each scenario, and nothing sleeps.

mod callbacks;
mod changes;
mod connection;
mod host;
mod questions;
mod workspaces;
