//! What a refresh found, as people are told of it.

use nigari_values::Value;

/// `stored`, but as `fresh` wherever one of them is null and the other empty. Many providers cannot tell those
/// apart, and give the other one when they first read an object back.
pub fn with_blanks_respelt(stored: &Value, fresh: &Value) -> Value {
    let is_empty =
        |value: &Value| value.as_str() == Some("") || value.elements().is_some_and(<[_]>::is_empty);
    if stored.is_null() && is_empty(fresh) || is_empty(stored) && fresh.is_null() {
        return fresh.clone();
    }
    let (Some(_), Some(parts)) = (stored.elements(), fresh.elements()) else { return stored.clone() };
    stored.map_elements(|at, part| {
        let other =
            if stored.as_entries().is_some() { fresh.part(&stored.step_to(at)) } else { parts.get(at) };
        // The parts of a collection must keep their common type.
        let respelt = other.map(|other| with_blanks_respelt(part, other));
        respelt.filter(|it| it.ty() == part.ty()).unwrap_or_else(|| part.clone())
    })
}
