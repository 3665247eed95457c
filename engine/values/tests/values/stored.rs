use nigari_values::{Bound, Flags, Number, Provenance, Refinement, Stored, Type, Value, convert};
use proptest::prelude::*;

use crate::{literal, seeded, ty, value};

fn write(value: &Value) -> String {
    serde_json::to_string(&Stored::from(value)).unwrap()
}

fn read(text: &str) -> Result<Value, String> {
    let stored: Stored = serde_json::from_str(text).map_err(|error| error.to_string())?;
    Ok(stored.into_value(64, 1 << 20)?)
}

fn numbers() -> impl Strategy<Value = Number> {
    prop_oneof![
        any::<i64>().prop_map(Number::from),
        any::<f64>().prop_filter_map("not a number", Number::from_f64),
        "-?([0-9]{1,30}(\\.[0-9]{1,30})?(e-?[0-9]{1,2})?|0|inf)".prop_map(|text| literal(&text)),
    ]
}

fn refined_unknowns() -> impl Strategy<Value = Value> {
    let types = prop::sample::select(vec![
        Type::String,
        Type::Number,
        Type::set(Type::Bool),
        Type::map(Type::Dynamic),
    ]);
    let bound = || {
        prop::option::of(
            (numbers(), any::<bool>()).prop_map(|(number, inclusive)| Bound { number, inclusive }),
        )
    };
    (types, any::<bool>(), "[a-c]{0,2}", bound(), bound(), 0..3usize, prop::option::of(2..5usize)).prop_map(
        |(ty, not_null, prefix, lower, upper, min_length, max_length)| {
            let prefix = Some(prefix.into());
            Value::unknown(ty).refined(Refinement { not_null, prefix, lower, upper, min_length, max_length })
        },
    )
}

/// Values of every kind, with any of `flags` at any depth.
fn values(flags: Flags) -> impl Strategy<Value = Value> {
    let flagged = move |(value, one, other): (Value, u16, u16)| {
        value.flagged(Flags::from_bits_truncate(one & other) & flags)
    };
    let leaves = prop_oneof![
        crate::conversion::values(),
        numbers().prop_map(Value::number),
        ".{0,4}".prop_map(Value::string),
        refined_unknowns(),
        Just(Value::null(Type::list(Type::Number))),
    ];
    (leaves, any::<u16>(), any::<u16>()).prop_map(flagged).prop_recursive(3, 12, 3, move |inner| {
        let collection = (prop::collection::vec(inner, 0..4), 0..5).prop_map(|(parts, kind)| {
            let object = Value::object(["a", "é", ""].into_iter().map(Into::into).zip(parts.clone()));
            let (whole, wanted) = match kind {
                0 => (object, Type::Dynamic),
                1 => (object, Type::map(Type::Dynamic)),
                2 => (Value::tuple(parts), Type::list(Type::Dynamic)),
                3 => (Value::tuple(parts), Type::set(Type::Dynamic)),
                _ => (Value::tuple(parts), Type::Dynamic),
            };
            convert(&whole, &wanted).unwrap_or(whole)
        });
        (collection, any::<u16>(), any::<u16>()).prop_map(flagged)
    })
}

/// The same value, with text that is easy to find in place of all that is ephemeral.
fn with_planted_secret(value: &Value, is_inside: bool) -> Value {
    let is_secret = is_inside || value.has(Flags::EPHEMERAL);
    match value.as_str() {
        Some(_) if is_secret => Value::string("hunter2").with_marks(value.marks().clone()),
        _ => value.map_elements(|_, part| with_planted_secret(part, is_secret)),
    }
}

const FIRST_VERSION: &str = r#"{"version":1,"types":["number","string"],"parts":[[{"number":["0x3p-1",512]},[]],[{"set":{"element":0,"length":1}},["sensitive"]],[{"unknown":[1,null]},[]],[{"object":{"keys":["a","b"]}},[]]]}"#;

#[test]
fn the_first_version_of_the_form_stays_as_it_is() {
    let set = convert(&value("[1.5]"), &ty(r#"["set", "number"]"#)).unwrap().flagged(Flags::SENSITIVE);
    let whole = Value::object([("a".into(), set), ("b".into(), value(r#""?string""#))]);
    assert_eq!(write(&whole), FIRST_VERSION);
    assert!(read(FIRST_VERSION).unwrap().is_identical(&whole));
}

#[test]
fn a_damaged_form_is_refused_with_its_cause() {
    let doubling: Vec<_> = (0..40).map(|at| format!(r#"{{"tuple":[{at},{at}]}}"#)).collect();
    let endless = r#"[2,{"not_null":true,"min_length":4000000000000,"max_length":4000000000000}]"#;
    for (text, cause) in [
        (FIRST_VERSION.replace(":1,\"types", ":2,\"new\":0,\"types"), "version 2"),
        (FIRST_VERSION.replace("[1,null]", "[2,null]"), "does not define"),
        (FIRST_VERSION.replace("\"length\":1", "\"length\":9"), "lacks elements"),
        (FIRST_VERSION.replace("\"length\":1", "\"length\":0"), "do not make one value"),
        (FIRST_VERSION.replace("\"element\":0", "\"element\":1"), "not of its collection's type"),
        (FIRST_VERSION.replace("512", "4000000000"), "malformed"),
        (FIRST_VERSION.replace("p-1", "p9223372036854775807"), "malformed"),
        (FIRST_VERSION.replace("sensitive", "ephemeral"), "ephemeral"),
        (FIRST_VERSION.replace("\"string\"", &doubling.join(",")), "too large"),
        (
            FIRST_VERSION.replace("\"string\"", r#""string",{"list":1}"#).replace("[1,null]", endless),
            "length",
        ),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn not_even_the_keys_of_an_ephemeral_part_are_written() {
    let secret = value(r#"{"hunter2": 1}"#).flagged(Flags::EPHEMERAL);
    let text = write(&Value::list(secret.ty(), vec![secret]));
    assert!(!text.contains("hunter2"), "{text}");
    assert!(
        read(&text).unwrap().elements().unwrap()[0].is_identical(&Value::UNKNOWN.flagged(Flags::EPHEMERAL))
    );
}

#[test]
fn strict_equality_sees_what_the_language_does_not() {
    let (text, unknown) = (value(r#""a""#), value(r#""?string""#));
    let from = |origin: &Provenance| text.clone().marked(&origin.clone().into());
    let [one, two] = [1, 2].map(Provenance::of);
    let pairs = [
        (text.clone(), text.clone().flagged(Flags::SENSITIVE)),
        (text.clone(), text.clone().flagged(Flags::AS_WRITTEN)),
        (unknown.clone(), unknown.clone().not_null()),
        (Value::UNKNOWN, Value::ERROR),
        (Value::number(1), value("1")),
        (Value::number(literal("0")), Value::number(literal("-0"))),
        (from(&one), from(&two)),
        (from(&one), from(&one.clone().tentative())),
        (from(&one), from(&one).marked(&Provenance::failure().into())),
    ];
    for (x, y) in pairs {
        let [deep_x, deep_y] = [&x, &y].map(|part| Value::tuple(vec![part.clone()]));
        assert!(deep_x.same(&deep_y) && !x.is_identical(&y) && !deep_x.is_identical(&deep_y), "{x} and {y}");
    }
    let both = |first: &Provenance, second: &Provenance| from(first).marked(&second.clone().into());
    assert!(both(&one, &two).is_identical(&both(&one, &two)));
    assert!(!both(&one, &two).is_identical(&both(&two, &one)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_value_comes_back_identical(given in values(Flags::all() - Flags::TRACKING - Flags::EPHEMERAL)) {
        let text = write(&given);
        prop_assert!(read(&text).unwrap().is_identical(&given), "{}", text);
    }

    #[test]
    fn values_are_identical_exactly_if_they_are_stored_alike(x in values(Flags::SENSITIVE), y in values(Flags::SENSITIVE)) {
        for y in [y, x.deep_unflagged(Flags::SENSITIVE)] {
            prop_assert_eq!(x.is_identical(&y), write(&x) == write(&y));
        }
    }

    #[test]
    fn a_form_with_a_wrong_digit_is_refused_or_gives_a_sound_value(
        given in values(Flags::UNSETTLED),
        (place, digit) in (any::<prop::sample::Index>(), "[0-9]"),
    ) {
        let mut text = write(&given);
        let digits: Vec<_> = text.match_indices(|it: char| it.is_ascii_digit()).map(|(at, _)| at).collect();
        let at = *place.get(&digits);
        text.replace_range(at..=at, &digit);
        let Ok(value) = read(&text) else { return Ok(()) };
        prop_assert!(read(&write(&value)).unwrap().is_identical(&value), "{}", text);
    }

    #[test]
    fn nothing_ephemeral_is_written(given in values(Flags::LANGUAGE)) {
        let text = write(&with_planted_secret(&given, false));
        prop_assert!(!text.contains("hunter2"), "{}", text);
        prop_assert_eq!(read(&text).unwrap().deep_flags(), given.deep_flags());
    }
}
