//! Compiles only the declaration that an edit lies in. In any doubt it declines, and the whole module is compiled.

use std::sync::Arc;

use nigari_hcl_parser::{Words, skim};
use nigari_model::{Compiled, Owner, Problem, SourceFile, Span};

use super::Files;
use crate::blocks::call::Call;
use crate::blocks::output::Output;
use crate::blocks::resource::Resource;
use crate::blocks::variable::Variable;
use crate::compiling::{compile_local, take_findings};
use crate::context::Context;
use crate::describing::Texts;
use crate::files::{Heading, heading};
use crate::module::HclModule;
use crate::references::Keyed;
use crate::written::{Syntax, Unparsed, Written};

/// Texts are compared this many bytes at a time.
const STRIDE: usize = 512;

/// `files` are `earlier`'s but for the one at `changed`.
pub(super) fn patched(
    earlier: &HclModule,
    problems: &[Problem],
    files: &mut Files,
    changed: usize,
) -> Option<Compiled> {
    let (origin, depth) = (&earlier.origin, earlier.origin.options.limits.nesting_depth());
    let (old, new) = (&origin.files[changed].1, &files[changed].1);
    let (prefix, suffix) = common_ends(old.text.as_bytes(), new.text.as_bytes());
    // The first and the last byte of the declaration stay, so what is around it reads as it did.
    let is_around = |it: &Span| {
        it.file == old.id && (it.start as usize) < prefix && old.text.len() - suffix < it.end as usize
    };
    let (text, before) = origin.layout.texts().map(|(id, it)| (id, it.span)).find(|(_, it)| is_around(it))?;
    let end = u32::try_from(before.end as usize + new.text.len() - old.text.len()).ok()?;
    let after = Span { end, ..before };
    let outline = &earlier.outline;
    let owner = outline.owners().find(|owner| outline.declared_at(*owner).file == text)?;
    let is_inside = |span: Option<Span>| span.is_none_or(|span| span.file == text);
    let shape = |file: &SourceFile, span: Span| {
        shape_of(file.text.get(span.start as usize..span.end as usize)?, owner, depth)
    };
    let (heading, keyed) = shape(new, after)?;
    if before.start < origin.skimmed_from[changed]
        || new.is_damaged
        || shape(old, before)? != (heading, keyed)
        || !outline.skipped.is_empty()
        || problems.iter().any(|problem| problem.span.is_none())
        || outline.extensions.iter().any(|problem| is_inside(problem.span))
        || outline.clock_read.is_some_and(|span| span.file == text)
    {
        return None;
    }

    let mut unparsed = Unparsed::new(new, nigari_hcl_parser::Span { start: after.start, end }, keyed)?;
    unparsed.start = Span { file: text, start: 0, end: end - after.start };
    let (mut module, mut context) =
        (earlier.clone(), Context::over(earlier.names.clone(), origin.options.clone()));
    replace(&mut module, owner, unparsed, &mut context)?;
    let (reads, remarks) = take_findings(&mut context);
    let mut problems = Vec::from_iter(problems.iter().filter(|it| !is_inside(it.span)).cloned());
    problems.extend(remarks.map_or(Some(Vec::new()), |remarks| remarks.only_problems())?);
    module.graph.replace(owner, reads);

    // Nothing that counts from the start of the file has moved, so to spans it is the same file.
    Arc::get_mut(&mut files[changed].1)?.id = old.id;
    let layout = Arc::new(origin.layout.resized(before, end));
    (module.origin.files, module.origin.layout) = (files.clone(), layout.clone());
    module.texts = Arc::new(Texts::new(files.clone(), origin.options.limits));
    Some(Compiled { module: Arc::new(module), files: files.clone(), layout, problems })
}

/// How many bytes two texts share at the start, and how many of the rest at the end.
fn common_ends(one: &[u8], other: &[u8]) -> (usize, usize) {
    let shortest = one.len().min(other.len());
    let strides = one.chunks_exact(STRIDE).zip(other.chunks_exact(STRIDE)).take_while(|(a, b)| a == b);
    let skipped = strides.count() * STRIDE;
    let prefix = skipped + one[skipped..].iter().zip(&other[skipped..]).take_while(|(a, b)| a == b).count();
    let strides = one.rchunks_exact(STRIDE).zip(other.rchunks_exact(STRIDE)).take_while(|(a, b)| a == b);
    let skipped = strides.count() * STRIDE;
    let (one, other) = (&one[..one.len() - skipped], &other[..other.len() - skipped]);
    let suffix = skipped + one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    (prefix, suffix.min(shortest - prefix))
}

/// All that the index of names has of a text, if skimming takes it for one declaration that ends its line.
fn shape_of(text: &str, owner: Owner, depth: usize) -> Option<(Heading, Keyed)> {
    let is_local = matches!(owner, Owner::Local(_));
    let whole = if is_local { format!("locals {{\n{text}}}\n") } else { text.into() };
    let mut found = Vec::new();
    skim(&whole, depth, |block| {
        let (heading, keyed, span) = match block.arguments[..] {
            [(name, span)] if is_local && block.is_only_arguments => {
                (Heading::Local(name.into()), Keyed::No, span)
            }
            _ => (heading(block, &mut Default::default())?, Keyed::of_skimmed(block), block.span),
        };
        found.push((heading, keyed));
        (span.range().len() == text.len()).then_some(())
    })?;
    found.pop().filter(|_| found.is_empty() && text.ends_with('\n'))
}

fn replace(module: &mut HclModule, owner: Owner, text: Unparsed<'_>, context: &mut Context) -> Option<()> {
    fn parsed<Tree: Syntax>(text: Unparsed<'_>, context: &Context) -> Option<Tree> {
        Written::Unparsed(text).parse(context.options.limits.nesting_depth(), &mut Words::default())
    }
    let outline = &mut module.outline;
    match owner {
        Owner::Variable(at) => {
            let (entry, variable) = Variable::compile(parsed(text, context)?, at, context);
            Arc::make_mut(outline).variables[at as usize] = entry;
            module.variables.replace(at as usize, variable)
        }
        Owner::Local(at) => {
            let (entry, local) = compile_local(parsed(text, context)?, at, context);
            Arc::make_mut(outline).locals[at as usize] = entry;
            module.locals.replace(at as usize, local)
        }
        Owner::Output(at) => {
            let (entry, output) = Output::compile(parsed(text, context)?, at, context);
            Arc::make_mut(outline).outputs[at as usize] = entry;
            module.outputs.replace(at as usize, output)
        }
        Owner::Resource(at) => {
            let (entry, resource) = Resource::compile(parsed(text, context)?, at, context);
            let known = &outline.resources[at as usize];
            if entry != *known {
                // The graph has the provider's name, and imports are compiled against these entries.
                (entry.provider.name == known.provider.name && outline.imports.is_empty()).then_some(())?;
                Arc::make_mut(outline).resources[at as usize] = entry;
            }
            module.resources.replace(at as usize, resource)
        }
        Owner::Call(at) => {
            let (entry, call) = Call::compile(parsed(text, context)?, at, context);
            let passed =
                [&entry, &outline.calls[at as usize]].map(|it| it.providers.iter().map(|(_, it)| &it.name));
            let [new, known] = passed;
            new.eq(known).then_some(())?;
            Arc::make_mut(outline).calls[at as usize] = entry;
            module.calls.replace(at as usize, call)
        }
        _ => return None,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_ends_never_overlap() {
        let long = |middle: &str| format!("{}{middle}{}", "a".repeat(1300), "b".repeat(700));
        assert_eq!(common_ends(long("x").as_bytes(), long("yz").as_bytes()), (1300, 700));
        assert_eq!(common_ends(long("").as_bytes(), long("ba").as_bytes()), (1301, 699));
        assert_eq!(common_ends(b"", b"a"), (0, 0));
    }
}
