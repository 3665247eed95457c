//! What the body of a function can see.

use std::cell::RefCell;
use std::ops::Index;
use std::sync::LazyLock;

use nigari_hcl_parser::Expr;
use nigari_model::{Environment, Limit, Limits, Problem};
use nigari_values::{ArcStr, Entries, Number, Value};

use crate::CallError;

/// The way back to the language, for the functions whose arguments hold code.
pub trait Evaluator {
    fn render(&mut self, template: &Template<'_>) -> Result<Value, CallError>;

    /// Evaluates an expression of `source` that may use neither variables nor functions.
    fn constant(&mut self, expression: &Expr, source: &str) -> Result<Value, CallError>;

    /// Says why the call gives an unknown where OpenTofu would have a value.
    fn withhold(&mut self, _warning: Problem) {}
}

pub struct Template<'a> {
    pub text: &'a str,
    /// The file that the text is from, as the configuration names it.
    pub path: Option<&'a str>,
    pub variables: Entries<'a>,
}

pub(crate) struct Call<'a> {
    pub arguments: &'a [Value],
    pub environment: &'a Environment,
    pub evaluator: RefCell<&'a mut dyn Evaluator>,
}

/// The accessors rely on the signature for the argument's type.
impl<'a> Call<'a> {
    pub fn string(&self, position: usize) -> &'a ArcStr {
        static EMPTY: ArcStr = ArcStr::new();
        self.arguments[position].as_string().unwrap_or(&EMPTY)
    }

    pub fn number(&self, position: usize) -> &'a Number {
        static ZERO: LazyLock<Number> = LazyLock::new(|| Number::from(0));
        self.arguments[position].as_number().unwrap_or_else(|| &ZERO)
    }

    pub fn elements(&self, position: usize) -> &'a [Value] {
        self.arguments[position].elements().unwrap_or_default()
    }

    pub fn integer(&self, position: usize) -> Result<i64, CallError> {
        let integer = self.number(position).to_i64();
        integer.ok_or_else(|| CallError::argument(position, "must be a whole number that fits in 64 bits"))
    }

    /// An error about an argument that quotes it, unless it is sensitive.
    pub fn invalid(&self, position: usize, message: &'static str) -> CallError {
        CallError::argument(position, message).detail(format!("it is {}", self[position].describe()))
    }

    pub fn limits(&self) -> &'a Limits {
        &self.environment.limits
    }

    /// Refuses a result of this size before it is built.
    pub fn reserve(&self, bytes: u64) -> Result<(), CallError> {
        check_size(bytes, self.limits())
    }

    pub fn check_digits(&self, value: &Value) -> Result<(), CallError> {
        check_digits(value, self.limits()).map_err(CallError::limit)
    }
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.arguments[position]
    }
}

pub(crate) fn check_size(bytes: u64, limits: &Limits) -> Result<(), CallError> {
    if bytes > limits.get(Limit::ValueSize) {
        return Err(CallError::limit(limits.exceeded(Limit::ValueSize, "The result of this call")));
    }
    Ok(())
}

pub(crate) fn check_depth(depth: usize, limits: &Limits) -> Result<(), CallError> {
    if depth > limits.nesting_depth() {
        return Err(CallError::limit(limits.exceeded(Limit::NestingDepth, "The result of this call")));
    }
    Ok(())
}

/// Refuses a value that holds a number too long to write out.
pub fn check_digits(value: &Value, limits: &Limits) -> Result<(), Problem> {
    if value.as_number().is_some_and(|number| number.digits() > limits.get(Limit::NumberDigits)) {
        return Err(limits.exceeded(Limit::NumberDigits, "This number"));
    }
    let mut holders = value.elements().unwrap_or_default().iter().filter(|element| element.has_number());
    holders.try_for_each(|element| check_digits(element, limits))
}
