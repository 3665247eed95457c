//! A workspace gives what a fresh evaluation does, and runs few nodes for it.

mod counts;
mod hosted;
mod names;
mod random;
mod recorder;
mod states;
mod support;
mod updates;
