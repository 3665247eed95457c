use nigari_values::{Flags, Type, Value};

use crate::{ty, value};

#[test]
fn a_type_is_written_as_a_constraint_and_survives_json() {
    let nested = ty(r#"["list", ["object", {"a b": ["tuple", ["bool", "dynamic"]], "c": "string"}, ["c"]]]"#);
    assert_eq!(nested.to_string(), r#"list(object({ "a b" = tuple([bool, any]), c = optional(string) }))"#);
    assert_eq!(nested.describe(), "list of object");
    assert_eq!(Type::from_json(&nested.to_json()), Some(nested));
}

#[test]
fn a_value_is_indented_on_request() {
    let nested = value(r#"{"a": [1, {}], "b c": null}"#);
    assert_eq!(format!("{nested}"), r#"{ a = [1, {}], "b c" = null }"#);
    assert_eq!(format!("{nested:#}"), "{\n  a = [\n    1,\n    {},\n  ]\n  \"b c\" = null\n}");
}

#[test]
fn a_description_is_short_and_keeps_secrets() {
    let strings = Value::list(Type::String, vec![Value::string("x"); 4]);
    assert_eq!(strings.describe(), "a list of 4 strings");
    assert_eq!(strings.flagged(Flags::SENSITIVE).describe(), "a sensitive value");
    assert_eq!(Value::string("é".repeat(1000)).describe().chars().count(), 65);
    assert_eq!(value("1e300").describe(), "1e+300");
}
