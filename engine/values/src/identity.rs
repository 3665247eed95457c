//! The strictest equality: whether one value can stand in for another everywhere.

use std::cell::Cell;
use std::sync::Arc;

use crate::collection::{Collection, Shape};
use crate::term::{Making, Operation, Term};
use crate::value::Data;
use crate::{Bound, Marks, Refinement, Value};

/// Two terms count as different sooner than have more of their parts compared, since parts may be shared at any depth.
const MOST_TERMS: u8 = 32;

/// Inside a term, how many more of its parts may be compared.
type Allowance<'a> = Option<&'a Cell<u8>>;

impl Value {
    /// Whether nothing can tell the two apart. Unlike [`Value::same`] it sees every mark at every depth, what is
    /// known of an unknown, the precision and sign of a number, and the order of a set. O(1) for a clone.
    pub fn is_identical(&self, other: &Value) -> bool {
        self.is_identical_within(other, None)
    }

    fn is_identical_within(&self, other: &Value, allowance: Allowance<'_>) -> bool {
        let has_identical_data = match (&self.data, &other.data) {
            (Data::Null(x), Data::Null(y)) => x == y,
            (Data::Unknown(None), Data::Unknown(None)) => true,
            (Data::Unknown(Some(x)), Data::Unknown(Some(y))) => x.0 == y.0 && x.1.is_identical(&y.1),
            (Data::Bool(x), Data::Bool(y)) => x == y,
            (Data::Number(x), Data::Number(y)) => x.is_identical(y),
            (Data::String(x), Data::String(y)) => x == y,
            (Data::Collection(x), Data::Collection(y)) => Arc::ptr_eq(x, y) || x.is_identical(y, allowance),
            (Data::Handle(x), Data::Handle(y)) => {
                Arc::ptr_eq(&x.referent, &y.referent)
                    && (x.instance, &x.attribute) == (y.instance, &y.attribute)
            }
            _ => false,
        };
        has_identical_data
            && self.marks.is_identical(&other.marks)
            && match (self.term(), other.term()) {
                (Some(x), Some(y)) if x != y => x.is_made_as(y, allowance.unwrap_or(&Cell::new(MOST_TERMS))),
                (x, y) => x == y,
            }
    }
}

impl Term {
    fn is_made_as(&self, other: &Term, allowance: &Cell<u8>) -> bool {
        match (self.making(), other.making()) {
            _ if allowance.replace(allowance.get().saturating_sub(1)) == 0 => false,
            (Making::Origin(x), Making::Origin(y)) => x.is_identical(y),
            (Making::Apply(Operation::Call(called), _), _) if called.is_volatile => false,
            (Making::Apply(one, x), Making::Apply(other, y)) => {
                (one, x.len()) == (other, y.len())
                    && x.iter().zip(y).all(|(x, y)| x.is_identical_within(y, Some(allowance)))
            }
            _ => false,
        }
    }
}

impl Marks {
    pub fn is_identical(&self, other: &Marks) -> bool {
        self.flags == other.flags && self.provenance.is_identical(&other.provenance)
    }
}

impl Collection {
    fn is_identical(&self, other: &Collection, allowance: Allowance<'_>) -> bool {
        let has_same_shape = match (&self.shape, &other.shape) {
            (Shape::Tuple, Shape::Tuple) => true,
            (Shape::Object(x), Shape::Object(y)) => x == y,
            (Shape::Map(x), Shape::Map(y)) => x == y && self.ty() == other.ty(),
            (Shape::List, Shape::List) | (Shape::Set, Shape::Set) => self.ty() == other.ty(),
            _ => false,
        };
        has_same_shape
            && self.elements.len() == other.elements.len()
            && self.elements.iter().zip(&other.elements).all(|(x, y)| x.is_identical_within(y, allowance))
    }
}

impl Refinement {
    fn is_identical(&self, other: &Refinement) -> bool {
        let are_identical = |x: &Option<Bound>, y: &Option<Bound>| {
            x.as_ref().zip(y.as_ref()).is_none_or(|(x, y)| x.number.is_identical(&y.number))
        };
        self == other && are_identical(&self.lower, &other.lower) && are_identical(&self.upper, &other.upper)
    }
}
