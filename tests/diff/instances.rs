//! The status of each instance, and how a difference spreads.

use std::io::{self, Read};
use std::path::Path;

use nigari::diff::Status;
use nigari::{FileKind, Files, MemoryFiles, Options};

use crate::support::{ENGINE, changes, check, edited, listed, side, sides};

#[test]
fn each_status_has_its_meaning() {
    let diff = edited(
        r#"
        resource "t_a" "‹removed›added»" { a = ‹1›2» }
        resource "t_a" "‹old›new»" {}
        resource "t_a" "changed" { a = ‹1›2» }
        resource "t_a" "near" { a = t_a.changed.id }
        resource "t_a" "far" { a = "${t_a.near.id}-${t_a.‹old›new».id}" }
        resource "t_a" "same" { a = t_a.‹old›new».id }
        ‹resource "t_a" "forgotten" {}›removed {
          from = t_a.forgotten
          lifecycle { destroy = false }
        }
        moved {
          from = t_a.old
          to   = t_a.new
        }»
        "#,
    );
    let expected = [
        "added t_a.added",
        "changed t_a.changed",
        "affected t_a.far",
        "forgotten t_a.forgotten",
        "affected t_a.near",
        "moved t_a.new",
        "removed t_a.removed",
    ];
    assert_eq!(listed(&diff), expected);
    assert_eq!(diff.entries()[2].chain(), ["t_a.near", "t_a.changed"]);
    assert_eq!(diff.entries()[5].previous_address(), Some("t_a.old"));
    assert_eq!(changes(&diff, "t_a.near"), ["a: t_a.changed.id -> t_a.changed.id"]);
}

#[test]
fn a_long_chain_keeps_its_ends() {
    let links: String =
        (1..20).map(|at| format!("resource \"t_a\" \"r{at}\" {{ a = t_a.r{}.id }}\n", at - 1)).collect();
    let diff = edited(&format!("resource \"t_a\" \"r0\" {{ a = ‹1›2» }}\n{links}"));
    let last = diff.entries().iter().find(|entry| entry.address() == "t_a.r19").unwrap();
    assert_eq!((last.chain_length(), last.chain().len()), (19, 8));
    assert_eq!([&last.chain()[0], &last.chain()[7]], ["t_a.r18", "t_a.r0"]);
}

#[test]
fn readers_follow_an_implied_move_and_a_move_of_a_module() {
    let text = r#"
        resource "t_a" "x" { ‹›count = 1» }
        module "‹m›n»" { source = "./m" }
        resource "t_a" "r" { a = [t_a.x‹›[0]».id, module.‹m›n».id] }
        ‹›moved {
          from = module.m
          to   = module.n
        }»
        -- m/main.tf --
        data "t_d" "d" { a = path.module }
        resource "t_a" "y" { a = data.t_d.d.id }
        output "id" { value = t_a.y.id }
    "#;
    check(text, &["moved t_a.x[0]", "moved module.n.t_a.y"]);
}

#[test]
fn a_placeholder_is_told_by_what_decides_its_keys_and_by_its_arguments() {
    let with = |keys: &str, argument: &str| {
        format!(
            "variable \"u\" {{}}\nresource \"t_a\" \"r\" {{\nfor_each = {keys}\na = {argument}\n}}\n\
             output \"o\" {{ value = t_a.r[\"k\"].id }}"
        )
    };
    let both = ["changed t_a.r[*]", "affected output.o"];
    let diff = edited(&with("toset(concat([\"a\"‹›, \"b\"»], var.u))", "each.key"));
    assert_eq!(listed(&diff), both);
    let keys = r#"(for_each): toset(concat(["a"], var.u)) -> toset(concat(["a", "b"], var.u))"#;
    assert_eq!(changes(&diff, "t_a.r[*]"), [keys]);
    check(&with("var.u", "each.‹key›value»"), &both);
    check(&with("‹var.u›[var.u][0]»", "each.value.a"), &[]);
}

#[test]
fn the_placeholders_of_a_module_and_of_a_resource_in_it_are_told_apart() {
    let with = |keys: &str, argument: &str, output: &str| {
        format!(
            "variable \"u\" {{}}\nmodule \"m\" {{\nsource = \"./m\"\nfor_each = {keys}\nkey = each.key\nu = var.u\n}}\n\
             output \"o\" {{ value = module.m[\"k\"].o }}\n-- m/main.tf --\nvariable \"key\" {{}}\nvariable \"u\" {{}}\n\
             resource \"t_a\" \"r\" {{\nfor_each = var.u\na = {argument}\n}}\noutput \"o\" {{ value = {output} }}"
        )
    };
    check(&with("var.u", "‹var›each».key", "1"), &["changed module.m[*].t_a.r[*]"]);
    check(&with("var.u.‹a›b»", "1", "1"), &["changed module.m[*].t_a.r[*]", "changed output.o"]);
    check(&with("var.u", "1", "\"${var.key}‹a›b»\""), &["changed output.o"]);
}

#[test]
fn what_a_placeholder_may_cover_is_not_taken_for_gone() {
    let text = "variable \"u\" {}\nresource \"t_a\" \"r\" { for_each = ‹{ a = 1 }›var.u» }";
    check(text, &["changed t_a.r[\"a\"]", "changed t_a.r[*]"]);
}

#[test]
fn nor_is_what_lies_in_a_module_that_cannot_be_read() {
    let text =
        "module \"m\" { source = \"‹./m›example.test/a/b/c»\" }\n-- m/main.tf --\nresource \"t_a\" \"r\" {}";
    check(text, &["changed module.m.t_a.r", "changed module.m"]);
}

#[test]
fn a_data_source_is_told_by_what_it_reads() {
    let with =
        |data: &str, name: &str| format!("{data}\nresource \"t_a\" \"r\" {{ a = data.t_d.{name}.id }}");
    check(&with("data \"t_d\" \"d\" { a = ‹1›2» }", "d"), &["changed data.t_d.d", "affected t_a.r"]);
    check(&with("data \"t_d\" \"‹d›e»\" { a = 1 }", "‹d›e»"), &[]);
    let both = ["removed data.t_d.d", "added data.t_d.e", "changed t_a.r"];
    check(&with("data \"t_d\" \"‹d›e»\" { a = ‹1›2» }", "‹d›e»"), &both);
    let renamed = "resource \"t_a\" \"x\" { a = ‹1›2» }\ndata \"t_d\" \"‹d›e»\" { a = t_a.x.id }";
    check(&with(renamed, "‹d›e»"), &["affected data.t_d.e", "affected t_a.r", "changed t_a.x"]);
}

#[test]
fn a_read_that_waits_for_a_change_affects_its_readers_even_if_its_result_is_known() {
    let text = r#"
        resource "t_a" "x" { a = ‹1›2» }
        data "aws_iam_policy_document" "d" {
          statement { actions = ["s3:*"] }
          depends_on = [t_a.x]
        }
        resource "t_a" "r" { policy = data.aws_iam_policy_document.d.json }
        resource "t_a" "s" { copy = t_a.r.policy }
    "#;
    let listed =
        ["affected data.aws_iam_policy_document.d", "affected t_a.r", "affected t_a.s", "changed t_a.x"];
    check(text, &listed);
}

#[test]
fn a_trigger_on_an_attribute_that_stays_does_not_fire() {
    let text = r#"
        resource "terraform_data" "x" { input = { edited = ‹1›2», fixed = 1 } }
        resource "t_a" "edited" {
          lifecycle { replace_triggered_by = [terraform_data.x.input.edited] }
        }
        resource "t_a" "fixed" {
          lifecycle { replace_triggered_by = [terraform_data.x.input.fixed] }
        }
        resource "t_a" "whole" {
          lifecycle { replace_triggered_by = [terraform_data.x] }
        }
    "#;
    check(text, &["affected t_a.edited", "affected t_a.whole", "changed terraform_data.x"]);
}

#[test]
fn what_is_ignored_passes_nothing_on_but_may_hold_an_old_value() {
    let ignoring = |input: &str| {
        format!(
            "resource \"terraform_data\" \"i\" {{\ninput = {input}\nlifecycle {{ ignore_changes = [input] }}\n}}\n"
        )
    };
    check(&(ignoring("t_a.x.id") + "resource \"t_a\" \"x\" { a = ‹1›2» }"), &["changed t_a.x"]);
    let diff = edited(&(ignoring("‹1›2»") + "resource \"t_a\" \"r\" { a = ‹2›terraform_data.i.input» }"));
    assert_eq!(listed(&diff), ["affected t_a.r", "changed terraform_data.i"]);
    assert!(diff.entries()[1].changes()[0].is_ignored());
    let diff = edited("resource \"t_a\" \"r\" {\nlifecycle { ignore_changes = [‹a, ›»b] }\n}");
    assert_eq!(changes(&diff, "t_a.r"), [r#"(ignore_changes): ["a", "b"] -> ["b"]"#]);
    check("resource \"t_a\" \"r\" {\nlifecycle { ignore_changes = [‹›a, »b] }\n}", &[]);
}

#[test]
fn a_path_that_cannot_be_followed_ignores_nothing() {
    let text = |path: &str| {
        format!(
            "resource \"terraform_data\" \"i\" {{\ninput = tomap({{ k = t_a.x.id }})\nlifecycle {{ ignore_changes = [{path}] }}\n}}\n\
             resource \"t_a\" \"x\" {{ a = ‹1›2» }}"
        )
    };
    check(&text("input[\"k\"]"), &["changed t_a.x"]);
    check(&text("input.k"), &["changed t_a.x", "affected terraform_data.i"]);
    let set = text("input[0]").replace("tomap({ k = t_a.x.id })", "toset([t_a.x.id])");
    check(&set, &["changed t_a.x", "affected terraform_data.i"]);
    let open = |path| text(path).replace("terraform_data", "t_b").replace("tomap", "");
    check(&open("input[\"k\"]"), &["changed t_a.x"]);
    check(&open("input.k"), &["changed t_a.x", "affected t_b.i"]);
}

#[test]
fn a_mark_is_a_change() {
    check("resource \"t_a\" \"r\" { a = ‹1›sensitive(1)» }", &["changed t_a.r"]);
    check(
        "variable \"u\" { sensitive = ‹false›true» }\nresource \"t_a\" \"r\" { a = try(var.u.a) }",
        &["changed t_a.r"],
    );
}

#[test]
fn a_side_with_errors_is_never_unchanged_and_loses_nothing_by_them() {
    let broken = "output \"o\" { value = [][0] }";
    let diff = ENGINE.diff(side(broken), side(broken)).wait().unwrap();
    assert!(diff.has_errors() && !diff.is_unchanged() && diff.diagnostics().len() == 1);
    let [before, after] = sides("resource \"t_a\" \"r\" ‹{}›oops = {}»");
    let diff = ENGINE.diff(side(&before), side(&after)).wait().unwrap();
    assert!(diff.has_errors() && diff.entries().iter().all(|entry| entry.status() != Status::Removed));
}

#[test]
fn a_stack_may_be_new_or_gone() {
    let stack = || side("resource \"t_a\" \"r\" { a = 1 }");
    assert_eq!(listed(&ENGINE.diff(None, stack()).wait().unwrap()), ["added t_a.r"]);
    assert_eq!(listed(&ENGINE.diff(stack(), None).wait().unwrap()), ["removed t_a.r"]);
}

#[test]
fn only_traced_plans_can_be_compared() {
    let plan = ENGINE.evaluate(side("resource \"t_a\" \"r\" {}")).plan().wait().unwrap();
    assert_eq!(nigari::Diff::between(Some(&plan), Some(&plan)).unwrap_err(), nigari::Error::NotTraced);
}

#[test]
fn an_edit_to_a_file_that_a_provider_reads_is_a_change() {
    let with = |folder: &str| {
        format!(
            "data \"archive_file\" \"code\" {{ source_dir = \"${{path.module}}/{folder}\" }}\n\
             resource \"t_a\" \"r\" {{ hash = data.archive_file.code.output_sha }}\n\
             -- edited/deep/main.py --\n‹one›two»\n-- edited/same.py --\nsame\n-- other/main.py --\nsame"
        )
    };
    let diff = edited(&with("edited"));
    assert_eq!(listed(&diff), ["changed data.archive_file.code", "affected t_a.r"]);
    assert_eq!(
        changes(&diff, "data.archive_file.code"),
        [r#"(files)["edited/deep/main.py"]: (hidden) -> (hidden)"#]
    );
    check(&with("other"), &[]);
}

#[test]
fn an_added_instance_says_that_it_is_imported() {
    let import = "import {\nto = t_a.r\nid = \"i-1\"\n}";
    let diff = edited(&format!("locals {{}}\n‹›resource \"t_a\" \"r\" {{}}\n{import}»"));
    assert_eq!(changes(&diff, "t_a.r"), [r#"(import): (absent) -> "i-1""#]);
    check(&format!("resource \"t_a\" \"r\" {{}}\n‹›{import}»"), &[]);
}

#[test]
fn what_reads_a_file_that_another_writes_is_affected() {
    let text = r#"
        data "archive_file" "code" {
          source_file = "main.py"
          output_path = "code.zip"
        }
        resource "google_storage_bucket_object" "code" { source = data.archive_file.code.output_path }
        resource "t_a" "bystander" { name = data.archive_file.code.output_path }
        -- main.py --
        ‹one›two»
    "#;
    check(text, &["changed data.archive_file.code", "affected google_storage_bucket_object.code"]);
}

#[test]
fn an_instance_that_is_not_to_be_destroyed_is_forgotten() {
    let text = "resource \"t_a\" \"r\" {\ncount = ‹1›0»\n‹›lifecycle { destroy = false }»\n}";
    check(text, &["forgotten t_a.r[0]"]);
}

/// They list `large.csv`, but cannot give it.
struct Lacking(MemoryFiles);

impl Files for Lacking {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.0.kind(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        if path.ends_with("large.csv") { Err(io::Error::other("left out")) } else { self.0.open(path) }
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.0.list(path)
    }
}

#[test]
fn a_file_that_cannot_be_read_differs_only_from_one_that_can() {
    let main = r#"data "archive_file" "a" { source_file = "large.csv" }"#;
    let files = || MemoryFiles::new().with("main.tf", main).with("large.csv", "1");
    let lacking = || Options::new(".").files(Lacking(files()));
    assert!(ENGINE.diff(lacking(), lacking()).wait().unwrap().is_unchanged());
    let diff = ENGINE.diff(lacking(), Options::new(".").files(files())).wait().unwrap();
    assert_eq!(listed(&diff), ["changed data.archive_file.a"]);
}
