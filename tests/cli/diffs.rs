//! `nigari diff` of two folders, and its formats. What differs is the library's matter, and is tested there.

use serde_json::{Value as Json, json};

use crate::program::{Folder, each};

fn sides(before: &str, after: &str) -> Folder {
    Folder::empty().with("old/main.tf", before).with("new/main.tf", after)
}

fn with_input(input: &str) -> String {
    format!("resource \"a_b\" \"c\" {{\n input = {input}\n}}\n")
}

#[test]
fn each_status_has_its_text() {
    let before = r#"
        variable "unset" {}
        provider "a" { region = "eu" }
        resource "b_x" "base" { size = 1 }
        resource "b_x" "near" { of = b_x.base.id }
        resource "b_x" "far" { of = "${b_x.near.id}-${var.unset}" }
        resource "b_x" "gone" { tags = { a = 1 } }
        resource "b_x" "kept" { size = 2 }
        resource "b_x" "old" { size = 3 }
        resource "b_x" "each" { for_each = toset([var.unset, "a"]) }
        resource "b_x" "secret" { password = "first" }
        resource "b_x" "many" {
          count = 3
          size  = 5
        }
        resource "b_x" "script" { text = "one\ntwo\nthree\n" }
        module "far" { source = "example.com/a/b/c" }
        output "o" { value = 1 }"#;
    let after = r#"
        variable "unset" {}
        provider "a" { region = "us" }
        resource "b_x" "base" { size = 10 }
        resource "b_x" "near" { of = b_x.base.id }
        resource "b_x" "far" { of = "${b_x.near.id}-${var.unset}" }
        resource "b_x" "fresh" { list = [b_x.base.id, "b"] }
        removed {
          from = b_x.kept
          lifecycle { destroy = false }
        }
        resource "b_x" "renamed" { size = 3 }
        moved {
          from = b_x.old
          to   = b_x.renamed
        }
        resource "b_x" "each" { for_each = toset([var.unset, "a", "b"]) }
        resource "b_x" "secret" { password = "second" }
        resource "b_x" "many" {
          count = 3
          size  = 6
        }
        resource "b_x" "script" { text = "one\n2\nthree\n" }
        module "far" {
          source = "example.com/a/b/c"
          size   = 4
        }
        output "o" { value = 2 }"#;
    let folder = sides(before, after);
    insta::assert_snapshot!("text", folder.run(&["diff", "old", "new"]).transcript());
    insta::assert_snapshot!(
        "markdown",
        folder.run(&["diff", "old", "new", "--format", "markdown"]).transcript()
    );
}

#[test]
fn the_exit_status_is_gits_on_request() {
    let statuses = |before, after, more: &[&str]| {
        let folder = sides(&with_input(before), &with_input(after));
        [&[][..], &["--exit-code"]]
            .map(|flag| folder.run(&[&["diff", "old", "new"], flag, more].concat()).status.unwrap())
    };
    for format in ["--format=text", "--json", "--format=markdown", "--format=html", "--name-only"] {
        assert_eq!(statuses("0", "0.0", &[format]), [0, 0]);
        assert_eq!(statuses("0", "1", &[format]), [0, 1]);
        assert_eq!(statuses("local.absent", "1", &[format]), [1, 2]);
    }
    assert_eq!(statuses("0", "0", &["--mock", "absent"]), [1, 2]);
    for flag in ["--base=HEAD", "--head=HEAD", "--merge-base"] {
        assert_eq!(statuses("0", "0", &[flag]), [2, 2]);
    }
    assert_eq!(Folder::new("").run(&["diff", "--exit-code", "misspelt", "."]).status, Some(2));
}

#[test]
fn an_error_on_either_side_is_never_no_changes() {
    let (sound, broken) = (with_input("1"), with_input("1") + "locals { a = 1 + [] }");
    for (before, after) in [(&sound, &broken), (&broken, &sound), (&broken, &broken)] {
        let folder = sides(before, after);
        for format in ["text", "markdown", "html"] {
            let ran = folder.run(&["diff", "old", "new", "--format", format]);
            assert!(ran.stdout.contains("Errors may hide changes") && !ran.stdout.contains("no changes"));
            assert_eq!(ran.stderr.matches("Error:").count(), 1);
            assert_eq!(ran.stderr.contains("before the change"), after == &sound);
        }
        assert_eq!(folder.run(&["diff", "old", "new", "--name-only"]).stdout, "new\n");
    }
}

#[test]
fn both_sides_have_the_same_paths_and_their_own_files() {
    let main = r#"
        variable "size" {}
        module "m" { source = "../m" }
        resource "a_b" "paths" { all = [path.cwd, path.module, abspath(path.root), abspath("../m")] }
        resource "a_b" "absolute" { text = file(abspath("../text")) }
        resource "a_b" "sized" { size = var.size }"#;
    for (old, new) in [("old/", "new/"), ("deep/old/", "")] {
        let mut folder = Folder::empty();
        for (top, value) in [(old, "1"), (new, "2")] {
            folder = folder.with(&format!("{top}s/main.tf"), main).with(&format!("{top}text"), value);
            folder = folder.with(&format!("{top}s/x.tfvars"), format!("size = {value}"));
            folder = folder.with(&format!("{top}m/main.tf"), with_input(value));
        }
        let [before, after, file] = [format!("{old}s"), format!("{new}s"), format!("{new}s/x.tfvars")];
        let diff = folder.run(&["diff", "--json", &before, &after, "--var-file", &file]).json();
        assert_eq!(
            each(&diff["instances"], "address"),
            json!(["a_b.absolute", "a_b.sized", "module.m.a_b.c"]),
            "{diff}"
        );
    }
}

#[test]
fn a_folder_may_lie_inside_the_other() {
    let folder = Folder::new(with_input("1")).with("inner/main.tf", with_input("2"));
    for (sides, expected) in
        [(["inner", "."], "2 -> 1"), ([".", "inner"], "1 -> 2"), ([".", "."], "no changes")]
    {
        assert!(folder.run(&[&["diff"][..], &sides].concat()).clean().contains(expected), "{sides:?}");
    }
}

#[test]
fn a_changed_secret_is_listed_and_never_shown() {
    let ways = [
        "variable \"v\" {\n default = SECRET\n sensitive = true\n}\nresource \"a_b\" \"c\" { input = var.v }",
        "resource \"a_b\" \"c\" { password = SECRET }",
        "resource \"a_b\" \"c\" { input = { a = [sensitive(SECRET)] } }",
        "resource \"a_b\" \"c\" { input = sensitive({ (SECRET) = 1 }) }",
        "resource \"a_b\" \"c\" { input = jsonencode({ a = sensitive(SECRET), b = a_b.d.id }) }",
        "resource \"a_b\" \"c\" { input = \"${a_b.d.id}:${sensitive(SECRET)}\" }",
        "resource \"a_b\" \"c\" { token = \"${a_b.d.id}:${SECRET}\" }",
        "resource \"a_b\" \"c\" { input = [for it in a_b.d.list : \"${it}${sensitive(SECRET)}\"] }",
        "resource \"a_b\" \"c\" { count = a_b.d.name == sensitive(SECRET) ? 1 : 0 }",
        "provider \"a\" { api_key = SECRET }",
        "terraform {\n backend \"s3\" { secret_key = SECRET }\n}",
        "module \"m\" {\n source = \"example.com/a/b/c\"\n password = SECRET\n}",
        "module \"m\" { source = \"git::https://me:WORD@example.com/r.git\" }",
        "output \"o\" {\n value = SECRET\n sensitive = true\n}",
    ];
    let text = |way: &str, secret| {
        format!("resource \"a_b\" \"d\" {{}}\n{}", way.replace("SECRET", "\"WORD\"").replace("WORD", secret))
    };
    let mut pairs = Vec::from_iter(ways.map(|way| [text(way, "hunter1"), text(way, "hunter2")]));
    pairs.extend(ways.map(|way| [text("", ""), text(way, "hunter2")]));
    pairs.extend(ways.map(|way| [text(way, "hunter1"), text("", "")]));
    let (open, marked) = (with_input("\"hunter1\""), with_input("sensitive(\"hunter2\")"));
    pairs.extend([[open.clone(), marked.clone()], [marked, open]]);
    let mut folder = Folder::empty();
    for (number, [before, after]) in pairs.iter().enumerate() {
        folder = folder
            .with(&format!("old/{number}/main.tf"), before)
            .with(&format!("new/{number}/main.tf"), after);
    }
    for format in ["text", "json", "markdown", "html"] {
        let ran =
            folder.run(&["diff", "-r", "old", "new", "--format", format, "-vv", "--trace", "trace.json"]);
        let shown = ran.transcript() + &folder.read("trace.json");
        assert_eq!(shown.split(['\n', '{']).find(|part| part.contains("hunter")), None, "{format}");
    }
    let lines = folder.run(&["diff", "-r", "old", "new", "--json"]).stdout;
    assert_eq!(lines.lines().count(), pairs.len());
    for line in lines.lines() {
        assert_eq!(serde_json::from_str::<Json>(line).unwrap()["unchanged"], false, "{line}");
    }
}

#[test]
fn users_text_stays_text() {
    let text = r"\n```\n</details><img src=x> @all [a](b) \u001b[2J\r```";
    let main = format!(
        "resource \"a_b\" \"c\" {{\n for_each = toset([\"{text}\"])\n input = {{ (each.key) = \"{text}\\n\" }}\n}}\n\
         output \"o\" {{\n value = 1\n precondition {{\n condition = path.root == \"\"\n error_message = \"{text}\"\n }}\n}}"
    );
    let folder = Folder::empty().with("old/README", "").with("new/<img src=x> @all\n*a*/main.tf", main);
    let ran = folder.run(&["diff", "-r", "old", "new", "--format", "markdown"]);
    let is_fence = |line: &&str| line.trim_start().starts_with("```") && !line.starts_with("    ");
    let lines = Vec::from_iter(ran.stdout.lines());
    let [before, inside, after] = lines.split(is_fence).collect::<Vec<_>>()[..] else {
        panic!("{}", ran.stdout)
    };
    assert!(inside.iter().filter(|line| line.contains("@all")).count() >= 3);
    let outside = [before, after].concat().join("\n");
    assert!(
        outside.contains(r"<summary><code>new/&lt;img src=x&gt; @all\u000a*a* (new)</code>"),
        "{outside}"
    );
    assert_eq!((outside.matches("@all").count(), outside.matches("</details>").count()), (1, 1));
    for flag in ["--format=text", "--format=markdown", "--name-only"] {
        assert!(!folder.run(&["diff", "-r", "old", "new", flag]).transcript().contains(['\u{1b}', '\r']));
    }
}

#[test]
fn a_comment_fits_and_says_what_it_leaves_out() {
    let many = |input| format!("resource \"a_b\" \"c\" {{\n count = 5000\n input = \"{input}\"\n}}\n");
    let folder = sides(&(many("a") + "resource \"z_z\" \"last\" {}"), &many("b"));
    let ran = folder.run(&["diff", "old", "new", "--format", "markdown"]);
    let comment = ran.clean();
    assert!((60_000..65_536).contains(&comment.len()));
    assert!(comment.contains("1 removed, 5000 changed") && comment.contains("- z_z.last"));
    let shown = comment.matches("~ a_b.c[").count();
    assert!(comment.ends_with(&format!("# … {} more items\n```\n\n</details>\n\n", 5000 - shown)));
}

#[test]
fn a_key_in_json_text_hides_its_value_in_every_format() {
    let side = |secret: &str| {
        let text = r#"
            resource "a_b" "first" { n = length("SECRET") }
            locals { text = jsonencode({ password = "SECRET", user = "me" }) }
            resource "a_b" "edited" {
              whole    = local.text
              template = "${local.text}-${a_b.first.id}"
              twice    = jsonencode({ inner = local.text })
              short    = [jsonencode({ token = "SECRET" })]
              named    = jsonencode([{ name = "DB_PASSWORD", value = "SECRET" }])
            }
            resource "a_b" "affected" { both = [a_b.first.id, jsonencode({ token = "hunter0" })] }"#;
        text.replace("SECRET", secret)
    };
    let folder = sides(&side("hunter1"), &side("hunter22"));
    let diffs =
        ["text", "json", "markdown", "html"].map(|format| vec!["diff", "old", "new", "--format", format]);
    for arguments in diffs.into_iter().chain([vec!["plan", "new"]]) {
        let shown = folder.run(&arguments).stdout;
        assert!(
            shown.contains("twice") && shown.contains("(hidden)") && !shown.contains("hunter"),
            "{shown}"
        );
    }
}
