//! A plan of some targets alone.

use nigari::{Phase, State};
use serde_json::json;

use crate::support::{addresses, applied, clean, config, lines};

#[test]
fn a_target_leaves_all_else_as_it_is() {
    let state =
        applied("resource \"td\" \"a\" { count = 2 }\nresource \"td\" \"b\" {}\noutput \"o\" { value = 1 }");
    let options = config("resource \"td\" \"a\" { count = 1 }")
        .state(state)
        .target("terraform_data.a".parse().unwrap());
    let plan = clean(options.phase(Phase::Apply));
    assert_eq!(lines(plan.changes()), ["td.a[0] no-op", "td.a[1] delete CountIndex"]);
    assert_eq!(addresses(&plan.next_state()), ["td.a[0]", "td.b"]);
    assert_eq!((plan.output_changes().len(), plan.next_state().outputs().count()), (0, 1));
}

fn destroyed(text: &str, state: State, target: &str) -> Vec<String> {
    lines(clean(config(text).state(state).destroy(true).target(target.parse().unwrap())).changes())
}

#[test]
fn a_target_is_destroyed_with_its_dependents_and_without_what_it_reads() {
    let text = r#"
        resource "td" "base" {
          lifecycle { prevent_destroy = true }
        }
        resource "td" "middle" { input = td.base.id }
        resource "td" "top" { input = td.middle.output }
        resource "td" "flag" { depends_on = [td.top] }
        resource "td" "beside" { input = td.base.id }"#;
    let expected = ["td.flag delete", "td.middle delete", "td.top delete"];
    assert_eq!(destroyed(text, applied(text), "terraform_data.middle"), expected);
}

#[test]
fn a_stored_dependency_inside_a_module_holds_only_in_its_own_instance() {
    let resource = |module: Option<&str>, name: &str, dependencies: &[&str]| {
        let instance = json!({"attributes": {"id": "i"}, "dependencies": dependencies});
        json!({"module": module, "mode": "managed", "type": "terraform_data", "name": name,
            "provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [instance]})
    };
    let on_a = &["module.m.terraform_data.a"][..];
    let mut resources = vec![resource(None, "outside", on_a)];
    for module in ["module.m[0]", "module.m[1]"] {
        resources.extend([resource(Some(module), "a", &[]), resource(Some(module), "b", on_a)]);
    }
    let state =
        State::from_json(json!({"version": 4, "resources": resources}).to_string().as_bytes()).unwrap();
    let text = "module \"m\" {\n source = \"./m\"\n count = 2\n}\n-- m/main.tf --\nresource \"td\" \"a\" {}";
    let expected = ["td.outside delete", "module.m[1].td.a delete", "module.m[1].td.b delete"];
    assert_eq!(destroyed(text, state, "module.m[1].terraform_data.a"), expected);
}
