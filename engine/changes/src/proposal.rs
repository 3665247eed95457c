//! What a provider is asked to plan: the configuration, with what the provider computed last time.

use nigari_model::Schema;
use nigari_values::Value;

use crate::walk::{Holds, Place};

pub fn proposed(config: &Value, prior: &Value, schema: &Schema) -> Value {
    merged(Place::root(schema), config, prior)
}

fn merged(place: Place<'_>, config: &Value, prior: &Value) -> Value {
    if config.is_null() && place.is(|it| it.computed) {
        let was_written = place.is(|it| it.optional) && !place.is_leaf() && has_arguments(place, prior);
        return if was_written { config.clone() } else { prior.clone() };
    }
    let Some(stored) = prior.elements() else { return config.clone() };
    if place.is_set() {
        let mut unpaired: Vec<_> = stored.iter().collect();
        return place.rebuilt(config, |place, member| {
            match unpaired.iter().position(|old| could_become(place, member, old)) {
                Some(at) => merged(place, member, unpaired.remove(at)),
                None => member.clone(),
            }
        });
    }
    let mut at = 0;
    place.map(config, |place, part| {
        at += 1;
        prior.part(&config.step_to(at - 1)).map_or_else(|| part.clone(), |old| merged(place, part, old))
    })
}

/// Whether something below a nested attribute can only have come from a configuration.
fn has_arguments(place: Place<'_>, stored: &Value) -> bool {
    place
        .parts(stored)
        .any(|(place, part)| !part.is_null() && (place.is(|it| !it.computed) || has_arguments(place, part)))
}

/// Whether a provider could have made `stored` of `config`. That is all the identity that a member of a set has.
fn could_become(place: Place<'_>, config: &Value, stored: &Value) -> bool {
    if config.is_null() && place.is(|it| it.computed) || place.is(|it| it.write_only) {
        return true;
    }
    let (Some(written), Some(old), false) = (config.elements(), stored.elements(), place.is_leaf()) else {
        return config.is_wholly_known() && config.same(stored);
    };
    written.len() == old.len()
        && match place.holds {
            Holds::Bodies(..) if place.is_set() => place
                .parts(config)
                .all(|(place, member)| old.iter().any(|it| could_become(place, member, it))),
            _ => place.parts(config).zip(old).enumerate().all(|(at, ((place, written), old))| {
                config.step_to(at) == stored.step_to(at) && could_become(place, written, old)
            }),
        }
}
