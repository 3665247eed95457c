//! A value as the three trees of a plan: what is known, what is unknown, and what is sensitive.

use std::io::{self, Write};

use nigari_values::{Flags, Number, Rounding, Type, Value, View};

use crate::writer::Json;

/// A longer number is written with an exponent.
const MOST_DIGITS: u64 = 10_000;

/// Writes the three trees as one object, with null for each sensitive, ephemeral or hidden part.
pub fn write_value(value: &Value, out: &mut dyn Write) -> io::Result<()> {
    Json::default().masked(value).drain(out)
}

impl Json {
    /// What [`write_value`] writes.
    pub fn masked(&mut self, value: &Value) -> &mut Json {
        let hidden = Flags::LANGUAGE;
        self.raw("{\"after\":").known(value, hidden).raw(",\"after_unknown\":").top_unknown(value, hidden);
        self.raw(",\"after_sensitive\":");
        if value.deep_flags().has(Flags::SENSITIVE | Flags::HIDDEN) {
            self.flagged(value, Flags::SENSITIVE | Flags::HIDDEN);
        } else {
            self.bool(false);
        }
        if is_open(value) {
            self.raw(",\"open\":true");
        } else if value.is_wholly_known() && !value.deep_flags().has(hidden) {
            self.raw(",\"type\":").ty(&value.ty());
        }
        self.raw("}")
    }
}

pub(crate) fn is_open(value: &Value) -> bool {
    value.deep_flags().has(Flags::UNSETTLED | Flags::UNIFIED)
}

/// In each of these, a part with one of the flags `hidden` counts as a known null.
impl Json {
    /// An unknown is null in a sequence, and left out of an object.
    pub fn known(&mut self, value: &Value, hidden: Flags) -> &mut Json {
        match value.view() {
            _ if value.has(hidden) => self.raw("null"),
            View::Null | View::Unknown => self.raw("null"),
            View::Bool(truth) => self.bool(truth),
            View::Number(number) => self.number(number),
            View::String(text) => self.string(text),
            View::List(elements) | View::Set(elements) | View::Tuple(elements) => {
                self.raw("[");
                for element in elements {
                    self.comma().known(element, hidden);
                }
                self.raw("]")
            }
            View::Map(entries) | View::Object(entries) => {
                self.raw("{");
                for (key, part) in entries.iter().filter(|(_, part)| part.is_known() || part.has(hidden)) {
                    self.key(key).known(part, hidden);
                }
                self.raw("}")
            }
        }
    }

    pub fn unknown(&mut self, value: &Value, hidden: Flags) -> &mut Json {
        self.flags(value, &|part| match part.view() {
            _ if part.has(hidden) => Flag::No,
            View::Unknown => Flag::Yes,
            _ => Flag::of_parts(part),
        })
    }

    /// As for an output, which has one `false` if it is wholly known.
    pub fn top_unknown(&mut self, value: &Value, hidden: Flags) -> &mut Json {
        if value.is_wholly_known() { self.bool(false) } else { self.unknown(value, hidden) }
    }

    pub fn sensitive(&mut self, value: &Value) -> &mut Json {
        self.flagged(value, Flags::SENSITIVE)
    }

    fn flagged(&mut self, value: &Value, flags: Flags) -> &mut Json {
        self.flags(value, &|part| match part.view() {
            _ if part.has(flags) => Flag::Yes,
            _ if part.has(Flags::EPHEMERAL) => Flag::No,
            View::Unknown => match part.written_type() {
                Type::List(_) | Type::Set(_) | Type::Tuple(_) => Flag::Empty("[]"),
                Type::Map(_) | Type::Object(_) => Flag::Empty("{}"),
                _ => Flag::No,
            },
            _ => Flag::of_parts(part),
        })
    }

    fn flags(&mut self, value: &Value, flag_of: &impl Fn(&Value) -> Flag) -> &mut Json {
        match (flag_of(value), value.as_entries()) {
            (Flag::Yes, _) => self.bool(true),
            (Flag::No, _) => self.bool(false),
            (Flag::Empty(brackets), _) => self.raw(brackets),
            (Flag::Parts, Some(entries)) => {
                self.raw("{");
                for (key, part) in entries.iter().filter(|(_, part)| !matches!(flag_of(part), Flag::No)) {
                    self.key(key).flags(part, flag_of);
                }
                self.raw("}")
            }
            (Flag::Parts, None) => {
                self.raw("[");
                for element in value.elements().unwrap_or_default() {
                    self.comma().flags(element, flag_of);
                }
                self.raw("]")
            }
        }
    }

    fn number(&mut self, number: &Number) -> &mut Json {
        if let Some(integer) = number.to_i64() {
            self.integer(integer)
        } else if number.is_infinite() {
            // JSON has no such number, so it is written as `tostring` gives it.
            self.string(&number.to_string())
        } else if let Some(double) = number.to_wire_f64() {
            // A saved plan keeps such a fraction as a double, which prints with fewer digits.
            self.display(double)
        } else if number.digits() > MOST_DIGITS {
            let decimal = number.decimal(Rounding::Shortest);
            self.raw(if decimal.negative { "-0." } else { "0." }).raw(&decimal.digits);
            self.raw("e").integer(decimal.point)
        } else {
            self.display(number)
        }
    }

    pub fn ty(&mut self, ty: &Type) -> &mut Json {
        match ty {
            Type::Dynamic => self.string("dynamic"),
            Type::String | Type::Number | Type::Bool => self.string(ty.kind()),
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                self.raw("[").string(ty.kind()).raw(",").ty(element).raw("]")
            }
            Type::Tuple(tuple) => {
                self.raw("[\"tuple\",[");
                for element in tuple.elements() {
                    self.comma().ty(element);
                }
                self.raw("]]")
            }
            Type::Object(object) => {
                self.raw("[\"object\",{");
                for (name, attribute) in object.iter() {
                    self.key(name).ty(attribute);
                }
                self.raw("}");
                let optional = || object.iter().enumerate().filter(|(at, _)| object.is_optional(*at));
                if optional().next().is_some() {
                    optional()
                        .fold(self.raw(",["), |json, (_, (name, _))| json.comma().string(name))
                        .raw("]");
                }
                self.raw("]")
            }
        }
    }
}

/// What stands for a value in a tree of flags.
enum Flag {
    Yes,
    /// An object leaves it out.
    No,
    Parts,
    Empty(&'static str),
}

impl Flag {
    fn of_parts(value: &Value) -> Flag {
        if value.elements().is_some() { Flag::Parts } else { Flag::No }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(value: Value) -> String {
        let mut out = Vec::new();
        write_value(&value, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    fn number(number: Number) -> String {
        Json::default().number(&number).as_str().to_owned()
    }

    #[test]
    fn unknowns_are_flagged_beside_what_is_known() {
        let list = Value::tuple(vec![Value::number(1), Value::unknown(Type::String)]);
        let value = Value::object([
            ("a".into(), list),
            ("b".into(), Value::UNKNOWN),
            ("c".into(), Value::bool(true)),
        ]);
        let expected = r#"{"after":{"a":[1,null],"c":true},"after_unknown":{"a":[false,true],"b":true},"after_sensitive":false}"#;
        assert_eq!(written(value), expected);
    }

    #[test]
    fn not_even_the_keys_of_a_sensitive_part_show() {
        let secret = Value::object([("hunter2".into(), Value::UNKNOWN)]).flagged(Flags::SENSITIVE);
        let expected = r#"{"after":{"a":null},"after_unknown":{},"after_sensitive":{"a":true}}"#;
        assert_eq!(written(Value::object([("a".into(), secret)])), expected);
        let known = Value::object([("hunter2".into(), Value::number(1))]).flagged(Flags::SENSITIVE);
        assert_eq!(written(known), r#"{"after":null,"after_unknown":false,"after_sensitive":true}"#);
    }

    #[test]
    fn an_open_value_has_no_type() {
        assert!(written(Value::string("1")).ends_with(r#""type":"string"}"#));
        assert!(written(Value::string("1").flagged(Flags::OPEN)).ends_with(r#"false,"open":true}"#));
    }

    #[test]
    fn every_number_is_json() {
        let parsed = |text| number(Number::parse(text).unwrap());
        assert_eq!(parsed("-0"), "0");
        assert_eq!(parsed("0.1"), "0.1");
        assert_eq!(parsed("1e21"), "1000000000000000000000");
        assert_eq!(parsed("-15e99999"), "-0.15e100001");
        assert_eq!(number(Number::from_f64(f64::NEG_INFINITY).unwrap()), "\"-Inf\"");
    }
}
