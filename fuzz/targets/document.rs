//! A file as an editor sees it, whole and cut off, with the expression at each place.
#![no_main]

use nigari_api::language::Document;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for document in [Document::parse("a.tf", text), Document::parse("a.tf.json", text)] {
        assert!(document.mentions().iter().all(|mention| mention.bytes().end <= text.len()));
        for byte in (0..text.len()).step_by(7) {
            assert!(document.excerpt_at(byte).is_none_or(|excerpt| excerpt.bytes().end <= text.len()));
        }
    }
    Document::parse_unfinished("a.tf", text);
});
