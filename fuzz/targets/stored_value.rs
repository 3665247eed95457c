//! The lossless form of a value. Whatever is read can be used, and comes back identical.
#![no_main]

use nigari_values::{Stored, Type, Value, convert};

fn read(text: &str) -> Option<Value> {
    serde_json::from_str::<Stored>(text).ok()?.into_value(32, 1 << 12).ok()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(value) = read(text) else { return };
    _ = (value.equals(&value), value.length(), value.certain(), convert(&value, &Type::set(Type::Dynamic)));
    let write = |value: &Value| serde_json::to_string(&Stored::from(value)).unwrap();
    let once = read(&write(&value)).expect("what is written can be read");
    assert!(read(&write(&once)).is_some_and(|twice| twice.is_identical(&once)));
});
