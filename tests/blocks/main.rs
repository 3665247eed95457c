//! Each kind of block, from its text to the plan.

mod declarations;
mod files;
mod instances;
mod lifecycle;
mod references;
mod rules;
mod support;
