//! `--watch`. Each test waits for the output that it expects, so none depends on how long anything takes.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::program::Folder;

/// It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watching {
    folder: Folder,
    process: Child,
    /// Of both streams.
    lines: Receiver<String>,
}

impl Watching {
    /// With all that the first round prints.
    fn start(folder: Folder, arguments: &[&str]) -> (Watching, String) {
        let watching = Watching::spawn(folder, arguments);
        let first = watching.until("Watching.");
        (watching, first)
    }

    fn spawn(folder: Folder, arguments: &[&str]) -> Watching {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let mut command = folder.command(arguments);
        let process =
            command.arg("--watch").stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().try_for_each(|it| sender.send(it.unwrap()))
        });
        Watching { folder, process, lines }
    }

    /// All that it prints up to the first line that has this text.
    #[track_caller]
    fn until(&self, wanted: &str) -> String {
        let mut printed = String::new();
        loop {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else { panic!("no {wanted:?} in:\n{printed}") };
            printed += &(line.clone() + "\n");
            if line.contains(wanted) {
                return printed;
            }
        }
    }

    /// As many editors do it: by renaming another file.
    fn save(&self, name: &str, text: &str) -> &Watching {
        let (draft, path) = (self.folder.path.join(".draft"), self.folder.path.join(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&draft, text).unwrap();
        fs::rename(draft, path).unwrap();
        self
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = (self.process.kill(), self.process.wait());
    }
}

fn things(count: usize, size: &str) -> String {
    format!(
        "resource \"x_thing\" \"a\" {{\n  count = {count}\n  size = {size}\n}}\nresource \"x_thing\" \"still\" {{}}\n"
    )
}

#[test]
fn text_shows_what_the_last_edit_has_changed() {
    let (watching, first) = Watching::start(Folder::new(things(2, "1")), &["plan"]);
    assert!(first.contains("+ x_thing.still"), "{first}");
    let printed = watching.save("main.tf", &things(1, "2")).until("Plan: 2 resources.");
    let edit =
        "main.tf ──\n\n  ~ x_thing.a[0]\n      ~ size = 1 -> 2\n\n  - x_thing.a[1]\n\nPlan: 2 resources.\n";
    assert!(printed.ends_with(edit), "{printed}");
}

#[test]
fn a_syntax_error_holds_the_changes_back() {
    let (watching, _) = Watching::start(Folder::new(things(1, "1")), &["plan"]);
    let printed = watching.save("main.tf", &things(1, "[")).until("Plan failed");
    assert!(printed.contains("main.tf:") && !printed.contains("- x_thing"), "{printed}");
    let printed = watching.save("main.tf", &things(1, "3")).until("Plan: 2 resources.");
    assert!(printed.contains("size = 1 -> 3") && !printed.contains("x_thing.still"), "{printed}");
}

#[test]
fn a_secret_that_changes_is_not_shown() {
    let (watching, _) = Watching::start(Folder::new(things(1, "sensitive(\"first-word\")")), &["plan"]);
    let printed = watching.save("main.tf", &things(1, "sensitive(\"second-word\")")).until("~ size");
    assert!(!printed.contains("-word"), "{printed}");
}

#[test]
fn it_follows_what_is_missing_and_what_is_new() {
    let main = "variable \"v\" { default = 0 }\nmodule \"m\" { source = \"./a/b\" }\noutput \"o\" {\n  value = \"${var.v}:${module.m.o}:${try(file(\"c/d\"), \"none\")}\"\n}\n";
    let (watching, _) = Watching::start(Folder::new(main), &["plan", "--json"]);
    watching.save("a/b/main.tf", "output \"o\" { value = 1 }").until("\"0:1:none\"");
    watching.save("c/d", "text").until("\"0:1:text\"");
    watching.save("x.auto.tfvars", "v = 2").until("\"2:1:text\"");
    fs::remove_dir_all(watching.folder.path.join("c")).unwrap();
    let printed = watching.until("\"2:1:none\"");
    let document: serde_json::Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    assert_eq!(document, watching.folder.run(&["plan", "--json"]).json());
}

#[test]
fn it_follows_mocks_and_a_state_even_while_they_cannot_be_read() {
    let main = "data \"x_d\" \"d\" {}\noutput \"o\" { value = data.x_d.d.v }\n";
    let arguments = ["plan", "--mock", "m.hcl", "--state", "s.json"];
    let (watching, first) = Watching::start(Folder::new(main), &arguments);
    assert!(first.contains("m.hcl"), "{first}");
    let mock = |value| format!("override_data {{\n  target = data.x_d.d\n  values = {{ v = {value} }}\n}}\n");
    watching.save("m.hcl", &mock(1)).until("s.json");
    let state = r#"{"version": 4, "serial": 1, "lineage": "l", "outputs": {}, "resources": []}"#;
    watching.save("s.json", state).until("Plan:");
    watching.save("m.hcl", &mock(2)).until("output.o = 1 -> 2");
}

#[test]
fn against_a_state_it_shows_the_actions_that_have_changed() {
    let object =
        |key| format!(r#"{{"index_key": {key}, "schema_version": 0, "attributes": {{"id": "i{key}"}}}}"#);
    let state = format!(
        r#"{{"version": 4, "serial": 1, "lineage": "l", "outputs": {{}}, "resources": [{{"mode": "managed",
        "type": "terraform_data", "name": "a", "provider": "provider[\"terraform.io/builtin/terraform\"]",
        "instances": [{}, {}]}}]}}"#,
        object(0),
        object(1)
    );
    let main = |count: usize| format!("resource \"terraform_data\" \"a\" {{\n  count = {count}\n}}\n");
    let (watching, _) =
        Watching::start(Folder::new(main(3)).with("s.json", state), &["plan", "--state", "s.json"]);
    let printed = watching.save("main.tf", &main(1)).until("1 to destroy");
    assert!(
        printed.contains("- terraform_data.a[1]  (destroyed, since its index is past the count)"),
        "{printed}"
    );
    assert!(printed.contains("a[2]  (no longer in the plan)") && !printed.contains("a[0]"), "{printed}");
    watching.save("main.tf", &main(2)).until("terraform_data.a[1]  (no change)");
}

#[test]
fn a_test_file_that_no_edit_reaches_is_not_run_again() {
    // Each run of it fails with other words.
    let assertion =
        "assert {\n    condition = output.o == \"\"\n    error_message = \"Made ${output.o}.\"\n  }";
    let main = |comment| format!("# {comment}\noutput \"o\" {{ value = uuid() }}\n");
    let folder =
        Folder::new(main(1)).with("tests/a.tftest.hcl", format!("run \"a\" {{\n  {assertion}\n}}\n"));
    let (watching, first) = Watching::start(folder.with("tests/b.tftest.hcl", "run \"b\" {}\n"), &["test"]);
    let made = |printed: &str| printed.rsplit("Made ").next().unwrap()[..36].to_owned();
    fs::write(watching.folder.path.join("tests/b.tftest.hcl"), "run \"b\" {}\nrun \"c\" {}\n").unwrap();
    assert_eq!(made(&watching.until("2 passed, 1 failed")), made(&first));
    watching.save("main.tf", &main(2)).until("main.tf ──");
    assert_ne!(made(&watching.until("2 passed, 1 failed")), made(&first));
}

#[test]
fn with_many_stacks_it_shows_those_that_an_edit_reaches() {
    let folder = Folder::empty().with("a/main.tf", things(1, "1")).with("b/main.tf", things(1, "1"));
    let (watching, _) = Watching::start(folder, &["validate", "--recursive"]);
    let printed = watching.save("b/main.tf", &things(1, "var.none")).until("In all:");
    assert!(printed.contains("b is not valid") && !printed.contains("a is valid"), "{printed}");
    watching.save("c/d/main.tf", &things(1, "1")).until("c/d is valid");
    fs::remove_dir_all(watching.folder.path.join("b")).unwrap();
    watching.until("In all: 2 stacks.");
}

#[test]
fn a_diff_follows_both_sides() {
    let folder = Folder::empty().with("old/main.tf", things(1, "1")).with("new/main.tf", things(1, "2"));
    let (watching, _) = Watching::start(folder, &["diff", "old", "new"]);
    watching.save("new/main.tf", &things(1, "3")).until("1 -> 3");
    watching.save("old/main.tf", &things(1, "4")).until("4 -> 3");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it() {
    let (mut watching, _) = Watching::start(Folder::new(things(1, "1")), &["validate"]);
    assert!(crate::signals::send("INT", &watching.process.id().to_string()));
    assert_eq!(watching.process.wait().unwrap().code(), Some(130));
}

#[test]
fn a_diff_shows_what_the_last_edit_has_changed() {
    let other = |size| format!("resource \"x_thing\" \"other\" {{ size = {size} }}");
    let folder = Folder::empty().with("old/main.tf", things(1, "1")).with("old/other.tf", other(1));
    let folder = folder.with("new/main.tf", things(1, "2")).with("new/other.tf", other(7));
    let (watching, first) = Watching::start(folder, &["diff", "old", "new"]);
    assert!(first.contains("1 -> 7"), "{first}");
    let printed = watching.save("new/main.tf", &things(1, "[")).until("Diff failed");
    assert!(!printed.contains("x_thing.other"), "{printed}");
    let printed = watching.save("new/main.tf", &things(1, "3")).until("Diff: 2 changed.");
    assert!(printed.contains("1 -> 3") && !printed.contains("x_thing.other"), "{printed}");
    let printed = watching.save("new/main.tf", &things(1, "1")).until("Diff:");
    assert!(
        printed.ends_with("──\n\n  = x_thing.a[0]  (no longer differs)\n\nDiff: 1 changed.\n"),
        "{printed}"
    );
}

#[test]
fn a_test_shows_the_runs_that_fail_or_have_changed() {
    let run = |name, condition| {
        format!(
            "run \"{name}\" {{\n  assert {{\n    condition = {condition}\n    error_message = \"No.\"\n  }}\n}}\n"
        )
    };
    let (loose, exact) = (run("loose", "output.o > 0"), run("exact", "output.o == 1"));
    let folder = Folder::new("output \"o\" { value = 1 }").with("a.tftest.hcl", loose.clone() + &exact);
    let (watching, _) = Watching::start(folder, &["test"]);
    let printed =
        watching.save("main.tf", "output \"o\" { value = 2 }").until("Failure! 1 passed, 1 failed.");
    assert!(printed.contains("\"exact\"... fail") && !printed.contains("loose"), "{printed}");
    let printed = watching.save("a.tftest.hcl", &loose).until("Success!");
    let expected =
        "a.tftest.hcl: run \"exact\" is gone.\nAs before: 1 run.\n\nSuccess! 1 passed, 0 failed.\n";
    assert!(printed.ends_with(expected), "{printed}");
}

/// An expression, and the flags with which it would take days.
fn endless() -> (String, [String; 3]) {
    let loops = ["a", "b", "c", "d"].iter().fold("a * b * c * d".to_owned(), |inner, name| {
        format!("sum([for {name} in range(1000) : {inner}])")
    });
    let limits =
        ["total-work", "total-memory", "iterations"].map(|name| format!("--limit={name}={}", 1_u64 << 60));
    (loops, limits)
}

#[test]
fn an_edit_cuts_a_test_short_and_leaves_no_result_of_it() {
    let (loops, limits) = endless();
    let test =
        "run \"a\" {\n  assert {\n    condition = output.o == 1\n    error_message = \"No.\"\n  }\n}\n";
    let folder = Folder::new(format!("output \"o\" {{ value = {loops} }}")).with("a.tftest.hcl", test);
    let watching = Watching::spawn(folder, &["test", "-vv", &limits[0], &limits[1], &limits[2]]);
    // The log tells that the run has begun its root module.
    watching.until("node{address=}");
    let printed = watching.save("main.tf", "output \"o\" { value = 1 }").until("Watching.");
    assert!(printed.contains("Success! 1 passed") && !printed.contains("Failure"), "{printed}");
}

#[test]
fn an_edit_cuts_a_round_short() {
    let (loops, limits) = endless();
    let folder = Folder::empty().with("a/main.tf", things(1, "1")).with("b/main.tf", things(1, &loops));
    let arguments = ["plan", "a", "b", "--threads=2", &limits[0], &limits[1], &limits[2]];
    let watching = Watching::spawn(folder, &arguments);
    watching.until("Plan: 2 resources.");
    let printed = watching.save("b/main.tf", &things(1, "5")).until("Watching.");
    assert!(printed.contains("size = 5") && !printed.contains("── a ──"), "{printed}");
}

#[test]
fn its_own_folder_may_be_deleted_and_made_again() {
    let folder = Folder::empty().with("a/main.tf", things(1, "1"));
    let (watching, _) = Watching::start(folder, &["--chdir", "a", "plan", "--recursive"]);
    for size in ["222", "333"] {
        fs::remove_dir_all(watching.folder.path.join("a")).unwrap();
        watching.save("a/main.tf", &things(1, size)).until(size);
    }
}

#[cfg(unix)]
#[test]
fn it_follows_links_and_what_they_lead_to() {
    let main = "module \"m\" { source = \"./lib/m\" }\noutput \"o\" { value = \"${module.m.o}:${try(file(\"f\"), 0)}\" }";
    let output = |value| format!("output \"o\" {{ value = {value} }}");
    let folder = Folder::new(main).with("one/main.tf", output(1)).with("two/main.tf", output(2));
    let (folder, link) = (folder.with("lib/.keep", ""), |target: &str, path: std::path::PathBuf| {
        let draft = path.with_file_name(".link");
        std::os::unix::fs::symlink(target, &draft).and_then(|()| fs::rename(draft, path)).unwrap()
    });
    link("../one", folder.path.join("lib/m"));
    link("far/f", folder.path.join("f"));
    let (watching, _) = Watching::start(folder, &["plan", "--json"]);
    watching.save("one/main.tf", &output(3)).until("\"3:0\"");
    link("../two", watching.folder.path.join("lib/m"));
    watching.until("\"2:0\"");
    watching.save("far/f", "a").until("\"2:a\"");
    fs::remove_file(watching.folder.path.join("far/f")).unwrap();
    watching.until("\"2:0\"");
    watching.save("far/f", "b").until("\"2:b\"");
}
