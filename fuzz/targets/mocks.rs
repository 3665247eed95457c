//! A file of mocks, in both syntaxes: any text is read or has an error with a place, and ends without a panic.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["m.hcl", "m.json"] {
        if let Err(errors) = nigari_mocks::Mocks::parse(name, text) {
            assert!(errors.iter().any(|error| error.is_error()));
            errors.iter().for_each(|error| _ = error.location().unwrap().lines());
        }
    }
});
