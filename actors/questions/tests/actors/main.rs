//! The actors, driven through the loader with files in memory.

mod cycles;
mod foreign_module;
mod growth;
mod instances;
mod ordering;
mod placeholders;
mod random;
mod support;
