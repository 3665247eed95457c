//! Modules and test files in memory, through the crate's own API.

mod coverage;
mod explanations;
mod keeping;
mod mocks;
mod reading;
mod sequences;
mod support;
