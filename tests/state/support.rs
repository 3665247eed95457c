//! Configurations in memory, states to plan them against, and plans as lines of text.

use std::sync::LazyLock;

use nigari::{Change, Engine, MemoryFiles, Options, Phase, Plan, ResourceAddress, State};
use serde_json::{Value as Json, json};

/// The text of `main.tf`, and after each line `-- PATH --` another file. `td` is short for `terraform_data`.
pub fn config(text: &str) -> Options {
    let text = text.replace("\"td\"", "\"terraform_data\"").replace("td.", "terraform_data.");
    let mut parts = text.split("\n-- ");
    let main = MemoryFiles::new().with("main.tf", parts.next().unwrap());
    let others = parts.map(|part| part.split_once(" --\n").unwrap());
    Options::new(".").files(others.fold(main, |files, (path, text)| files.with(path, text)))
}

pub fn plan(options: Options) -> Plan {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(2).unwrap());
    ENGINE.evaluate(options).plan().wait().unwrap()
}

#[track_caller]
pub fn clean(options: Options) -> Plan {
    let plan = plan(options);
    assert_eq!(plan.diagnostics(), []);
    plan
}

/// What applying a configuration from nothing leaves.
#[track_caller]
pub fn applied(text: &str) -> State {
    clean(config(text).phase(Phase::Apply)).next_state()
}

/// The plan of `later` against what `earlier` leaves.
pub fn edited(earlier: &str, later: &str) -> Plan {
    plan(config(later).state(applied(earlier)))
}

pub fn address(text: &str) -> ResourceAddress {
    text.replace("td.", "terraform_data.").parse().unwrap()
}

pub fn line(change: &Change) -> String {
    let mut line = format!("{} {}", change.address(), change.action().names().join(","));
    line.extend(change.deposed().map(|_| " deposed"));
    line.extend(change.is_undecided().then_some(" undecided"));
    line.extend(change.reason().map(|reason| format!(" {reason:?}")));
    line.extend(change.deferral().map(|deferral| format!(" {deferral:?}")));
    line.extend(change.previous_address().map(|previous| format!(" from {previous}")));
    line.replace("terraform_data.", "td.")
}

pub fn lines(changes: &[Change]) -> Vec<String> {
    changes.iter().map(line).collect()
}

pub fn steps(plan: &Plan) -> Vec<String> {
    let step = |it: &nigari::Step| format!("{:?} {}", it.stage(), it.change().address());
    plan.steps().iter().map(|it| step(it).replace("terraform_data.", "td.")).collect()
}

pub fn codes(plan: &Plan) -> Vec<&str> {
    plan.diagnostics().iter().map(|diagnostic| diagnostic.code()).collect()
}

pub fn addresses(state: &State) -> Vec<String> {
    let deposed = |it: &nigari::StateObject| if it.deposed().is_some() { " deposed" } else { "" };
    state
        .objects()
        .map(|it| format!("{}{}", it.address(), deposed(&it)).replace("terraform_data.", "td."))
        .collect()
}

/// A state file with one instance of each resource, which is given as `TYPE.NAME`.
pub fn file(resources: &[(&str, Json)]) -> Json {
    let resource = |(name, instance): &(&str, Json)| {
        let (type_name, name) = name.split_once('.').unwrap();
        let provider = match type_name.split('_').next().unwrap() {
            "terraform" => "terraform.io/builtin/terraform".to_owned(),
            other => format!("registry.terraform.io/hashicorp/{other}"),
        };
        json!({"mode": "managed", "type": type_name, "name": name, "provider": format!("provider[\"{provider}\"]"), "instances": [instance]})
    };
    json!({"version": 4, "outputs": {}, "resources": Vec::from_iter(resources.iter().map(resource))})
}

pub fn stored(resources: &[(&str, Json)]) -> State {
    State::from_json(file(resources).to_string().as_bytes()).unwrap()
}

pub fn document(plan: &Plan) -> Json {
    let mut text = Vec::new();
    plan.write_json(&mut text).unwrap();
    serde_json::from_slice(&text).unwrap()
}
