//! Compiles one directory of HCL into a [`nigari_model::Module`].
//!
//! `files` skims each file for the names that it declares, and `gather` makes an index of those. Then each
//! declaration is parsed and compiled alone: a file of `blocks` compiles one kind and says how it is evaluated,
//! and `references` checks every name against the index. A compiled declaration depends on its own text and on
//! the index, and not on where the text stands, on where the directory is, or on any input.

mod blocks;
mod compiling;
mod context;
mod describing;
mod files;
mod gather;
mod host_expression;
mod module;
mod references;
mod revising;
mod sampling;
mod screen;
mod syntax;
mod table;
mod workers;
mod written;

use std::sync::Arc;

use nigari_model::{Compiled, Layout, Limits, Numbering, Series, SourceFile};
use nigari_values::ArcStr;

use files::Reading;
pub use files::module_files;
pub use revising::recompile;
pub use workers::{Crew, Workers};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// In a module that asks for a newer release, what may come from it is a warning and an unknown.
    pub partial: bool,
    /// One of the module's files could not be read, so it may declare any name.
    pub lacks_file: bool,
    pub limits: Limits,
}

/// Compiles the files that [`module_files`] chose, in that order. A broken module keeps all that is readable.
///
/// The texts of its declarations are numbered in `series`, which no other module of an evaluation may have.
pub fn compile(
    files: Vec<(ArcStr, Arc<SourceFile>)>,
    series: Series,
    options: &Options,
    crew: Crew<'_>,
) -> Compiled {
    compile_after(files, &Layout::new(series), options, crew)
}

/// The same, where each text that `earlier` has keeps its number.
fn compile_after(
    files: Vec<(ArcStr, Arc<SourceFile>)>,
    earlier: &Layout,
    options: &Options,
    crew: Crew<'_>,
) -> Compiled {
    let attempt = |reading| {
        let (mut context, mut numbering) =
            (context::Context::new(options.clone()), Numbering::after(earlier));
        let read = files::read_all(&files, reading, options, crew);
        let origin = revising::Origin::of(&read, options);
        let declarations = gather::gather(read, &mut numbering, &mut context, crew);
        compiling::compile(declarations, context, crew)
            .map(|(module, problems)| (module, problems, numbering.finish(), origin))
    };
    // Skimming serves only text with no mistake in it. Whole files leave nothing to doubt, so this ends.
    let mut reading = Reading::Skim;
    let (mut module, problems, layout, origin) = loop {
        match attempt(reading) {
            Some(compiled) => break compiled,
            None => reading = Reading::Whole,
        }
    };
    let layout = Arc::new(layout);
    module.texts = Arc::new(describing::Texts::new(files.clone(), options.limits));
    module.origin = origin;
    (module.origin.files, module.origin.layout) = (files.clone(), layout.clone());
    Compiled { module: Arc::new(module), files, layout, problems }
}
