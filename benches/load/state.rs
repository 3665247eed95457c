//! A plan against a state in which nothing changes.

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::process::{Measured, checked_median, nigari, peer_plan, peers};
use crate::shapes::pairs;
use crate::whole_process::comparison;
use crate::{table, time};

const STATE: [&str; 2] = ["--state", "terraform.tfstate"];

pub fn unchanged() {
    let instances = std::env::var("NIGARI_BENCH_NODES").map_or(100_000, |nodes| nodes.parse().unwrap());
    beside_a_plan_from_nothing(instances);
    println!();
    beside_peers(instances.min(2000));
}

fn beside_a_plan_from_nothing(instances: usize) {
    let (directory, answer) = applied(instances);
    let title = format!("{instances} instances");
    table(&[&title, "from nothing", "against their state", "times the time", "times the memory"]);
    for (name, flags) in [("--json --summary", &["--summary"][..]), ("--json", &[])] {
        let turn = |_| (nigari(directory.path(), flags), nigari(directory.path(), &[flags, &STATE].concat()));
        let (first, second) = (0..7).map(turn).unzip();
        let [first, second] = [first, second].map(|runs| checked_median(runs, answer));
        check_no_changes(&second, if flags.is_empty() { instances } else { 0 });
        let [before, after] =
            [&first, &second].map(|run| format!("{}, {:.0} MB", time(run.time), run.megabytes));
        let (slower, larger) = (second.time.div_duration_f64(first.time), second.megabytes / first.megabytes);
        println!("| `{name}` | {before} | {after} | {slower:.1} | {larger:.1} |");
    }
}

fn beside_peers(instances: usize) {
    let ((directory, answer), peers) = (applied(instances), peers());
    table(
        &[&[&format!("{instances} linked instances")[..], "nigari"], &peers[..], &["times faster"]].concat(),
    );
    let some_of_ours = || (0..7).map(|_| nigari(directory.path(), &STATE));
    let (mut ours, mut theirs): (Vec<_>, _) = (some_of_ours().collect(), Vec::new());
    for peer in &peers {
        theirs.push(peer_plan(peer, directory.path(), answer));
        ours.extend(some_of_ours());
    }
    let ours = checked_median(ours, answer);
    check_no_changes(&ours, instances);
    println!("| against their state | {}", comparison(ours.time, &theirs));
}

fn check_no_changes(run: &Measured, listed: usize) {
    let plan: Json = serde_json::from_str(&run.output).unwrap();
    let changes = plan["resource_changes"].as_array().map_or(&[][..], Vec::as_slice);
    assert_eq!(changes.len(), listed);
    assert!(changes.iter().all(|it| it["change"]["actions"] == json!(["no-op"])));
    assert_eq!(plan["output_changes"]["check"]["actions"], json!(["no-op"]));
}

/// The shape `pairs` beside the state that applying it leaves, and its answer.
fn applied(instances: usize) -> (TempDir, Option<usize>) {
    let resource = |name: &str, offset: usize, dependencies: &[&str]| {
        let instance = |at: usize| {
            let value = json!({ "value": at + offset, "type": "number" });
            let id = format!("{at:08x}-0000-0000-0000-{offset:012x}");
            json!({
                "index_key": at,
                "schema_version": 0,
                "attributes": { "id": id, "input": value, "output": value, "triggers_replace": null },
                "sensitive_attributes": [],
                "dependencies": dependencies,
            })
        };
        json!({
            "mode": "managed",
            "type": "terraform_data",
            "name": name,
            "provider": "provider[\"terraform.io/builtin/terraform\"]",
            "instances": Vec::from_iter((0..instances / 2).map(instance)),
        })
    };
    let workload = pairs(instances);
    let state = json!({
        "version": 4,
        "terraform_version": "1.11.5",
        "serial": 1,
        "lineage": "benchmark",
        "outputs": { "check": { "value": workload.answer, "type": "number" } },
        "resources": [resource("reader", 2, &["terraform_data.source"]), resource("source", 0, &[])],
    });
    let directory = workload.write();
    std::fs::write(directory.path().join(STATE[1]), format!("{state:#}")).unwrap();
    (directory, workload.answer)
}
