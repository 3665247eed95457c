use nigari_providers::msgpack::{Error, MAX_DEPTH, decode, encode};
use nigari_values::{ArcStr, Bound, Number, Refinement, Type, Value};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn types() -> impl Strategy<Value = Type> {
    prop_oneof![Just(Type::String), Just(Type::Number), Just(Type::Bool)].prop_recursive(4, 16, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(Type::list),
            inner.clone().prop_map(Type::set),
            inner.clone().prop_map(Type::map),
            vec(inner.clone(), 0..3).prop_map(Type::tuple),
            btree_map(names(), inner, 0..3).prop_map(Type::object),
        ]
    })
}

fn names() -> impl Strategy<Value = ArcStr> {
    vec(prop::sample::select(&['a', 'b', '"', 'é', '日'][..]), 0..40)
        .prop_map(|it| String::from_iter(it).into())
}

fn numbers() -> impl Strategy<Value = Number> {
    prop_oneof![
        any::<i64>().prop_map(Number::from),
        (-200..200).prop_map(|small: i32| Number::from(small)),
        (-1e9..1e9).prop_map(|float: f64| Number::from_f64(float).unwrap()),
        (any::<i128>(), -60..60)
            .prop_map(|(digits, power)| Number::parse(&format!("{digits}e{power}")).unwrap()),
    ]
}

fn refinements() -> impl Strategy<Value = Refinement> {
    (any::<[bool; 2]>(), names(), numbers(), 0..3usize).prop_map(
        |([not_null, inclusive], prefix, number, least)| {
            let upper = number.abs().add(&1.into()).map(Bound::inclusive);
            let (lower, max_length) = (Some(Bound { number, inclusive }), inclusive.then_some(least + 1));
            Refinement { not_null, prefix: Some(prefix), lower, upper, min_length: least, max_length }
        },
    )
}

fn values(ty: Type) -> BoxedStrategy<Value> {
    let element = ty.element().cloned().unwrap_or(Type::Bool);
    let parts: Vec<_> = ty.parts().iter().cloned().map(values).collect();
    let elements = |element: &Type| vec(values(element.clone()), 0..3);
    let known = match ty.clone() {
        Type::String => names().prop_map(Value::string).boxed(),
        Type::Number => numbers().prop_map(Value::number).boxed(),
        Type::List(_) => elements(&element).prop_map(move |it| Value::list(element.clone(), it)).boxed(),
        Type::Set(_) => elements(&element).prop_map(move |it| Value::set(element.clone(), it)).boxed(),
        Type::Map(_) => {
            let entries = btree_map(names(), values(element.clone()), 0..3);
            entries.prop_map(move |it| Value::map(element.clone(), it)).boxed()
        }
        Type::Tuple(_) => parts.prop_map(Value::tuple).boxed(),
        Type::Object(object) => {
            parts.prop_map(move |it| Value::object_of(object.names().clone(), it)).boxed()
        }
        _ => any::<bool>().prop_map(Value::bool).boxed(),
    };
    let (null, unknown) = (Value::null(ty.clone()), Value::unknown(ty));
    let refined = (Just(unknown.clone()), refinements()).prop_map(|(unknown, it)| unknown.refined(it));
    prop_oneof![6 => known, 1 => Just(null), 1 => Just(unknown), 1 => refined].boxed()
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, cases: 500, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_value_comes_back_as_it_went(value in types().prop_flat_map(values)) {
        for ty in [value.ty(), Type::Dynamic] {
            let bytes = encode(&value, &ty).unwrap();
            let back = decode(&bytes, &ty).unwrap();
            prop_assert_eq!(&back, &value);
            // Equality does not look at refinements.
            prop_assert_eq!(encode(&back, &ty).unwrap(), bytes);
        }
    }

    #[test]
    fn damaged_bytes_give_an_error_or_a_value_of_the_type(
        value in types().prop_flat_map(values),
        damage in vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        for ty in [value.ty(), Type::Dynamic] {
            let mut bytes = encode(&value, &ty).unwrap();
            prop_assert!(decode(&bytes[..bytes.len() - 1], &ty).is_err());
            for (at, byte) in &damage {
                *at.get_mut(&mut bytes) = *byte;
            }
            prop_assert!(decode(&bytes, &ty).ok().is_none_or(|it| it.ty().conforms_to(&ty)));
        }
    }
}

#[test]
fn the_bytes_are_those_that_plugins_expect() {
    let number = |text| Value::number(Number::parse(text).unwrap());
    let prefixed = Refinement { prefix: Some("a-".into()), ..Refinement::NOT_NULL };
    let cases: [(Value, Type, &[u8]); 8] = [
        (number("-1"), Type::Number, b"\xff"),
        (number("0.5"), Type::Number, b"\xcb\x3f\xe0\0\0\0\0\0\0"),
        (number("0.1"), Type::Number, b"\xa30.1"),
        (Value::NULL, Type::Dynamic, b"\xc0"),
        (Value::UNKNOWN, Type::Dynamic, b"\xd4\0\0"),
        (Value::bool(true), Type::Dynamic, b"\x92\xc4\x06\"bool\"\xc3"),
        (Value::null(Type::Bool), Type::Dynamic, b"\x92\xc4\x06\"bool\"\xc0"),
        (Value::unknown(Type::String).refined(prefixed), Type::String, b"\xc7\x07\x0c\x82\x01\xc2\x02\xa2a-"),
    ];
    for (value, ty, bytes) in cases {
        assert_eq!(encode(&value, &ty).unwrap(), bytes, "{value}");
        assert_eq!(decode(bytes, &ty).unwrap().range(), value.range(), "{value}");
    }
}

#[test]
fn a_length_in_the_bytes_is_not_trusted() {
    let list = Type::list(Type::String);
    assert_eq!(decode(b"\xdd\xff\xff\xff\xff", &list), Err(Error::Malformed));
    assert_eq!(decode(b"\xdb\xff\xff\xff\xff", &Type::String), Err(Error::Malformed));
    let billions_long = b"\xc7\x0f\x0c\x83\x01\xc2\x05\xce\xff\xff\xff\xff\x06\xce\xff\xff\xff\xff";
    assert_eq!(decode(billions_long, &list).unwrap().refinement().unwrap().min_length, u32::MAX as usize);
}

#[test]
fn depth_is_bounded_both_ways() {
    let nest = |levels| (0..levels).fold(Value::bool(true), |inner, _| Value::tuple(vec![inner]));
    let (deepest, too_deep) = (nest(MAX_DEPTH), nest(MAX_DEPTH + 1));
    assert_eq!(decode(&encode(&deepest, &deepest.ty()).unwrap(), &deepest.ty()), Ok(deepest));
    assert_eq!(encode(&too_deep, &too_deep.ty()), Err(Error::TooDeep));
    for link in [&b"\x92\xc4\x09\"dynamic\""[..], b"\x92\xc4\x12[\"list\",\"dynamic\"]\x91"] {
        assert_eq!(decode(&link.repeat(10_000), &Type::Dynamic), Err(Error::TooDeep));
    }
}

#[test]
fn the_elements_of_a_collection_settle_an_open_type() {
    let (open, flags) = (Type::list(Type::Dynamic), Value::list(Type::Bool, vec![Value::bool(true)]));
    assert_eq!(decode(&encode(&flags, &open).unwrap(), &open), Ok(flags));
    let mixed = b"\x92\x92\xc4\x06\"bool\"\xc3\x92\xc4\x08\"number\"\x01";
    assert_eq!(decode(mixed, &open), Err(Error::WrongType));
}
