//! The traits and types that a host works with.
