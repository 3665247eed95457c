//! Module sources, pages that name one, and `host` blocks: no panic, and nothing that git could take for an option.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    nigari_fetch::check_readers(text);
    _ = nigari_model::without_url_credentials(text);
});
