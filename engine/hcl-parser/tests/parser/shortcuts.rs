//! The fast path and skimming, against the grammar.

use nigari_hcl_parser::{Accepted, check_agreement};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::properties::{PIECES, mutate};

/// In a form, `@` stands for an expression, `_` for white space on one line, and `^` for any.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "@_+_@", "@ - @", "@_*_@", "@ / @", "@_%_@", "@_==_@", "@_!=_@", "@_<=_@", "@_>_@", "@_&&_@", "@_||_@", "!_@",
    "-_@", "@_?_@_: @", "(^@^)", "[^@^,^@^]", "[@,^]", "{^k_=_@\n^(@)_: @_}", "{ true = @, \"a\" = @ # c\n}",
    "f_(^@^,^@^)", "p::q_::_r(@ ...^)", "(@)_.a_.0[@]", "(@)[*].a[\n@]_[*]", "(@).*.a.1_[@].*",
    "[^for v in @ : @^]", "{^for k^,^v in @ :^@^=>^@ ... if @^}", "\"a\\n$${b}$%${~^@^~} c\"", "\"${@}\"",
    "\"%{ if @ ~} a %{ else }${@}%{~ endif }\"", "\"%{ for k, v in @ }%{ if @ }b%{ endif }%{ endfor }\"",
    "(<<X\n a ${@}\n X b\n X \n)", "(<<-é\r\n    a\r\n  %{ if @ ~}\r\n   $ %{ endif }\r\n  é\r\n)",
];
const LEAVES: &[&str] =
    &["a", "é-1", "null", "true", "12", "1.5e+3", "\"\"", "\"é\\u00e9\"", "[]", "{}", "f()"];
const SPACES: &[&str] = &["", " ", "\t", " /* } */ "];
const GAPS: &[&str] = &["", " ", "\n", "\r\n", " # ]\n", " // \"\n", " /*\n*/ "];
const FILES: &[&str] = &[
    "^r_\"t\" n_{_\n^count_=_@_\n^b_{_a_=_@_}\nd \"l\" {\n^c = @ # }\n}_\n}_\n^",
    "\u{feff}locals {\r\n^a = @\r\nb = <<X\n}\nX\n^}\nv \"n\" {_for_each = @ }\ne {}",
];

fn filled(form: &str, parts: &[String], blanks: &[Index]) -> String {
    let (mut parts, mut blanks) = (parts.iter().cycle(), blanks.iter().cycle());
    let form = form.replace("for_each", "for\0each");
    let fill = |character| match character {
        '@' => parts.next().unwrap().clone(),
        '_' => blanks.next().unwrap().get(SPACES).to_string(),
        '^' => blanks.next().unwrap().get(GAPS).to_string(),
        '\0' => "_".into(),
        other => other.to_string(),
    };
    form.chars().map(fill).collect()
}

fn of(forms: &'static [&str], parts: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (select(forms), prop::collection::vec(parts, 3), prop::collection::vec(any::<Index>(), 5))
        .prop_map(|(form, parts, blanks)| filled(form, &parts, &blanks))
}

fn expression() -> impl Strategy<Value = String> {
    select(LEAVES).prop_map(String::from).prop_recursive(3, 12, 3, |inner| of(FORMS, inner))
}

fn accepted(text: &str, depth: usize) -> Accepted {
    check_agreement(text, depth).unwrap_or_else(|why| panic!("for {text:?}: {why}"))
}

#[test]
fn the_shortcuts_take_every_usual_form() {
    for form in FORMS {
        let text = form.replace('@', "a").replace(['_', '^'], " ");
        assert!(accepted(&text, 64).expression, "{text}");
        assert!(accepted(&format!("a\n${{{text}}} %"), 64).template, "{text}");
        for file in FILES {
            let file = file.replace(['_', '^'], " ").replace("for each", "for_each").replace('@', &text);
            assert!(matches!(accepted(&file, 64), Accepted { body: true, skimmed: true, .. }), "{file}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn expressions_agree_at_every_limit(text in expression(), depth in 0..12usize) {
        accepted(&text, 64);
        accepted(&text, depth);
        accepted(&format!("%{{ if a }}${{{text}}}%{{ endif }}"), depth);
    }

    #[test]
    fn files_agree_at_every_limit(text in of(FILES, expression()), depth in 0..12usize) {
        accepted(&text, 64);
        accepted(&text, depth);
    }

    #[test]
    fn damaged_text_agrees(
        text in prop_oneof![expression(), of(FILES, expression())],
        edits in prop::collection::vec((any::<Index>(), 0..3usize, select(PIECES)), 6),
    ) {
        for edit in edits.chunks(1) {
            accepted(&mutate(&text, edit), 64);
        }
    }
}
