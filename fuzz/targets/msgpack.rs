//! What a provider sends: any bytes end without a panic, and what they decode to can be sent back.
#![no_main]

use nigari_providers::msgpack::{decode, encode};
use nigari_values::Type;

/// Spends bytes from the front of the input on a type.
fn take_type(bytes: &mut &[u8], depth: usize) -> Type {
    let choice = bytes.split_off_first().map_or(0, |byte| byte % if depth < 4 { 9 } else { 4 });
    let mut inner = || take_type(bytes, depth + 1);
    match choice {
        0 => Type::Dynamic,
        1 => Type::String,
        2 => Type::Number,
        3 => Type::Bool,
        4 => Type::list(inner()),
        5 => Type::set(inner()),
        6 => Type::map(inner()),
        7 => Type::tuple([inner(), inner()]),
        _ => Type::object([("a".into(), inner()), ("b".into(), inner())]),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes;
    let ty = take_type(&mut bytes, 0);
    if let Ok(sent) = decode(bytes, &ty).and_then(|value| encode(&value, &ty)) {
        assert!(decode(&sent, &ty).is_ok(), "what was decoded does not read back");
    }
});
