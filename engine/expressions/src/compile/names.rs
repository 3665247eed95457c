//! References, loop variables and function names.

use nigari_hcl_parser::ast::{self, ExprKind};
use nigari_model::{Code, Problem, Span, suggestion};
use nigari_values::{ArcStr, normalize};
use smallvec::SmallVec;

use crate::expr::{Call, Callee, Effort, Kind, LazyFunction, Reference, Serial, Step, StepKind};
use crate::uses::reference_text;
use crate::{Compiler, Expr, ONCE_BLOCK_IS_MADE, Target, type_constraint};

impl Compiler<'_> {
    pub(super) fn traversal(&mut self, source: &ast::Expr, steps: &[ast::Step]) -> Expr {
        let (mut expr, consumed) = match &source.kind {
            ExprKind::Variable(root) => self.root(root, source.span, steps),
            _ => (self.compile(source), 0),
        };
        // A splat ends a traversal, so that it can be shared apart from an index that follows it.
        for run in steps[consumed..].split_inclusive(|step| matches!(step.kind, ast::StepKind::Splat(_))) {
            let span = self.span(run.last().map_or(source.span, |last| source.span.to(last.span)));
            expr = Expr::new(Kind::Traversal(Box::new(expr), self.steps(run)), span);
        }
        expr
    }

    fn steps(&mut self, steps: &[ast::Step]) -> Box<[Step]> {
        let compile = |step: &ast::Step| {
            let kind = match &step.kind {
                ast::StepKind::Attribute(name) => StepKind::Attribute(normalize(name.clone())),
                ast::StepKind::Index(key) => StepKind::Index(self.compile(key)),
                ast::StepKind::Splat(each) => StepKind::Splat(self.steps(each)),
            };
            Step { kind, span: self.span(step.span) }
        };
        steps.iter().map(compile).collect()
    }

    /// Also says how many of the steps belong to the reference itself.
    fn root(&mut self, name: &ArcStr, root_span: ast::Span, steps: &[ast::Step]) -> (Expr, usize) {
        let span = self.span(root_span);
        if let Some(position) = self.variables.iter().rposition(|variable| variable == name) {
            return (Expr::new(Kind::Variable(position), span), 0);
        }
        if self.is_constant {
            let detail = "Only a constant can stand here. If this is meant as text, put it in quotes.";
            return (Expr::failure(Problem::error(Code::ReferenceNotAllowed, detail), span), 0);
        }
        let (target, consumed) = self.resolve(name, span, steps);
        let own_steps = steps.get(..consumed).unwrap_or(steps);
        let span = own_steps.last().map_or(span, |last| self.span(root_span.to(last.span)));
        if let Target::Constant(value) = target {
            return (Expr::constant(value, span), own_steps.len());
        }
        let mut reference = Reference { target, text: ArcStr::new(), span };
        if reference.block().is_some() {
            reference.text = reference_text(name, own_steps).0.into();
        }
        (Expr::new(Kind::Reference(Box::new(reference)), span), own_steps.len())
    }

    fn resolve(&mut self, root: &ArcStr, span: Span, steps: &[ast::Step]) -> (Target, usize) {
        let Some(mistakes) = &mut self.mistakes else { return self.resolver.resolve(root, span, steps) };
        let (target, consumed, mistake) = self.resolver.try_resolve(root, span, steps);
        if let Some(mistake) = mistake {
            self.resolver.report(mistake.clone().dormant(ONCE_BLOCK_IS_MADE));
            mistakes.push(mistake);
        }
        (target, consumed)
    }

    pub(super) fn call(&mut self, call: &ast::Call, span: Span) -> Kind {
        let (name, name_span) = (call.name.text.clone(), self.span(call.name.span));
        if self.is_constant {
            let detail = "Only a constant can stand here. Write out the value that the call would give.";
            return Kind::Failure(Box::new(Problem::error(Code::FunctionCallNotAllowed, detail)));
        }
        if let Some(calls) = &mut self.calls {
            calls.push((name.clone(), name_span));
        }
        let (callee, arguments) = match name.strip_prefix("core::").unwrap_or(&name) {
            "convert" => match self.conversion(call) {
                Ok(callee) => (callee, &call.arguments[..1]),
                Err(problem) => return Kind::Failure(problem),
            },
            _ => (self.callee(&name, name_span), &call.arguments[..]),
        };
        Kind::Call(Box::new(Call {
            effort: Effort::of(&callee),
            callee,
            name,
            name_span,
            closing_parenthesis: Span { start: span.end.saturating_sub(1).max(span.start), ..span },
            arguments: arguments.iter().map(|argument| self.compile(argument)).collect(),
            expands_last: call.expands_last,
        }))
    }

    fn conversion(&self, call: &ast::Call) -> Result<Callee, Box<Problem>> {
        let ([_, ty], false) = (&call.arguments[..], call.expands_last) else {
            let detail = "`convert` takes a value and a type, as in `convert(var.ports, list(number))`.";
            return Err(Problem::error(Code::MalformedConvertCall, detail).into());
        };
        let mut problems = Vec::new();
        let (ty, defaults) = type_constraint(ty, self.file, &self.limits, &mut problems);
        problems.into_iter().next().map_or(
            Ok(Callee::Convert((ty, defaults, Serial::fresh()).into())),
            |problem| Err(problem.into()),
        )
    }

    fn callee(&mut self, name: &str, span: Span) -> Callee {
        let parts: SmallVec<[&str; 4]> = name.split(':').filter(|part| !part.is_empty()).collect();
        let lazy = match parts[..] {
            ["provider", provider, function] => {
                return self.provider_function(provider, None, function, span);
            }
            ["provider", provider, alias, function] => {
                return self.provider_function(provider, Some(alias), function, span);
            }
            [plain] | ["core", plain] => match plain {
                "try" => return Callee::Try,
                "can" => return Callee::Can,
                "length" => Some(LazyFunction::Length),
                "keys" => Some(LazyFunction::Keys),
                "values" => Some(LazyFunction::Values),
                "element" => Some(LazyFunction::Element),
                "lookup" => Some(LazyFunction::Lookup),
                "slice" | "reverse" | "one" => Some(LazyFunction::MovesFirst),
                "zipmap" => Some(LazyFunction::MovesSecond),
                "concat" | "merge" | "coalescelist" => Some(LazyFunction::MovesAll),
                _ => None,
            },
            _ => return Callee::Other,
        };
        let Some(function) = nigari_functions::lookup(name) else { return Callee::Other };
        if function.may_read_clock() {
            self.resolver.note_clock_read(span);
        }
        Callee::BuiltIn(function, lazy)
    }

    fn provider_function(&mut self, provider: &str, alias: Option<&str>, name: &str, span: Span) -> Callee {
        const BUILT_IN: &str = "provider::terraform::";
        let Some(source) = self.resolver.provider(provider, alias, span) else { return Callee::Invalid };
        if !source.is_built_in() {
            return Callee::Provider(source, name.into());
        }
        if let Some(function) = nigari_functions::lookup(&format!("{BUILT_IN}{name}")) {
            return Callee::BuiltIn(function, None);
        }
        let offer = suggestion(name, nigari_functions::names().filter_map(|it| it.strip_prefix(BUILT_IN)));
        let detail = format!("The built-in provider has no function named {name:?}.{offer}");
        self.resolver.report(Problem::error(Code::UnknownFunction, detail).at(span));
        Callee::Invalid
    }
}
