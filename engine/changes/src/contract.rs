//! Holds what a provider says to the configuration that it was given.

use nigari_model::Schema;
use nigari_values::{PathStep, Value};

use crate::walk::{Holds, Place};

/// The path of the first argument or block that the plan does not keep as it was configured.
/// A provider may fill in only computed attributes that were left null.
pub fn first_breach(config: &Value, planned: &Value, schema: &Schema) -> Option<Vec<PathStep>> {
    breach(Place::root(schema), config, planned)
}

fn breach(place: Place<'_>, config: &Value, planned: &Value) -> Option<Vec<PathStep>> {
    if place.is(|it| it.write_only || it.computed && config.is_null()) {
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
        let rest = if step == planned.step_to(at) { breach(place, written, given)? } else { Vec::new() };
        Some([vec![step], rest].concat())
    })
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
