//! What a plan makes of arguments that no provider has seen.

use nigari::{CheckStatus, Options, Plan, Request, Response};

use crate::support::*;

const ZONE: &str = r#"resource "t_zone" "z" {
  name  = "Example.com."
  names = ["a"]
  port  = 53
}
"#;

fn with_zone(rest: &str) -> Options {
    root(&format!("{ZONE}{rest}"))
}

/// All but the zone.
fn addresses(plan: &Plan) -> Vec<String> {
    sorted(plan.resources().iter().map(|it| it.address()).filter(|it| it.type_name() != "t_zone"))
}

#[tokio::test]
async fn no_instance_rests_on_written_text_or_a_written_collection() {
    for (argument, expected) in [
        (r#"count = t_zone.z.name == "Example.com." ? 1 : 0"#, "t_x.a[*]"),
        ("count = length(t_zone.z.names)", "t_x.a[*]"),
        ("for_each = toset(t_zone.z.names)", "t_x.a[*]"),
        (r#"for_each = toset(["www.${t_zone.z.name}"])"#, "t_x.a[*]"),
        ("for_each = { (t_zone.z.name) = 1 }", "t_x.a[*]"),
        ("for_each = toset([t_zone.z.port])", "t_x.a[*]"),
        ("for_each = { www = t_zone.z.name }", r#"t_x.a["www"]"#),
        (r#"for_each = true ? ["www"] : t_zone.z.aliases"#, r#"t_x.a["www"]"#),
        (r#"count = t_zone.z.name != "" && t_zone.z.port == 53 ? 1 : 0"#, "t_x.a[0]"),
    ] {
        let plan = clean_plan(with_zone(&format!("resource \"t_x\" \"a\" {{ {argument} }}"))).await;
        assert_eq!(addresses(&plan), [expected], "{argument}");
    }
}

#[tokio::test]
async fn no_check_rests_on_written_text_and_terraform_data_keeps_the_mark() {
    let rest = r#"resource "terraform_data" "copy" { input = t_zone.z.name }
        output "name" {
          value = terraform_data.copy.input
          precondition {
            condition     = terraform_data.copy.input == "example.com"
            error_message = "Another zone."
          }
        }"#;
    let plan = clean_plan(with_zone(rest)).await;
    assert_eq!(plan.checks().iter().map(|check| check.status()).collect::<Vec<_>>(), [CheckStatus::Unknown]);
    let name = &plan.outputs()["name"];
    assert_eq!((name.as_str(), name.is_open()), (Some("Example.com."), true));
}

#[tokio::test]
async fn what_a_host_gives_as_its_own_is_exact() {
    let rest = r#"resource "t_x" "a" { count = t_zone.z.name == "Example.com." ? 1 : 0 }"#;
    for (is_own, expected) in [(true, "t_x.a[0]"), (false, "t_x.a[*]")] {
        let glue = FnGlue(move |request: Request| async move {
            let default = request.default_response();
            Ok(if is_own { Response::new(default.value()) } else { default })
        });
        assert_eq!(addresses(&clean_plan(with_zone(rest).glue(glue)).await), [expected]);
    }
}
