//! What a host is asked against a state.

use nigari::{Action, State, Value};
use serde_json::json;

use crate::cloud::Cloud;
use crate::support::{clean, codes, config, lines, plan, stored};

const THING: &str = "resource \"cloud_thing\" \"a\" {\n input = 1\n triggers_replace = 1\n}";

fn made(text: &str) -> (Cloud, State) {
    let cloud = Cloud::default();
    let state = cloud.converge(config(text), State::new()).1.next_state();
    cloud.calls();
    (cloud, state)
}

#[test]
fn a_replacement_is_planned_again_with_no_prior_object() {
    let (cloud, state) = made(THING);
    assert_eq!(state.objects().next().unwrap().private(), b"<cloud_thing.a#1>");
    let with = |text: &str| clean(cloud.serving(config(text)).state(state.clone()));
    assert_eq!(lines(with(&THING.replace("input = 1", "input = 2")).changes()), ["cloud_thing.a update"]);
    assert_eq!(cloud.calls(), ["Plan cloud_thing.a again"]);
    let replaced = with(&THING.replace("replace = 1", "replace = 2"));
    assert_eq!(lines(replaced.changes()), ["cloud_thing.a delete,create CannotUpdate"]);
    assert_eq!(cloud.calls(), ["Plan cloud_thing.a", "Plan cloud_thing.a again"]);
    assert!(!replaced.changes()[0].after().unwrap().get("id").unwrap().is_known());
}

#[test]
fn an_object_from_a_file_is_upgraded_once_even_when_all_is_destroyed() {
    let cloud = Cloud::default();
    let state = stored(&[("cloud_thing.a", json!({"attributes": {"id": "i", "dropped": 1}}))]);
    let plan = clean(cloud.serving(config(THING)).state(state).destroy(true));
    assert_eq!(lines(plan.changes()), ["cloud_thing.a delete"]);
    assert_eq!(cloud.calls(), ["Delete cloud_thing.a", "Upgrade cloud_thing.a"]);
}

#[test]
fn an_object_that_the_host_cannot_upgrade_is_undecided() {
    let state = stored(&[(
        "cloud_thing.a",
        json!({"schema_version": 7, "attributes": {"id": "i", "old": "hunter2"}}),
    )]);
    let plan = clean(Cloud::default().serving(config(THING)).state(state));
    assert_eq!(lines(plan.changes()), ["cloud_thing.a update undecided"]);
    assert!(!format!("{:?}", plan.changes()[0].shown()).contains("hunter2"));
}

#[test]
fn a_refresh_reports_drift_and_the_plan_undoes_it() {
    let text = ["a", "b", "c"].map(|name| THING.replace("\"a\"", &format!("{name:?}"))).join("\n");
    let (cloud, state) = made(&format!("{text}\nresource \"cloud_thing\" \"d\" {{}}"));
    {
        let objects = &mut cloud.world().objects;
        objects.entry("<cloud_thing.a#1>".into()).and_modify(|it| *it = it.with("input", 5));
        objects.retain(|id, _| !id.contains(".b#") && !id.contains(".d#"));
    }
    let plan = clean(cloud.serving(config(&text)).state(state).refresh(true));
    assert_eq!(lines(plan.drift()), ["cloud_thing.a update", "cloud_thing.b delete", "cloud_thing.d delete"]);
    assert_eq!(
        lines(plan.changes()),
        ["cloud_thing.a update", "cloud_thing.b create", "cloud_thing.c no-op"]
    );
    let applied = clean(cloud.serving(config(&text)).apply(&plan));
    assert_eq!(applied.next_state().objects().count(), 3);
}

#[test]
fn an_import_reads_the_object_and_makes_none() {
    let (cloud, _) = made(THING);
    let importing = |id: &str| config(&format!("{THING}\nimport {{\n to = cloud_thing.a\n id = {id}\n}}"));
    let (planned, applied) = cloud.converge(importing("\"<cloud_thing.a#1>\""), State::new());
    assert_eq!(planned.changes()[0].action(), Action::NoOp);
    assert_eq!(planned.changes()[0].importing(), Some(Value::from("<cloud_thing.a#1>")));
    assert_eq!(cloud.calls(), ["Import cloud_thing.a", "Plan cloud_thing.a again", "Refresh cloud_thing.a"]);
    assert_eq!((applied.next_state().objects().count(), cloud.world().objects.len()), (1, 1));

    for (id, code) in [("\"none\"", "import_found_nothing"), ("uuid()", "import_not_known")] {
        assert_eq!(codes(&plan(cloud.serving(importing(id)).state(State::new()))), [code]);
    }
    assert_eq!(
        lines(clean(importing("\"x\"").state(State::new())).changes()),
        ["cloud_thing.a update undecided"]
    );
}

#[test]
fn a_read_waits_only_for_a_change() {
    let text = format!("{THING}\ndata \"cloud_thing\" \"d\" {{ depends_on = [cloud_thing.a] }}");
    let (cloud, state) = made(&text);
    let with = |text: &str| lines(clean(cloud.serving(config(text)).state(state.clone())).changes());
    assert_eq!(with(&text), ["cloud_thing.a no-op"]);
    let expected = ["data.cloud_thing.d read DependencyPending", "cloud_thing.a update"];
    assert_eq!(with(&text.replace("input = 1", "input = 2")), expected);
}
