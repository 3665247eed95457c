//! The search for secrets in source text, whose result must line up with the text.
#![no_main]

use std::sync::Arc;

use nigari_model::{Masks, SourceFile, without_json_secrets};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["main.tf", "main.tf.json"] {
        let shown = Masks::new(name, Arc::new(SourceFile::new(text.into()))).shown(0, text.len() as u32);
        assert!(shown.split('\n').map(str::len).eq(text.split('\n').map(str::len)), "{shown:?}");
    }
    let shown = without_json_secrets(text);
    assert!(shown == text || shown.contains("(hidden)"), "{shown:?}");
});
