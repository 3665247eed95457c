//! Unary and binary operators.

use nigari_hcl_parser::{BinaryOperator, UnaryOperator};
use nigari_model::{Code, Problem, Span};
use nigari_values::{Comparison, Flags, Number, Type, Value, View};

use super::{Arm, typed};
use crate::{Evaluator, Expr};

const NEEDS_NUMBER: &str = "This operator works on numbers";
const NEEDS_BOOL: &str = "This operator works on true and false";

type Arithmetic = fn(&Number, &Number) -> Option<Number>;

impl Evaluator<'_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: &Expr, span: Span) -> Value {
        let value = self.whole(operand);
        if value.has(Flags::PENDING) {
            return Value::STAND_IN;
        }
        let ty = if operator == UnaryOperator::Negate { Type::Number } else { Type::Bool };
        match self.operand(value, &ty, operand, span) {
            Err(failure) => typed(&failure, ty),
            Ok(value) => match value.view() {
                View::Unknown if value.has(Flags::ERROR) => typed(&value, ty),
                View::Number(number) => Value::number(number.neg()).marked(value.marks()),
                View::Bool(truth) => Value::bool(!truth).marked(value.marks()),
                _ => Value::unknown(ty).not_null().marked(&value.marks().tracking()),
            },
        }
    }

    /// A null is reported at the whole `operation`, as in OpenTofu.
    fn operand(&mut self, value: Value, ty: &Type, operand: &Expr, operation: Span) -> Result<Value, Value> {
        let need = if *ty == Type::Number { NEEDS_NUMBER } else { NEEDS_BOOL };
        if value.is_null() {
            let problem = || Problem::error(Code::InvalidOperand, format!("{need}, but an operand is null."));
            return Err(self.fail(operation, value.marks(), problem));
        }
        self.converted(value, ty, operand.span, (Code::InvalidOperand, &need))
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, operands: &[Expr; 2], span: Span) -> Value {
        match operator {
            BinaryOperator::Or => self.logical(true, operands, span),
            BinaryOperator::And => self.logical(false, operands, span),
            BinaryOperator::Equal => self.equality(true, operands, span),
            BinaryOperator::NotEqual => self.equality(false, operands, span),
            BinaryOperator::Less => self.comparison(Comparison::Less, operands, span),
            BinaryOperator::LessOrEqual => self.comparison(Comparison::LessOrEqual, operands, span),
            BinaryOperator::Greater => self.comparison(Comparison::Greater, operands, span),
            BinaryOperator::GreaterOrEqual => self.comparison(Comparison::GreaterOrEqual, operands, span),
            BinaryOperator::Add => self.arithmetic(Number::add, operands, span),
            BinaryOperator::Subtract => self.arithmetic(Number::sub, operands, span),
            BinaryOperator::Multiply => self.arithmetic(Number::mul, operands, span),
            BinaryOperator::Divide => self.arithmetic(Number::div, operands, span),
            BinaryOperator::Remainder => self.arithmetic(Number::rem, operands, span),
        }
    }

    fn equality(&mut self, when_equal: bool, [left, right]: &[Expr; 2], span: Span) -> Value {
        let errors = self.error_count();
        let (left, right) = (self.whole(left), self.whole(right));
        if (left.deep_flags() | right.deep_flags()).has(Flags::PENDING) {
            return Value::STAND_IN;
        }
        let verdict = self.once(("==", |key| key), &[left, right], span, |it, both| {
            it.meter.cost.read(both[0].size().min(both[1].size()));
            both[0].equals(&both[1])
        });
        match verdict.as_bool() {
            _ if self.error_count() > errors => typed(&verdict, Type::Bool),
            Some(is_equal) if !when_equal => Value::bool(!is_equal).marked(verdict.marks()),
            _ => verdict.not_null(),
        }
    }

    /// Both operands as numbers, or else the operator's result, of type `result`.
    fn numbers(&mut self, [left, right]: &[Expr; 2], result: Type, span: Span) -> Result<[Value; 2], Value> {
        let (first, second) = (self.whole(left), self.whole(right));
        if first.has(Flags::PENDING) || second.has(Flags::PENDING) {
            return Err(Value::STAND_IN);
        }
        if first.as_number().is_some() && second.as_number().is_some() {
            return Ok([first, second]);
        }
        let first = self.operand(first, &Type::Number, left, span);
        let second = self.operand(second, &Type::Number, right, span);
        match (first, second) {
            (Ok(first), Ok(second)) if !first.has(Flags::ERROR) && !second.has(Flags::ERROR) => {
                Ok([first, second])
            }
            (Ok(first) | Err(first), Ok(second) | Err(second)) => {
                Err(typed(&first.marked(second.marks()), result))
            }
        }
    }

    fn comparison(&mut self, comparison: Comparison, operands: &[Expr; 2], span: Span) -> Value {
        match self.numbers(operands, Type::Bool, span) {
            Ok([left, right]) => left.compare(&right, comparison).not_null(),
            Err(result) => result,
        }
    }

    fn arithmetic(&mut self, operation: Arithmetic, operands: &[Expr; 2], span: Span) -> Value {
        let [left, right] = match self.numbers(operands, Type::Number, span) {
            Ok(numbers) => numbers,
            Err(result) => return result,
        };
        let with_marks = |value: Value| value.marked(left.marks()).marked(right.marks());
        let Some((first, second)) = left.as_number().zip(right.as_number()) else {
            return with_marks(Value::unknown(Type::Number).not_null());
        };
        if let Some(number) = operation(first, second) {
            return self.noted(with_marks(Value::number(number)));
        }
        let detail =
            "No number is the result of this, just as none is for 0 / 0 or for infinity minus itself.";
        let problem = || Problem::error(Code::UndefinedArithmetic, detail);
        typed(&self.fail(span, with_marks(Value::NULL).marks(), problem), Type::Number)
    }

    /// An operand that equals `decisive` settles the result, and excuses errors in the other one.
    fn logical(&mut self, decisive: bool, [left, right]: &[Expr; 2], span: Span) -> Value {
        let (errors, start) = (self.error_count(), self.failures.checkpoint());
        let first = self.whole(left);
        let (first_failed, middle) = (self.error_count() > errors, self.failures.checkpoint());
        if first.has(Flags::PENDING) {
            self.unused(right, Arm::Pending);
            return Value::STAND_IN;
        }
        let first = self.converted(first, &Type::Bool, left.span, (Code::InvalidOperand, &NEEDS_BOOL));
        let second = match first.as_ref().map(truth) {
            Ok(Some(truth)) if truth == decisive => self.unused(right, Arm::Untaken),
            Ok(None) if !first_failed => self.excused_unless(decisive, right),
            _ => self.whole(right),
        };
        if second.has(Flags::PENDING) {
            return Value::STAND_IN;
        }
        let second = self.converted(second, &Type::Bool, right.span, (Code::InvalidOperand, &NEEDS_BOOL));
        let (first, second) = match (first, second) {
            (Ok(first), Ok(second)) => (first, second),
            (Ok(first) | Err(first), Ok(second) | Err(second)) => {
                return typed(&first.marked(second.marks()), Type::Bool);
            }
        };
        let (result, first, second) = match (truth(&first), truth(&second)) {
            (Some(truth), _) if truth == decisive => {
                (Value::bool(decisive), first, second.unflagged(Flags::ERROR))
            }
            (_, Some(truth)) if truth == decisive => {
                self.failures.withdraw(start, middle);
                (Value::bool(decisive), first.unflagged(Flags::ERROR), second)
            }
            (Some(_), Some(_)) => {
                let null = [(&first, left), (&second, right)].into_iter().find(|(value, _)| value.is_null());
                let failure = null.and_then(|(value, operand)| {
                    self.operand(value.clone(), &Type::Bool, operand, span).err()
                });
                if let Some(failure) = failure {
                    return typed(&failure.marked(first.marks()).marked(second.marks()), Type::Bool);
                }
                (Value::bool(!decisive), first, second)
            }
            (None, None) if first_failed => return typed(&first.marked(second.marks()), Type::Bool),
            _ => (Value::unknown(Type::Bool).not_null(), first, second),
        };
        result.marked(first.marks()).marked(second.marks())
    }

    /// The operand after an unknown one may not be needed, so its errors count only if it settles the result.
    fn excused_unless(&mut self, decisive: bool, operand: &Expr) -> Value {
        let (errors, start) = (self.error_count(), self.failures.checkpoint());
        let value = self.whole(operand);
        if self.error_count() == errors || value.as_bool() == Some(decisive) {
            return value;
        }
        self.failures.withdraw(start, self.failures.checkpoint());
        value.unflagged(Flags::ERROR)
    }
}

/// Null counts as false until neither operand settles the result.
fn truth(operand: &Value) -> Option<bool> {
    operand.is_known().then(|| operand.as_bool() == Some(true))
}
