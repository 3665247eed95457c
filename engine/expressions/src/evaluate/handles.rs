//! Reading resources and module calls, while requesting no more of them than is needed.

use std::sync::Arc;

use nigari_model::{Code, Problem, Span, Symbol, suggestion};
use nigari_values::{ArcStr, Flags, Handle, Keys, Marks, Referent, Term, Type, Value, quote};

use super::traversal::{NEEDS_NAME, NEEDS_POSITION};
use super::{Arm, tracking};
use crate::expr::{Reference, Step, StepKind};
use crate::{Evaluator, Expr};

/// The length and keys of what a handle names, where those are known without resolving it.
pub(super) fn shape(handle: &Handle) -> Option<(usize, Option<&Keys>)> {
    let referent = &handle.referent;
    match (handle.instance, &handle.attribute) {
        (None, None) => Some((referent.count(), referent.keys())),
        (None, Some(_)) => Some((referent.count(), None)),
        (Some(_), None) => referent.outputs().map(|outputs| (outputs.len(), Some(outputs))),
        (Some(_), Some(_)) => None,
    }
}

/// `marks` with those of whatever decided the shape of what a handle names.
pub(super) fn shape_marks(handle: &Handle, marks: &Marks) -> Marks {
    let mut marks = marks.clone();
    if handle.instance.is_none() {
        marks.add(handle.referent.marks());
    }
    marks
}

pub(super) fn describe_handle(handle: &Handle) -> String {
    let kind = if handle.referent.outputs().is_some() { "module" } else { "resource" };
    match (handle.instance, &handle.attribute, handle.referent.count()) {
        (_, Some(attribute), _) => format!("the {attribute} of a {kind}"),
        (Some(_), ..) => format!("a {kind} instance"),
        (None, _, 1) => format!("a {kind} with 1 instance"),
        (None, _, count) => format!("a {kind} with {count} instances"),
    }
}

/// The resource instances that a handle names, as ones that may be required.
fn unawaited(handle: &Handle) -> Marks {
    let referent = &handle.referent;
    handle.instance.map_or_else(|| referent.origins(), |at| referent.origin(at)).tentative().into()
}

fn instance(referent: &Arc<dyn Referent>, at: usize) -> Handle {
    Handle { referent: referent.clone(), instance: Some(at), attribute: None }
}

impl Evaluator<'_> {
    /// Resolves every handle in a value, keeping the marks that each carries.
    pub(super) fn resolved(&mut self, value: Value, span: Span) -> Value {
        match value.as_handle() {
            Some(handle) => self.resolve(handle, value.marks(), span),
            None if value.has_handle() => {
                let whole = value.map_elements(|_, part| self.resolved(part.clone(), span));
                self.within_limits(whole, span)
            }
            None => value,
        }
    }

    fn resolve(&mut self, handle: &Handle, marks: &Marks, span: Span) -> Value {
        if let (Some(at), Some(name), None) = (handle.instance, &handle.attribute, handle.referent.outputs())
        {
            return self.resource_attribute(&instance(&handle.referent, at), marks, name, span);
        }
        let value =
            self.request(handle, span).unwrap_or_else(|| match (handle.instance, &handle.attribute) {
                // Some instance lacks the attribute. Reading each in turn finds the error.
                (None, Some(_)) => {
                    let parts = (0..handle.referent.count()).map(|at| self.part(handle, at, span)).collect();
                    self.resolved(Value::tuple(parts), span)
                }
                _ => Value::UNKNOWN,
            });
        let value = value.marked(marks);
        if handle.instance.is_none() { value.marked(handle.referent.marks()) } else { value }
    }

    fn request(&mut self, handle: &Handle, span: Span) -> Option<Value> {
        if self.arm != Arm::Taken && self.is_returning(handle) {
            return Some(self.unrequested());
        }
        self.scope.resolve(handle, span).map(|value| self.received(value))
    }

    pub(super) fn is_returning(&self, handle: &Handle) -> bool {
        self.returning.iter().any(|referent| Arc::ptr_eq(referent, &handle.referent))
    }

    /// A loop's variables can carry a read that leads back into an untaken arm, so those are remembered.
    pub(super) fn note_returning_blocks(&mut self, source: &Expr) {
        source.each_symbol(&mut |symbol, span| {
            if matches!(symbol, Symbol::Resource(_) | Symbol::Call(_))
                && self.arm == Arm::Taken
                && self.leads_back(symbol)
                && let Some(handle) = self.scope.read(symbol, span).as_handle()
            {
                self.returning.push(handle.referent.clone());
            }
        });
    }

    /// Runs `work` on a value that `source` gave, knowing which of its handles lead back.
    pub(super) fn watching_returns<T>(
        &mut self,
        source: Option<&Expr>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.returning.len();
        source.inspect(|source| self.note_returning_blocks(source));
        let result = work(self);
        self.returning.truncate(outer);
        result
    }

    /// What a part of `value` derives from, when it is not known which. No block that leads back is awaited.
    pub(super) fn candidates(&mut self, value: &Value, span: Span) -> Marks {
        let mut marks = value.marks().tracking();
        match (value.as_handle(), value.elements()) {
            (Some(handle), _) if self.is_returning(handle) => marks.add(&unawaited(handle)),
            (_, Some(parts)) if value.has_handle() => {
                parts.iter().for_each(|part| marks.add(&self.candidates(part, span)));
            }
            _ => return tracking(&self.resolved(value.clone(), span)),
        }
        marks
    }

    /// Turns a handle into a collection of handles where it can, and resolves it otherwise.
    pub(super) fn opened(&mut self, value: Value, span: Span) -> Value {
        match value.as_handle() {
            // One request for an attribute of all instances is cheaper than one for each.
            Some(handle) if handle.attribute.is_some() && !self.is_returning(handle) => {
                self.resolved(value, span)
            }
            _ => self.in_parts(value, span),
        }
    }

    /// The same for any handle that has a [`shape`].
    pub(super) fn in_parts(&mut self, value: Value, span: Span) -> Value {
        let Some(handle) = value.as_handle() else { return value };
        let Some((length, keys)) = shape(handle) else { return self.resolved(value, span) };
        let parts = (0..length).map(|at| self.part(handle, at, span)).collect();
        let collection = match keys {
            Some(keys) => Value::object_of(keys.clone(), parts),
            None => Value::tuple(parts),
        };
        self.meter.cost.make(collection.own_size());
        collection.marked(&shape_marks(handle, value.marks()))
    }

    /// The element at a position within the [`shape`] of a handle.
    pub(super) fn part(&mut self, handle: &Handle, at: usize, span: Span) -> Value {
        match (handle.instance, &handle.attribute) {
            (None, None) => Value::handle(instance(&handle.referent, at)),
            (None, Some(name)) => {
                self.instance_attribute(&instance(&handle.referent, at), &Marks::NONE, name, span)
            }
            (Some(_), _) => {
                let output = handle.referent.outputs().and_then(|outputs| outputs.get(at));
                Value::handle(Handle { attribute: output.cloned(), ..handle.clone() })
            }
        }
    }

    fn resource_attribute(&mut self, handle: &Handle, marks: &Marks, name: &ArcStr, span: Span) -> Value {
        let value = self.resolve(handle, marks, span);
        self.witness(value.marks());
        self.attribute(&value, name, span)
    }

    fn instance_attribute(&mut self, handle: &Handle, marks: &Marks, name: &ArcStr, span: Span) -> Value {
        let (outputs, named) =
            (handle.referent.outputs(), || Handle { attribute: Some(name.clone()), ..handle.clone() });
        let may_exist = outputs.is_none_or(|outputs| outputs.position(name).is_some());
        // A loop over siblings names an attribute of each, and may then pick some that do not wait for it.
        if may_exist && self.is_returning(handle) {
            return Value::handle(named()).marked(marks);
        }
        let Some(outputs) = outputs else { return self.resource_attribute(handle, marks, name, span) };
        if may_exist {
            return self.resolve(&named(), marks, span);
        }
        let is_secret = self.is_secret(marks);
        self.fail(span, marks, || {
            let offer = suggestion(name, outputs.iter().map(ArcStr::as_str));
            let which = if is_secret {
                "with that name.".to_owned()
            } else {
                format!("named {}.{offer}", quote(name))
            };
            Problem::error(Code::UnknownOutput, format!("This module has no output {which}"))
        })
    }

    pub(super) fn handle_attribute(
        &mut self,
        handle: &Handle,
        marks: &Marks,
        name: &ArcStr,
        span: Span,
        reference: Option<&Reference>,
    ) -> Value {
        if handle.attribute.is_some() {
            let value = self.resolve(handle, marks, span);
            return self.attribute(&value, name, span);
        }
        if handle.instance.is_some() {
            return self.instance_attribute(handle, marks, name, span);
        }
        let keys = handle.referent.keys();
        if let Some(at) = keys.and_then(|keys| keys.position(name)) {
            return self.part(handle, at, span).marked(marks);
        }
        self.fail(span, &shape_marks(handle, marks), || {
            let block = reference.map(|it| it.text.as_str()).filter(|text| !text.is_empty()).unwrap_or("…");
            let (argument, one, all) = match keys {
                Some(_) => ("for_each", "each.key", format!("values({block})[*].{name}")),
                None => ("count", "count.index", format!("{block}[*].{name}")),
            };
            let detail = format!(
                "This block has `{argument}`, so say which of its instances to read, as in \
                 `{block}[{one}].{name}`, or read them all with `{all}`."
            );
            Problem::error(Code::MissingInstanceKey, detail)
        })
    }

    /// It may also apply the first of the steps in `rest`, and then takes that one off.
    pub(super) fn handle_index(
        &mut self,
        handle: &Handle,
        marks: &Marks,
        key: Value,
        span: Span,
        rest: &mut &[Step],
    ) -> Value {
        if key.is_null() {
            return self.index(&Value::UNKNOWN.marked(marks), key, span);
        }
        let Some((length, keys)) = shape(handle) else {
            let value = self.resolve(handle, marks, span);
            return self.index(&value, key, span);
        };
        let (ty, need) =
            if keys.is_some() { (Type::String, NEEDS_NAME) } else { (Type::Number, NEEDS_POSITION) };
        let written = self.is_tracing().then(|| key.clone());
        let key = match self.converted(key, &ty, span, need).map(|key| key.certain_top()) {
            Ok(key) if key.is_known() => key,
            Ok(key) => {
                let key = written.into_iter().fold(key, |key, written| key.traced(|| Term::same(written)));
                return self.any_part(handle, marks, &key, span, rest);
            }
            Err(failure) => return failure.marked(&marks.tracking()),
        };
        let mut found_marks = marks.clone();
        found_marks.add(&if keys.is_some() { key.marks().tracking() } else { key.marks().clone() });
        let position = match (keys, key.as_str(), key.as_number()) {
            (Some(keys), Some(name), _) => keys.position(name),
            (_, _, number) => number.and_then(|number| number.to_usize()).filter(|at| *at < length),
        };
        match (position, handle, rest.split_first()) {
            (None, ..) => self.missing_part(handle, marks, &key, span),
            // The commonest read of all, `block[key].attribute`, needs no value for the instance.
            (
                Some(at),
                Handle { instance: None, attribute: None, referent },
                Some((Step { kind: StepKind::Attribute(name), span }, later)),
            ) => {
                *rest = later;
                self.instance_attribute(&instance(referent, at), &found_marks, name, *span)
            }
            (Some(at), ..) => self.part(handle, at, span).marked(&found_marks),
        }
    }

    fn missing_part(&mut self, handle: &Handle, marks: &Marks, key: &Value, span: Span) -> Value {
        let mut cause = shape_marks(handle, marks);
        cause.add(key.marks());
        let referent = &handle.referent;
        match (key.as_string(), key.as_number()) {
            (Some(name), _) if handle.instance.is_some() => {
                self.instance_attribute(handle, &cause, name, span)
            }
            (Some(name), _) => {
                let names = referent.keys().cloned().unwrap_or_default();
                self.missing_name(name, &names, &Type::Dynamic, &cause, span)
            }
            (_, Some(position)) => self.out_of_range(position, referent.count(), &cause, span),
            _ => Value::UNKNOWN.marked(&cause),
        }
    }

    /// What an unknown key reads: it derives from every part, or from one output of every instance.
    pub(super) fn any_part(
        &mut self,
        handle: &Handle,
        marks: &Marks,
        key: &Value,
        span: Span,
        rest: &mut &[Step],
    ) -> Value {
        let unknown = Value::UNKNOWN.marked(&shape_marks(handle, marks)).marked(&key.marks().tracking());
        if self.is_returning(handle) || key.has(Flags::ERROR) {
            return unknown.marked(&unawaited(handle));
        }
        let outputs =
            handle.referent.outputs().filter(|_| handle.instance.is_none() && handle.attribute.is_none());
        let output = match (outputs, rest.split_first()) {
            (Some(outputs), Some((Step { kind: StepKind::Attribute(name), .. }, later))) => {
                *rest = later;
                // With an output that does not exist, no key can succeed, so there is nothing to derive from.
                if outputs.position(name).is_none() {
                    return self.traced(unknown, Term::failure);
                }
                Some(name.clone())
            }
            _ => handle.attribute.clone(),
        };
        let candidates = self.resolve(&Handle { attribute: output, ..handle.clone() }, &Marks::NONE, span);
        self.traced(unknown.marked(&tracking(&candidates)), || Term::index(&candidates, key.clone()))
    }
}
