//! What is known about a value that is not known.

use std::cmp::Ordering;
use std::sync::Arc;

use arcstr::ArcStr;
use unicode_segmentation::UnicodeSegmentation;

use crate::value::{Absent, Data};
use crate::{Flags, Number, Type, Value, View};

/// Limits on what a value can turn out to be. All but `not_null` apply only if it is not null.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refinement {
    pub not_null: bool,
    /// Of a string.
    pub prefix: Option<ArcStr>,
    /// Of a number.
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
    /// Of a list, set or map.
    pub min_length: usize,
    pub max_length: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub number: Number,
    pub inclusive: bool,
}

impl Bound {
    pub fn inclusive(number: impl Into<Number>) -> Bound {
        Bound { number: number.into(), inclusive: true }
    }

    /// Whether `number` is within a bound whose inner side is `inside`.
    fn admits(&self, number: &Number, inside: Ordering) -> bool {
        number.cmp(&self.number) == inside || (self.inclusive && number.reads_as(&self.number))
    }
}

impl Refinement {
    pub const NOT_NULL: Refinement = Refinement {
        not_null: true,
        prefix: None,
        lower: None,
        upper: None,
        min_length: 0,
        max_length: None,
    };

    /// Both together, as far as they apply to `ty`.
    fn narrowed(&self, other: Refinement, ty: &Type) -> Refinement {
        let tighter = |old: &Option<Bound>, new: Option<Bound>, inside| match (old, new) {
            (Some(old), Some(new)) if old.admits(&new.number, inside) => Some(new),
            (old, new) => old.clone().or(new),
        };
        let mut both = Refinement { not_null: self.not_null || other.not_null, ..Refinement::default() };
        match ty {
            Type::String => {
                let prefixes = self.prefix.clone().into_iter().chain(other.prefix);
                both.prefix = prefixes.filter(|prefix| !prefix.is_empty()).max_by_key(ArcStr::len);
            }
            Type::Number => {
                both.lower = tighter(&self.lower, other.lower, Ordering::Greater);
                both.upper = tighter(&self.upper, other.upper, Ordering::Less);
            }
            Type::List(_) | Type::Set(_) | Type::Map(_) => {
                both.min_length = self.min_length.max(other.min_length);
                both.max_length = self.max_length.into_iter().chain(other.max_length).min();
            }
            _ => {}
        }
        both
    }

    /// The one value, or the one shape, that it leaves.
    fn collapsed(&self, ty: &Type) -> Option<Value> {
        if !self.not_null {
            return None;
        }
        if let (Some(lower), Some(upper)) = (&self.lower, &self.upper) {
            let is_point = lower.inclusive && upper.inclusive && lower.number.reads_as(&upper.number);
            return is_point.then(|| Value::number(lower.number.clone()));
        }
        let length = self.max_length.filter(|&length| length == self.min_length)?;
        let element = ty.element()?;
        let unknowns = || vec![Value::unknown(element.clone()); length];
        match (ty, length) {
            (Type::List(_), _) => Some(Value::list(element.clone(), unknowns())),
            (Type::Set(_), 0 | 1) => Some(Value::set(element.clone(), unknowns())),
            (Type::Map(_), 0) => Some(Value::map(element.clone(), [])),
            _ => None,
        }
    }

    /// Whether a known value of the right type is certainly outside it.
    pub(crate) fn excludes(&self, value: &Value) -> bool {
        match value.view() {
            View::Null => self.not_null,
            View::String(text) => {
                self.prefix.as_ref().is_some_and(|prefix| !text.starts_with(prefix.as_str()))
            }
            View::Number(number) => {
                self.lower.as_ref().is_some_and(|lower| !lower.admits(number, Ordering::Greater))
                    || self.upper.as_ref().is_some_and(|upper| !upper.admits(number, Ordering::Less))
            }
            _ => value.length_bounds().is_some_and(|(least, most)| {
                most < self.min_length || self.max_length.is_some_and(|max_length| least > max_length)
            }),
        }
    }
}

/// The part of a string's beginning that no later text can change by combining with it.
pub fn safe_prefix(prefix: &str) -> &str {
    const DELIMITERS: &str = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";
    match prefix.grapheme_indices(true).next_back() {
        Some((at, last)) if last.len() > 1 || !DELIMITERS.contains(last) => &prefix[..at],
        _ => prefix,
    }
}

impl Value {
    /// Narrows an unknown of a known type, which may make it known. Anything else comes back as it is.
    pub fn refined(self, refinement: Refinement) -> Value {
        let Data::Unknown(Some(unknown)) = &self.data else { return self };
        let (ty, before, term) = &**unknown;
        if ty.is_dynamic() {
            return self;
        }
        let after = before.narrowed(refinement, ty);
        let data = match after.collapsed(ty) {
            Some(known) => term.iter().fold(known, |known, term| known.traced(|| term.clone())).data,
            None if after == *before => return self,
            None => Data::Unknown(Some(Arc::new((ty.clone(), after, term.clone())))),
        };
        Value::of(data).marked(&self.marks)
    }

    pub fn not_null(self) -> Value {
        let Data::Unknown(Some(unknown)) = &self.data else { return self };
        let (ty, before, term) = &**unknown;
        let is_bare = term.is_none() && *before == Refinement::default();
        let common = is_bare.then(|| Absent::of(ty, |absent| &absent.not_null));
        match common.flatten() {
            Some(common) => common.marked(&self.marks),
            None => self.refined(Refinement::NOT_NULL),
        }
    }

    /// What is true of the value, known or not.
    pub fn range(&self) -> Refinement {
        let known = Refinement::NOT_NULL;
        match self.view() {
            _ if self.has(Flags::AS_WRITTEN) || self.may_grow() => self.range_for_every_spelling(),
            View::Null | View::Unknown => self.refinement().cloned().unwrap_or_default(),
            View::String(text) => Refinement { prefix: Some(text.clone()), ..known },
            View::Number(number) => {
                let bound = Some(Bound::inclusive(number.clone()));
                Refinement { lower: bound.clone(), upper: bound, ..known }
            }
            View::List(_) | View::Set(_) | View::Map(_) => match self.length_bounds() {
                Some((least, most)) if least == most => {
                    Refinement { min_length: least, max_length: Some(most), ..known }
                }
                _ => known,
            },
            View::Bool(_) | View::Tuple(_) | View::Object(_) => known,
        }
    }

    /// The number of elements of a collection, known or not. It has no marks.
    pub fn length(&self) -> Value {
        let (least, most) = self.length_bounds().unwrap_or((0, UNBOUNDED));
        if least == most {
            return Value::number(least);
        }
        let (lower, upper) = (Some(Bound::inclusive(least)), Some(Bound::inclusive(most)));
        Value::unknown(Type::Number).refined(Refinement { lower, upper, ..Refinement::NOT_NULL })
    }

    /// Whether it is sure to be a number above zero, or a collection that is not empty.
    pub fn is_surely_some(&self) -> bool {
        match self.range().lower {
            Some(lower) => lower.number > Number::from(0),
            None => self.length_bounds().is_some_and(|(least, _)| least > 0),
        }
    }

    fn length_bounds(&self) -> Option<(usize, usize)> {
        let Some(elements) = self.elements() else {
            return match self.ty() {
                Type::Tuple(tuple) => Some((tuple.elements().len(), tuple.elements().len())),
                Type::Object(object) => Some((object.names().len(), object.names().len())),
                Type::List(_) | Type::Set(_) | Type::Map(_) => {
                    self.refinement().map(|known| (known.min_length, known.max_length.unwrap_or(UNBOUNDED)))
                }
                _ => None,
            };
        };
        if self.may_grow() {
            return Some((self.range_for_every_spelling().min_length, UNBOUNDED));
        }
        let count = elements.len();
        let may_shrink = matches!(self.view(), View::Set(_)) && !self.is_wholly_known();
        Some((if may_shrink { count.min(1) } else { count }, count))
    }
}

const UNBOUNDED: usize = isize::MAX as usize;
