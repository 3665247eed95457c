//! `nigari diff --base`, and which stacks it evaluates.

use std::process::Command;

use serde_json::{Value as Json, json};

use crate::program::{Folder, each};

fn git(folder: Folder, line: &str) -> Folder {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(&folder.path);
    let output = command
        .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(line.split(' '))
        .output();
    assert!(output.as_ref().unwrap().status.success(), "{line}: {output:?}");
    folder
}

fn commit(folder: Folder) -> Folder {
    git(git(folder, "add -A"), "commit -q -m change")
}

fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = git(Folder::empty().env("PATH", &std::env::var("PATH").unwrap()), "init -q -b main");
    commit(files.iter().fold(folder, |folder, (name, text)| folder.with(name, text)))
}

/// For each stack that was not skipped: its name, its status, and how many instances differ.
fn evaluated(folder: &Folder, flags: &[&str]) -> Vec<String> {
    let ran = folder.run(&[&["diff", "--json"], flags].concat());
    let stacks = ran.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    let shown = |it: Json| {
        let [name, status] =
            [it.get("stack").unwrap_or(&it["directory"]), &it["stack_status"]].map(|it| it.as_str().unwrap());
        format!("{name} {status} {}", it["instances"].as_array().unwrap().len())
    };
    assert_eq!(ran.status, Some(0), "{}", ran.transcript());
    stacks.filter(|it| it["stack_status"] != "skipped").map(shown).collect()
}

const SIZED: &str = "variable \"size\" {}\nresource \"a_b\" \"c\" { size = var.size }";
const RECURSIVE: &[&str] = &["--base", "HEAD", "--recursive"];

#[test]
fn only_the_stacks_that_read_a_changed_file_are_evaluated() {
    let manifest = "version = 1\nstack \"s\" {\n for_each = toset([\"a\", \"b\"])\n directory = \"named\"\n \
                    var_files = [\"values/${each.key}.tfvars\"]\n}";
    let files = [
        ("broken/main.tf", "locals { a = 1 + [] }"),
        ("caller/main.tf", "module \"m\" { source = \"../modules/m\" }"),
        ("modules/m/main.tf", "resource \"a_b\" \"c\" { text = templatefile(\"${path.module}/../t\", {}) }"),
        ("modules/t", "1"),
        ("looker/main.tf", "resource \"a_b\" \"c\" { count = fileexists(\"../data/flag\") ? 1 : 0 }"),
        ("lister/main.tf", "resource \"a_b\" \"c\" { for_each = fileset(\"../pages\", \"**\") }"),
        ("pages/a", ""),
        (
            "late/main.tf",
            "variable \"v\" {}\nresource \"a_b\" \"c\" { all = [for it in var.v : file(\"../data/late\")] }",
        ),
        ("data/late", "1"),
        ("named/main.tf", SIZED),
        ("values/a.tfvars", "size = 1"),
        ("values/b.tfvars", "size = 1"),
        ("nigari.hcl", manifest),
    ];
    let lock = "provider \"registry.opentofu.org/hashicorp/a\" { version = \"1.0.0\" }";
    let mut folder = repository(&files);
    for (name, text, expected) in [
        ("README", "", &[][..]),
        ("modules/t", "2", &["caller compared 1"]),
        ("modules/m/new.tf", "resource \"a_b\" \"new\" {}", &["caller compared 1"]),
        ("data/flag", "", &["looker compared 1"]),
        ("data/late", "2", &["late compared 1"]),
        ("pages/deep/b", "", &["lister compared 1"]),
        ("values/b.tfvars", "size = 2", &["s[\"b\"] compared 1"]),
        ("named/.terraform.lock.hcl", lock, &["s[\"a\"] compared 0", "s[\"b\"] compared 0"]),
        ("fresh/main.tf", SIZED, &["fresh added 1"]),
    ] {
        folder = folder.with(name, text);
        assert_eq!(evaluated(&folder, RECURSIVE), expected, "{name}");
        folder = commit(folder);
        assert_eq!(evaluated(&folder, &["--base", "HEAD~", "--head", "HEAD", "-r"]), expected, "{name}");
    }
    folder = git(folder, "rm -q -r fresh pages/a");
    assert_eq!(evaluated(&folder, RECURSIVE), ["fresh removed 1", "lister compared 1"]);
    assert_eq!(evaluated(&folder, &["--base", "HEAD", "fresh"]), ["fresh removed 1"]);
    assert_eq!(evaluated(&folder, &["--base", "HEAD", "--stack", "fresh"]), ["fresh removed 1"]);
    assert_eq!(evaluated(&folder, &["-C", "lister", "--base", "HEAD"]), [". compared 1"]);
    insta::assert_snapshot!("recursive", folder.run(&[&["diff"], RECURSIVE].concat()).transcript());
    assert_eq!(folder.run(&[&["diff", "--name-only"], RECURSIVE].concat()).clean(), "fresh\nlister\n");
    let matrix = folder.run(&[&["diff", "--name-only", "--json"], RECURSIVE].concat()).json();
    assert_eq!(each(&matrix["stacks"], "directory"), json!(["fresh", "lister"]));
    assert_eq!(folder.run(&[&["diff", "--json"], RECURSIVE].concat()).stdout.lines().count(), 8);
}

#[test]
fn each_side_has_its_own_variable_files_but_for_ignored_ones() {
    let main =
        format!("{SIZED}\nvariable \"own\" {{}}\nresource \"a_b\" \"d\" {{ own = [var.own, path.cwd] }}");
    let folder = repository(&[("main.tf", &main), ("x.tfvars", "size = 1"), (".gitignore", "*.auto.tfvars")]);
    let folder = folder.with("x.tfvars", "size = 2").with("local.auto.tfvars", "own = 1");
    let text = "  ~ a_b.c  (changed)\n      ~ size = 1 -> 2\n\nDiff: 1 changed.\n";
    assert_eq!(folder.run(&["diff", "--base", "HEAD", "--var-file", "x.tfvars"]).clean(), text);
}

#[test]
fn an_edit_to_a_variable_file_that_nothing_reads_is_a_warning() {
    let mut folder = repository(&[("s/main.tf", SIZED), ("live.tfvars", "size = 1")]);
    let warns = |folder: &Folder, more: &[&str]| {
        let ran = folder.run(&[&["diff", "--format", "markdown"], RECURSIVE, more].concat());
        [ran.stdout, ran.stderr].map(|it| it.contains("live.tfvars differs"))
    };
    folder = folder.with("live.tfvars", "size    = 1 # the same");
    assert_eq!(warns(&folder, &[]), [false; 2]);
    folder = folder.with("live.tfvars", "size = 2");
    assert_eq!(warns(&folder, &[]), [true; 2]);
    assert_eq!(warns(&folder, &["--var-file", "live.tfvars"]), [false; 2]);
}

#[test]
fn one_installed_copy_does_not_hide_a_change_of_version() {
    let call =
        |version| format!("module \"m\" {{\n source = \"example.com/a/b/c\"\n version = \"{version}\"\n}}");
    let installed = r#"{"Modules": [{"Key": "m", "Source": "example.com/a/b/c", "Version": "2.0.0", "Dir": ".terraform/modules/m"}]}"#;
    for (before, after, calls) in
        [("2.0.0", "2.0.0", 0), ("1.0.0", "2.0.0", 1), ("2.0.0", "3.0.0", 1), ("~> 2.0", ">= 2.0", 1)]
    {
        let folder = repository(&[("main.tf", &call(before))]).with("main.tf", call(after));
        let folder = folder.with(".terraform/modules/modules.json", installed);
        let folder = folder.with(".terraform/modules/m/main.tf", "resource \"a_b\" \"c\" {}");
        let diff = folder.run(&["diff", "--base", "HEAD", "--json"]).json();
        assert_eq!(each(&diff["modules"], "status"), json!(vec!["changed"; calls]), "{diff}");
        assert!(
            each(&diff["instances"], "status").as_array().unwrap().iter().all(|it| it == "changed"),
            "{diff}"
        );
    }
}

#[test]
fn the_merge_base_leaves_out_what_the_base_gained() {
    let folder = repository(&[("a/main.tf", SIZED)]);
    let folder = commit(git(folder, "branch topic").with("b/main.tf", SIZED));
    let folder = commit(git(folder, "switch -q topic").with("c/main.tf", SIZED));
    assert_eq!(evaluated(&folder, &["-r", "--base", "main"]), ["b removed 1", "c added 1"]);
    assert_eq!(evaluated(&folder, &["-r", "--base", "main", "--merge-base"]), ["c added 1"]);
    let ran = folder.run(&["diff", "--base=--output=x", "--exit-code"]);
    assert!(ran.status == Some(2) && ran.stderr.contains("Unknown revision"));
}

#[cfg(unix)]
#[test]
fn a_revision_reads_no_more_of_the_machine_than_the_work_tree_does() {
    let outside = Folder::empty().with("private", "hunter2");
    let reads = |path: &str| format!("resource \"a_b\" \"c\" {{ text = file(\"{path}\") }}");
    let folder = repository(&[("s/main.tf", ""), ("beside", "hunter2")]);
    std::os::unix::fs::symlink(outside.path.join("private"), folder.path.join("s/link")).unwrap();
    let mut folder = git(folder, "config test.token hunter2");
    let absolute = outside.path.join("private").display().to_string();
    for (path, flags) in
        [(&*absolute, &[][..]), ("link", &[]), ("../.git/config", &[]), ("../beside", &["--confine", "s"])]
    {
        folder = commit(commit(folder.with("s/main.tf", reads(path))).with("s/main.tf", ""));
        for sides in [["HEAD~", "HEAD"], ["HEAD", "HEAD~"]] {
            let ran =
                folder.run(&[&["diff", "-r", "s", "--base", sides[0], "--head", sides[1]], flags].concat());
            assert!(
                ran.stdout.contains("a_b.c") && !ran.transcript().contains("hunter2"),
                "{}",
                ran.transcript()
            );
        }
    }
}

#[test]
fn a_file_that_the_clone_lacks_is_told_by_its_id() {
    let main = "data \"archive_file\" \"a\" { source_file = \"code\" }";
    let mut folder = repository(&[("s/main.tf", main), ("s/code", "1\n")]);
    for (name, text) in [("README", ""), ("s/empty.tf", ""), ("s/code", "2\n")] {
        folder = commit(folder.with(name, text));
    }
    for blob in ["d0/0491fd7e5bb6fa28c517a0bb32b8b506539d4d", "0c/fbf08886fca9a91cb753ec8734c84fcbe52c9f"] {
        std::fs::remove_file(folder.path.join(".git/objects").join(blob)).unwrap();
    }
    std::fs::remove_file(folder.path.join("s/code")).unwrap();
    let between = |base, head| evaluated(&folder, &["-r", "--base", base, "--head", head]);
    assert_eq!(between("HEAD~3", "HEAD~2"), [""; 0]);
    assert_eq!(between("HEAD~2", "HEAD~1"), ["s compared 0"]);
    assert_eq!(between("HEAD~1", "HEAD"), ["s compared 1"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_to_another_module_is_a_change() {
    let module = |size| format!("resource \"a_b\" \"c\" {{ size = {size} }}");
    let copy = |mut folder: Folder, top: &str, targets: [&str; 2]| {
        folder = folder
            .with(&format!("{top}/.v1/main.tf"), module(1))
            .with(&format!("{top}/.v2/main.tf"), module(2));
        for (stack, target) in ["s", "t"].into_iter().zip(targets) {
            folder = folder.with(&format!("{top}/{stack}/main.tf"), "module \"m\" { source = \"./m\" }");
            let link = folder.path.join(top).join(stack).join("m");
            _ = std::fs::remove_file(&link);
            std::os::unix::fs::symlink(target, link).unwrap();
        }
        folder
    };
    let (earlier, later) = (["../.v1"; 2], ["../.v2", "../.v1"]);
    let folder = copy(commit(copy(repository(&[("README", "")]), "new", earlier)), "new", later);
    assert_eq!(evaluated(&folder, RECURSIVE), ["new/s compared 1"]);
    assert_eq!(evaluated(&copy(folder, "old", earlier), &["-r", "old", "new"]), ["new/s compared 1"]);
}
