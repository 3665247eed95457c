//! The library over JSON-RPC.
