//! The values that a diagnostic shows beside a failing expression.

use nigari_model::{Span, with_spelled_secrets_hidden};
use nigari_values::{Flags, Value};

use super::Arm;
use super::handles::describe_handle;
use crate::expr::{Kind, Step, StepKind, each_key};
use crate::{Evaluator, Expr, Target};

const MOST_VALUES: usize = 8;

/// A reference or loop variable, with the steps that follow it.
struct Read<'e> {
    root: &'e Expr,
    steps: &'e [Step],
}

impl Evaluator<'_> {
    /// Fills in the values of the errors that `expr` itself raised, from position `first` on.
    pub(crate) fn describe_failures(&mut self, first: usize, expr: &Expr) {
        for at in first..self.failures.len() {
            let failure = &self.failures.raised[at];
            if !failure.is_described {
                let values = self.describe_references(expr, failure.problem.span);
                let failure = &mut self.failures.raised[at];
                (failure.problem.values, failure.is_described) = (values, true);
            }
        }
    }

    /// Describes the references within `place`, or else all those of `expr`.
    pub(super) fn describe_references(&mut self, expr: &Expr, place: Option<Span>) -> Box<[(Span, String)]> {
        if self.stand_ins > 0 || self.rendering.is_some() {
            return Box::default();
        }
        let mut reads = Vec::new();
        gather(expr, &mut reads);
        let is_within = |read: &Read<'_>| {
            place.is_some_and(|place| place.start <= read.root.span.start && read.root.span.end <= place.end)
        };
        if !matches!(expr.kind, Kind::Traversal(..)) && reads.iter().any(is_within) {
            reads.retain(is_within);
        }
        let witnesses = self.witnesses.take();
        let describe =
            |it: &mut Self| reads.iter().filter_map(|read| it.describe(read)).take(MOST_VALUES).collect();
        let (values, _) = self.in_arm(Arm::Untaken, |it| it.discarding(describe));
        self.witnesses = witnesses;
        values
    }

    /// Follows a read for as long as its steps succeed and use no secret key.
    fn describe(&mut self, read: &Read<'_>) -> Option<(Span, String)> {
        let mut span = match &read.root.kind {
            Kind::Variable(position) if *position < self.variables.len() && self.secret_loops == 0 => {
                read.root.span
            }
            Kind::Reference(reference) => match reference.target {
                Target::Symbol(symbol)
                    if self.overridden_value(symbol).is_none() && self.leads_back(symbol) =>
                {
                    return None;
                }
                _ => reference.span,
            },
            _ => return None,
        };
        let mut value = self.lazy(read.root);
        for step in read.steps {
            let is_safe = match &step.kind {
                StepKind::Attribute(_) => true,
                StepKind::Index(key) => {
                    let key = self.whole(key);
                    key.is_known() && !self.is_secret(key.marks())
                }
                StepKind::Splat(_) => false,
            };
            let next = if is_safe {
                self.follow(value.clone(), std::slice::from_ref(step), None)
            } else {
                Value::ERROR
            };
            if next.has(Flags::ERROR) {
                break;
            }
            (value, span.end) = (next, step.span.end);
        }
        let description = match value.as_handle() {
            _ if value.has(Flags::TRACKING) => return None,
            Some(handle) if !value.has(Flags::LANGUAGE) => describe_handle(handle),
            _ if value.as_str().is_some() => with_spelled_secrets_hidden(&value).describe(),
            _ => value.describe(),
        };
        Some((span, description))
    }
}

fn gather<'e>(expr: &'e Expr, reads: &mut Vec<Read<'e>>) {
    let is_root = |expr: &Expr| matches!(expr.kind, Kind::Reference(_) | Kind::Variable(_));
    match &expr.kind {
        Kind::Traversal(root, steps) if is_root(root) => {
            reads.push(Read { root, steps });
            each_key(steps, &mut |key| gather(key, reads));
        }
        _ if is_root(expr) => reads.push(Read { root: expr, steps: &[] }),
        _ => expr.each_child(&mut |child| gather(child, reads)),
    }
}
