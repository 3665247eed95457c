//! `for` expressions, and what they have in common with `dynamic` blocks.

use nigari_model::{Code, Problem, Span};
use nigari_values::{ArcStr, Flags, Marks, Type, Value, View, quote};
use rustc_hash::FxHashSet;

use super::collections::INVALID_KEY;
use super::hoisting::Loop;
use super::traced_loops::bound;
use super::{Arm, is_untyped, tracking};
use crate::expr::For;
use crate::{Evaluator, Expr};

/// What the turns of one loop have produced so far.
#[derive(Default)]
struct Harvest {
    values: Vec<Value>,
    /// Parallel to `values` when the result is an object, for as long as it is known.
    keys: Vec<ArcStr>,
    seen_keys: FxHashSet<ArcStr>,
    has_repeated_key: bool,
    is_unknown: bool,
    /// Those of the collection, the conditions and the keys.
    marks: Marks,
    size: u64,
}

impl Evaluator<'_> {
    /// Gives `work` the collection to go over: a known one, which may grow, or else an unknown.
    pub(crate) fn looping<T>(&mut self, source: &Expr, work: impl FnOnce(&mut Self, &Value) -> T) -> T {
        let mut collection = self.lazy(source);
        let (variables, returning, secret_loops) =
            (self.variables.len(), self.returning.len(), self.secret_loops);
        if collection.has_handle() {
            self.note_returning_blocks(source);
            collection = self.opened(collection, source.span);
        }
        if collection.is_opaque() {
            collection = collection.certain_top();
        }
        if collection.elements().is_none() {
            collection = self.unknown_collection(collection, source);
        }
        self.secret_loops += u32::from(collection.has(Flags::LANGUAGE));
        self.loops.push(Loop::new(variables));
        let result = work(self, &collection);
        self.loops.pop();
        self.variables.truncate(variables);
        self.returning.truncate(returning);
        self.secret_loops = secret_loops;
        result
    }

    /// Passes on an unknown that could be a collection, and refuses anything else.
    fn unknown_collection(&mut self, value: Value, source: &Expr) -> Value {
        let ty = value.written_type();
        if !value.is_known() && !ty.is_primitive() {
            return value;
        }
        let earlier = self.failures.len();
        let failure = self.fail(source.span, value.marks(), || {
            let found = if value.is_null() { "null".to_owned() } else { format!("a {}", ty.kind()) };
            let detail = format!(
                "Only a list, set, tuple, map or object has elements to go over, but this is {found}."
            );
            Problem::error(Code::NotACollection, detail)
        });
        self.describe_failures(earlier, source);
        failure
    }

    pub(super) fn for_expression(&mut self, it: &For, span: Span) -> Value {
        self.looping(&it.collection, |this, collection| match collection.elements() {
            // Only an object of single values owes nothing to the order.
            Some(_)
                if this.is_tracing() && (it.key.is_none() || it.groups) && collection.is_unordered_set() =>
            {
                this.traced_unknown_loop(it, &this.in_certain_order(collection.clone()), span)
            }
            Some(_) if !collection.has(Flags::PENDING) => {
                this.loop_once(it, collection, span, |this, collection| {
                    let start = this.operand_count();
                    let result = this.for_each(it, collection, span);
                    let result = if collection.may_grow() { result.reworked() } else { result };
                    if this.is_tracing() {
                        this.traced_turns(it, collection, result, start, span)
                    } else {
                        result
                    }
                })
            }
            _ if this.is_tracing() => this.traced_unknown_loop(it, collection, span),
            _ => this.for_unknown(it, collection, None),
        })
    }

    fn bind_unknowns(&mut self, it: &For, unknown: &Value) {
        self.variables.extend(std::iter::repeat_n(unknown.clone(), 1 + usize::from(it.binds_key)));
    }

    /// The body is evaluated once, only to learn what the result could derive from.
    /// In a diff, its variables are bound at `level`.
    pub(super) fn for_unknown(&mut self, it: &For, collection: &Value, level: Option<u32>) -> Value {
        let (arm, element) = match collection.marks().flags {
            flags if flags.has(Flags::PENDING) => (Arm::Pending, Value::STAND_IN),
            flags if flags.has(Flags::ERROR) => (Arm::Untaken, Value::UNKNOWN),
            flags => (Arm::Taken, Value::UNKNOWN.flagged(flags & Flags::UNSEEN)),
        };
        self.variables.extend(it.binds_key.then(|| bound(element.clone(), level, true)));
        self.variables.push(bound(element, level, false));
        let is_checked = arm == Arm::Taken && !is_untyped(collection);
        let mut marks = if is_checked { collection.marks().clone() } else { collection.marks().tracking() };
        if let Some(condition) = &it.condition {
            marks.add(&match is_checked {
                true => self.condition(condition).deep_marks(),
                false => tracking(&self.unused(condition, arm)),
            });
        }
        for part in it.key.iter().chain([&it.value]) {
            marks.add(&tracking(&self.unused(part, arm)));
        }
        Value::UNKNOWN.marked(&marks)
    }

    /// A bool, or an unknown.
    fn condition(&mut self, condition: &Expr) -> Value {
        let (verdict, earlier) = (self.whole(condition), self.failures.len());
        let need = (Code::InvalidCondition, &"The `if` of a `for` must be true or false" as _);
        self.required(verdict, &Type::Bool, condition.span, need).unwrap_or_else(|failure| {
            self.describe_failures(earlier, condition);
            failure
        })
    }

    fn for_each(&mut self, it: &For, collection: &Value, span: Span) -> Value {
        let elements = collection.elements().unwrap_or_default();
        // A condition that is wrong for any element is an error even when there are none.
        if let (Some(condition), []) = (&it.condition, elements) {
            self.bind_unknowns(it, &Value::UNKNOWN);
            let errors = self.error_count();
            let verdict = self.in_arm(Arm::Untaken, |this| this.condition(condition));
            if self.error_count() > errors {
                return Value::ERROR.marked(&tracking(&verdict.marked(collection.marks())));
            }
        }
        let mut harvest = Harvest { marks: collection.marks().clone(), ..Harvest::default() };
        harvest.values.reserve(if it.condition.is_none() { elements.len() } else { 0 });
        let outer = self.variables.len();
        for (at, element) in elements.iter().enumerate() {
            self.variables.truncate(outer);
            if it.binds_key {
                self.variables.push(element_key(collection, at));
            }
            self.variables.push(collection.opened(element));
            self.turn(it, &mut harvest);
            if !self.admits_turns(1, span) || !self.admits(harvest.size, span) {
                return Value::ERROR;
            }
        }
        let Harvest { values, keys, marks, .. } = harvest;
        let result = match it.key {
            _ if harvest.is_unknown => return self.unknown_made_of(values, &marks, span),
            None => Value::tuple(values),
            Some(_) if it.groups => grouped(keys, values),
            Some(_) => Value::object(keys.into_iter().zip(values)),
        };
        let result = if harvest.has_repeated_key { Value::unknown(result.ty()) } else { result };
        self.within_limits(result, span).marked(&marks)
    }

    fn turn(&mut self, it: &For, harvest: &mut Harvest) {
        if let Some(condition) = &it.condition {
            let verdict = self.condition(condition);
            harvest.marks.add(verdict.marks());
            match verdict.as_bool().filter(|_| !verdict.has(Flags::PENDING)) {
                Some(true) => {}
                Some(false) => return,
                None => return self.uncertain_turn(it.key.iter().chain([&it.value]), &verdict, harvest),
            }
        }
        if let Some(key_expr) = &it.key {
            let (key, earlier) = (self.whole(key_expr), self.failures.len());
            let is_unknown = !key.is_known();
            let (Ok(key) | Err(key)) = if is_unknown {
                Ok(key)
            } else {
                self.required(key, &Type::String, key_expr.span, INVALID_KEY)
            };
            let key = key.certain_top();
            harvest.marks.add(key.marks());
            if let Some(name) = key.as_string()
                && !it.groups
                && !harvest.seen_keys.insert(name.clone())
            {
                self.repeated_key(name, key_expr.span, harvest);
            }
            self.describe_failures(earlier, key_expr);
            let Some(name) = key.as_string() else { return self.uncertain_turn([&it.value], &key, harvest) };
            harvest.size = harvest.size.saturating_add(name.len() as u64);
            harvest.keys.push(name.clone());
        }
        let value = self.lazy(&it.value);
        harvest.size = harvest.size.saturating_add(value.size());
        harvest.values.push(value);
    }

    /// A turn whose condition or key, `doubt`, is not known: it leaves only the marks of its `parts`.
    fn uncertain_turn<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr>,
        doubt: &Value,
        harvest: &mut Harvest,
    ) {
        harvest.is_unknown = true;
        let arm = match doubt.marks().flags {
            flags if flags.has(Flags::PENDING) => Arm::Pending,
            flags if flags.has(Flags::ERROR) => return,
            _ => Arm::Taken,
        };
        for part in parts {
            harvest.marks.add(&tracking(&self.unused(part, arm)));
        }
    }

    fn repeated_key(&mut self, name: &str, span: Span, harvest: &mut Harvest) {
        let is_secret = self.is_secret(&harvest.marks);
        let failure = self.fail(span, &harvest.marks, || {
            let key = if is_secret { "the same key".to_owned() } else { format!("the key {}", quote(name)) };
            let detail = format!(
                "Two elements give {key}. To gather all the values of each key, put `...` after the value."
            );
            Problem::error(Code::RepeatedKey, detail)
        });
        harvest.marks.add(failure.marks());
        harvest.has_repeated_key = true;
    }
}

/// What a loop's key variable holds for the element at a position.
pub(crate) fn element_key(collection: &Value, at: usize) -> Value {
    match collection.view() {
        View::Map(entries) | View::Object(entries) => {
            collection.opened(&Value::string(entries.keys[at].clone()))
        }
        // The provider decides whether it is a set, whose keys are its elements.
        _ if collection.is_open_collection() => Value::UNSEEN,
        View::Set(elements) => collection.opened(&elements[at]),
        _ if collection.may_grow() => Value::unknown(Type::Number).not_null().flagged(Flags::UNSEEN),
        _ => Value::number(at),
    }
}

fn grouped(keys: Vec<ArcStr>, values: Vec<Value>) -> Value {
    let mut entries: Vec<_> = keys.into_iter().zip(values).collect();
    entries.sort_by(|one, other| one.0.cmp(&other.0));
    let gather = |group: &[(ArcStr, Value)]| {
        (group[0].0.clone(), Value::tuple(group.iter().map(|(_, value)| value.clone()).collect()))
    };
    Value::object(entries.chunk_by(|one, other| one.0 == other.0).map(gather))
}
