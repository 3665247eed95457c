//! Compiles a module again after an edit, and tells which of its declarations the edit has changed.

mod edits;
mod list;
mod pairing;
mod patch;
mod wording;

use std::sync::Arc;

use nigari_model::{Compiled, Layout, SourceFile, Span};
use nigari_values::ArcStr;

pub(crate) use self::edits::edits;
pub(crate) use self::list::List;
use crate::files::File;
use crate::{Crew, Options, compile_after};

type Files = Vec<(ArcStr, Arc<SourceFile>)>;

/// The blocks that belong to no declaration, and whose spans count from the start of their file.
const LOOSE_KINDS: [&str; 3] = ["terraform", "language", "moved"];

/// What a module was compiled from.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub files: Files,
    pub layout: Arc<Layout>,
    pub options: Options,
    /// The blocks of [`LOOSE_KINDS`], in order.
    loose: Vec<Span>,
    /// For each file, the byte after which it holds only skimmed declarations.
    skimmed_from: Vec<u32>,
}

impl Origin {
    /// It has yet to get its files and its layout.
    pub fn of(read: &[File<'_>], options: &Options) -> Origin {
        let mut origin = Origin { options: options.clone(), ..Origin::default() };
        for File { source, parsed, headings, .. } in read {
            let (blocks, members) = (parsed.body.blocks.iter(), parsed.body.attributes.iter());
            let blocks = blocks.map(|block| (&block.kind.text, block.header.to(block.body.span)));
            let parts = blocks.chain(members.map(|member| (&member.name.text, member.value.span)));
            let loose = parts.clone().filter(|(kind, _)| LOOSE_KINDS.contains(&kind.as_str()));
            origin.loose.extend(loose.map(|(_, span)| source.id.span(span)));
            let end = parts.map(|(_, span)| span.end).max().unwrap_or(0);
            origin.skimmed_from.push(if headings.is_empty() { u32::MAX } else { end });
        }
        origin
    }
}

/// What [`compile`](crate::compile) gives, with the numbers of `earlier`'s texts, and as much of its work as still holds.
pub fn recompile(
    earlier: &Arc<Compiled>,
    mut files: Files,
    options: &Options,
    crew: Crew<'_>,
) -> Arc<Compiled> {
    for (name, file) in &mut files {
        if let Ok(at) = earlier.files.binary_search_by(|(known, _)| known.cmp(name))
            && let (_, known) = &earlier.files[at]
            && (known.is_damaged, &known.text) == (file.is_damaged, &file.text)
        {
            *file = known.clone();
        }
    }
    let module =
        crate::module::HclModule::behind(&*earlier.module).filter(|it| it.origin.options == *options);
    if let Some(module) = module
        && files.iter().map(|(name, _)| name).eq(earlier.files.iter().map(|(name, _)| name))
    {
        let changed =
            Vec::from_iter((0..files.len()).filter(|at| !Arc::ptr_eq(&files[*at].1, &earlier.files[*at].1)));
        match changed[..] {
            [] => return earlier.clone(),
            [at] if let Some(patched) = patch::patched(module, &earlier.problems, &mut files, at) => {
                return Arc::new(patched);
            }
            _ => {}
        }
    }
    Arc::new(compile_after(files, &earlier.layout, options, crew))
}
