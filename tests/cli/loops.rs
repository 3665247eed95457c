//! Random blocks that read themselves and each other in every way. One who follows `requires` must get to the
//! end, but for the cycles that the graph reports.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::Value as Json;

use crate::program::Folder;

/// Ways to read the repeated block `B`. `KEY` is a key, and `ID` what is read of an instance.
const READS: [&str; 16] = [
    "B[KEY].ID",
    "try(B[KEY].ID, null)",
    "element(B, KEY).ID",
    "element(B[*].ID, KEY)",
    "B[*].ID[KEY]",
    "slice(B[*].ID, 0, KEY)",
    "concat([\"x\"], B[*].ID)[KEY]",
    "lookup({ for k, v in B : k => v }, KEY, null)",
    "[for k, v in B : v.ID if k < KEY]",
    "KEY == 0 ? null : B[0].ID",
    "true ? null : B[KEY].ID",
    "length(B)",
    "one(B[*].ID)",
    "can(B[KEY])",
    "terraform_data.seed.id",
    "1",
];
const KEYS: [&str; 6] = [
    "local.unknown",
    "local.unknown",
    "0",
    "count.index",
    "max(count.index - 1, 0)",
    "(count.index + 1) % 2",
];
const COUNTS: [&str; 6] = ["2", "2", "3", "1", "0", "local.unknown"];

const START: &str =
    "resource \"terraform_data\" \"seed\" {}\nlocals { unknown = length(terraform_data.seed.id) }\n";
const MODULE: &str = r#"
variable "input" {}
resource "terraform_data" "inner" { input = var.input }
resource "terraform_data" "aside" {}
output "id" { value = terraform_data.inner.id }
"#;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Three blocks that keep to themselves, so that one run tries many such groups.
fn group(random: &mut Rng, number: usize) -> String {
    let names =
        [0, 1, 2].map(|at| format!("{}.g{number}_{at}", pick(random, &["terraform_data", "a_b", "module"])));
    let names = names.each_ref().map(String::as_str);
    let mut text = String::new();
    for (kind, name) in names.iter().filter_map(|name| name.split_once('.')) {
        let read = pick(random, &READS).replace("KEY", pick(random, &KEYS)).replace("ID", "id");
        let read = read.replace('B', pick(random, &names));
        let header = match kind {
            "module" => format!("module \"{name}\" {{\n source = \"./m\""),
            _ => format!("resource \"{kind}\" \"{name}\" {{"),
        };
        let order = match random.u8(..8) {
            0 => format!("depends_on = [{}{}]", pick(random, &names), pick(random, &["", "[0]"])),
            _ => String::new(),
        };
        text += &format!("{header}\n count = {}\n input = {read}\n {order}\n}}\n", pick(random, &COUNTS));
    }
    text
}

/// Those that can never start, if the members of reported cycles are taken as done.
fn stuck(graph: &Json) -> Vec<&str> {
    let instances =
        graph["resource_instances"].as_array().unwrap().iter().filter(|it| it["in_cycle"] == false);
    let requires = |it: &'_ Json| {
        BTreeSet::from_iter(it["requires"].as_array().unwrap().iter().map(ToString::to_string))
    };
    let mut waiting =
        BTreeMap::from_iter(instances.map(|it| (it["address"].to_string(), (it, requires(it)))));
    loop {
        let before = waiting.clone();
        waiting.retain(|_, (_, requires)| requires.iter().any(|required| before.contains_key(required)));
        if waiting.len() == before.len() {
            return waiting.values().map(|(it, _)| it["address"].as_str().unwrap()).collect();
        }
    }
}

#[test]
fn requires_has_no_loop_that_is_not_reported() {
    let mut cycles = 0;
    for seed in 0..std::env::var("NIGARI_SEEDS").map_or(10, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let groups = Vec::from_iter((0..40).map(|number| group(&mut random, number)));
        let folder = Folder::new([START, &groups.concat()].concat()).with("m/main.tf", MODULE);
        let graph = folder.run(&["graph", "--json"]).json();
        let stuck = stuck(&graph);
        let is_guilty =
            |(number, _): &(usize, _)| stuck.iter().any(|it| it.contains(&format!(".g{number}_")));
        if let Some((_, text)) = groups.iter().enumerate().find(is_guilty) {
            panic!("seed {seed}: {stuck:?}\n{text}");
        }
        assert!(graph["resource_instances"].as_array().unwrap().len() > 100);
        cycles += graph["cycles"].as_array().unwrap().len();
    }
    assert!(cycles > 0);
}
