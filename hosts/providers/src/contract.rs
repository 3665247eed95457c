//! Holds a provider's plan to the configuration that it was given.

use nigari_model::{Nesting, Schema, bodies};
use nigari_values::{PathStep, Value};

/// The path of the first argument or block that the plan does not keep as it was configured.
/// A provider may fill in only computed attributes that were left null.
pub fn first_breach(config: &Value, planned: &Value, schema: &Schema) -> Option<Vec<PathStep>> {
    let (Some(written), Some(given)) = (config.as_entries(), planned.as_entries()) else {
        return contradicts(config, planned).then(Vec::new);
    };
    written.iter().zip(given.values).find_map(|((name, config), planned)| {
        let attribute = schema.attributes.get(name);
        if attribute.is_some_and(|it| it.write_only || it.computed && config.is_null()) {
            return None;
        }
        let rest = match schema.nested(name) {
            Some((nesting, inside)) => first_nested_breach(config, planned, nesting, inside)?,
            None => contradicts(config, planned).then(Vec::new)?,
        };
        Some([vec![name.as_str().into()], rest].concat())
    })
}

fn first_nested_breach(
    config: &Value,
    planned: &Value,
    nesting: Nesting,
    schema: &Schema,
) -> Option<Vec<PathStep>> {
    if config.elements().is_none() || planned.elements().is_none() {
        return contradicts(config, planned).then(Vec::new);
    }
    let (written, given) = (bodies(nesting, config), bodies(nesting, planned));
    match nesting {
        Nesting::Single | Nesting::Group => first_breach(config, planned, schema),
        // Members cannot be paired once the provider has filled them in, and may have merged.
        Nesting::Set => (written.is_empty() != given.is_empty()).then(Vec::new),
        _ if written.len() != given.len() => Some(Vec::new()),
        _ => written.iter().zip(given).enumerate().find_map(|(at, (written, given))| {
            let step = config.step_to(at);
            let is_same_key = step == planned.step_to(at);
            let rest = if is_same_key { first_breach(written, given, schema)? } else { Vec::new() };
            Some([vec![step], rest].concat())
        }),
    }
}

fn contradicts(config: &Value, planned: &Value) -> bool {
    config.is_wholly_known() && !planned.is_wholly_known() || config.equality(planned) == Some(false)
}
