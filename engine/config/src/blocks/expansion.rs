//! `count`, `for_each` and `enabled`.

use nigari_expressions::{Evaluator, Expr};
use nigari_model::{Code, InstanceKey, InstanceKeys, Instances, Problem, Repeat, Span};
use nigari_values::{Flags, Handle, Keys, Type, Value, View, convert};

use super::demands::{primitive, public_primitive, refuse, secrecy};
use crate::context::Context;
use crate::references::{Keyed, Part, Place};
use crate::syntax::{Argument, Block, Declaration};

pub(crate) enum Expansion {
    Once,
    Count(Box<Expr>),
    ForEach(Box<Expr>),
    Enabled(Box<Expr>),
    /// It has arguments that exclude each other, which is reported.
    Conflict(Span),
}

impl Expansion {
    /// `enabled` is from the `lifecycle` block of the base.
    pub fn compile(
        written: &mut Declaration,
        enabled: Option<Argument>,
        place: Place,
        context: &mut Context,
    ) -> Expansion {
        let is_base_repeated = written.base.has("count") || written.base.has("for_each");
        let (count, for_each) = (written.take("count", context), written.take("for_each", context));
        let present = [&count, &for_each, &enabled].into_iter().flatten();
        if (place.keyed == Keyed::Both || is_base_repeated && enabled.is_some())
            && let Some(first) = present.clone().min_by_key(|argument| argument.name.start)
        {
            let names: Vec<_> = present.map(|argument| format!("`{}`", argument.text)).collect();
            let detail = format!("{} each decide the block's instances. Keep only one.", names.join(" and "));
            context.error(Code::ExclusiveArguments, detail, first.name);
            return Expansion::Conflict(first.span());
        }
        let mut compile =
            |argument, name| Box::new(context.expression(argument, place.part(Part::Whole(name))));
        match (&count, &for_each, &enabled) {
            (Some(count), ..) => Expansion::Count(compile(count, "count")),
            (_, Some(for_each), _) => Expansion::ForEach(compile(for_each, "for_each")),
            (.., Some(enabled)) => Expansion::Enabled(compile(enabled, "enabled")),
            _ => Expansion::Once,
        }
    }

    pub fn repeat(&self) -> Repeat {
        match self {
            Expansion::Once => Repeat::Once,
            Expansion::Count(expr) => Repeat::Count(expr.span()),
            Expansion::ForEach(expr) => Repeat::ForEach(expr.span()),
            Expansion::Enabled(expr) => Repeat::Enabled(expr.span()),
            Expansion::Conflict(span) => Repeat::Count(*span),
        }
    }

    pub fn instances(&self, evaluator: &mut Evaluator<'_>) -> Instances {
        let mut instances = self.keys(evaluator);
        if let (
            InstanceKeys::Unknown(each),
            Expansion::Count(by) | Expansion::ForEach(by) | Expansion::Enabled(by),
        ) = (&mut instances.keys, self)
            && let Some(term) = evaluator.term_of_last(by)
        {
            *each = each.clone().retraced(|| term);
        }
        instances
    }

    fn keys(&self, evaluator: &mut Evaluator<'_>) -> Instances {
        match self {
            Expansion::Once => Instances::ONE,
            Expansion::Count(expr) => count(expr, evaluator),
            Expansion::ForEach(expr) => for_each(expr, evaluator),
            Expansion::Enabled(expr) => {
                let value = public_primitive("`enabled` argument", &Type::Bool, expr, evaluator);
                match value.as_bool() {
                    Some(is_enabled) => {
                        decided(if is_enabled { InstanceKeys::One } else { InstanceKeys::Disabled }, &value)
                    }
                    None => undecided(&value),
                }
            }
            Expansion::Conflict(_) => undecided(&Value::ERROR),
        }
    }
}

/// Takes out of an override's `lifecycle` block an argument that OpenTofu reads there and then drops.
pub(crate) fn ignore_in_override(name: &str, lifecycle: &mut Block, context: &mut Context) {
    if let Some(argument) = lifecycle.take(name, context) {
        let detail = format!("An override file cannot change `{name}`. Set it in the original block.");
        context.report(Problem::warning(Code::OverrideHasNoEffect, detail).at(argument.name));
    }
}

fn decided(keys: InstanceKeys, by: &Value) -> Instances {
    if by.has(Flags::TRACKING) {
        undecided(by)
    } else {
        Instances { keys, marks: by.marks().tracking(), may_be_empty: false }
    }
}

/// What is taken out of a hidden collection is hidden. So are its keys, for a host that shows values unasked.
fn keyed(keys: Keys, values: Vec<Value>, by: &Value, evaluator: &mut Evaluator<'_>) -> Instances {
    if !by.has(Flags::HIDDEN) {
        return decided(InstanceKeys::Each(keys, values), by);
    }
    let values = values.into_iter().map(|value| value.flagged(Flags::HIDDEN)).collect();
    let mut instances = decided(InstanceKeys::Each(keys.clone(), values), by);
    let environment = evaluator.scope().environment();
    if environment.hides_by_name {
        environment.hidden_keys.add(keys.iter().map(|key| InstanceKey::Name(key.as_str().into())));
        instances.marks.flags |= Flags::HIDDEN;
    }
    instances
}

fn undecided(by: &Value) -> Instances {
    let may_be_empty = by.has(Flags::TRACKING) || !by.is_surely_some();
    Instances { keys: InstanceKeys::Unknown(Value::UNSEEN), marks: by.deep_marks().tracking(), may_be_empty }
}

fn count(expr: &Expr, evaluator: &mut Evaluator<'_>) -> Instances {
    const NAME: &str = "`count` argument";
    let value = evaluator.evaluate(expr);
    let value = primitive(NAME, &Type::Number, &value, expr, evaluator);
    match value.as_number() {
        _ if value.has(Flags::EPHEMERAL) => {
            let detail = "The number of instances is recorded in the plan, so `count` cannot be ephemeral. \
                          Derive it from other values.";
            undecided(&refuse(NAME, detail.into(), &value, expr, evaluator))
        }
        None => undecided(&value),
        Some(number) if number.is_zero() => decided(InstanceKeys::Count(0), &value),
        Some(number) if number.is_integer() && !number.is_infinite() && !number.is_negative() => {
            decided(InstanceKeys::Count(number.to_usize().unwrap_or(usize::MAX)), &value)
        }
        Some(_) => {
            let detail =
                format!("The {NAME} must be a whole number from 0, but this is {}.", value.describe());
            undecided(&refuse(NAME, detail, &value, expr, evaluator))
        }
    }
}

/// The value of a `for_each`, which is not secret and not a handle, though its elements may be.
pub(crate) fn collection(expr: &Expr, evaluator: &mut Evaluator<'_>) -> Value {
    let mut value = evaluator.evaluate_lazily(expr);
    if let Some(handle) = value.as_handle() {
        value = match (handle.referent.outputs(), handle.instance, &handle.attribute) {
            (Some(outputs), Some(_), None) => {
                let output = |name: &_| {
                    Value::handle(Handle { attribute: Some(Clone::clone(name)), ..handle.clone() })
                };
                let object = Value::object_of(outputs.clone(), outputs.iter().map(output).collect());
                object.marked(value.marks()).marked(handle.referent.marks())
            }
            _ => evaluator.force(value, expr.span()),
        };
    }
    let Some(kind) = secrecy(&value) else { return value };
    let detail = format!(
        "Its keys become part of addresses, so `for_each` cannot be {kind}. Use a map whose keys are plain, and \
         keep what is {kind} in its values."
    );
    refuse_for_each(detail, &value, expr, evaluator)
}

pub(crate) fn refuse_for_each(
    detail: String,
    value: &Value,
    expr: &Expr,
    evaluator: &mut Evaluator<'_>,
) -> Value {
    refuse("`for_each` argument", detail, value, expr, evaluator)
}

fn for_each(expr: &Expr, evaluator: &mut Evaluator<'_>) -> Instances {
    let mut value = collection(expr, evaluator);
    // As in `on ? [] : aws_x.y.names`, which is a mistake unless the other result is a set.
    if value.has(Flags::UNIFIED) && value.as_sequence().is_some() {
        value = convert(&value, &Type::set(Type::String)).unwrap_or(value);
    }
    if value.may_grow() {
        return undecided(&value);
    }
    let advice = match value.view() {
        View::Map(entries) | View::Object(entries) => {
            return keyed(entries.keys.clone(), entries.values.to_vec(), &value, evaluator);
        }
        View::Null => "For no instances, use `{}`.",
        View::List(_) | View::Tuple(_) => {
            "Convert it with `toset(...)`, or make a map of it with a `for` expression."
        }
        // The provider may make strings of its elements.
        View::Set(elements) if elements.iter().any(Value::may_be_converted) => {
            return placeholder(Value::unknown(Type::String), &value, evaluator);
        }
        _ => match value.ty() {
            Type::Set(element) if !matches!(*element, Type::String | Type::Dynamic) => {
                "Convert its elements to strings, or make a map of it with a `for` expression."
            }
            Type::Set(_) => {
                match value.elements().filter(|_| value.is_wholly_known() && !value.is_provisional()) {
                    None => return placeholder(Value::unknown(Type::String), &value, evaluator),
                    Some(elements) if elements.iter().any(Value::is_null) => "It holds null: leave that out.",
                    Some(elements) => {
                        let named = elements
                            .iter()
                            .filter_map(|element| Some((element.as_string()?.clone(), element.clone())));
                        let (keys, values) = Keys::sort(named);
                        return keyed(keys, values, &value, evaluator);
                    }
                }
            }
            Type::Map(element) => {
                return placeholder(Value::unknown(Type::clone(&element)), &value, evaluator);
            }
            Type::Dynamic | Type::Object(_) => return undecided(&value),
            Type::List(_) | Type::Tuple(_) => "Convert it with `toset(...)`.",
            _ => "For one instance, write `toset([...])` around it.",
        },
    };
    let detail =
        format!("`for_each` takes a map or a set of strings, but this is {}. {advice}", value.describe());
    undecided(&refuse_for_each(detail, &value, expr, evaluator))
}

/// Code that has no instances is not held to the type of elements that it never gets.
fn placeholder(element: Value, by: &Value, evaluator: &mut Evaluator<'_>) -> Instances {
    let element =
        if evaluator.scope().is_hypothetical() { Value::UNKNOWN } else { element.flagged(Flags::UNSEEN) };
    Instances { keys: InstanceKeys::Unknown(element), ..undecided(by) }
}
