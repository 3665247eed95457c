//! How the caller gives names their meaning.

use nigari_hcl_parser::ast;
use nigari_model::{Problem, ProviderSource, Repetition, Span, Symbol};
use nigari_values::{ArcStr, Value};

/// What a reference reads.
#[derive(Clone)]
pub enum Target {
    Symbol(Symbol),
    Repetition(Repetition),
    /// `self`.
    This,
    ModulePath,
    RootPath,
    WorkingDirectory,
    Workspace,
    Applying,
    /// Looked up with [`Evaluator::with_names`](crate::Evaluator::with_names).
    Named(ArcStr),
    /// [`Value::ERROR`] for an invalid reference, which the resolver reports.
    Constant(Value),
}

pub trait Resolver {
    /// Says what a reference reads, and how many of the `steps` after its root that takes.
    /// It is called once for each reference whose root, at `span`, is no loop or iterator variable.
    fn resolve(&mut self, root: &ArcStr, span: Span, steps: &[ast::Step]) -> (Target, usize);

    /// The same for a reference that may never be evaluated. Its error is handed back, not reported.
    fn try_resolve(
        &mut self,
        root: &ArcStr,
        span: Span,
        steps: &[ast::Step],
    ) -> (Target, usize, Option<Problem>) {
        let (target, consumed) = self.resolve(root, span, steps);
        (target, consumed, None)
    }

    /// The provider behind `provider::NAME::`, or `None` once the lack of one is reported.
    fn provider(&mut self, local_name: &str, alias: Option<&str>, span: Span) -> Option<ProviderSource>;

    /// Notes a call that may need the time.
    fn note_clock_read(&mut self, _span: Span) {}

    fn report(&mut self, problem: Problem);
}
