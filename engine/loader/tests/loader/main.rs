//! The loader on files in memory.

mod block_cycles;
mod calls;
mod fixture;
mod inputs;
mod language;
mod moves;
mod packages;
mod providers;
mod reading;
mod sources;
mod strict;
