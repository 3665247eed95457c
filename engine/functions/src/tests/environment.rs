use std::time::{Duration, UNIX_EPOCH};

use nigari_model::Phase;

use crate::testing::{check, check_in, environment, evaluate_in};

#[test]
fn what_the_environment_lacks_is_unknown() {
    check(&[
        ("plantimestamp()", "unknown.string"),
        (r#"pathexpand("~/a")"#, "unknown.string"),
        (r#"file("~/a")"#, "unknown.string"),
        (r#"fileexists("~/a")"#, "unknown.bool"),
    ]);
    let mut relative = environment(&[]);
    relative.root = "module".into();
    check_in(&relative, &[(r#"abspath("a")"#, "unknown.string"), (r#"abspath("/a/../b")"#, r#""/b""#)]);
}

#[test]
fn the_phase_decides_what_is_known() {
    let mut environment = environment(&[]);
    environment.clock = Some(UNIX_EPOCH + Duration::from_secs(1_700_000_000));
    let (now, unknown) = (r#""2023-11-14T22:13:20Z""#, "unknown.string");
    for (phase, planned, applied) in
        [(Phase::Validate, unknown, unknown), (Phase::Plan, now, unknown), (Phase::Apply, now, now)]
    {
        environment.phase = phase;
        check_in(&environment, &[("plantimestamp()", planned), ("timestamp()", applied)]);
    }
    check_in(&environment, &[(r#"bcrypt("a", 31)"#, "limit"), (r#"bcrypt("a", 4, 4)"#, "error")]);
    let text = |source| evaluate_in(&environment, source).unwrap().as_string().unwrap().clone();
    let hash = text(r#"bcrypt("word", 4)"#);
    assert!(hash.starts_with("$2a$04$") && bcrypt::verify("word", &hash).unwrap());
    assert!(text("uuid()") != text("uuid()") && text("uuid()").len() == 36);
}

#[test]
fn files_and_paths() {
    let mut environment =
        environment(&[("a.txt", b"abc"), ("d/b.txt", b"\xff"), ("d/e/.c.md", b""), ("d/[x]", b"")]);
    environment.home_directory = Some("/root/d".into());
    check_in(
        &environment,
        &[
            (r#"file(secret("d/../a.txt"))"#, r#"secret("abc")"#),
            (r#"file("d/b.txt")"#, "error"),
            (r#"file("d")"#, "error"),
            (r#"filebase64("~/b.txt")"#, r#""/w==""#),
            (r#"filesha1("a.txt")"#, r#"sha1("abc")"#),
            (r#"fileexists("b.txt")"#, "false"),
            (r#"fileexists("d")"#, "error"),
            (r#"fileset(".", "**/*.{txt,m{d,x}}")"#, r#"toset(["a.txt", "d/b.txt", "d/e/.c.md"])"#),
            (r#"fileset("/root/d/", "**")"#, r#"toset(["[x]", "b.txt", "e/.c.md"])"#),
            (r#"fileset("d/e", "../[!c-z]*t")"#, r#"toset(["../b.txt"])"#),
            (r#"fileset("d", "\\[?\\]")"#, r#"toset(["[x]"])"#),
            (r#"length(fileset(".", "a.txt/**"))"#, "0"),
            (r#"fileset(".", "{a")"#, "error"),
            (r#"fileset(".", "x/[")"#, "error"),
            (r#"templatefile("a.txt", { v = secret(1) })"#, r#"secret(["abc", 1])"#),
            (r#"templatestring("t", { v = secret(1) })"#, r#"["t", secret(1)]"#),
            (r#"templatestring("t", { "1v" = 1 })"#, "error"),
            (r#"templatefile("absent", unknown.map)"#, "unknown.any"),
            (r#"pathexpand("~/x/../y")"#, r#""/root/d/y""#),
            (r#"abspath("")"#, r#""/root""#),
            (r#"[basename(""), basename("/"), basename("a/..")]"#, r#"[".", "/", ".."]"#),
            (r#"[dirname("a/"), dirname("//a//b"), dirname("..")]"#, r#"["a", "/a", "."]"#),
        ],
    );
}
