//! Random edits, held against the plan that is made with the state.

use fastrand::Rng;
use nigari::diff::{Kind, Status};
use nigari::{Action, MemoryFiles, Options, Phase, State};

use crate::generated::Configuration;
use crate::support::{ENGINE, listed};

fn options(files: Vec<(String, String)>) -> Options {
    Options::new(".")
        .files(files.into_iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, text)))
}

fn applied(configuration: &Configuration, state: State) -> State {
    ENGINE
        .evaluate(options(configuration.files()).state(state).phase(Phase::Apply))
        .plan()
        .wait()
        .unwrap()
        .next_state()
}

#[test]
fn every_instance_and_output_that_a_plan_changes_is_listed() {
    let (mut changed, mut spared) = (0, 0);
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let (mut after, mut state) = (Configuration::random(random), State::new());
        for round in 0..4 {
            let before = after.clone();
            state = applied(&before, state);
            (0..random.usize(1..3)).for_each(|_| after.edit(random));
            let plan = ENGINE.evaluate(options(after.files()).state(state.clone())).plan().wait().unwrap();
            let diff = ENGINE.diff(options(before.files()), options(after.files())).wait().unwrap();
            let context = || {
                format!(
                    "seed {seed}, round {round}: {:#?}\n{:#?}\n{:#?}",
                    listed(&diff),
                    before.files(),
                    after.files()
                )
            };
            // A plan whose deletions have no order still lists its changes.
            let is_planned =
                plan.diagnostics().iter().all(|it| !it.is_error() || it.code() == "deletion_cycle");
            assert!(is_planned && !diff.has_errors(), "{}", context());
            for change in plan.changes().iter().chain(plan.deferred()) {
                let address = change.address();
                let covers = |it: &&nigari::diff::Entry| it.resource().is_some_and(|it| it.covers(address));
                let statuses: Vec<_> = diff.instances().filter(covers).map(|it| it.status()).collect();
                let is_sure =
                    !diff.instances().filter(covers).any(|it| it.resource().unwrap().is_placeholder());
                let fits = |status: &Status| match change.action() {
                    _ if !is_sure || change.deferral().is_some() => *status != Status::Moved,
                    Action::Create => matches!(status, Status::Added | Status::Changed),
                    Action::Delete => matches!(status, Status::Removed | Status::Changed),
                    _ => matches!(status, Status::Changed | Status::Affected),
                };
                if change.action() != Action::NoOp || change.deferral().is_some() {
                    assert!(statuses.iter().any(fits), "{address} {:?}, {}", change.action(), context());
                    changed += 1;
                } else {
                    assert!(
                        change.previous_address().is_none()
                            || !statuses.is_empty()
                            || address.is_placeholder(),
                        "{address} moves, {}",
                        context()
                    );
                    spared += usize::from(statuses.is_empty());
                }
            }
            for output in plan.output_changes().iter().filter(|it| it.action() != Action::NoOp) {
                let mut outputs = diff.entries().iter().filter(|it| it.kind() == Kind::Output);
                assert!(
                    outputs.any(|it| it.address() == format!("output.{}", output.name())),
                    "{}, {}",
                    output.name(),
                    context()
                );
            }
        }
    }
    assert!(changed > 300 && spared > 1000, "{changed} {spared}");
}

/// Moves values into locals and through a module, puts blocks in another order and another file, and adds comments.
fn refactored((path, text): (String, String), random: &mut Rng) -> [(String, String); 2] {
    let (mut blocks, mut added) = (vec![String::new()], Vec::new());
    for line in text.lines() {
        let name = format!("n{}", added.len());
        let is_movable = |(key, value): &(&str, &str)| {
            ["input", "triggers_replace", "value", "count", "for_each"].contains(&key.trim())
                && !["each.key", "count.index"].contains(value)
        };
        let line = match (line.split_once(" = ").filter(is_movable), random.u8(..5)) {
            (Some((key, value)), 0) => {
                added.push(format!("locals {{\n{name} = {value}\n}}\n"));
                format!("{key} = local.{name}")
            }
            (Some((key, value)), 1) => {
                let up = if path.contains('/') { ".." } else { "." };
                added.push(format!("module \"{name}\" {{\nsource = \"{up}/pass\"\nv = {value}\n}}\n"));
                format!("{key} = module.{name}.v")
            }
            (Some((key, value)), 2) => format!(
                "{key}=({}) # A note.",
                value.replace("for it ", "for each_one ").replace(" it.", " each_one.")
            ),
            _ => line.to_owned(),
        };
        blocks.last_mut().unwrap().extend([&line, "\r\n"]);
        blocks.extend((line == "}").then(String::new));
    }
    blocks.append(&mut added);
    random.shuffle(&mut blocks);
    let (one, other) = blocks.split_at(random.usize(..=blocks.len()));
    [(path.replace("main", "other"), other.concat()), (path, one.concat())]
}

#[test]
fn a_refactoring_lists_nothing() {
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let mut configuration = Configuration::with_things(random);
        (0..random.usize(..6)).for_each(|_| configuration.edit(random));
        let mut files: Vec<_> =
            configuration.files().into_iter().flat_map(|file| refactored(file, random)).collect();
        files.push(("pass/main.tf".into(), "variable \"v\" {}\noutput \"v\" { value = var.v }".into()));
        let diff = ENGINE.diff(options(configuration.files()), options(files.clone())).wait().unwrap();
        assert!(diff.is_unchanged(), "seed {seed}: {diff:#?} {files:#?}");
    }
}
