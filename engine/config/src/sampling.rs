//! Compiles and evaluates a host's excerpt with the names of a module.

use nigari_expressions::{Compiler, Evaluator, Target};
use nigari_hcl_parser::Step;
use nigari_model::{Excerpt, Problem, ProviderSource, Repeat, Scope, Span, Turn};
use nigari_values::{ArcStr, Value};

use crate::references::{Findings, Keyed, Names, Part, Place, Resolver};

pub(crate) fn sample(
    names: &Names,
    excerpt: &Excerpt,
    (repeat, this): (Repeat, Value),
    limit: usize,
    scope: &mut dyn Scope,
) -> Vec<Turn> {
    let keyed = Keyed::by(matches!(repeat, Repeat::Count(_)), matches!(repeat, Repeat::ForEach(_)));
    let (mut found, place) = (Findings::default(), Place { keyed, ..Place::default().part(Part::Console) });
    let mut resolver = WithSelf(Resolver { names, found: &mut found, place }, excerpt.has_self);
    let code = Compiler::new(&mut resolver, &scope.environment().limits).excerpt(excerpt);
    let mut turns =
        Evaluator::new(scope).with_newer_functions(names.is_lenient).with_self(this).sample(&code, limit);
    let own = excerpt.syntax.span.range();
    let is_own = |problem: &&Problem| problem.span.is_some_and(|span| own.contains(&(span.start as usize)));
    if let Some(mistake) = found.problems.iter().filter(is_own).find(|problem| problem.is_error()) {
        turns.iter_mut().for_each(|turn| turn.error = Some(mistake.clone()));
    }
    turns
}

/// The console's names, which has no `self`, and `self` if the flag is set.
struct WithSelf<'a>(Resolver<'a>, bool);

impl nigari_expressions::Resolver for WithSelf<'_> {
    fn resolve(&mut self, root: &ArcStr, span: Span, steps: &[Step]) -> (Target, usize) {
        if self.1 && root == "self" { (Target::This, 0) } else { self.0.resolve(root, span, steps) }
    }

    fn provider(&mut self, local_name: &str, alias: Option<&str>, span: Span) -> Option<ProviderSource> {
        self.0.provider(local_name, alias, span)
    }

    fn report(&mut self, problem: Problem) {
        self.0.report(problem);
    }
}
