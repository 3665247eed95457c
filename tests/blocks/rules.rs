use nigari::CheckStatus;

use crate::support::{check, planned};

fn assertion(condition: &str, message: &str) -> String {
    format!(
        "resource \"x\" \"a\" {{}}\nlocals {{\nyes = true\nbroken = [][0]\n}}\n\
         check \"c\" {{\nassert {{\ncondition = {condition}\nerror_message = {message}\n}}\n}}"
    )
}

#[test]
fn a_rule_ends_in_one_of_four_ways() {
    for (condition, message, status, problems) in [
        ("local.yes", "\"m\"", CheckStatus::Pass, 0),
        ("tostring(local.yes)", "sensitive(\"m\")", CheckStatus::Pass, 0),
        ("!local.yes", "\"m\"", CheckStatus::Fail, 1),
        ("x.a.id == \"i\"", "\"m\"", CheckStatus::Unknown, 1),
        ("local.yes ? null : true", "\"m\"", CheckStatus::Error, 1),
        ("local.yes", "null", CheckStatus::Error, 1),
        ("local.broken", "\"m\"", CheckStatus::Error, 0),
    ] {
        let plan = planned(&assertion(condition, message));
        let statuses: Vec<_> = plan.checks().iter().map(nigari::Check::status).collect();
        assert_eq!((statuses, plan.diagnostics().len() - 1), (vec![status], problems), "{condition}");
    }
}

#[test]
fn a_failed_assertion_is_a_warning_that_keeps_a_secret() {
    let plan = planned(&assertion("!local.yes", "\"is ${sensitive(\"hunter\")}\""));
    let warning = plan.diagnostics().iter().find(|diagnostic| !diagnostic.is_error()).unwrap();
    assert!(warning.summary() == "Assertion failed" && !warning.detail().contains("hunter"));
}

#[test]
fn a_condition_must_read_something() {
    check(
        r#"locals { a = true }
        variable "v" {
          default = 1
          validation {
            condition     = local.a #! must read the variable
            error_message = "${var.v}"
          }
        }
        output "o" {
          value = 1
          precondition {
            condition     = true #! refers to nothing
            error_message = "No."
          }
        }
        check "c" {} #! without assertions"#,
        &[],
    );
}

#[test]
fn a_failed_validation_is_placed_at_the_variable_and_silences_its_readers() {
    check(
        r#"variable "v" { #! Too short.
          default = []
          validation {
            condition     = length(var.v) > 0
            error_message = "Too short."
          }
        }
        output "o" { value = var.v[0] }"#,
        &["o = (unknown)"],
    );
}

#[test]
fn a_failed_precondition_hides_what_it_guards() {
    check(
        r#"locals { l = [] }
        resource "x" "a" {
          kept  = 1
          first = local.l[0]
          lifecycle {
            precondition {
              condition     = length(local.l) > 0 #! Empty.
              error_message = "Empty."
            }
          }
        }
        output "o" {
          value = local.l[0]
          precondition {
            condition     = length(local.l) > 0 #! Also empty.
            error_message = "Also empty."
          }
        }"#,
        &["x.a = { first = (unknown), kept = 1 }"],
    );
}

#[test]
fn with_no_instances_only_errors_count() {
    check(
        r#"locals { no = false }
        resource "x" "a" {
          count = 0
          lifecycle {
            precondition {
              condition     = local.no
              error_message = "No."
            }
            postcondition {
              condition     = local.no + 1 #! number
              error_message = "No."
            }
          }
        }"#,
        &[],
    );
}

#[test]
fn a_postcondition_reads_its_instance_as_self_only() {
    check(
        r#"resource "x" "a" {
          n = 1
          lifecycle {
            postcondition {
              condition     = self.n > 1 #! Was 1.
              error_message = "Was ${self.n}."
            }
            postcondition {
              condition     = x.a.n > 0 #! write `self`
              error_message = "No."
            }
          }
        }"#,
        &[],
    );
}

#[test]
fn what_rules_read_is_required() {
    let rule = |kind: &str, condition: &str| {
        format!("{kind} {{\ncondition = {condition}\nerror_message = \"No.\"\n}}\n")
    };
    let text = [
        "resource \"x\" \"a\" { count = 4 }\n".into(),
        format!("variable \"v\" {{\ndefault = 1\n{}}}\n", rule("validation", "var.v < x.a[0].n")),
        format!("output \"o\" {{\nvalue = var.v\n{}}}\n", rule("precondition", "x.a[1].ok")),
        format!(
            "resource \"x\" \"b\" {{\nlifecycle {{\n{}{}}}\n}}",
            rule("precondition", "x.a[2].ok"),
            rule("postcondition", "self.id == x.a[3].id")
        ),
    ];
    let caller = "module \"m\" { source = \"./m\" }\nresource \"x\" \"o\" { n = module.m.o }\n-- m/main.tf\n";
    check(
        &format!("{caller}{}", text.concat()),
        &[
            "x.o = { n = 1 } <- module.m.x.a[0] <- module.m.x.a[1]",
            "module.m.x.b = {} <- module.m.x.a[2] <- module.m.x.a[3]",
        ],
    );
}
