//! The reader of state files. Whatever it takes can be decoded, and an object is always like itself.
#![no_main]

use nigari_changes::{Likeness, State, built_in_object, built_in_schema, likeness};
use nigari_model::ResourceMode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(state) = State::from_json(bytes) else { return };
    let schema = built_in_schema(ResourceMode::Managed, "terraform_data").unwrap();
    for object in state.objects.values() {
        _ = (object.address.to_string(), object.provider.to_string(), object.value());
        if let [Ok(once), Ok(again)] = [0, 1].map(|_| built_in_object(object, schema)) {
            assert_eq!(likeness(&once, &again), Likeness::Same);
        }
    }
});
