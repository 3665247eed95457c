use nigari_values::quote;

use crate::testing::check;

#[track_caller]
fn check_decoding(cases: &[(&str, &str)]) {
    let sources: Vec<_> = cases.iter().map(|(text, _)| format!("yamldecode({})", quote(text))).collect();
    check(&sources.iter().zip(cases).map(|(source, case)| (source.as_str(), case.1)).collect::<Vec<_>>());
}

#[test]
fn layouts() {
    check_decoding(&[
        (
            "a:\n- 1\n-\n- - 2\n  - b: c\n    d:\ne:\t3",
            r#"{ a = [1, null, [2, { b = "c", d = null }]], e = 3 }"#,
        ),
        ("a:\n  b: [\n1,\n2\n]", "{ a = { b = [1, 2] } }"),
        ("a: \"x\ny\\\n  z\n\n w\"#c", r#"{ a = "x yz\nw" }"#),
        ("a: x\n\n  y # c\r\nb: z", r#"{ a = "x\ny", b = "z" }"#),
        ("[? a : b, c: , \"e\":f, g:h]", r#"[{ a = "b" }, { c = null }, { e = "f" }, "g:h"]"#),
        ("? a\n? b\n: - 1", "{ a = null, b = [1] }"),
        ("- |\n x\n- >\n y\n z\n\n  w\n v", r#"["x\n", "y z\n\n w\nv"]"#),
        ("a: |+\n x\n\nb: |2-\n   y\n", r#"{ a = "x\n\n", b = " y" }"#),
        ("- &a\n  b: 1\n- b: 2\n  c: 3\n  <<: *a", "[{ b = 1 }, { b = 1, c = 3 }]"),
        ("%TAG !e! tag:yaml.org,2002:\n--- !e!str 1\n...\n", r#""1""#),
        ("a:\n    b: 1\n  c: 2", "error"),
        ("a: - b", "error"),
        ("a: |\n  \tx", "error"),
        ("a:\n\tb: 1", "error"),
        ("{a\n: 1}", "error"),
        ("a: 1\n---", "error"),
        ("a: \u{1}", "error"),
    ]);
}

#[test]
fn scalars() {
    check_decoding(&[
        (
            "[0o17, 017, -0o17, 1.e3, .e3, 1_0, oN, Off, ~]",
            r#"[15, 17, "-0o17", 1000, ".e3", "1_0", "oN", false, null]"#,
        ),
        ("[!!int 1_0, !!int -0x10, !!str ~, !!null x]", r#"[10, -16, "~", null]"#),
        ("- 2001-1-2 3:4:5.6\n- 2001-1-2T3:4:5", r#"["2001-01-02T03:04:05Z", "2001-1-2T3:4:5"]"#),
        ("- |-\n 1.50\n- |-\n ~", r#"["1.5", tostring(null)]"#),
        ("0x10: a", r#"{ "16" = "a" }"#),
        ("0x10000000000000000", "error"),
        (".nan", "error"),
        ("!!set {a}", "error"),
    ]);
}

#[test]
fn an_alias_counts_as_a_copy() {
    let levels: String = (1..40).map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let nested: String = (1..600).map(|level| format!("- &a{level} [*a{}]\n", level - 1)).collect();
    check_decoding(&[(&format!("- &a0 x\n{levels}"), "limit"), (&format!("- &a0 x\n{nested}"), "limit")]);
}

#[test]
fn encoding() {
    let long = "x".repeat(80);
    check(&[
        ("yamlencode(null)", r#""null\n...\n""#),
        (
            "yamlencode([{ a = [[1], []], b = { c = {} } }])",
            r#""- \"a\":\n  - - 1\n  - []\n  \"b\":\n    \"c\": {}\n""#,
        ),
        (r#"yamlencode([" x\ny", "a\n\n", "a \nb"])"#, r#""- |2-\n   x\n  y\n- |+\n  a\n\n- \"a \\nb\"\n""#),
        (r#"yamlencode("\u007f\u0085é😀")"#, r#""\"\\x7F\\Né\\U0001F600\"\n""#),
        (r#"yamlencode({ "a\rb" = [1] })"#, r#""? \"a\\rb\"\n: - 1\n""#),
        (&format!(r#"yamlencode("{long}  a")"#), &format!(r#""\"{long}\n  \\ a\"\n""#)),
    ]);
}
