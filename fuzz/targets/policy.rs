//! A source policy document: what comes of any text is JSON that can be a source in turn, and is then settled.
#![no_main]

use nigari_mocks::merged_policy;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The language normalises text, which can join an accent to the letter of an escape.
    if let Some(once) = merged_policy(text).filter(|it| it.is_ascii()) {
        let twice = merged_policy(&once).unwrap();
        assert_eq!(merged_policy(&twice).unwrap(), twice);
    }
});
