//! Holds what a provider says to the configuration that it was given.

use nigari_model::{Nesting, Schema};
use nigari_values::{PathStep, Value};

use crate::walk::{Holds, Place};

/// The path of the first argument or block that the plan does not keep as it was configured.
/// A provider may fill in only computed attributes that were left null, or keep an argument as `prior` has it.
pub fn first_breach(
    config: &Value,
    prior: &Value,
    planned: &Value,
    schema: &Schema,
) -> Option<Vec<PathStep>> {
    breach(Place::root(schema), config, Some(prior), planned)
}

fn breach(place: Place<'_>, config: &Value, prior: Option<&Value>, planned: &Value) -> Option<Vec<PathStep>> {
    let keeps_prior = || !config.is_null() && !planned.is_null() && prior == Some(planned);
    if place.is(|it| it.write_only || it.computed && config.is_null() || keeps_prior()) {
        return None;
    }
    let (Some(written), Some(given), false) = (config.elements(), planned.elements(), place.is_leaf()) else {
        return contradicts(config, planned).then(Vec::new);
    };
    // Members cannot be paired once the provider has filled them in, and may have merged.
    if place.is_set() {
        return (written.is_empty() != given.is_empty()).then(Vec::new);
    }
    if written.len() != given.len() {
        return Some(Vec::new());
    }
    place.parts(config).zip(given).enumerate().find_map(|(at, ((place, written), given))| {
        let step = config.step_to(at);
        let prior = prior.and_then(|prior| prior.part(&step));
        let rest =
            if step == planned.step_to(at) { breach(place, written, prior, given)? } else { Vec::new() };
        Some([vec![step], rest].concat())
    })
}

/// An object with an empty collection for each kind of block that it has null for, as the older SDK may give it.
pub fn with_empty_blocks(object: &Value, schema: &Schema) -> Value {
    filled(Place::root(schema), object)
}

fn filled(place: Place<'_>, value: &Value) -> Value {
    match place.holds {
        _ if place.attribute.is_some() => value.clone(),
        Holds::Bodies(nesting, body) if value.is_null() => match nesting {
            Nesting::List if !body.ty().has_dynamic() => Value::list(body.ty().clone(), Vec::new()),
            Nesting::Set => Value::set(body.ty().clone(), Vec::new()),
            _ => value.clone(),
        },
        _ => place.map(value, filled),
    }
}

fn contradicts(config: &Value, planned: &Value) -> bool {
    config.is_wholly_known() && !planned.is_wholly_known() || config.equality(planned) == Some(false)
}

/// How many steps of the path in a provider's diagnostic lead to its place. As in OpenTofu, what is said of
/// blocks rather than of an argument is placed at the body that holds them.
pub fn placed_steps(path: &[PathStep], schema: &Schema) -> usize {
    let (mut place, mut holder) = (Place::root(schema), 0);
    for (at, step) in path.iter().enumerate() {
        if let Holds::Body(_) = place.holds {
            holder = at;
        }
        place = place.below(if let PathStep::Name(name) = step { Some(name) } else { None });
        if place.attribute.is_some() || place.is_leaf() {
            return path.len();
        }
    }
    holder
}
