//! Compiles one directory of HCL into a [`nigari_model::Module`].
//!
//! `files` parses, `gather` finds the declarations and pairs them with their overrides, and each file of
//! `blocks` compiles one kind of block and says how it is evaluated. `references` checks every name on the way.
//! Nothing here depends on where the directory is or on any input, so a result can be shared.

mod blocks;
mod context;
mod files;
mod gather;
mod module;
mod references;
mod screen;
mod syntax;

use std::sync::Arc;

use nigari_model::{Compiled, Limits, SourceFile};
use nigari_values::ArcStr;

pub use files::module_files;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// In a module that asks for a newer release, what may come from it is a warning and an unknown.
    pub partial: bool,
    pub limits: Limits,
}

/// Compiles the files that [`module_files`] chose, in that order. A broken module keeps all that is readable.
pub fn compile(files: Vec<(ArcStr, Arc<SourceFile>)>, options: &Options) -> Compiled {
    let mut context = context::Context::new(options.clone());
    let declarations = gather::gather(files::parse_all(&files, options), &mut context);
    let (module, problems) = module::HclModule::compile(declarations, context);
    Compiled { module: Arc::new(module), files, problems }
}
