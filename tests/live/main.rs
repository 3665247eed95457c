//! A workspace gives what a fresh evaluation does, and runs few nodes for it.

mod counts;
mod random;
mod support;
mod updates;
