//! What a mocked provider makes of a configuration.

use std::hash::{BuildHasher, Hash};

use nigari_model::{AttributeSchema, Nesting, ResourceAddress, Schema, suggestion};
use nigari_values::{Type, Value, convert};

const STRING_LENGTH: usize = 8;

/// Stands for an instance and a path in it, and for nothing else, so that each run makes the same text there.
#[derive(Clone, Copy)]
struct Seed(u64);

impl Seed {
    fn below(self, step: impl Hash) -> Seed {
        Seed(rustc_hash::FxBuildHasher.hash_one((self.0, step)))
    }
}

/// The configuration, with each computed attribute that it leaves null taken from `given`, or else made up.
/// The error is a sentence about `given`.
pub fn completed(
    config: &Value,
    given: Option<&Value>,
    schema: &Schema,
    address: &ResourceAddress,
) -> Result<Value, String> {
    body(config, given, schema, Seed(0).below(address.to_string()))
}

fn body(config: &Value, given: Option<&Value>, schema: &Schema, seed: Seed) -> Result<Value, String> {
    let (Some(written), given) = (config.as_entries(), given.and_then(Value::as_entries)) else {
        return Ok(config.clone());
    };
    let mut names = given.iter().flat_map(|given| given.keys.iter());
    if let Some(stray) = names.find(|name| schema.keys().position(name).is_none()) {
        let nearest = suggestion(stray, schema.keys().iter().map(|it| it.as_str()));
        return Err(format!("The schema has no attribute named {stray:?} there.{nearest}"));
    }
    try_map(config, |at, part| {
        let name = written.keys[at].as_str();
        let (given, seed) = (given.and_then(|given| given.get(name)), seed.below(name));
        match (schema.attributes.get(name), schema.nested(name)) {
            (Some(attribute), _) if part.is_null() => {
                unset(name, attribute, given, seed).map(|it| it.marked(part.marks()))
            }
            (_, Some(nested)) => bodies(name, part, given, nested, seed),
            _ if given.is_some() => {
                Err(format!("The configuration sets {name:?}, so it cannot be supplied."))
            }
            _ => Ok(part.clone()),
        }
    })
}

fn unset(
    name: &str,
    attribute: &AttributeSchema,
    given: Option<&Value>,
    seed: Seed,
) -> Result<Value, String> {
    match (given, attribute.computed) {
        (Some(given), true) => {
            convert(given, &attribute.ty).map_err(|error| format!("{name:?} does not fit: {error}."))
        }
        (Some(_), false) => {
            Err(format!("Only the configuration can set {name:?}: the provider never computes it."))
        }
        (None, true) => Ok(made_up(&attribute.ty.without_optional(), seed)),
        (None, false) => Ok(Value::null(attribute.ty.without_optional())),
    }
}

/// One object holds for all the blocks of a kind.
fn bodies(
    name: &str,
    written: &Value,
    given: Option<&Value>,
    (nesting, schema): (Nesting, &Schema),
    seed: Seed,
) -> Result<Value, String> {
    let is_single = matches!(nesting, Nesting::Single | Nesting::Group);
    match given {
        Some(given) if given.as_entries().is_none() => {
            Err(format!("The values for {name:?} are one object, which holds for each such block."))
        }
        Some(_) if written.is_null() || !is_single && written.elements().is_some_and(<[_]>::is_empty) => {
            Err(format!("The configuration has no {name:?} block to take them."))
        }
        _ if is_single => body(written, given, schema, seed),
        _ => try_map(written, |at, block| body(block, given, schema, seed.below(at))),
    }
}

fn made_up(ty: &Type, seed: Seed) -> Value {
    match ty {
        Type::String => {
            let mut letters = fastrand::Rng::with_seed(seed.0);
            Value::string(String::from_iter((0..STRING_LENGTH).map(|_| letters.lowercase())))
        }
        Type::Number => Value::number(0),
        Type::Bool => Value::bool(false),
        Type::List(element) => Value::list(Type::clone(element), Vec::new()),
        Type::Set(element) => Value::set(Type::clone(element), Vec::new()),
        Type::Map(element) => Value::map(Type::clone(element), []),
        Type::Object(attributes) => Value::object(
            attributes.iter().map(|(name, ty)| (name.clone(), made_up(ty, seed.below(name.as_str())))),
        ),
        _ => Value::null(ty.clone()),
    }
}

fn try_map(
    value: &Value,
    mut change: impl FnMut(usize, &Value) -> Result<Value, String>,
) -> Result<Value, String> {
    let mut first_error = None;
    let changed = value.map_elements(|at, part| {
        change(at, part).unwrap_or_else(|error| {
            first_error.get_or_insert(error);
            part.clone()
        })
    });
    first_error.map_or(Ok(changed), Err)
}
