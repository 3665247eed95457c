use std::time::{Duration, UNIX_EPOCH};

use nigari_values::normalize;
use proptest::prelude::{Just, Strategy, prop, prop_assert, prop_assert_eq, prop_oneof, proptest};
use proptest::test_runner::{Config, RngSeed};

use crate::prelude::*;
use crate::testing::call;
use crate::time::{Dialect, Timestamp};
use crate::{lookup, names};

/// Starts with a letter that no YAML keyword does, since a block scalar that reads as one does not survive.
fn text() -> impl Strategy<Value = String> {
    "(a[a-c \n\t\r\"'\\\\:#<é😀\u{1}-]{0,12}( +[a-c]{20,40}){0,4})?"
}

fn value() -> impl Strategy<Value = Value> {
    let number = (-99_999..99_999, -9..9)
        .prop_map(|(digits, exponent)| Number::parse(&format!("{digits}e{exponent}")));
    let leaf = prop_oneof![
        Just(Value::NULL),
        prop::bool::ANY.prop_map(Value::bool),
        number.prop_map(|number| Value::number(number.unwrap())),
        text().prop_map(Value::string),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::tuple),
            prop::collection::vec((text().prop_map(normalize), inner), 0..4).prop_map(Value::object),
        ]
    })
}

/// Pieces of every syntax that a function reads.
fn noise() -> impl Strategy<Value = String> {
    let pieces = "\n|\n|\n  | | |\t|- |? |: |:|,|[|]|{|}|(|)|\"|'|\\|\\u|\\x|\\p|&a |*a|*|!!|<<|>|#|---|%|%[1]|$|.|/|-|0|12|e|a|s|é|😀|?|^|h";
    let pieces = pieces.split('|').chain(["|"]).collect::<Vec<_>>();
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

fn there_and_back(there: &str, back: &str, value: &Value) -> Value {
    call(back, &[call(there, std::slice::from_ref(value)).unwrap()]).unwrap()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn values_survive_each_notation(value in value()) {
        prop_assert_eq!(&there_and_back("jsonencode", "jsondecode", &value), &value);
        prop_assert_eq!(&there_and_back("yamlencode", "yamldecode", &value), &value);
        let variables = Value::object([("v".into(), value)]);
        let (encode, decode) = ("provider::terraform::encode_tfvars", "provider::terraform::decode_tfvars");
        prop_assert_eq!(there_and_back(encode, decode, &variables), variables);
    }

    #[test]
    fn text_survives_each_encoding(text in ".{0,40}") {
        let text = Value::string(text);
        for (there, back) in [("base64encode", "base64decode"), ("base64gzip", "base64gunzip"), ("urlencode", "urldecode")] {
            prop_assert_eq!(&there_and_back(there, back, &text), &text);
        }
    }

    #[test]
    fn an_instant_survives_being_written(seconds in 0..253_402_300_800u64) {
        let time = Timestamp::from(UNIX_EPOCH + Duration::from_secs(seconds));
        prop_assert_eq!(Timestamp::parse(&time.to_string(), Dialect::Strict).unwrap().nanoseconds, time.nanoseconds);
    }

    #[test]
    fn readers_end_on_any_text(texts in prop::collection::vec(noise(), 40)) {
        for text in texts {
            for reader in ["jsondecode", "yamldecode", "csvdecode"] {
                let result = call(reader, &[Value::string(&text)]);
                prop_assert!(result.map_or_else(|error| !error.is_limit(), |value| value.is_wholly_known()));
            }
        }
    }

    #[test]
    fn any_function_keeps_the_tracking_marks_of_any_text(texts in [noise(), noise(), noise()]) {
        let arguments = texts.map(|text| Value::string(text).flagged(Flags::ERROR));
        for name in names() {
            for count in (1..=3).filter(|&count| lookup(name).unwrap().check_count(count).is_ok()) {
                let is_kept = call(name, &arguments[..count]).ok().is_none_or(|result| result.deep_flags().has(Flags::ERROR));
                prop_assert!(is_kept, "{}", name);
            }
        }
    }
}
