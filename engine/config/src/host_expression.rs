//! An expression of the host's, whose own names come before the module's.

use std::collections::BTreeMap;

use nigari_expressions::{Compiler, Evaluator, Target};
use nigari_hcl_parser::Step;
use nigari_model::{HostExpression, Problem, ProviderSource, Scope, Span};
use nigari_values::{ArcStr, Value};

use crate::references::{Findings, Names, Part, Place, Resolver};
use crate::syntax::attribute_name;

pub(crate) fn evaluate(expression: &HostExpression, names: &Names, scope: &mut dyn Scope) -> Value {
    let (limits, mut found) = (scope.environment().limits, Findings::default());
    let module = Resolver { names, found: &mut found, place: Place::default().part(Part::Console) };
    let mut resolver = Shadowing { own: &expression.names, module };
    let compiled = Compiler::new(&mut resolver, &limits).expression(&expression.syntax, expression.file);
    if found.problems.is_empty() {
        return Evaluator::new(scope)
            .with_names(&|name| expression.names.get(name).cloned())
            .evaluate(&compiled);
    }
    found.problems.into_iter().for_each(|problem| scope.report(problem));
    Value::ERROR
}

struct Shadowing<'a> {
    own: &'a BTreeMap<String, Value>,
    module: Resolver<'a>,
}

impl nigari_expressions::Resolver for Shadowing<'_> {
    fn resolve(&mut self, root: &ArcStr, span: Span, steps: &[Step]) -> (Target, usize) {
        let (mut name, mut length) = (root.to_string(), 0);
        while !self.own.contains_key(&name) {
            let Some(next) = steps.get(length).and_then(attribute_name) else {
                return self.module.resolve(root, span, steps);
            };
            name.extend([".", next]);
            length += 1;
        }
        (Target::Named(name.into()), length)
    }

    fn provider(&mut self, local_name: &str, alias: Option<&str>, span: Span) -> Option<ProviderSource> {
        self.module.provider(local_name, alias, span)
    }

    fn report(&mut self, problem: Problem) {
        self.module.report(problem);
    }
}
