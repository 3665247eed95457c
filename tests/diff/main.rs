//! `Engine::diff`.

mod expressions;
mod instances;
mod others;
mod random_expressions;
mod support;
mod texts;
mod warnings;
