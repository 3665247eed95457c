//! Attributes and indices of values that are no handles.

use std::sync::Arc;

use nigari_model::{Code, Cost, Environment, Problem, Span, Spellings, suggestion};
use nigari_values::{
    ArcStr, Fingerprint, Flags, Keys, Marks, Number, Term, Type, VALUE_SIZE, Value, View, quote,
};

use super::{is_untyped, tracking, unknown_part_of};
use crate::expr::{Step, StepKind, each_key};
use crate::{Evaluator, Expr};

pub(super) const NEEDS_POSITION: (Code, &dyn std::fmt::Display) =
    (Code::InvalidIndex, &"The index of a list or tuple must be a number");
pub(super) const NEEDS_NAME: (Code, &dyn std::fmt::Display) =
    (Code::InvalidIndex, &"The key of a map or object must be a string");

/// Up to this many names need no index to find a suggestion among them.
const FEW_NAMES: usize = 256;

impl Evaluator<'_> {
    pub(super) fn traversal(&mut self, source: &Expr, steps: &[Step]) -> Value {
        let errors = self.error_count();
        let value = self.lazy(source);
        if self.error_count() > errors && matches!(steps.last(), Some(Step { kind: StepKind::Splat(_), .. }))
        {
            return Value::ERROR.marked(&tracking(&value));
        }
        let is_splat = |step: &Step| matches!(step.kind, StepKind::Splat(_));
        let goes_over_handles =
            value.has_handle() && value.as_handle().is_none() && steps.iter().any(is_splat);
        self.watching_returns(goes_over_handles.then_some(source), |it| it.follow(value, steps, Some(source)))
    }

    /// Applies `steps` to a value. `source` is the expression that gave it, if there is one.
    pub(super) fn follow(&mut self, mut value: Value, mut steps: &[Step], source: Option<&Expr>) -> Value {
        let mut reference = source.and_then(Expr::as_reference);
        while let Some((step, rest)) = steps.split_first() {
            if value.has(Flags::PENDING) {
                each_key(steps, &mut |key| _ = self.whole(key));
                return Value::STAND_IN;
            }
            self.witness(value.marks());
            steps = rest;
            value = match (&step.kind, value.as_handle()) {
                (StepKind::Splat(each), _) if self.is_tracing() => {
                    self.traced_splat(value, each, source.map_or(step.span, Expr::span))
                }
                (StepKind::Splat(each), _) => {
                    self.splat_once(value, each, source.map_or(step.span, Expr::span))
                }
                (StepKind::Attribute(name), None) => self.attribute(&value, name, step.span),
                (StepKind::Attribute(name), Some(handle)) => {
                    self.handle_attribute(handle, value.marks(), name, step.span, reference)
                }
                (StepKind::Index(key), handle) => {
                    let key = self.whole(key);
                    self.witness(key.marks());
                    let mut read = |it: &mut Self, key| match handle {
                        Some(handle) => it.handle_index(handle, value.marks(), key, step.span, &mut steps),
                        None => it.index(&value, key, step.span),
                    };
                    match key {
                        key if key.has(Flags::PENDING) => Value::STAND_IN,
                        key if key.is_known() && !key.has(Flags::AS_WRITTEN) || !value.has_handle() => {
                            read(self, key)
                        }
                        key => self.watching_returns(source, |it| read(it, key)),
                    }
                }
            };
            reference = None;
        }
        value
    }

    pub(super) fn attribute(&mut self, value: &Value, name: &ArcStr, span: Span) -> Value {
        let part = self.attribute_of(value, name, span);
        self.traced(part, || Term::index(value, Value::string(name.clone())))
    }

    fn attribute_of(&mut self, value: &Value, name: &ArcStr, span: Span) -> Value {
        let marks = value.marks();
        if let Some(entries) = value.as_entries() {
            return match entries.get(name) {
                Some(part) => part.clone().read_from(marks),
                None if value.may_grow() => Value::unknown(element_type(value))
                    .marked(marks)
                    .marked(&self.scope.unwritten(value, name).into()),
                None => self.missing_name(name, entries.keys, &value.written_type(), marks, span),
            };
        }
        let advice = match value.written_type() {
            _ if value.is_null() => "This value is null, so it has no attributes.".to_owned(),
            Type::Dynamic => return Value::UNKNOWN.marked(marks),
            Type::Map(element) => return Value::unknown(Type::clone(&element)).marked(marks),
            ref ty @ Type::Object(ref object) => {
                return match object.get(name) {
                    Some(attribute) => Value::unknown(attribute.clone()).marked(marks),
                    None => self.missing_name(name, object.names(), ty, marks, span),
                };
            }
            _ if self.failures.is_muted() => String::new(),
            ty if ty.is_primitive() => format!("A {} has no attributes.", ty.kind()),
            ty => {
                format!("A {} has no attributes. To read one of each element, write `[*].{name}`.", ty.kind())
            }
        };
        self.fail(span, marks, || Problem::error(Code::UnknownAttribute, advice))
    }

    /// `marks` are those of the map or object, and of the name if it was computed.
    pub(super) fn missing_name(
        &mut self,
        name: &str,
        names: &Keys,
        ty: &Type,
        marks: &Marks,
        span: Span,
    ) -> Value {
        let (is_secret, environment) = (self.is_secret(marks), self.scope.environment().clone());
        self.fail(span, marks, || {
            let (code, part) = match ty {
                Type::Object(_) => (Code::UnknownAttribute, "This object has no attribute"),
                _ => (Code::UnknownKey, "There is no element"),
            };
            if is_secret {
                return Problem::error(code, format!("{part} with that name."));
            }
            let offer = nearest(name, names, &environment);
            Problem::error(code, format!("{part} named {}.{offer}", quote(name)))
        })
    }

    pub(super) fn index(&mut self, collection: &Value, key: Value, span: Span) -> Value {
        if !self.is_tracing() {
            return self.element(collection, key, span);
        }
        let part = self.element(collection, key.clone(), span);
        if part.is_traced() {
            return part;
        }
        let collection = self.without_handles(collection.clone(), span);
        self.traced(part, || Term::index(&collection, key))
    }

    fn element(&mut self, collection: &Value, key: Value, span: Span) -> Value {
        if collection.is_null() || key.is_null() {
            let detail = match collection.is_null() {
                true => "This value is null, so it has no elements.",
                false => "An index or key cannot be null.",
            };
            return self.fail(span, key.marked(collection.marks()).marks(), || {
                Problem::error(Code::InvalidIndex, detail)
            });
        }
        if is_untyped(collection) || is_untyped(&key) {
            return self.any_element(collection, Type::Dynamic, &key, span);
        }
        let (is_sequence, is_keyed) = match collection.view() {
            View::List(_) | View::Tuple(_) => (true, false),
            View::Map(_) | View::Object(_) => (false, true),
            _ => match collection.written_type() {
                Type::List(_) | Type::Tuple(_) => (true, false),
                Type::Map(_) | Type::Object(_) => (false, true),
                Type::Set(_) if collection.is_open_collection() => {
                    return unknown_part_of(collection).marked(key.marks());
                }
                _ => (false, false),
            },
        };
        let outcome = if is_sequence {
            self.converted(key, &Type::Number, span, NEEDS_POSITION)
                .map(|key| self.by_position(collection, &key, span))
        } else if is_keyed {
            self.converted(key, &Type::String, span, NEEDS_NAME)
                .map(|key| self.by_name(collection, &key.certain_top(), span))
        } else {
            Err(self.fail(span, collection.marks(), || not_indexable(&collection.written_type())))
        };
        outcome.unwrap_or_else(|failure| failure.marked(&collection.marks().tracking()))
    }

    /// The unknown that an index gives when it cannot tell which element it reads.
    fn any_element(&mut self, collection: &Value, ty: Type, key: &Value, span: Span) -> Value {
        let parts =
            if key.has(Flags::ERROR) { tracking(collection) } else { self.candidates(collection, span) };
        Value::unknown(ty).marked(collection.marks()).marked(&parts).marked(&key.marks().tracking())
    }

    fn by_position(&mut self, sequence: &Value, key: &Value, span: Span) -> Value {
        // The provider may make a set of an open sequence, and one that is reworked may turn out shorter.
        let position = key.as_number().filter(|_| !sequence.has(Flags::OPEN | Flags::REWORKED));
        if let (Some(position), Some(elements)) = (position, sequence.as_sequence()) {
            return match position.to_usize().and_then(|at| elements.get(at)) {
                Some(element) => element.clone().read_from(sequence.marks()).marked(key.marks()),
                None if sequence.may_grow() => self.any_element(sequence, element_type(sequence), key, span),
                None => self.out_of_range(
                    position,
                    elements.len(),
                    key.clone().marked(sequence.marks()).marks(),
                    span,
                ),
            };
        }
        match (position, sequence.ty()) {
            (Some(position), Type::Tuple(tuple)) => {
                let marked = |value: Value| value.marked(sequence.marks()).marked(key.marks());
                match position.to_usize().and_then(|at| tuple.elements().get(at)) {
                    Some(ty) => marked(Value::unknown(ty.clone())),
                    None => {
                        self.out_of_range(position, tuple.elements().len(), marked(Value::NULL).marks(), span)
                    }
                }
            }
            (_, ty) => self.any_element(sequence, ty.element().cloned().unwrap_or(Type::Dynamic), key, span),
        }
    }

    pub(super) fn out_of_range(
        &mut self,
        position: &Number,
        length: usize,
        marks: &Marks,
        span: Span,
    ) -> Value {
        let is_secret = self.is_secret(marks);
        self.fail(span, marks, || {
            let detail = match length {
                _ if is_secret => "There is no element at this index.".to_owned(),
                _ if !position.is_integer() => "An index must be a whole number.".to_owned(),
                0 => "There are no elements, so no index is valid.".to_owned(),
                1 => "There is only one element, at index 0.".to_owned(),
                _ => format!("There are {length} elements, so the index must be from 0 to {}.", length - 1),
            };
            Problem::error(Code::InvalidIndex, detail)
        })
    }

    fn by_name(&mut self, collection: &Value, key: &Value, span: Span) -> Value {
        let Some((name, entries)) = key.as_string().zip(collection.as_entries()) else {
            return self.any_element(collection, element_type(collection), key, span);
        };
        match (entries.get(name), collection.view()) {
            (Some(part), View::Map(_)) => part.clone().read_from(collection.marks()).marked(key.marks()),
            // As in OpenTofu, an object's attribute does not take on the sensitivity of its key.
            (Some(part), _) => part.clone().read_from(collection.marks()).marked(&key.marks().tracking()),
            (None, _) if collection.may_grow() => {
                self.attribute_of(collection, name, span).marked(key.marks())
            }
            (None, _) => {
                let cause = key.clone().marked(collection.marks());
                self.missing_name(name, entries.keys, &collection.written_type(), cause.marks(), span)
            }
        }
    }
}

fn element_type(collection: &Value) -> Type {
    collection.ty().element().cloned().unwrap_or(Type::Dynamic)
}

/// Many instances may each miss a key of one large map, so its names are indexed once.
fn nearest(name: &str, names: &Keys, environment: &Environment) -> String {
    if names.len() <= FEW_NAMES {
        return suggestion(name, names.iter().map(ArcStr::as_str));
    }
    let size = names.len() as u64 * VALUE_SIZE;
    let index = || (Arc::new(Spellings::new(names.iter().cloned())), Cost::of(size, size));
    environment.once(Fingerprint::new("spellings").keys(names), index).suggestion(name)
}

fn not_indexable(ty: &Type) -> Problem {
    let detail = match ty {
        Type::Set(_) => {
            "The elements of a set have no index. Go over them with `for`, or use `tolist`.".to_owned()
        }
        _ => format!("A {} has no elements.", ty.kind()),
    };
    Problem::error(Code::InvalidIndex, detail)
}
