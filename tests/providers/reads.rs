//! When a data source is read, and an ephemeral resource opened.

use nigari::Outcome;

use crate::support::{Project, evaluate};

#[test]
fn an_ephemeral_resource_is_renewed_when_it_asks() {
    let project = Project::new(
        r#"
        ephemeral "test_lease" "l" { text = "expiring" }
        resource "test_thing" "a" { text = "after renewal" }
        "#,
    );
    assert!(!project.plan().has_errors());
    assert_eq!(
        project.calls(&["open", "renew", "close"]),
        ["open expiring", "renew expiring", "close renewed"]
    );
}

#[test]
fn a_read_waits_for_the_changes_that_it_names() {
    const CONDITION: &str =
        "lifecycle {\npostcondition {\ncondition = self.text != \"\"\nerror_message = \"Empty.\"\n}\n}";
    for (kind, body, outcome) in [
        ("data", "text = local.known", Outcome::Resolved),
        ("data", "text = local.unknown", Outcome::PutOff),
        ("data", "text = test_thing.a.text", Outcome::PutOff),
        ("data", "depends_on = [test_thing.a]", Outcome::PutOff),
        ("data", "depends_on = [data.test_echo.held]", Outcome::Resolved),
        ("data", "depends_on = [test_thing.none]", Outcome::Resolved),
        ("data", "depends_on = [module.m]", Outcome::PutOff),
        ("data", "depends_on = [module.empty]", Outcome::PutOff),
        ("data", "depends_on = [ephemeral.test_lease.l]", Outcome::PutOff),
        ("data", "text = data.test_echo.read.result", Outcome::Resolved),
        ("data", &format!("text = data.test_echo.read.result\n{CONDITION}"), Outcome::PutOff),
        ("data", &format!("text = \"free\"\n{CONDITION}"), Outcome::Resolved),
        ("data", "depends_on = [local.counted]", Outcome::PutOff),
        ("data", "depends_on = [local.of_none]", Outcome::PutOff),
        ("data", "depends_on = [local.free]", Outcome::Resolved),
        ("data", "depends_on = [module.off]", Outcome::PutOff),
        ("data", "depends_on = [module.makers]", Outcome::PutOff),
        ("data", "depends_on = [module.makers[1]]", Outcome::Resolved),
        ("data", "depends_on = [test_thing.two[1]]", Outcome::PutOff),
        ("data", "depends_on = [module.idle]", Outcome::Resolved),
        ("data", "text = local.pair[0]", Outcome::Resolved),
        ("data", &format!("text = local.pair[0]\n{CONDITION}"), Outcome::PutOff),
        ("data", &format!("text = local.free\n{CONDITION}"), Outcome::Resolved),
        ("data", &format!("text = \"a\"\ndepends_on = [test_thing.none]\n{CONDITION}"), Outcome::PutOff),
        ("ephemeral", "text = local.known", Outcome::Resolved),
        ("ephemeral", "text = test_thing.a.text", Outcome::PutOff),
        ("ephemeral", "text = length(test_thing.two)", Outcome::PutOff),
        ("ephemeral", "depends_on = [ephemeral.test_lease.l]", Outcome::Resolved),
    ] {
        let type_name = if kind == "data" { "test_echo" } else { "test_lease" };
        let project = Project::new(&format!(
            r#"
            resource "test_thing" "a" {{ text = "a" }}
            locals {{
              known   = test_thing.a.text
              unknown = test_thing.a.id
              counted = length(test_thing.two)
              of_none = test_thing.none
              free    = "free"
              pair    = [local.free, local.unknown]
            }}
            module "off" {{
              source = "./empty"
              count  = 0
              text   = local.known
            }}
            module "makers" {{
              source = "./maker"
              count  = 2
              things = count.index
            }}
            module "idle" {{
              source = "./maker"
              things = 0
            }}
            data "test_echo" "read" {{ text = local.known }}
            data "test_echo" "held" {{ depends_on = [test_thing.a] }}
            ephemeral "test_lease" "l" {{}}
            resource "test_thing" "none" {{ count = length(local.known) - 1 }}
            resource "test_thing" "two" {{ count = 2 }}
            module "empty" {{
              source = "./empty"
              text   = local.known
            }}
            module "m" {{
              source = "./m"
              text   = local.known
            }}
            {kind} "{type_name}" "subject" {{
              {body}
            }}
            "#
        ));
        project.write(
            "maker/main.tf",
            "variable \"things\" {}\nresource \"test_thing\" \"t\" { count = var.things }",
        );
        project.write("empty/main.tf", "variable \"text\" {}");
        project.write("m/main.tf", "variable \"text\" {}\ndata \"test_echo\" \"d\" { text = var.text }");
        let evaluation = evaluate(project.options(&project.plugins()));
        let address = format!("{kind}.{type_name}.subject").parse().unwrap();
        assert!(!evaluation.plan().wait().unwrap().has_errors(), "{kind}: {body}");
        assert_eq!(evaluation.resource(&address).wait().unwrap().outcome(), outcome, "{kind}: {body}");
    }
}

/// The data sources that were read.
fn reads(main: &str, module: &str) -> Vec<String> {
    let project = Project::new(main);
    project.write("m/main.tf", module);
    let plan = project.plan();
    assert_eq!(plan.diagnostics(), []);
    let mut calls = project.calls(&["read"]);
    calls.sort();
    calls
}

#[test]
fn a_read_waits_only_for_its_own_instance_of_its_module() {
    let main = "module \"m\" {\n source = \"./m\"\n count = 2\n things = count.index\n}";
    let module = r#"
        variable "things" {}
        resource "test_thing" "t" { count = var.things }
        data "test_echo" "d" {
          text       = var.things
          depends_on = [test_thing.t]
        }"#;
    assert_eq!(reads(main, module), ["read 0"]);
}

#[test]
fn the_depends_on_of_a_module_holds_back_its_reads_for_all_that_is_upstream() {
    for (target, count) in
        [("test_thing.a", 0), ("test_thing.none", 0), ("test_thing.bare", 1), ("test_thing.two[0]", 1)]
    {
        let main = format!(
            r#"
            resource "test_thing" "a" {{ text = "a" }}
            resource "test_thing" "none" {{ count = length(test_thing.a.text) - 1 }}
            resource "test_thing" "bare" {{ count = 0 }}
            resource "test_thing" "two" {{ count = 2 }}
            module "m" {{
              source     = "./m"
              depends_on = [{target}]
            }}"#
        );
        assert_eq!(reads(&main, r#"data "test_echo" "d" {}"#).len(), count, "{target}");
    }
}

#[test]
fn where_blocks_wait_for_each_other_a_read_goes_by_its_instance() {
    let main = r#"
        data "test_echo" "d" {
          count = 2
          text  = count.index == 0 ? "first" : test_thing.t[0].text
        }
        resource "test_thing" "t" {
          count = length(data.test_echo.d[0].result) - 4
          text  = "second"
        }"#;
    assert_eq!(reads(main, ""), ["read first"]);
}

#[test]
fn a_read_in_a_check_is_listed_and_its_failure_is_a_warning() {
    for (text, result, warnings) in [("here", r#""HERE""#, 0), ("absent", "(unknown)", 1)] {
        let project = Project::new(&format!(
            r#"
            check "c" {{
              data "test_echo" "d" {{ text = "{text}" }}
              assert {{
                condition     = data.test_echo.d.text != ""
                error_message = "Empty."
              }}
            }}
            "#
        ));
        let plan = project.plan();
        assert_eq!((plan.has_errors(), plan.diagnostics().len()), (false, warnings));
        let read = &plan.resources()[0];
        assert_eq!(
            (read.outcome(), read.planned().get("result").unwrap().to_string()),
            (Outcome::PutOff, result.into())
        );
    }
}
