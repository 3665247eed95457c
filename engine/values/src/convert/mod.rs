//! Converting a value to a type.

mod absent;
mod collection;
mod defaults;
mod doubt;
mod unify;

use std::fmt;

pub use defaults::Defaults;
pub use doubt::LooseType;
pub use unify::{can_convert, unify};

use crate::{Flags, Number, ObjectType, Operation, PathStep, Term, Type, Value, View, quote};

/// Why a value does not convert. It reveals no value, and no key of a sensitive one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversionError {
    /// The way to the part that is at fault.
    pub path: Vec<PathStep>,
    pub message: String,
}

impl ConversionError {
    fn new(message: impl Into<String>) -> ConversionError {
        ConversionError { path: Vec::new(), message: message.into() }
    }

    fn mismatch(given: &Type, wanted: &Type) -> ConversionError {
        let (given, wanted) = (given.describe(), wanted.describe());
        ConversionError::new(if given == wanted {
            format!("this {given} does not have the required shape")
        } else {
            format!("expected {wanted}, found {given}")
        })
    }

    fn within(mut self, step: PathStep) -> ConversionError {
        self.path.insert(0, step);
        self
    }

    fn without_keys(mut self) -> ConversionError {
        for step in self.path.iter_mut().filter(|step| matches!(step, PathStep::Name(_))) {
            *step = PathStep::Unknown;
        }
        self
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            out.write_str("at ")?;
            self.path.iter().try_for_each(|step| write!(out, "{step}"))?;
            out.write_str(": ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for ConversionError {}

type Converted = Result<Value, ConversionError>;

/// The value as one of type `wanted`, each part keeping its marks. O(1) if it has that type already.
pub fn convert(value: &Value, wanted: &Type) -> Result<Value, ConversionError> {
    if is_ready(value, wanted) {
        return Ok(value.clone());
    }
    let converted = match convert_data(value, wanted) {
        Ok(converted) => converted.marked(value.marks()),
        Err(error) if error.path.is_empty() && may_yet_fit(value, wanted) => undecided(value, wanted),
        Err(error) if value.has(Flags::LANGUAGE) => return Err(error.without_keys()),
        Err(error) => return Err(error),
    };
    Ok(if value.has_terms() { converted.traced(|| Term::conversion(value, wanted)) } else { converted })
}

impl Term {
    pub fn conversion(value: &Value, wanted: &Type) -> Term {
        Term::new(Operation::Convert(wanted.clone()), [value.clone()])
    }
}

/// Whether a value that does not convert as a whole could, once a provider has had its say.
fn may_yet_fit(value: &Value, wanted: &Type) -> bool {
    match (value.view(), wanted) {
        (View::String(_), Type::Number | Type::Bool) => value.has(Flags::AS_WRITTEN),
        (View::Number(_), Type::Bool) => value.has(Flags::OPEN),
        (View::List(_) | View::Set(_) | View::Tuple(_), Type::Tuple(_)) => value.has(Flags::OPEN),
        _ => false,
    }
}

/// The result of a conversion that cannot be made yet.
fn undecided(value: &Value, wanted: &Type) -> Value {
    let unknown = Value::unknown(wanted.clone()).marked(&value.deep_marks()).flagged(Flags::UNSEEN);
    if value.is_known() { unknown.not_null() } else { unknown }
}

fn is_ready(value: &Value, wanted: &Type) -> bool {
    match (value.view(), wanted) {
        (_, Type::Dynamic) => true,
        (View::List(_), Type::List(element)) | (View::Map(_), Type::Map(element)) if element.is_dynamic() => {
            true
        }
        (View::Set(_), Type::Set(element)) if element.is_dynamic() && !value.has(Flags::OPEN) => true,
        _ => !value.deep_flags().has(Flags::OPEN | Flags::UNIFIED) && value.ty().is_exactly(wanted),
    }
}

/// The result lacks the marks of `value` itself.
fn convert_data(value: &Value, wanted: &Type) -> Converted {
    match (value.view(), wanted) {
        (View::Null | View::Unknown, _) if can_convert(&value.ty(), wanted) => {
            Ok(absent::convert_absent(value, wanted))
        }
        (View::Unknown, _) if value.has(Flags::UNSEEN) && doubt::could_convert(&value.ty(), wanted) => {
            Ok(undecided(value, wanted))
        }
        (View::Bool(_), Type::Bool) | (View::Number(_), Type::Number) | (View::String(_), Type::String) => {
            Ok(Value::of(value.data.clone()).flagged(value.marks().flags & (Flags::UNSETTLED - Flags::OPEN)))
        }
        (View::String(_), Type::Number | Type::Bool) if value.has(Flags::REWORKED) => {
            Ok(undecided(value, wanted))
        }
        (View::Bool(truth), Type::String) => {
            Ok(Value::string(if truth { arcstr::literal!("true") } else { arcstr::literal!("false") }))
        }
        (View::Number(number), Type::String) if number.digits() > Number::MOST_DIGITS => {
            Err(ConversionError::new("the number has too many digits to write as a string"))
        }
        (View::Number(number), Type::String) => Ok(Value::string(number.to_string())),
        (View::String(text), Type::Number) => Number::parse(text)
            .map(Value::number)
            .ok_or_else(|| ConversionError::new("the string is not a number")),
        (View::String(text), Type::Bool) => match text.as_str() {
            "true" | "1" => Ok(Value::bool(true)),
            "false" | "0" => Ok(Value::bool(false)),
            _ => Err(ConversionError::new("the string is neither \"true\" nor \"false\"")),
        },
        (View::List(_) | View::Set(_) | View::Tuple(_), Type::List(element) | Type::Set(element))
        | (View::Map(_) | View::Object(_), Type::Map(element)) => {
            collection::to_collection(value, wanted, element)
        }
        (View::Tuple(elements), Type::Tuple(tuple)) => to_tuple(value, elements, tuple.elements()),
        (View::Map(_) | View::Object(_), Type::Object(object)) => to_object(value, object),
        _ => Err(ConversionError::mismatch(&value.written_type(), wanted)),
    }
}

fn to_tuple(value: &Value, elements: &[Value], types: &[Type]) -> Converted {
    if elements.len() != types.len() {
        let (wanted, given) = (types.len(), elements.len());
        let found =
            if value.has(Flags::LANGUAGE) { String::new() } else { format!(", found one of {given}") };
        return Err(ConversionError::new(format!("expected a tuple of length {wanted}{found}")));
    }
    let parts = elements.iter().zip(types).enumerate().map(|(at, (element, wanted))| {
        convert(&value.opened(element), wanted).map_err(|error| error.within(at.into()))
    });
    // A provider may have put them in another order.
    let tuple = Value::tuple(parts.collect::<Result<_, _>>()?);
    Ok(if value.may_grow() { tuple.reworked() } else { tuple })
}

fn to_object(value: &Value, object: &ObjectType) -> Converted {
    let attributes = object.iter().enumerate().map(|(at, (name, wanted))| {
        match value.as_entries().and_then(|entries| entries.get(name)) {
            Some(given) => {
                convert(&value.opened(given), wanted).map_err(|error| error.within(name.as_str().into()))
            }
            None if value.may_grow() => Ok(Value::unknown(wanted.clone()).flagged(Flags::UNSEEN)),
            None if object.is_optional(at) => Ok(Value::null(wanted.clone())),
            None => Err(ConversionError::new(format!("the attribute {} is missing", quote(name)))),
        }
    });
    Ok(Value::object_of(object.names().clone(), attributes.collect::<Result<_, _>>()?))
}
