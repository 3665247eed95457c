//! The secrets that JSON text names by its keys, for where it is shown as text and not by its structure.

use std::borrow::Cow;
use std::ops::Range;

use nigari_values::Value;

use super::scan::scan;

/// The text with `(hidden)` for each such literal. It may be only the start of a JSON object or array.
pub fn without_json_secrets(text: &str) -> Cow<'_, str> {
    if !is_json(text) {
        return text.into();
    }
    let (mut shown, mut end) = (String::new(), 0);
    for (range, is_secret) in literals(text) {
        let Some(literal) = text.get(range.clone()).filter(|_| range.start >= end) else { continue };
        if is_secret || holds_secret_json(literal) {
            shown.extend([&text[end..range.start], "(hidden)"]);
            end = range.end;
        }
    }
    if end == 0 { text.into() } else { (shown + &text[end..]).into() }
}

/// Whether any string in a value has some.
pub fn has_json_secrets(value: &Value) -> bool {
    value.as_str().is_some_and(|text| matches!(without_json_secrets(text), Cow::Owned(_)))
        || value.elements().unwrap_or_default().iter().any(has_json_secrets)
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && text.contains(':')
}

/// JSON inside a string of JSON is hidden as a whole, so that no depth of it costs more than two passes.
fn holds_secret_json(literal: &str) -> bool {
    let inside = literal.trim_start_matches('"');
    is_json(inside) && literals(&inside.replace('\\', "")).iter().any(|(_, is_secret)| *is_secret)
}

/// In order, each with whether it is secret. An empty string tells nothing.
fn literals(text: &str) -> Vec<(Range<usize>, bool)> {
    let mut found = scan(text, true, &|_| false);
    let mut regions = [found.hiding_values, found.hiding_all].concat();
    regions.sort_by_key(|region| region.start);
    found.values.sort_by_key(|value| value.start);
    found.values.retain(|value| !matches!(text.get(value.clone()), Some("\"" | "\"\"")));
    let (mut regions, mut hidden_until) = (regions.into_iter().peekable(), 0);
    let judged = |value: Range<usize>| {
        while let Some(region) = regions.next_if(|region| region.start <= value.start) {
            hidden_until = region.end.max(hidden_until);
        }
        let is_secret = value.start < hidden_until;
        (value, is_secret)
    };
    found.values.into_iter().map(judged).collect()
}

#[cfg(test)]
mod tests {
    use super::without_json_secrets;

    #[test]
    fn only_what_a_key_gives_away_is_hidden() {
        for (text, expected) in [
            (r#"{"a":"é","password":"x\"y","z":1}"#, r#"{"a":"é","password":(hidden),"z":1}"#),
            (r#"[{"value":"x","name":"DB_PASSWORD"}]"#, r#"[{"value":(hidden),"name":"DB_PASSWORD"}]"#),
            ("{\n \"tokens\": [1, \"x\"]\n}", "{\n \"tokens\": [(hidden), (hidden)]\n}"),
            (r#"{"in":"{\"token\":\"x\"}","b":"{\"c\":1}"}"#, r#"{"in":(hidden),"b":"{\"c\":1}"}"#),
            (r#"{"token":"x","id":""#, r#"{"token":(hidden),"id":""#),
        ] {
            assert_eq!(without_json_secrets(text), expected);
        }
        for text in [r#"{"password":"","token":null,"secret_arn":"a"}"#, r#"{"password":""#, "token: x", ""] {
            assert_eq!(without_json_secrets(text), text);
        }
    }
}
