//! Exit statuses, streams, colour, logs and many directories.

use serde_json::{Value as Json, json};

use crate::program::{Folder, Ran, each};

const BROKEN: &str = "output \"o\" { value = var.absent }\n";
const COMMANDS: [&[&str]; 6] =
    [&["plan"], &["validate"], &["graph"], &["why", "output.o"], &["eval", "1"], &["console"]];

#[test]
fn wrong_usage_exits_with_2_and_prints_no_result() {
    let cases: [&[&str]; 11] = [
        &[],
        &["apply"],
        &["plan", "--absent"],
        &["plan", "--var", "no-equals-sign"],
        &["plan", "--threads", "0"],
        &["plan", "--limit", "absent=1"],
        &["plan", "--limit", "nodes=many"],
        &["plan", "--providers", "--schemas", "s.json"],
        &["graph", "--json", "--format", "dot"],
        &["eval", "--in", "not a module", "1"],
        &["why"],
    ];
    for arguments in cases {
        let ran = Folder::new("").run(arguments);
        assert_eq!(
            (ran.status, ran.stdout.as_str(), ran.stderr.is_empty()),
            (Some(2), "", false),
            "{arguments:?}"
        );
    }
}

#[test]
fn what_cannot_be_read_or_written_exits_with_1_and_is_named() {
    for flag in ["-C", "--confine", "--schemas", "--var-file", "--trace", "--"] {
        let ran = Folder::new("").run(&["plan", flag, "absent/thing"]);
        assert_eq!(
            (ran.status, ran.stderr.contains("absent/thing")),
            (Some(1), true),
            "{flag}: {}",
            ran.stderr
        );
    }
}

#[test]
fn only_a_question_does_without_a_configuration() {
    assert_eq!(Folder::empty().run(&["eval", "1 + 1"]).clean(), "2\n");
    for arguments in COMMANDS.iter().filter(|arguments| !["eval", "console"].contains(&arguments[0])) {
        let ran = Folder::empty().run(arguments);
        assert_eq!(
            (ran.status, ran.stderr.matches("Error:").count()),
            (Some(1), 1),
            "{arguments:?}: {}",
            ran.stderr
        );
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let without_reader = |folder: &Folder, arguments: &[&str]| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::from(folder.command(arguments).stdout(writer).output().unwrap());
        (ran.status, ran.stderr)
    };
    let sound = Folder::new("resource \"terraform_data\" \"r\" { count = 2000 }\noutput \"o\" { value = 1 }");
    let others: [&[&str]; 5] = [
        &["plan", "--json", ".", "."],
        &["graph", "--json"],
        &["graph", "--format=html"],
        &["completions", "zsh"],
        &["--help"],
    ];
    for arguments in COMMANDS.into_iter().chain(others) {
        assert_eq!(without_reader(&sound, arguments), (Some(0), String::new()), "{arguments:?}");
    }
    assert_eq!(without_reader(&Folder::new(BROKEN), &["plan", "--json"]), (Some(1), String::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let ran = Ran::from(Folder::new("").command(&["plan", "--json"]).stdout(full).output().unwrap());
    assert_eq!((ran.status, ran.stderr.starts_with("Error: Cannot write the result")), (Some(1), true));
}

#[test]
fn many_directories_give_a_line_each_in_the_order_given() {
    let names: Vec<String> = (0..30).rev().map(|number| format!("stack{number}")).collect();
    let folder = names.iter().enumerate().fold(Folder::empty(), |folder, (at, name)| {
        // The first is by far the largest, so that it is not the first to be ready.
        let count = if at == 0 { 2000 } else { at };
        folder.with(
            &format!("{name}/main.tf"),
            format!("resource \"terraform_data\" \"r\" {{ count = {count} }}"),
        )
    });
    let mut directories: Vec<&str> = names.iter().map(String::as_str).collect();
    directories.insert(3, "absent");
    let ran = folder.run(&[&["plan", "--json", "--summary", "--threads", "2"], &directories[..]].concat());
    let plans: Json = ran.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()).collect();
    assert_eq!((ran.status, ran.stderr.as_str()), (Some(1), ""));
    assert_eq!(each(&plans, "directory"), json!(directories));
    assert_eq!(each(&plans, "errored"), Json::from_iter((0..31).map(|at| at == 3)));
    assert_eq!(each(&plans, "instance_count"), Json::from_iter([2000, 1, 2, 0].into_iter().chain(3..30)));
}

#[test]
fn colour_is_for_terminals_unless_it_is_asked_for() {
    let is_coloured = |folder: Folder, flags: &[&str]| {
        let ran = folder.run(&[&["plan"], flags].concat());
        [ran.stdout, ran.stderr].map(|text| text.contains('\x1b'))
    };
    let forced = || Folder::new(BROKEN).env("CLICOLOR_FORCE", "1");
    assert_eq!(is_coloured(Folder::new(BROKEN), &[]), [false; 2]);
    assert_eq!(is_coloured(forced(), &[]), [true; 2]);
    assert_eq!(is_coloured(forced().env("NO_COLOR", "1"), &[]), [false; 2]);
    assert_eq!(is_coloured(forced(), &["--color", "never"]), [false; 2]);
    assert_eq!(is_coloured(Folder::new(BROKEN).env("NO_COLOR", "1"), &["--color", "always"]), [true; 2]);
}

#[test]
fn a_log_names_each_node_and_leaves_the_result_alone() {
    let main = "locals { first = 1 }\noutput \"o\" { value = local.first }";
    let quiet = Folder::new(main).run(&["plan"]);
    for ran in
        [Folder::new(main).run(&["-v", "plan"]), Folder::new(main).env("RUST_LOG", "debug").run(&["plan"])]
    {
        assert_eq!(ran.stdout, quiet.clean());
        assert!(ran.stderr.contains("local.first") && ran.stderr.contains("output.o"), "{}", ran.stderr);
    }
}

#[test]
fn a_trace_has_a_slice_for_each_node() {
    let folder = Folder::new("resource \"terraform_data\" \"r\" { for_each = toset([\"a\"]) }");
    folder.run(&["plan", "--trace", "trace.json"]).clean();
    let trace: Json = serde_json::from_str(&folder.read("trace.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let slice = events.iter().find(|event| event["name"] == "terraform_data.r[\"a\"]").unwrap();
    assert!(
        slice["ph"] == "X" && slice["ts"].is_number() && slice["dur"].is_number() && slice["tid"].is_u64()
    );
}

#[test]
fn each_command_has_examples_and_completions() {
    let folder = Folder::empty();
    let script = folder.run(&["completions", "bash"]);
    for name in COMMANDS.map(|arguments| arguments[0]) {
        assert!(folder.run(&[name, "--help"]).clean().contains(&format!("Examples:\n  nigari {name}")));
        assert!(script.clean().contains(&format!("nigari,{name})")), "{name}");
    }
}
