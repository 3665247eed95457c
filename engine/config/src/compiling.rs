//! Compiles each declaration alone, and puts the results together as a module.

use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nigari_expressions::Expr;
use nigari_hcl_parser::Words;
use nigari_model::outline::Declared;
use nigari_model::{Outline, Owner, Problem, Span};
use nigari_values::ArcStr;

use crate::Crew;
use crate::blocks::action::Action;
use crate::blocks::backend::Backend;
use crate::blocks::call::Call;
use crate::blocks::import::{self, ImportBlock};
use crate::blocks::output::Output;
use crate::blocks::provider::Provider;
use crate::blocks::resource::Resource;
use crate::blocks::variable::Variable;
use crate::blocks::{moved, removed, rules};
use crate::context::Context;
use crate::gather::Declarations;
use crate::module::HclModule;
use crate::references::{Graph, Place, Reads};
use crate::syntax::Argument;
use crate::written::{Syntax, Written};

/// About the size of a declaration's text, to size the table of words that neighbours share.
const USUAL_BYTES: usize = 128;

/// What compiling one declaration has to say. Most have nothing.
pub(crate) struct Remarks {
    problems: Vec<Problem>,
    extensions: Vec<Problem>,
    skipped: Vec<ArcStr>,
    clock_read: Option<Span>,
}

impl Remarks {
    /// `None` if it has more to say.
    pub fn only_problems(self) -> Option<Vec<Problem>> {
        (self.extensions.is_empty() && self.skipped.is_empty() && self.clock_read.is_none())
            .then_some(self.problems)
    }
}

struct Builder<'a> {
    context: Context,
    graph: Graph,
    crew: Crew<'a>,
    /// A text that skimming took for sound has a syntax error.
    is_misread: &'a AtomicBool,
}

impl Builder<'_> {
    /// Compiles the declarations of one kind into their entries in the outline, and the rest.
    fn each<Item: Send, Entry: Send, Rest: Send>(
        &mut self,
        declarations: Vec<Item>,
        owner: fn(u32) -> Owner,
        compile: impl Fn(Item, u32, &mut Context, &mut Words) -> (Entry, Rest) + Sync,
    ) -> (Vec<Entry>, Vec<Rest>) {
        let (Context { names, options, .. }, bytes) = (&self.context, declarations.len() * USUAL_BYTES);
        let scratch = || (Context::over(names.clone(), options.clone()), Words::for_text(bytes));
        let (compiled, (reads, remarks)): (_, (_, Vec<Option<Box<Remarks>>>)) =
            self.crew.map(declarations, scratch, |(context, words), number, declaration| {
                (compile(declaration, number as u32, context, words), take_findings(context))
            });
        self.graph.add(owner, reads);
        for remarks in remarks.into_iter().flatten() {
            self.context.found.problems.extend(remarks.problems);
            self.context.found.extensions.extend(remarks.extensions);
            self.context.found.clock_read = self.context.found.clock_read.or(remarks.clock_read);
            self.context.skipped.extend(remarks.skipped);
        }
        compiled
    }

    /// The same for declarations that may still have to be parsed. Each tree is dropped once it is compiled.
    fn each_written<Tree: Syntax + Send, Entry: Send, Rest: Send>(
        &mut self,
        declarations: Vec<Written<'_, Tree>>,
        owner: fn(u32) -> Owner,
        compile: impl Fn(Tree, u32, &mut Context) -> (Entry, Rest) + Sync,
    ) -> Option<(Vec<Entry>, Vec<Rest>)> {
        let (depth, is_misread) = (self.context.options.limits.nesting_depth(), self.is_misread);
        let compiled = self.each(declarations, owner, |written, number, context, words| {
            let tree = (!is_misread.load(Relaxed)).then(|| written.parse(depth, words)).flatten();
            let tree = tree.unwrap_or_else(|| {
                is_misread.store(true, Relaxed);
                Tree::stand_in()
            });
            compile(tree, number, context)
        });
        (!is_misread.load(Relaxed)).then_some(compiled)
    }
}

/// Leaves the context ready for the next declaration.
pub(crate) fn take_findings(Context { found, skipped, .. }: &mut Context) -> (Reads, Option<Box<Remarks>>) {
    let (references, uses) = (found.references.drain(..).collect(), found.uses.drain(..).collect());
    let reads = Reads { references, uses, has_searched: take(&mut found.has_searched) };
    let (problems, extensions, skipped) =
        (take(&mut found.problems), take(&mut found.extensions), take(skipped));
    found.own_block_read = None;
    let clock_read = found.clock_read.take();
    let is_silent =
        problems.is_empty() && extensions.is_empty() && skipped.is_empty() && clock_read.is_none();
    (reads, (!is_silent).then(|| Box::new(Remarks { problems, extensions, skipped, clock_read })))
}

pub(crate) fn compile_local(local: Argument, number: u32, context: &mut Context) -> (Declared, Expr) {
    let value = context.expression(&local, Place::of(Owner::Local(number)));
    (Declared { span: local.whole(), name: local.text }, value)
}

/// `None` if skimming was not enough, and the files must be parsed whole.
pub(crate) fn compile(
    written: Declarations<'_>,
    context: Context,
    crew: Crew<'_>,
) -> Option<(HclModule, Vec<Problem>)> {
    if context.needs_whole_files {
        return None;
    }
    let mut builder = Builder { context, graph: Graph::default(), crew, is_misread: &AtomicBool::new(false) };
    let mut outline = Outline {
        required_providers: written.settings.required_providers,
        output_names: written.output_names.into_iter().collect(),
        written: written.order,
        ..Outline::default()
    };

    let (variables, locals, outputs, resources, calls, providers, checks, mut imports, removals);
    (outline.variables, variables) =
        builder.each_written(written.variables, Owner::Variable, Variable::compile)?;
    (outline.locals, locals) = builder.each_written(written.locals, Owner::Local, compile_local)?;
    (outline.outputs, outputs) = builder.each_written(written.outputs, Owner::Output, Output::compile)?;
    (outline.resources, resources) =
        builder.each_written(written.resources, Owner::Resource, Resource::compile)?;
    (outline.calls, calls) = builder.each_written(written.calls, Owner::Call, Call::compile)?;
    (outline.providers, providers) =
        builder.each_written(written.providers, Owner::Provider, |block, number, context| {
            Provider::compile((written.provider_names[number as usize].clone(), block), number, context)
        })?;
    (outline.checks, checks) = builder.each(written.checks, Owner::Check, |block, number, context, _| {
        rules::compile_check(block, number, context)
    });
    (outline.imports, imports) = builder.each(written.imports, Owner::Import, |block, number, context, _| {
        ImportBlock::compile(block, number, &outline.resources, context)
    });
    import::check_targets(&mut imports, &outline.imports, &mut builder.context);
    let removed =
        written.removals.into_iter().filter_map(|block| removed::address(block, &mut builder.context));
    let removed = removed.collect();
    (outline.removals, removals) = builder
        .each(removed, Owner::Removed, |block, number, context, _| removed::compile(block, number, context));
    let Builder { mut context, mut graph, .. } = builder;
    outline.moves =
        written.moves.into_iter().filter_map(|block| moved::compile(block, &mut context)).collect();
    let (backend, mut actions) = (written.settings.backend, Vec::new());
    let (entry, backend) = backend.map(|block| Backend::compile(&block, &mut context)).unzip();
    for declaration in written.actions {
        let declaration = declaration.parse(context.options.limits.nesting_depth(), &mut Words::default())?;
        actions.push(Action::compile(declaration, &mut context));
    }
    let (action_providers, actions) = actions.into_iter().unzip();
    (outline.backend, outline.actions) = (entry, action_providers);

    let Context { names, found, skipped, .. } = context;
    (outline.skipped, outline.extensions, outline.clock_read) = (skipped, found.extensions, found.clock_read);
    graph.add_unowned(found.uses);
    graph.link_providers(&outline);
    let module = HclModule {
        outline: Arc::new(outline),
        graph,
        names,
        variables: variables.into(),
        locals: locals.into(),
        outputs: outputs.into(),
        resources: resources.into(),
        calls: calls.into(),
        providers: Arc::new(providers),
        checks: Arc::new(checks),
        imports: Arc::new(imports),
        removals: Arc::new(removals),
        actions: Arc::new(actions),
        backend: backend.map(Arc::new),
        origin: Default::default(),
        texts: Default::default(),
    };
    Some((module, found.problems))
}
