//! The node actors and their supervisor.
