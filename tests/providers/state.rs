//! Plans against a state, with a plugin.

use nigari::{Action, Options, Plan, State};
use serde_json::{Value as Json, json};

use crate::support::{Project, check_diagnostic, evaluate, only_diagnostic};

const OBJECT_CALLS: [&str; 4] = ["upgrade", "move", "refresh", "plan"];
const MOVE: &str =
    "resource \"test_disk\" \"a\" { text = \"x\" }\nmoved {\n from = test_thing.a\n to = test_disk.a\n}";

/// One object named `a`, whose private data is "stored".
fn state(type_name: &str, version: u32, attributes: Json) -> String {
    let object = json!({ "schema_version": version, "attributes": attributes, "private": "c3RvcmVk" });
    let provider = r#"provider["registry.opentofu.org/hashicorp/test"]"#;
    let resource = json!({ "mode": "managed", "type": type_name, "name": "a", "provider": provider, "instances": [object] });
    json!({ "version": 4, "resources": [resource] }).to_string()
}

fn disk(id: &str) -> String {
    state("test_disk", 3, json!({ "id": id, "text": "old", "zone": "north", "token": "hunter2" }))
}

fn configured(arguments: &str) -> Project {
    Project::new(&format!("resource \"test_disk\" \"a\" {{\n token = \"hunter2\"\n {arguments}\n}}"))
}

fn unchanged() -> Project {
    configured("text = \"old\"\n zone = \"north\"")
}

fn plan_with(project: &Project, state: &str, adjust: impl FnOnce(Options) -> Options) -> Plan {
    let options = project.options(&project.plugins()).state(State::from_json(state.as_bytes()).unwrap());
    evaluate(adjust(options)).plan().wait().unwrap()
}

fn plan(project: &Project, state: &str) -> Plan {
    plan_with(project, state, |options| options)
}

#[track_caller]
fn action(plan: &Plan) -> Action {
    assert!(!plan.has_errors() && plan.changes().len() == 1, "{plan:#?}");
    assert!(!plan.changes()[0].is_undecided());
    plan.changes()[0].action()
}

#[test]
fn an_object_is_upgraded_and_planned_in_both_protocols() {
    for mode in ["six", "five"] {
        let project = unchanged();
        project.write("mode", mode);
        let old =
            state("test_disk", 2, json!({ "id": "d", "label": "old", "zone": "north", "token": "hunter2" }));
        assert_eq!(action(&plan(&project, &old)), Action::NoOp);
        assert_eq!(project.calls(&OBJECT_CALLS), ["upgrade d from 2", "plan update d with stored"]);
    }
}

#[test]
fn an_update_keeps_what_was_computed() {
    let plan = plan(&configured("text = \"new\"\n zone = \"north\""), &disk("d"));
    assert_eq!(action(&plan), Action::Update);
    assert_eq!(plan.resources()[0].value().get("id"), Some("d".into()));
}

#[test]
fn a_provider_may_keep_its_own_spelling() {
    assert_eq!(action(&plan(&configured("text = \"OLD\"\n zone = \"north\""), &disk("d"))), Action::NoOp);
}

#[test]
fn what_the_older_sdk_changes_is_ignored_too() {
    let ignoring = configured("zone = \"north\"\n lifecycle { ignore_changes = [text] }");
    assert_eq!(action(&plan(&ignoring, &disk("legacy"))), Action::NoOp);
    assert_eq!(action(&plan(&unchanged(), &disk("legacy"))), Action::Update);
}

#[test]
fn a_replacement_is_planned_again_as_new() {
    let project = configured("text = \"old\"\n zone = \"south\"");
    let plan = plan(&project, &disk("d"));
    assert_eq!(action(&plan), Action::DeleteThenCreate);
    assert_eq!(plan.changes()[0].replace_paths(), [vec!["zone".into()]]);
    assert_eq!(project.calls(&["plan"]), ["plan update d with stored", "plan create  with planned"]);
}

#[test]
fn a_deletion_is_planned_only_by_a_provider_that_asks_for_that() {
    let project = Project::new("provider \"test\" {}");
    assert_eq!(action(&plan(&project, &disk("d"))), Action::Delete);
    assert_eq!(project.calls(&["plan"]), ["plan delete d with stored"]);
    assert!(only_diagnostic(&plan(&project, &disk("busy"))).detail().contains("busy"));
    project.write("mode", "few capabilities");
    assert_eq!(action(&plan(&project, &disk("busy"))), Action::Delete);
}

#[test]
fn a_refresh_finds_drift() {
    for (id, planned, drift) in [
        ("d", Action::NoOp, None),
        ("drifted", Action::Update, Some(Action::Update)),
        ("gone", Action::Create, Some(Action::Delete)),
    ] {
        let project = unchanged();
        let plan = plan_with(&project, &disk(id), |options| options.refresh(true));
        assert_eq!((action(&plan), plan.drift().first().map(|it| it.action())), (planned, drift), "{id}");
        assert_eq!(project.calls(&["refresh"]), [format!("refresh {id} with stored")]);
        assert_eq!(project.calls(&["plan"])[0].ends_with("refreshed"), id != "gone");
    }
}

#[test]
fn a_null_that_reads_back_empty_is_drift_for_programs_but_not_for_people() {
    let project = configured("text = \"old\"\n lifecycle { ignore_changes = [zone] }");
    let blank = state("test_disk", 3, json!({ "id": "blank", "text": "old", "token": "hunter2" }));
    assert_eq!(plan_with(&project, &blank, |options| options.refresh(true)).drift().len(), 1);
    project.write("state", &blank);
    let ran =
        project.command(&["plan", "--plugin-dir=mirror", "--state=state", "--refresh"]).output().unwrap();
    let text = String::from_utf8(ran.stdout).unwrap();
    assert!(ran.status.success() && !text.contains("test_disk.a"), "{text}");
}

fn identified(state: &str, identity: Json, version: u32) -> String {
    let mut state: Json = serde_json::from_str(state).unwrap();
    let object = &mut state["resources"][0]["instances"][0];
    (object["identity"], object["identity_schema_version"]) = (identity, version.into());
    state.to_string()
}

#[test]
fn a_stored_identity_is_upgraded_and_goes_with_each_request() {
    let by = |name: &str| format!("by {{ name = {name:?}, zone = null }}");
    for (identity, version) in [(json!({ "name": "n" }), 1), (json!({ "label": "n" }), 0)] {
        let project = unchanged();
        let state = identified(&disk("renamed"), identity, version);
        assert_eq!(action(&plan_with(&project, &state, |options| options.refresh(true))), Action::NoOp);
        let expected = [
            format!("refresh renamed with stored {}", by("n")),
            format!("plan update renamed with refreshed {}", by("new name")),
        ];
        assert_eq!(project.calls(&["refresh", "plan"]), expected);
    }
    let project = Project::new("provider \"test\" {}");
    plan(&project, &identified(&disk("d"), json!({ "name": "n" }), 1));
    assert_eq!(project.calls(&["plan"]), [format!("plan delete d with stored {}", by("n"))]);

    let project = Project::new(MOVE);
    let thing = state("test_thing", 1, json!({ "id": "t", "text": "x" }));
    plan(&project, &identified(&thing, json!({ "thing": "n" }), 0));
    assert_eq!(project.calls(&["plan"]), [format!("plan update t with moved {}", by("n"))]);
}

#[test]
fn a_failed_refresh_is_no_deletion_and_repeats_no_secret() {
    let plan = plan_with(&unchanged(), &disk("locked"), |options| options.refresh(true));
    assert_eq!(only_diagnostic(&plan).detail(), "\"(sensitive)\" will not do.");
    assert!(plan.drift().is_empty());
}

#[test]
fn a_state_from_a_later_provider_is_refused() {
    check_diagnostic(&plan(&unchanged(), &state("test_disk", 4, json!({ "id": "d" }))), 1, "version 4");
}

#[test]
fn an_object_moves_to_another_type_if_the_provider_can_do_that() {
    let project = Project::new(MOVE);
    let thing = state("test_thing", 1, json!({ "id": "t", "text": "x" }));
    assert_eq!(action(&plan(&project, &thing)), Action::NoOp);
    let calls =
        ["move registry.opentofu.org/hashicorp/test test_thing 1 with stored", "plan update t with moved"];
    assert_eq!(project.calls(&OBJECT_CALLS), calls);
    project.write("mode", "few capabilities");
    assert!(only_diagnostic(&plan(&project, &thing)).detail().contains("moves no object between types"));
}

fn import(by: &str) -> (Project, Plan) {
    let main = format!(
        "resource \"test_disk\" \"a\" {{ text = \"found\" }}\nimport {{\n to = test_disk.a\n {by}\n}}"
    );
    let project = Project::new(&main);
    let plan = plan(&project, r#"{ "version": 4, "resources": [] }"#);
    (project, plan)
}

#[test]
fn an_import_goes_by_id_or_by_identity() {
    for (by, refresh) in [
        (r#"id = "d""#, "refresh d with imported"),
        ("identity = { name = 7 }", r#"refresh 7 with imported by { name = "7", zone = null }"#),
    ] {
        let (project, plan) = import(by);
        assert_eq!(action(&plan), Action::NoOp);
        assert!(plan.changes()[0].importing().is_some());
        assert_eq!(project.calls(&["refresh"]), [refresh]);
    }
}

#[test]
fn an_import_that_gives_no_one_object_is_an_error() {
    for (by, words) in [
        (r#"id = "twins""#, "2 objects"),
        (r#"id = "gone""#, ""),
        (r#"identity = { nmae = "d" }"#, "nmae"),
        (r#"identity = { zone = "z" }"#, "name"),
    ] {
        let plan = import(by).1;
        assert!(plan.has_errors() && only_diagnostic(&plan).detail().contains(words), "{plan:#?}");
    }
}

#[test]
fn the_text_shows_drift_and_what_forces_a_replacement() {
    let project = configured("text = \"old\"\n zone = \"south\"");
    project.write("state", &disk("drifted"));
    let flags = ["plan", "--plugin-dir=mirror", "--state=state", "--refresh"];
    insta::assert_snapshot!(String::from_utf8(project.command(&flags).output().unwrap().stdout).unwrap(), @r#"
    Changed outside the configuration
      ~ test_disk.a  (has changed)
            id   = "drifted"
          ~ text = "old" -> "by hand"
            # (3 unchanged attributes hidden)

    Changes
    -/+ test_disk.a  (replaced, since its provider cannot make the change in place)
          ~ id   = "drifted" -> (known after apply)
          ~ text = "by hand" -> "old"
          ~ zone = "north" -> "south" # forces replacement
            # (2 unchanged attributes hidden)

    Plan: 1 to add, 0 to change, 1 to destroy.
    "#);
}
