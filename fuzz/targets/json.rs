//! Both JSON readers: that of configuration files, and `jsondecode`, whose result must read back.
#![no_main]

use nigari_functions::json::{decode, encode};
use nigari_hcl_parser::{json, parse_json_body};
use nigari_model::{Limit, Limits};

const DEPTH: usize = 64;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parsed = parse_json_body(text, DEPTH);
    let mut errors = parsed.body.with_blocks(|name| Some(name.len() % 3)).1;
    errors.extend(parsed.errors);
    if let Ok(node) = json::parse(text, DEPTH) {
        let readings = [node.to_template_expr(DEPTH), node.to_native_expr(DEPTH), node.to_literal_expr()];
        errors.extend(readings.into_iter().filter_map(Result::err));
    }
    for span in errors.into_iter().map(|error| error.span) {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} is not in the text");
    }

    let mut limits = Limits::default();
    limits.set(Limit::NestingDepth, DEPTH as u64);
    limits.set(Limit::NumberDigits, 400);
    if let Ok(written) = decode(text, &limits).and_then(|value| encode(&value, &limits)) {
        assert!(decode(&written, &limits).is_ok(), "{written} does not read back");
    }
});
