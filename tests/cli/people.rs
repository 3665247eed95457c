//! What each command shows to people.

use insta::assert_snapshot;

use crate::program::Folder;

const MISTAKES: &str = r#"
variable "sizes" {
  default = ["small", "large"]
}
resource "terraform_data" "disk" {
  count = 4
  input = var.sizes[count.index]
}
output "total" {
  value = tonumber([
    1,
    2,
    3,
    4,
    5,
  ])
}
output "kept" { value = length(var.sizes) }
check "enough" {
  assert {
    condition     = length(var.sizes) > 2
    error_message = "There are too few sizes.\nAdd one."
  }
}
"#;

#[test]
fn plan() {
    assert_snapshot!(Folder::example("platform").run(&["plan"]).clean());
}

#[test]
fn plan_summary_of_two_directories() {
    assert_snapshot!(Folder::example("").run(&["plan", "--summary", "platform", "cycle"]).transcript());
}

#[test]
fn plan_with_mistakes() {
    assert_snapshot!(Folder::new(MISTAKES).run(&["plan"]).transcript());
}

#[test]
fn plan_of_each_kind_of_instance() {
    let folder = Folder::new(
        r#"
        data "aws_ami" "base" { owners = ["self"] }
        ephemeral "random_password" "once" { length = 8 }
        variable "open" {}
        resource "aws_instance" "web" {
          count = var.open
          ami   = null
          tags  = { "two words" = {}, list = [] }
        }"#,
    );
    assert_snapshot!(folder.run(&["plan", "--partial"]).transcript());
}

#[test]
fn a_long_cycle_is_shortened() {
    let locals: String = (0..500).map(|at| format!("  v{at} = local.v{}\n", (at + 1) % 500)).collect();
    assert_snapshot!(Folder::new(format!("locals {{\n{locals}}}\n")).run(&["plan"]).transcript());
}

#[test]
fn a_long_line_is_cut() {
    let filler = "1, ".repeat(2000);
    let folder = Folder::new(format!("output \"o\" {{ value = [{filler}var.absent, {filler}] }}"));
    assert_snapshot!(folder.run(&["validate"]).transcript());
}

#[test]
fn validate() {
    assert_eq!(Folder::example("platform").run(&["validate"]).clean(), "The configuration is valid.\n");
    assert_snapshot!(Folder::new(MISTAKES).run(&["validate"]).transcript());
}

#[test]
fn graph() {
    let folder = Folder::example("cycle");
    assert_snapshot!("graph_dot", folder.run(&["graph"]).stdout);
    assert_snapshot!("graph_mermaid", folder.run(&["graph", "--format", "mermaid"]).stdout);
}

#[test]
fn why() {
    let folder = Folder::example("platform");
    let addresses = [
        r#"module.service["api"].aws_ecs_task_definition.this.container_definitions"#,
        "module.database.aws_db_instance.this.password",
        "aws_route53_record.proof[*]",
        "output.subnets",
    ];
    assert_snapshot!(addresses.map(|address| folder.run(&["why", address]).clean().to_owned()).join("\n"));
}

#[test]
fn why_follows_a_long_chain_without_indenting() {
    let locals: String = (1..3000).map(|at| format!("v{at} = local.v{}\n", at - 1)).collect();
    let ran = Folder::new(format!("locals {{\nv0 = uuid()\n{locals}}}")).run(&["why", "local.v2999"]);
    assert_eq!(ran.clean().lines().filter(|line| line.starts_with("local.v")).count(), 3000);
}

#[test]
fn eval() {
    let folder = Folder::example("platform");
    assert_snapshot!(
        folder.run(&["eval", "--in", r#"module.service["api"]"#, "[var.settings, var.environment]"]).clean()
    );
    assert_eq!(folder.run(&["eval", "-1.5"]).clean(), "-1.5\n");
    assert_eq!(folder.run(&["eval", "<<END\ntext\nEND"]).clean(), "\"text\\n\"\n");
}

#[test]
fn eval_works_beside_a_mistake() {
    assert_eq!(Folder::new(MISTAKES).run(&["eval", "var.sizes[1]"]).clean(), "\"large\"\n");
}

#[test]
fn console() {
    let input = "# a comment\n\nlocal.subnets\n[\n  1,\n  2,\n]\nvar.zone\n<<END\ntwo\nlines\nEND\nexit\n3\n";
    assert_snapshot!(
        Folder::example("platform").pipe(input, &["console", "--in", "module.network"]).transcript()
    );
}

#[test]
fn help() {
    assert_snapshot!(Folder::empty().run(&["--help"]).clean());
    assert_snapshot!("plan_help", Folder::empty().run(&["plan", "--help"]).clean());
}
