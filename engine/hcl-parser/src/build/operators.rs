//! Operator precedence. It uses a stack of its own, so that a long chain is refused without recursing.

use std::iter::Peekable;

use super::Builder;
use crate::error::Result;
use crate::grammar::{Pair, Rule, children};
use crate::{BinaryOperator, Expr, ExprKind, Span, UnaryOperator};

type Measured = (Expr, usize);

/// An operation that waits for its last operand.
enum Pending {
    Unary(UnaryOperator, Span),
    Binary(BinaryOperator, u8, Measured),
    Conditional(Measured, Measured),
}

/// The precedence of `?`. A conditional that is pending binds looser still, which nests them to the right.
const CONDITION: u8 = 1;

impl Pending {
    fn precedence(&self) -> u8 {
        match self {
            Self::Unary(..) => u8::MAX,
            Self::Binary(_, precedence, _) => *precedence,
            Self::Conditional(..) => CONDITION - 1,
        }
    }

    fn complete(self, (last, last_height): Measured) -> Measured {
        let end = last.span;
        let (start, height, kind) = match self {
            Self::Unary(operator, span) => (span, 0, ExprKind::Unary(operator, Box::new(last))),
            Self::Binary(operator, _, (left, height)) => {
                (left.span, height, ExprKind::Binary(operator, Box::new([left, last])))
            }
            Self::Conditional((condition, height), (arm, arm_height)) => (
                condition.span,
                height.max(arm_height),
                ExprKind::Conditional(Box::new([condition, arm, last])),
            ),
        };
        (Expr { kind, span: start.to(end) }, height.max(last_height) + 1)
    }
}

pub(crate) fn binary_operator(symbol: &str) -> Option<(BinaryOperator, u8)> {
    Some(match symbol {
        "||" => (BinaryOperator::Or, 2),
        "&&" => (BinaryOperator::And, 3),
        "==" => (BinaryOperator::Equal, 4),
        "!=" => (BinaryOperator::NotEqual, 4),
        "<" => (BinaryOperator::Less, 5),
        "<=" => (BinaryOperator::LessOrEqual, 5),
        ">" => (BinaryOperator::Greater, 5),
        ">=" => (BinaryOperator::GreaterOrEqual, 5),
        "+" => (BinaryOperator::Add, 6),
        "-" => (BinaryOperator::Subtract, 6),
        "*" => (BinaryOperator::Multiply, 7),
        "/" => (BinaryOperator::Divide, 7),
        "%" => (BinaryOperator::Remainder, 7),
        _ => return None,
    })
}

impl Builder<'_> {
    pub fn expression(&self, pair: Pair<'_>) -> Result<Expr> {
        let mut pairs = children(pair).peekable();
        let mut pending = Vec::new();
        loop {
            self.prefixes(&mut pairs, &mut pending)?;
            let operand = self.measure(|| self.operand(&mut pairs))?;
            let Some(infix) = pairs.next() else {
                let (whole, height) = self.reduce(&mut pending, operand, 0)?;
                self.record_height(height, whole.span)?;
                return Ok(whole);
            };
            let span = self.span(&infix);
            let operation = if infix.as_rule() == Rule::operator {
                let (operator, precedence) =
                    binary_operator(infix.as_str()).ok_or_else(|| self.malformed())?;
                Pending::Binary(operator, precedence, self.reduce(&mut pending, operand, precedence)?)
            } else {
                let condition = self.reduce(&mut pending, operand, CONDITION)?;
                Pending::Conditional(
                    condition,
                    self.measure(|| self.expression(self.next(&mut children(infix))?))?,
                )
            };
            pending.push(operation);
            self.depth.check(pending.len(), span)?;
        }
    }

    fn prefixes<'p>(
        &self,
        pairs: &mut Peekable<impl Iterator<Item = Pair<'p>>>,
        pending: &mut Vec<Pending>,
    ) -> Result<()> {
        while let Some(prefix) = pairs.next_if(|pair| pair.as_rule() == Rule::prefix) {
            let operator = if prefix.as_str() == "!" { UnaryOperator::Not } else { UnaryOperator::Negate };
            let span = self.span(&prefix);
            pending.push(Pending::Unary(operator, span));
            self.depth.check(pending.len(), span)?;
        }
        Ok(())
    }

    /// Completes the pending operations that bind at least as tightly as `precedence`.
    fn reduce(&self, pending: &mut Vec<Pending>, mut operand: Measured, precedence: u8) -> Result<Measured> {
        while let Some(operation) = pending.pop_if(|operation| operation.precedence() >= precedence) {
            operand = operation.complete(operand);
            self.depth.check(operand.1, operand.0.span)?;
        }
        Ok(operand)
    }
}
