//! `[*]` and `.*`.

use nigari_model::{Code, Problem, Span};
use nigari_values::{Flags, Handle, Marks, Refinement, Type, Value, View};

use super::{is_untyped, tracking, typed};
use crate::Evaluator;
use crate::expr::{Step, StepKind, each_key};

impl Evaluator<'_> {
    /// Applies `each` to the elements of `source`, which is written at `span`.
    pub(super) fn splat(&mut self, source: Value, each: &[Step], span: Span) -> Value {
        let source = match source.as_handle() {
            Some(handle) if handle.instance.is_none() && handle.referent.keys().is_none() => {
                if each.is_empty() {
                    return source;
                }
                if let Some(lazy) = self.attribute_of_all(handle, each) {
                    return Value::handle(lazy).marked(source.marks());
                }
                let is_resource = handle.referent.outputs().is_none();
                if is_resource { self.resolved(source, span) } else { self.opened(source, span) }
            }
            Some(Handle { attribute: Some(_), .. }) => self.resolved(source, span),
            Some(_) => return self.splat_of_one(source, each, span),
            None if source.as_sequence().is_some() && source.may_grow() => {
                let is_copy = each.is_empty() && !matches!(source.view(), View::Set(_));
                return if is_copy { source } else { self.splat(source.unpacked(), each, span).reworked() };
            }
            None => source,
        };
        let is_sequence = source.as_sequence().is_some()
            || (source.elements().is_none()
                && matches!(source.written_type(), Type::List(_) | Type::Set(_) | Type::Tuple(_)));
        match source.view() {
            View::Null if is_sequence => {
                let detail =
                    "A null list, set or tuple has no elements to go over. Use an empty one instead.";
                self.fail(span, source.marks(), || Problem::error(Code::SplatOfNull, detail))
            }
            View::Null => Value::tuple(Vec::new()).marked(source.marks()),
            View::Unknown if is_untyped(&source) => {
                let mut marks = source.marks().clone();
                each_key(each, &mut |key| marks.add(&tracking(&self.unused(key, super::Arm::Taken))));
                Value::UNKNOWN.marked(&marks)
            }
            View::Unknown if is_sequence => self.splat_of_unknown(&source, each, span),
            View::List(_) | View::Tuple(_) if each.is_empty() => source,
            View::Tuple(elements) => self.apply_to_each(elements, each, span).marked(source.marks()),
            View::List([]) | View::Set([]) => {
                let list = self.splat_of_unknown(&source, each, span);
                match list.ty().element() {
                    Some(element) if !list.has(Flags::ERROR) => {
                        Value::list(element.clone(), Vec::new()).marked(list.marks())
                    }
                    _ => list,
                }
            }
            View::List(elements) | View::Set(elements) => {
                let results = self.apply_to_each(elements, each, span);
                self.as_list(&results, span).marked(source.marks())
            }
            _ => self.splat_of_one(source, each, span),
        }
    }

    /// Anything but a sequence counts as a tuple of one, or of none if it is null.
    fn splat_of_one(&mut self, source: Value, each: &[Step], span: Span) -> Value {
        let result = self.apply_to_each(std::slice::from_ref(&source), each, span);
        let may_be_null = source.as_handle().is_none() && !source.is_known() && !source.range().not_null;
        let result = if may_be_null { Value::UNKNOWN.marked(&tracking(&result)) } else { result };
        result.marked(source.marks())
    }

    /// A tuple of the results, which is unknown if any of them failed.
    fn apply_to_each(&mut self, elements: &[Value], each: &[Step], span: Span) -> Value {
        let errors = self.error_count();
        let results =
            Value::tuple(elements.iter().map(|element| self.follow(element.clone(), each, None)).collect());
        if self.error_count() > errors {
            return Value::unknown(results.ty()).marked(&tracking(&results));
        }
        self.within_limits(results, span)
    }

    /// Makes a list of what `apply_to_each` gave for the elements of a list or set.
    fn as_list(&mut self, results: &Value, span: Span) -> Value {
        let Some(values) = results.elements() else {
            let first = match results.ty() {
                Type::Tuple(tuple) => tuple.elements().first().cloned(),
                _ => None,
            };
            return typed(results, Type::list(first.unwrap_or(Type::Dynamic)));
        };
        if results.has_open_collection() || results.deep_flags().has(Flags::PENDING) {
            return results.clone();
        }
        let mut types = values.iter().map(Value::ty).filter(|ty| !ty.is_dynamic());
        let element = types.next().unwrap_or(Type::Dynamic);
        if types.all(|ty| ty == element) {
            return Value::list(element, values.to_vec());
        }
        let detail =
            "A splat of a list or set gives a list, but these results differ in type. Use `for` instead.";
        self.fail(span, &results.deep_marks(), || Problem::error(Code::MismatchedSplatResults, detail))
    }

    /// Goes by the type of a sequence alone.
    fn splat_of_unknown(&mut self, source: &Value, each: &[Step], span: Span) -> Value {
        let mut marks: Marks = source.marks().clone();
        let mut result_type = |element: &Type| {
            let result =
                self.follow(Value::unknown(element.clone()).marked(&source.marks().tracking()), each, None);
            marks.add(&tracking(&result));
            result.ty()
        };
        let ty = match source.written_type() {
            Type::Tuple(tuple) => Type::tuple(tuple.elements().iter().map(result_type)),
            ty => Type::list(ty.element().map_or(Type::Dynamic, &mut result_type)),
        };
        let Refinement { min_length, max_length, .. } = source.range();
        let refinement = match source.is_known() {
            true => Refinement::NOT_NULL,
            false => Refinement { min_length, max_length, ..Refinement::NOT_NULL },
        };
        self.within_limits(Value::unknown(ty).refined(refinement), span).marked(&marks)
    }

    /// The handle for `block[*].attribute`, unless that is sure to be an error.
    fn attribute_of_all(&mut self, handle: &Handle, each: &[Step]) -> Option<Handle> {
        let [Step { kind: StepKind::Attribute(name), .. }] = each else { return None };
        let may_exist = match handle.referent.outputs() {
            Some(outputs) => outputs.position(name).is_some(),
            None => !self.scope.rules_out(handle, name),
        };
        (handle.attribute.is_none() && may_exist)
            .then(|| Handle { attribute: Some(name.clone()), ..handle.clone() })
    }
}
