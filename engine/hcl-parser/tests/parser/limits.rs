use nigari_hcl_parser::{json, parse_body, parse_expression};

use crate::Input::Body;
use crate::{MAX_DEPTH, check};

/// What goes before and after `x` for each level of nesting.
const SHAPES: [(&str, &str); 14] = [
    ("(", ")"),
    ("[", "]"),
    ("{a=", "}"),
    ("f(", ")"),
    ("a[", "]"),
    ("\"${", "}\""),
    ("\"a${", "}\""),
    ("<<X\n${", "}\nX\n"),
    ("[for a in b:", "]"),
    ("!", ""),
    ("a?b:", ""),
    ("a?", ":b"),
    ("", " + 1"),
    ("", "[*]"),
];

fn nest((before, after): (&str, &str), levels: usize) -> String {
    format!("{}x{}", before.repeat(levels), after.repeat(levels))
}

fn on_stack(bytes: usize, test: fn()) {
    std::thread::Builder::new().stack_size(bytes).spawn(test).unwrap().join().unwrap();
}

#[test]
fn each_shape_is_read_up_to_the_limit_and_refused_past_it() {
    on_stack(64 << 20, || {
        let texts = |levels| {
            let directives = format!("\"{}\"", nest(("%{if a}", "%{endif}"), levels));
            SHAPES.map(|shape| nest(shape, levels)).into_iter().chain([directives])
        };
        for text in texts(512) {
            assert_eq!(parse_expression(&text, 512).err(), None, "{text}");
        }
        for text in texts(513).chain(texts(20_000)) {
            let error = parse_expression(&text, 512).unwrap_err();
            assert_eq!(error.summary, "Nesting limit exceeded");
            assert!(error.detail.contains("nesting depth limit of 512"), "{error}");
        }
        assert!(json::parse(&nest(("[", "]"), 512).replace('x', "1"), 512).is_ok());
        assert_eq!(json::parse(&"[".repeat(513), 512).unwrap_err().summary, "Nesting limit exceeded");
    });
}

#[test]
fn different_shapes_add_up() {
    let text = nest(("(!", " + 1)"), MAX_DEPTH / 3 + 1);
    assert_eq!(parse_expression(&text, MAX_DEPTH).unwrap_err().summary, "Nesting limit exceeded");
}

#[test]
fn a_limit_that_the_stack_cannot_serve_is_still_an_error() {
    on_stack(1 << 20, || {
        let error = parse_expression(&nest(("[", "]"), 100_000), usize::MAX).unwrap_err();
        assert_eq!(error.summary, "Nesting limit exceeded");
    });
}

#[test]
fn the_rest_of_a_file_outlives_deep_nesting() {
    let value = nest(("[", "]"), 1000);
    check(
        Body(&format!("a = {value}\nb = 1")),
        &format!("a=#invalid b=1 !1:29 Nesting limit exceeded skipped< {value}>"),
    );
    let parsed = parse_body(&format!("{}c {{}}", nest(("b {\n", "}\n"), 10_000).replace('x', "")), MAX_DEPTH);
    assert_eq!((parsed.errors.len(), parsed.skipped.len(), parsed.body.blocks.len()), (1, 1, 2));
}

#[test]
fn errors_are_capped_and_the_rest_is_skipped() {
    let text = "a = )\n".repeat(10_000);
    let parsed = parse_body(&text, MAX_DEPTH);
    assert_eq!(parsed.errors.len(), 100);
    assert_eq!(parsed.skipped.last().map(|span| span.end as usize), Some(text.len()));
}
