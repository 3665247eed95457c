//! `eval`, `why`, the console and the plan's last line do not mislead.

use serde_json::json;

use crate::program::{Folder, each};

#[test]
fn an_error_from_loading_is_reported_once_beside_the_answer() {
    let folder = Folder::new("variable \"env\" { default = \"dev\" }\nvariable \"unset\" {}");
    for command in [&["eval", "var.env"][..], &["why", "var.env"], &["console"]] {
        assert!(folder.pipe("var.env", command).clean().contains("\"dev\""));
        let ran = folder.pipe("var.env\nvar.unset", &[command, &["--var", "evn=prod"]].concat());
        assert_eq!((ran.status, ran.stderr.matches("\"evn\"").count()), (Some(1), 1), "{}", ran.stderr);
        assert!(ran.stdout.contains("\"dev\""));
    }
    for command in ["eval", "why"] {
        let ran = folder.run(&[command, "var.env", "--json", "--var", "evn=prod"]);
        assert_eq!((ran.status, each(&ran.json()["diagnostics"], "severity")), (Some(1), json!(["error"])));
    }
    let ran = folder.run(&["eval", "var.unset"]);
    assert_eq!((ran.status, ran.stdout.as_str(), ran.stderr.contains("\"unset\"")), (Some(1), "", true));
}

#[test]
fn a_folder_with_no_configuration_is_a_calculator() {
    let folder = Folder::empty().with("note", "text");
    assert_eq!(folder.run(&["eval", "upper(file(\"note\"))"]).clean(), "\"TEXT\"\n");
    assert_eq!(folder.pipe("1 + 2", &["console"]).clean(), "3\n");
    assert!(folder.run(&["why", "local.a"]).stderr.contains("declares no local.a"));
    assert_eq!(folder.run(&["plan"]).status, Some(1));
}

#[test]
fn the_console_tells_a_type() {
    let typed = "type(\"a\")\ntype (\ntolist([1]),)\ntype(null)\ntype({ a = sensitive(true) })\n\
                 type([{ (sensitive(\"hunter2\")) = 1 }])";
    let expected = "string\nlist(number)\nany\nobject({ a = bool })\n(sensitive)\n";
    assert_eq!(Folder::empty().pipe(typed, &["console"]).clean(), expected);
    for mistake in ["type(1) + abs(1)", "[type(1)]", "type(1, 2)", "type()", "type(1 + true)"] {
        let ran = Folder::empty().pipe(mistake, &["console"]);
        assert_eq!((ran.status, ran.stdout.as_str()), (Some(1), ""), "{mistake}");
    }
}

#[test]
fn the_last_line_counts_each_kind_and_says_if_instances_may_be_missing() {
    let last_line = |more: &str| {
        let main = format!("resource \"a_b\" \"r\" {{ count = 2 }}\ndata \"a_b\" \"d\" {{}}\n{more}");
        Folder::new(main).run(&["plan", "--summary", "--partial"]).stdout
    };
    assert_eq!(last_line(""), "Plan: 2 resources, 1 data source.\n");
    for (more, ending) in [
        (
            "module \"m\" { source = \"a/b/c\" }",
            "1 warning. The listing is incomplete: a module is not installed.\n",
        ),
        (
            "resource \"a_b\" \"p\" { count = data.a_b.d.n }",
            "is incomplete: some instances are not known yet.\n",
        ),
        ("resource \"a_b\" {", "The listing may be incomplete.\n"),
    ] {
        let line = last_line(more);
        assert!(line.contains("2 resources, 1 data source, ") && line.ends_with(ending), "{line}");
    }
}
