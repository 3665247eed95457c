//! What is done to a resource instance's value before anything reads it.

use nigari_model::{Nesting, Schema};
use nigari_values::{Flags, Value, View, convert};

/// Checks the type of what the host gave, and marks in it what is sensitive in the configuration.
pub fn accepted(result: &Value, config: &Value, schema: Option<&Schema>) -> Result<Value, String> {
    let typed = match (schema, result.view()) {
        (_, View::Null) => return Err("It is null, but a resource instance's value is an object.".into()),
        (Some(schema), _) => {
            convert(result, schema.ty()).map_err(|error| format!("It does not fit the schema: {error}."))?
        }
        (None, View::Object(_) | View::Map(_) | View::Unknown) => result.clone(),
        (None, _) => return Err(format!("It is of type {}, not an object.", result.ty().describe())),
    };
    Ok(with_sensitive_paths(&typed, config))
}

fn with_sensitive_paths(result: &Value, config: &Value) -> Value {
    if !config.deep_flags().has(Flags::SENSITIVE) {
        return result.clone();
    }
    // A secret that cannot be followed to its own place makes the nearest whole sensitive.
    let is_traceable = matches!(
        (result.view(), config.view()),
        (View::Unknown | View::Null, _)
            | (View::List(_) | View::Tuple(_), View::List(_) | View::Tuple(_))
            | (View::Map(_) | View::Object(_), View::Map(_) | View::Object(_))
    );
    if config.has(Flags::SENSITIVE) || !is_traceable {
        return result.clone().flagged(Flags::SENSITIVE);
    }
    result.map_elements(|position, part| match config.part(&result.step_to(position)) {
        Some(written) => with_sensitive_paths(part, written),
        None => part.clone(),
    })
}

/// What is unknown after an error upstream may be so because of it, and then stands for it. The rest is kept.
pub fn after_failure(value: &Value) -> Value {
    match (value.is_known(), value.is_wholly_known()) {
        (false, _) => value.clone().flagged(Flags::ERROR),
        (true, false) => value.map_elements(|_, part| after_failure(part)),
        (true, true) => value.clone(),
    }
}

/// A configuration, with what its schema calls sensitive marked so.
pub fn shown(config: &Value, schema: Option<&Schema>) -> Value {
    schema.map_or_else(|| config.clone(), |schema| marked_by_schema(config, schema, false))
}

/// Marks the sensitive attributes, and in a result leaves the write-only ones null.
pub fn marked_by_schema(object: &Value, schema: &Schema, is_result: bool) -> Value {
    let Some(entries) = object.as_entries() else { return object.clone() };
    object.map_elements(|position, part| {
        let name = &entries.keys[position];
        let attribute = schema.attributes.get(name);
        let nested = match attribute {
            Some(attribute) if attribute.write_only && is_result => {
                let flags = if attribute.sensitive { Flags::SENSITIVE } else { Flags::NONE };
                return Value::null(attribute.ty.clone())
                    .flagged(flags | (part.marks().flags & Flags::SENSITIVE));
            }
            Some(attribute) => attribute.nested.as_ref().map(|(nesting, body)| (*nesting, body)),
            None => schema.blocks.get(name).map(|block| (block.nesting, &block.body)),
        };
        let part = match nested {
            None => part.clone(),
            Some((Nesting::Single | Nesting::Group, body)) => marked_by_schema(part, body, is_result),
            Some((_, body)) => {
                with_set_marks_lifted(part.map_elements(|_, it| marked_by_schema(it, body, is_result)))
            }
        };
        if attribute.is_some_and(|attribute| attribute.sensitive) {
            part.flagged(Flags::SENSITIVE)
        } else if attribute.is_some_and(|attribute| attribute.write_only) {
            nigari_model::hidden(part)
        } else {
            part
        }
    })
}

/// The elements of a set have no place to be named by, so their marks belong to the set.
fn with_set_marks_lifted(value: Value) -> Value {
    let flags = value.deep_flags() & Flags::LANGUAGE;
    if let View::Set(_) = value.view() { value.deep_unflagged(flags).flagged(flags) } else { value }
}
