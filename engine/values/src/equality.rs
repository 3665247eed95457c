//! Comparing values.

use crate::open::loosest_form;
use crate::value::Data;
use crate::{Bound, Flags, Members, Type, Value, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Value {
    /// The `==` operator: a bool or an unknown, with the marks of both values and all their parts.
    pub fn equals(&self, other: &Value) -> Value {
        verdict(self.equality(other)).marked(&self.deep_marks()).marked(&other.deep_marks())
    }

    /// What [`Value::equals`] finds, without marks. `None` if it is not known.
    pub fn equality(&self, other: &Value) -> Option<bool> {
        match (self.is_known(), other.is_known()) {
            (false, false) => None,
            (true, false) => cannot_become(other, self).then_some(false),
            (false, true) => cannot_become(self, other).then_some(false),
            _ if self.is_null() || other.is_null() => Some(self.is_null() && other.is_null()),
            _ if self.has(Flags::AS_WRITTEN) || self.may_grow() => {
                differs_always(self, other).then_some(false)
            }
            _ if other.has(Flags::AS_WRITTEN) || other.may_grow() => {
                differs_always(other, self).then_some(false)
            }
            _ if self.as_collection().is_some() && other.as_collection().is_some() => {
                if (self.deep_flags() | other.deep_flags()).has(Flags::UNIFIED) {
                    return (self.is_surely_filled() != other.is_surely_filled()).then_some(false);
                }
                collection_equality(self, other)
            }
            _ if self.same(other) => {
                (!self.has(Flags::UNIFIED) && !other.has(Flags::UNIFIED)).then_some(true)
            }
            _ => {
                let may_convert =
                    (self.has(Flags::OPEN) || other.has(Flags::OPEN)) && self.ty() != other.ty();
                (!may_convert || loosest_form(self) != loosest_form(other)).then_some(false)
            }
        }
    }

    /// Whether the data and the type are identical, whatever the marks. Unknowns of one type are the same.
    pub fn same(&self, other: &Value) -> bool {
        match (&self.data, &other.data) {
            (Data::Bool(x), Data::Bool(y)) => x == y,
            (Data::Number(x), Data::Number(y)) => x.reads_as(y),
            (Data::String(x), Data::String(y)) => x == y,
            (Data::Null(x), Data::Null(y)) => x == y,
            (Data::Collection(x), Data::Collection(y)) => {
                std::sync::Arc::ptr_eq(x, y)
                    || (x.elements.len() == y.elements.len()
                        && x.ty() == y.ty()
                        && have_same_keys(self, other)
                        && x.elements.iter().zip(&y.elements).all(|(x, y)| x.same(y)))
                    || are_same_sets(self, other)
            }
            _ => !self.is_known() && !other.is_known() && self.ty() == other.ty(),
        }
    }

    /// Orders two numbers, either of which may be unknown. The result has the marks of both.
    pub fn compare(&self, other: &Value, comparison: Comparison) -> Value {
        let strictly = match comparison {
            Comparison::Less | Comparison::LessOrEqual => is_less(self, other),
            Comparison::Greater | Comparison::GreaterOrEqual => is_less(other, self),
        };
        let answer = match comparison {
            Comparison::LessOrEqual | Comparison::GreaterOrEqual if strictly != Some(true) => {
                let are_known = self.is_known() && other.is_known();
                let is_equal = if are_known { Some(self.same(other)) } else { self.equality(other) };
                is_equal.and_then(|is_equal| if is_equal { Some(true) } else { strictly })
            }
            _ => strictly,
        };
        verdict(answer).marked(&self.marks).marked(&other.marks)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.same(other)
    }
}

fn verdict(answer: Option<bool>) -> Value {
    answer.map_or_else(|| Value::unknown(Type::Bool).not_null(), Value::bool)
}

fn is_less(small: &Value, large: &Value) -> Option<bool> {
    if let (Some(small), Some(large)) = (small.as_number(), large.as_number()) {
        return Some(small < large);
    }
    let is_below = |upper: Option<Bound>, lower: Option<Bound>| {
        upper.zip(lower).is_some_and(|(upper, lower)| upper.number < lower.number)
    };
    let (small, large) = (small.range(), large.range());
    if is_below(small.upper, large.lower) {
        Some(true)
    } else {
        is_below(large.upper, small.lower).then_some(false)
    }
}

/// Whether no spelling of `marked` equals `other`, which is known and not null.
fn differs_always(marked: &Value, other: &Value) -> bool {
    let is_empty = other.as_str() == Some("") || other.elements().is_some_and(<[Value]>::is_empty);
    let is_reworked = marked.has(Flags::REWORKED) || other.has(Flags::REWORKED);
    match (marked.elements(), other.elements()) {
        (Some(_), None) | (None, Some(_)) => true,
        _ if is_empty => marked.is_surely_filled() && !other.has(Flags::UNSETTLED),
        (None, None) if marked.ty() != other.ty() => {
            let may_convert = marked.has(Flags::OPEN) || other.has(Flags::OPEN);
            !may_convert || !is_reworked && loosest_form(marked) != loosest_form(other)
        }
        _ => false,
    }
}

fn cannot_become(unknown: &Value, known: &Value) -> bool {
    let Some(refinement) = unknown.refinement() else { return false };
    if known.is_null() {
        return refinement.not_null;
    }
    if known.ty().conforms_to(&unknown.ty()) {
        !known.has(Flags::AS_WRITTEN) && refinement.excludes(known)
    } else {
        !known.deep_flags().has(Flags::OPEN)
    }
}

fn have_same_keys(x: &Value, y: &Value) -> bool {
    x.as_entries().map(|entries| entries.keys) == y.as_entries().map(|entries| entries.keys)
}

fn are_same_sets(x: &Value, y: &Value) -> bool {
    let (View::Set(xs), View::Set(ys)) = (x.view(), y.view()) else { return false };
    if xs.len() != ys.len() || x.written_type() != y.written_type() {
        return false;
    }
    Members::from_iter(xs) == Members::from_iter(ys)
}

fn collection_equality(x: &Value, y: &Value) -> Option<bool> {
    let (x_type, y_type) = (x.ty(), y.ty());
    let (xs, ys) = (x.elements()?, y.elements()?);
    if (x.deep_flags() | y.deep_flags()).has(Flags::OPEN) && (x_type != y_type || x.has_open_collection()) {
        return (std::mem::discriminant(&x_type) != std::mem::discriminant(&y_type)).then_some(false);
    }
    if !has_known_type(x) || !has_known_type(y) {
        return (!x_type.conforms_to(&y_type) && !y_type.conforms_to(&x_type)).then_some(false);
    }
    if x_type != y_type {
        return Some(false);
    }
    if let Type::Set(_) = x_type {
        let is_in_doubt = (x.deep_flags() | y.deep_flags()).has(Flags::UNSETTLED | Flags::UNSEEN);
        let are_known = !is_in_doubt && xs.iter().chain(ys).all(Value::is_known);
        return are_known.then(|| x.is_wholly_known() && x.same(y));
    }
    if xs.len() != ys.len() || !have_same_keys(x, y) {
        return Some(false);
    }
    let mut verdicts = xs.iter().zip(ys).map(|(x, y)| x.equality(y));
    match verdicts.find(|&verdict| verdict != Some(true)) {
        // A sequence stops at its first unknown, but entries have no order to stop in.
        Some(None) if x.as_entries().is_some() => {
            verdicts.any(|verdict| verdict == Some(false)).then_some(false)
        }
        Some(verdict) => verdict,
        None => Some(true),
    }
}

/// Whether no unknown in it could still turn out to have another type.
fn has_known_type(value: &Value) -> bool {
    value.is_wholly_known()
        || !value.ty().has_dynamic()
        || value.elements().is_some_and(|elements| elements.iter().all(has_known_type))
}
