//! `Engine::diff`.

mod expressions;
#[path = "../generated/mod.rs"]
mod generated;
mod instances;
mod others;
mod random_configurations;
mod random_expressions;
mod support;
mod texts;
mod warnings;
