//! One file for each kind of block or meta-argument: how it is compiled, and how it is evaluated.

pub(crate) mod action;
pub(crate) mod backend;
pub(crate) mod call;
mod demands;
mod depends_on;
mod expansion;
pub(crate) mod import;
mod import_identifier;
mod lifecycle;
pub(crate) mod moved;
pub(crate) mod output;
pub(crate) mod provider;
pub(crate) mod provisioner;
mod provisioner_schemas;
mod releases;
pub(crate) mod removed;
pub(crate) mod resource;
pub(crate) mod rules;
pub(crate) mod settings;
pub(crate) mod variable;
