//! Long runs of random edits, each update of which is held against a fresh evaluation.

mod bases;
mod extras;
mod project;
mod text;

use std::collections::BTreeMap;

use fastrand::Rng;
use nigari::{HostError, Limit, Options, Phase, Providers, Schema, SchemaRequest, Type, Update};

use self::project::Project;
use crate::support::Edited;

const EDITS: usize = 60;

/// Knows one type of resource, and no provider's own configuration.
struct OneSchema;

impl Providers for OneSchema {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let schema = Schema::new().optional("input", Type::ANY).computed("id", Type::STRING);
        Ok(request.resource_type().map(|_| schema))
    }
}

fn options(seed: u64) -> Options {
    let options = Options::new(".");
    match seed % 8 {
        0 => options.phase(Phase::Validate),
        1 => options.providers(OneSchema),
        2 => options.strict(true),
        3 => options.limit(Limit::Nodes, 110).limit(Limit::TotalWork, 3000),
        4 => options.partial(true),
        _ => options,
    }
}

/// The next update cancels such a one: before it starts, after a part of it, or at any moment.
fn is_left_unfinished(update: &Update, choice: u8) -> bool {
    match choice {
        0 => {}
        1 => drop(update.evaluation().outputs().wait()),
        2 => drop((update.evaluation().plan(), update.evaluation().loading_errors().wait())),
        _ => return false,
    }
    true
}

fn listing(before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) -> String {
    let [before, after] = [before, after]
        .map(|files| String::from_iter(files.iter().map(|(path, text)| format!("-- {path} --\n{text}"))));
    format!("BEFORE\n{before}\nAFTER\n{after}")
}

/// How many updates were compared, and how many of those ran less than half the nodes of the first.
fn run(seed: u64) -> (usize, usize) {
    let (rng, mut edited) = (&mut Rng::with_seed(seed), Edited::new(options(seed)));
    let (mut project, mut all_nodes, mut tally) = (Project::random(rng), None, (0, 0));
    let mut compared = edited.files.clone();
    for step in 0..EDITS {
        let files = project.files();
        edited.have_only(&files);
        let update = edited.workspace.update();
        let choice = rng.u8(..12);
        if !is_left_unfinished(&update, choice) {
            if choice == 3 {
                drop(update.evaluation().why("module.m0.output.o0").wait());
            }
            let changes = edited.compare(&update).unwrap_or_else(|difference| {
                panic!("{}\nseed {seed}, edit {step}: {difference}", listing(&compared, &files))
            });
            let is_small = changes.nodes_run() * 2 < *all_nodes.get_or_insert(changes.nodes_run());
            (tally, compared) = ((tally.0 + 1, tally.1 + usize::from(is_small)), files);
        }
        match rng.u8(..10) {
            0 => edited.set("v0", ["0", "1", "2", "x"][rng.usize(..4)]),
            1 if rng.bool() => edited.unset("v0"),
            _ => (0..rng.usize(1..3)).for_each(|_| project.edit(rng)),
        }
    }
    tally
}

/// `NIGARI_SEEDS=100..200` tries others.
#[test]
fn every_update_is_what_a_fresh_evaluation_gives() {
    let seeds = std::env::var("NIGARI_SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let tallies = (first.parse().unwrap()..end.parse().unwrap()).map(run);
    let (compared, small) = tallies.fold((0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
    assert!(small * 3 > compared, "only {small} of {compared} updates ran few nodes");
}
