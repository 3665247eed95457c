//! Literals, and the collections that can be built ahead of time.

use nigari_hcl_parser::ast::{self, ExprKind, StepKind, UnaryOperator};
use nigari_model::{Code, Limit, Problem, Span};
use nigari_values::{ArcStr, Keys, Number, Value};

use crate::conversion::check_extent;
use crate::expr::Kind;
use crate::{Compiler, Expr};

impl Compiler<'_> {
    pub(super) fn number(&mut self, digits: &str, span: Span) -> Kind {
        match Number::parse(digits) {
            Some(number) if number.digits() > self.limits.get(Limit::NumberDigits) => {
                Kind::LongNumber(Value::number(number))
            }
            Some(number) if !number.is_infinite() => Kind::Constant(Value::number(number)),
            _ => {
                self.resolver.report(self.limits.exceeded(Limit::NumberDigits, "This number").at(span));
                Kind::Constant(Value::ERROR)
            }
        }
    }

    pub(crate) fn tuple(&self, elements: Vec<Expr>) -> Kind {
        self.prebuilt(&elements, Value::tuple).unwrap_or_else(|| Kind::Tuple(elements.into()))
    }

    pub(crate) fn object(&self, mut items: Vec<[Expr; 2]>) -> Kind {
        fn plain_name([key, _]: &[Expr; 2]) -> Option<&ArcStr> {
            key.as_constant().filter(|key| key.marks().is_empty()).and_then(Value::as_string)
        }
        let keys: Keys = items.iter().filter_map(plain_name).cloned().collect();
        if keys.len() < items.len() {
            return Kind::Object(items.into());
        }
        items.sort_unstable_by(|one, other| plain_name(one).cmp(&plain_name(other)));
        let mut values = Vec::with_capacity(items.len());
        values.extend(items.into_iter().map(|[_, value]| value));
        self.prebuilt(&values, |values| Value::object_of(keys.clone(), values))
            .unwrap_or_else(|| Kind::Record(keys, values.into()))
    }

    /// One that passes a limit is left for the evaluation to refuse.
    fn prebuilt(&self, parts: &[Expr], build: impl FnOnce(Vec<Value>) -> Value) -> Option<Kind> {
        parts.iter().all(|part| part.as_constant().is_some()).then_some(())?;
        let mut values = Vec::with_capacity(parts.len());
        values.extend(parts.iter().filter_map(Expr::as_constant).cloned());
        let value = build(values);
        check_extent(&value, &self.limits).is_ok().then_some(Kind::Constant(value))
    }

    pub(super) fn key(&mut self, key: &ast::Expr) -> Expr {
        let compiled = self.compile(key);
        if !is_bare_path(key) {
            return compiled;
        }
        let detail = "This key could be a reference or a name with dots in it. Put it in parentheses to use \
                      the value that it refers to, or in quotes to use it as it is written.";
        Expr::failure(Problem::error(Code::AmbiguousObjectKey, detail), compiled.span)
    }
}

fn is_bare_path(key: &ast::Expr) -> bool {
    let ExprKind::Traversal(source, steps) = &key.kind else { return false };
    let is_literal = |step: &ast::Step| match &step.kind {
        StepKind::Attribute(_) => true,
        StepKind::Index(key) => {
            matches!(key.kind, ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_))
        }
        StepKind::Splat(_) => false,
    };
    matches!(source.kind, ExprKind::Variable(_)) && steps.iter().all(is_literal)
}

pub(super) fn unary(operator: UnaryOperator, operand: Expr) -> Kind {
    let plain = operand.as_constant().filter(|value| value.marks().is_empty());
    match (operator, plain.and_then(Value::as_number)) {
        (UnaryOperator::Negate, Some(number)) => Kind::Constant(Value::number(number.neg())),
        _ => Kind::Unary(operator, Box::new(operand)),
    }
}
