use nigari_hcl_parser::{is_incomplete, parse_body};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{Input, MAX_DEPTH, render};

const NATIVE: &str = r#"b "é" l {
  a = f(x[*].y.0, -1.5 ? "s\n${~ t }" : [for k, v in m : v if !k]...) # note
  i { o = { k = 1, (é) : p::q() } }
  h = <<-X
    %{ if c ~} é ${d} %{ else }$${%{ endif }
  X
}
/* end */ z = a.*.b
"#;

const JSON: &str =
    r#"{"resource": {"t": [{"n": {"é${a}": ["\u00e9 ${f(\"é\")}", "\"${é}\n", -1.5e3, null]}}]}}"#;

pub const PIECES: &[&str] = &[
    "{", "}", "[", "]", "(", ")", "\"", "\\", "${", "%{", "$", "~", "\n", "\r", " ", "=", ",", ":", "?", ".",
    "*", "/*", "*/", "#", "<<X\n", "<<-X\n", "X\n", "for ", "if ", "else", "a", "1", "é", "\u{a0}",
    "\u{feff}", "b {\n", "a = ", "\\u", "...",
];

/// Rendering checks every span.
fn assert_sound(text: &str) {
    use Input::*;
    for input in [Body, Expression, Template, JsonBody, JsonTemplate, JsonLiteral, JsonNative] {
        let rendered = render(input(text));
        assert!(!rendered.contains("Invalid syntax"), "the builder disagrees with the grammar: {rendered}");
    }
    let parsed = parse_body(text, MAX_DEPTH);
    if parsed.errors.is_empty() {
        assert!(parsed.skipped.is_empty(), "text was dropped in silence");
        assert!(!is_incomplete(text), "the scanner disagrees with the grammar");
    }
}

pub fn mutate(text: &str, edits: &[(Index, usize, &str)]) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for (place, removed, inserted) in edits {
        let start = place.index(characters.len());
        characters.splice(start..characters.len().min(start + removed), inserted.chars());
    }
    characters.into_iter().collect()
}

#[test]
fn the_samples_are_valid() {
    assert_eq!(parse_body(NATIVE, MAX_DEPTH).errors, []);
    assert!(render(Input::JsonTemplate(JSON)).starts_with('{'));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text(text in any::<String>()) {
        assert_sound(&text);
    }

    #[test]
    fn any_run_of_syntax(pieces in prop::collection::vec(select(PIECES), 0..24)) {
        assert_sound(&pieces.concat());
    }

    #[test]
    fn mutated_valid_text(
        sample in select(&[NATIVE, NATIVE, JSON][..]),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, select(PIECES)), 1..4),
    ) {
        assert_sound(&mutate(sample, &edits));
    }
}
