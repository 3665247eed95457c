//! Values from the JSON of a state. Numbers are read from their digits, so none is rounded.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use nigari_model::{Limit, Limits};
use nigari_values::{Keys, Number, ObjectType, Type, Value, normalize};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer as _};
use serde_json::value::RawValue;

/// Each level is scanned once for every level above it, so this also bounds the work.
const MAX_DEPTH: u32 = 128;

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// How a value stands where the schema allows any type.
#[derive(Deserialize)]
struct Typed<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
    #[serde(borrow, rename = "type")]
    ty: &'a RawValue,
}

/// With no type, arrays are tuples. An object's attributes that its type lacks are dropped, and those that it
/// lacks itself are null, as when a provider has changed its schema.
pub(super) fn decode(json: &str, ty: Option<&Type>) -> Result<Value, String> {
    part(json, ty, 0).map_err(|fault| match fault.attribute {
        Some(name) => format!("{name:?} {}", fault.what),
        None => format!("it {}", fault.what),
    })
}

pub(super) fn decode_type(json: &str) -> Option<Type> {
    // Neighbouring objects nearly always have the same one, and then share it.
    thread_local!(static LAST: RefCell<(String, Option<Type>)> = RefCell::default());
    LAST.with_borrow_mut(|(text, ty)| {
        if text != json {
            *ty = serde_json::from_str(json).ok().and_then(|tree| Type::from_json(&tree));
            json.clone_into(text);
        }
        ty.as_ref().map(Type::without_optional)
    })
}

struct Fault {
    /// The outermost, since the keys below it may be secret.
    attribute: Option<String>,
    what: &'static str,
}

const MISFIT: Fault = Fault { attribute: None, what: "does not have the type that it should" };

fn read<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Fault> {
    serde_json::from_str(json).map_err(|_| MISFIT)
}

fn part(json: &str, ty: Option<&Type>, depth: u32) -> Result<Value, Fault> {
    if depth > MAX_DEPTH {
        return Err(Fault { attribute: None, what: "is nested too deeply" });
    }
    let is_printable = |number: &Number| number.digits() <= Limits::default().get(Limit::NumberDigits);
    let number = |digits: &str| Number::parse(digits).filter(is_printable).map(Value::number).ok_or(MISFIT);
    match (json.as_bytes().first(), ty) {
        (Some(b'n'), _) => Ok(ty.map_or(Value::NULL, |ty| Value::null(ty.clone()))),
        (_, Some(Type::Dynamic)) => {
            let typed: Typed = read(json)?;
            part(typed.value.get(), Some(&decode_type(typed.ty.get()).ok_or(MISFIT)?), depth + 1)
        }
        (Some(b'['), _) => sequence(read(json)?, ty, depth + 1),
        (Some(b'{'), Some(Type::Object(object))) => attributes(json, object, depth + 1),
        (Some(b'{'), _) => entries(read(json)?, ty, depth + 1),
        (Some(b'"'), None | Some(Type::String)) => Ok(Value::string(&*read::<Text>(json)?.0)),
        (Some(b'"'), Some(Type::Number)) => number(&read::<Text>(json)?.0),
        (Some(b'"'), Some(Type::Bool)) => read(&read::<Text>(json)?.0).map(Value::bool),
        (Some(b't' | b'f'), None | Some(Type::Bool)) => read(json).map(Value::bool),
        (_, None | Some(Type::Number)) => number(json),
        (_, Some(Type::String)) => Ok(Value::string(json)),
        _ => Err(MISFIT),
    }
}

fn sequence(items: Vec<&RawValue>, ty: Option<&Type>, depth: u32) -> Result<Value, Fault> {
    let all = |ty| items.iter().map(|item| part(item.get(), ty, depth)).collect::<Result<Vec<_>, _>>();
    match ty {
        None => Ok(Value::tuple(all(None)?)),
        Some(Type::List(element)) => gathered(element, all(Some(element))?, Value::list),
        Some(Type::Set(element)) => gathered(element, all(Some(element))?, Value::set),
        Some(Type::Tuple(tuple)) if tuple.elements().len() == items.len() => {
            let parts =
                items.iter().zip(tuple.elements()).map(|(item, ty)| part(item.get(), Some(ty), depth));
            parts.collect::<Result<_, _>>().map(Value::tuple)
        }
        _ => Err(MISFIT),
    }
}

fn entries(items: BTreeMap<Text, &RawValue>, ty: Option<&Type>, depth: u32) -> Result<Value, Fault> {
    let keys = || items.keys().map(|key| normalize(&*key.0));
    let all = |ty| items.values().map(|item| part(item.get(), ty, depth)).collect::<Result<Vec<_>, _>>();
    match ty {
        None => Ok(Value::object(keys().zip(all(None)?))),
        Some(Type::Map(element)) => {
            gathered(element, all(Some(element))?, |element, values| Value::map(element, keys().zip(values)))
        }
        _ => Err(MISFIT),
    }
}

fn attributes(json: &str, object: &ObjectType, depth: u32) -> Result<Value, Fault> {
    let texts = serde_json::Deserializer::from_str(json)
        .deserialize_map(Texts(object.names()))
        .map_err(|_| MISFIT)?;
    let (types, mut parts) = (object.types(), Vec::with_capacity(texts.len()));
    for (at, (name, ty)) in object.iter().enumerate() {
        // An attribute often repeats the one before it: `tags_all`, or the `output` of a `terraform_data`.
        let repeated = parts.last().filter(|_| texts[at - 1] == texts[at] && types[at - 1] == *ty).cloned();
        let value = repeated.map_or_else(|| part(texts[at], Some(ty), depth), Ok);
        parts.push(value.map_err(|it| Fault { attribute: Some(name.to_string()), ..it })?);
    }
    Ok(Value::object_of(object.names().clone(), parts))
}

/// Finds the text of each of these attributes in an object.
struct Texts<'k>(&'k Keys);

impl<'a> Visitor<'a> for Texts<'_> {
    type Value = Vec<&'a str>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut entries: M) -> Result<Vec<&'a str>, M::Error> {
        let mut texts = vec!["null"; self.0.len()];
        while let Some((Text(key), value)) = entries.next_entry::<Text, &RawValue>()? {
            let position = self.0.position(&key).or_else(|| self.0.position(&normalize(&*key)));
            position.into_iter().for_each(|at| texts[at] = value.get());
        }
        Ok(texts)
    }
}

/// Where the element type leaves a choice, the elements must all have made the same one.
fn gathered(
    element: &Type,
    elements: Vec<Value>,
    gather: impl FnOnce(Type, Vec<Value>) -> Value,
) -> Result<Value, Fault> {
    if !element.has_dynamic() {
        return Ok(gather(element.without_optional(), elements));
    }
    let mut types = elements.iter().filter(|it| !it.is_null()).map(Value::ty);
    let first = types.next().unwrap_or_else(|| element.without_optional());
    if types.any(|ty| ty != first) {
        return Err(MISFIT);
    }
    let typed =
        elements.into_iter().map(|it| if it.is_null() { Value::null(first.clone()) } else { it }).collect();
    Ok(gather(first, typed))
}
