//! What an expression or a body refers to and calls, as it is written.

use nigari_hcl_parser::ast::{self, ExprKind, StepKind};
use nigari_model::{FileId, Limits, Problem, ProviderSource, Span};
use nigari_values::{ArcStr, Value, quote};

use crate::{Compiler, Resolver, Target};

/// The lists are in source order.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// Each root that is no loop variable, with the attributes and literal keys that follow it.
    pub references: Vec<(String, Span)>,
    pub calls: Vec<(ArcStr, Span)>,
    /// The condition of each conditional.
    pub conditions: Vec<Span>,
}

impl Uses {
    pub fn of_expression(expr: &ast::Expr, file: FileId, limits: &Limits) -> Uses {
        Uses::gather(limits, |compiler| _ = compiler.expression(expr, file))
    }

    pub fn of_body(body: &ast::Body, file: FileId, limits: &Limits) -> Uses {
        Uses::gather(limits, |compiler| _ = compiler.body(&[(body, file)]))
    }

    fn gather(limits: &Limits, compile: impl FnOnce(&mut Compiler<'_>)) -> Uses {
        let mut recorder = Recorder(Vec::new());
        let mut compiler = Compiler::new(&mut recorder, limits);
        compiler.calls = Some(Vec::new());
        compiler.conditions = Some(Vec::new());
        compile(&mut compiler);
        let mut conditions = compiler.conditions.unwrap_or_default();
        conditions.sort_by_key(|span| (span.start, span.end));
        conditions.dedup();
        let (mut calls, mut references) = (compiler.calls.unwrap_or_default(), recorder.0);
        calls.sort_by_key(|(_, span)| span.start);
        references.sort_by_key(|(_, span)| span.start);
        Uses { references, calls, conditions }
    }
}

struct Recorder(Vec<(String, Span)>);

impl Resolver for Recorder {
    fn resolve(&mut self, root: &ArcStr, span: Span, steps: &[ast::Step]) -> (Target, usize) {
        let (text, written) = reference_text(root, steps);
        let end = steps[..written].last().map_or(span.end, |last| last.span.end);
        self.0.push((text, Span { end, ..span }));
        (Target::Constant(Value::UNKNOWN), written)
    }

    fn provider(&mut self, _: &str, _: Option<&str>, _: Span) -> Option<ProviderSource> {
        None
    }

    /// Whoever compiles the same text for evaluation reports it.
    fn report(&mut self, _: Problem) {}
}

/// A root with the attributes and literal keys that follow it, and how many steps those are.
pub(crate) fn reference_text(root: &str, steps: &[ast::Step]) -> (String, usize) {
    let mut text = String::with_capacity(64);
    text.push_str(root);
    let written = steps.iter().map_while(|step| {
        match &step.kind {
            StepKind::Attribute(name) => text.extend([".", name]),
            StepKind::Index(ast::Expr { kind: ExprKind::Number(digits), .. }) => {
                text.extend(["[", digits, "]"])
            }
            StepKind::Index(ast::Expr { kind: ExprKind::String(key), .. }) => {
                text += &format!("[{}]", quote(key))
            }
            _ => return None,
        }
        Some(())
    });
    let count = written.count();
    (text, count)
}
