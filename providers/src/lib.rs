//! A client for provider plugins.
