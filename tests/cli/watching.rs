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
    fn start(folder: Folder, arguments: &[&str]) -> (Watching, String) {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let mut command = folder.command(arguments);
        let process =
            command.arg("--watch").stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().try_for_each(|it| sender.send(it.unwrap()))
        });
        let watching = Watching { folder, process, lines };
        let first = watching.until("Watching.");
        (watching, first)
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
