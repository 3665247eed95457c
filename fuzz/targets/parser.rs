//! Native syntax: any text ends without a panic, every error has a place in it, and the shortcuts agree
//! with the grammar.
#![no_main]

use nigari_hcl_parser::{check_agreement, is_incomplete, parse_body, parse_damaged, parse_expression, parse_template};

const DEPTH: usize = 64;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let body = parse_body(text, DEPTH);
    let errors = body
        .errors
        .into_iter()
        .chain(parse_damaged(text, false, DEPTH).errors)
        .chain(parse_expression(text, DEPTH).err())
        .chain(parse_template(text, DEPTH).err());
    for span in errors.map(|error| error.span).chain(body.skipped) {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} is not in the text");
    }
    is_incomplete(text);
    for depth in [4, DEPTH] {
        check_agreement(text, depth).unwrap();
    }
});
