//! A tree, which a stranger's commit decides, and an entry of the index: any bytes end without a panic.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| nigari_git::read_any_answer(bytes));
