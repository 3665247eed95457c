//! The order of a plan's steps, and the state that applying it leaves.

use nigari::State;

use crate::cloud::Cloud;
use crate::support::{addresses, applied, clean, codes, config, edited, lines, steps};

const CHAIN: &str = r#"
    resource "td" "a" { triggers_replace = V }
    resource "td" "between" { input = td.a.input }
    resource "td" "c" {
      triggers_replace = [V, td.between.input]
      lifecycle { create_before_destroy = FIRST }
    }"#;

#[test]
fn deletions_run_against_the_dependencies_even_through_what_stays() {
    let chain = |version, first| CHAIN.replace('V', version).replace("FIRST", first);
    let expected = ["DeleteFirst td.c", "DeleteFirst td.a", "Apply td.a", "Apply td.c"];
    assert_eq!(steps(&edited(&chain("1", "false"), &chain("2", "false"))), expected);
    let expected = ["Apply td.a", "Apply td.c", "DeleteLast td.c", "DeleteLast td.a"];
    assert_eq!(steps(&edited(&chain("1", "true"), &chain("2", "true"))), expected);
    let destroyed = clean(config(&chain("1", "true")).state(applied(&chain("1", "true"))).destroy(true));
    assert_eq!(steps(&destroyed), ["DeleteFirst td.c", "DeleteFirst td.between", "DeleteFirst td.a"]);
}

#[test]
fn what_an_object_that_goes_last_depended_on_goes_after_it() {
    let later =
        "resource \"td\" \"c\" {\n triggers_replace = 0\n lifecycle { create_before_destroy = true }\n}";
    let plan = edited(&CHAIN.replace('V', "1").replace("FIRST", "true"), later);
    assert_eq!(steps(&plan), ["Apply td.c", "DeleteLast td.c", "DeleteLast td.between", "DeleteLast td.a"]);
}

#[test]
fn what_goes_last_cannot_have_depended_on_what_goes_first() {
    let a = |version: u8| format!("resource \"td\" \"a\" {{ triggers_replace = {version} }}\n");
    let b = |trigger: &str, first: bool| {
        format!(
            "resource \"td\" \"b\" {{\n triggers_replace = {trigger}\n lifecycle {{ create_before_destroy = {first} }}\n}}"
        )
    };
    let (plain, protected) = (a(1) + &b("td.a.id", false), a(1) + &b("td.a.id", true));
    // Each verdict is OpenTofu's.
    for (earlier, later, is_refused) in [
        (&protected, a(2), true),
        (&plain, a(2) + &b("2", true), true),
        (&plain, b("2", true), true),
        (&protected, b("2", true), false),
        (&protected, a(2) + &b("td.a.id", false), false),
        (&plain, a(2) + &b("td.a.id", true), false),
        (&protected, String::new(), false),
    ] {
        let plan = edited(earlier, &later);
        assert_eq!(
            codes(&plan),
            Vec::from_iter(is_refused.then_some("deletion_cycle")),
            "{earlier}\n{later}"
        );
        assert_eq!(plan.steps().is_empty(), is_refused);
    }
}

#[test]
fn the_host_is_called_only_for_what_the_plan_changes() {
    let (cloud, text) =
        (Cloud::default(), "resource \"cloud_thing\" \"a\" {}\nresource \"cloud_thing\" \"b\" { input = V }");
    let state = cloud.converge(config(&text.replace('V', "1")), State::new()).1.next_state();
    let options = cloud.serving(config(&text.replace('V', "2")));
    let planned = clean(options.clone().state(state));
    cloud.calls();
    clean(options.apply(&planned));
    assert_eq!(cloud.calls(), ["Apply cloud_thing.b again"]);
}

#[test]
fn after_a_failure_the_state_still_has_every_object_that_exists() {
    let text = r#"
        resource "cloud_thing" "early" {
          input            = "INPUT"
          triggers_replace = "INPUT"
        }
        resource "cloud_thing" "late" {
          triggers_replace = "INPUT"
          lifecycle { create_before_destroy = true }
        }
        resource "cloud_thing" "refused" {
          triggers_replace = "INPUT"
          lifecycle {
            postcondition {
              condition     = !endswith(self.id, "2>")
              error_message = "Not the second."
            }
          }
        }"#;
    let cloud = Cloud::default();
    let state = cloud.converge(config(&text.replace("INPUT", "ok")), State::new()).1.next_state();
    let state = cloud.converge(config(&text.replace("INPUT", "fail")), state).1.next_state();
    let expected =
        ["cloud_thing.early", "cloud_thing.late", "cloud_thing.late deposed", "cloud_thing.refused"];
    assert_eq!(addresses(&state), expected);
    let again = clean(cloud.serving(config(&text.replace("INPUT", "ok"))).state(state));
    assert_eq!(lines(again.changes())[0], "cloud_thing.early delete,create Tainted");
    assert_eq!(lines(again.changes())[2], "cloud_thing.late delete deposed");
}
