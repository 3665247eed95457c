//! OpenTofu's own configuration file: any text ends without a panic.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = nigari_providers::dev_overrides(text);
});
