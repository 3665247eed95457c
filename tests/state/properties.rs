//! Random configurations are applied through a host, and edited again and again.

use std::collections::BTreeSet;

use nigari::{Action, MemoryFiles, Options, Plan, Stage, State};

use crate::cloud::{Cloud, id_of};
use crate::generated::Configuration;
use crate::support::{codes, lines, plan};

fn options(configuration: &Configuration) -> Options {
    let files =
        configuration.files().into_iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, text));
    Options::new(".").files(files)
}

/// What the plan showed as known is what was applied.
fn assert_faithful(planned: &Plan, applied: &Plan) {
    for change in planned.changes().iter().filter(|it| !it.address().is_placeholder() && !it.is_undecided()) {
        let Some(after) = change.after() else { continue };
        let result = applied.resources().iter().find(|it| it.address() == change.address()).unwrap();
        for (name, value) in after.entries().filter(|(_, value)| value.is_wholly_known()) {
            assert_eq!(result.value().get(name), Some(value), "{name} of {}", change.address());
        }
    }
}

/// Nothing is deleted before an object that holds its id, and nothing is applied before what it requires.
fn assert_ordered(planned: &Plan) {
    let steps = planned.steps();
    assert!(steps.is_sorted_by_key(|step| step.stage()));
    for (at, step) in steps.iter().enumerate() {
        for later in steps[at + 1..].iter().filter(|it| it.stage() == step.stage()).map(|it| it.change()) {
            let address = step
                .change()
                .prior()
                .map(|it| step.change().previous_address().unwrap_or(it.address()).clone());
            let is_wrong = match step.stage() {
                Stage::Apply => step.change().instance().unwrap().requires().any(|it| it == later.address()),
                _ => later.prior().unwrap().dependencies().any(|it| Some(it) == address.as_ref()),
            };
            assert!(!is_wrong, "{:?} comes before {later:?}", step.change());
        }
    }
}

#[test]
fn applying_a_plan_leaves_nothing_to_change_and_loses_no_object() {
    let mut seen = BTreeSet::new();
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut configuration, cloud, mut state) =
            (Configuration::with_things(&mut random), Cloud::default(), State::new());
        for round in 0..5 {
            let context = format!("seed {seed}, round {round}: {:#?}", configuration.files());
            if codes(&plan(cloud.serving(options(&configuration)).state(state.clone()))) == ["deletion_cycle"]
            {
                break;
            }
            let (planned, applied) = cloud.converge(options(&configuration), state);
            assert!(!planned.has_errors() && !applied.has_errors(), "{:?} {context}", applied.diagnostics());
            assert_faithful(&planned, &applied);
            assert_ordered(&planned);
            seen.extend(planned.changes().iter().map(|it| it.action().names()));
            state = applied.next_state();

            // A plan cannot say what goes of a block whose keys it does not know, so that takes a second run.
            if !planned.deferred().is_empty() || planned.changes().iter().any(|it| it.is_undecided()) {
                let (second, applied) = cloud.converge(options(&configuration), state);
                let is_left = |action| matches!(action, Action::NoOp | Action::Delete);
                assert!(
                    second.changes().iter().all(|it| is_left(it.action())),
                    "{:?} {context}",
                    lines(second.changes())
                );
                state = applied.next_state();
            }
            let again = plan(cloud.serving(options(&configuration)).state(state.clone()).refresh(true));
            assert!(
                !again.has_changes() && again.drift().is_empty(),
                "{:?} {context}",
                lines(again.changes())
            );
            let things = state.objects().filter(|it| it.address().type_name() == "cloud_thing");
            let ids = BTreeSet::from_iter(things.map(|it| id_of(&it.value())));
            assert_eq!(ids, cloud.world().objects.keys().cloned().collect(), "{context}");
            (0..random.usize(1..4)).for_each(|_| configuration.edit(&mut random));
        }
        let (_, applied) = cloud.converge(options(&configuration).destroy(true), state);
        assert!(applied.next_state().is_empty() && cloud.world().objects.is_empty(), "seed {seed}");
    }
    assert_eq!(seen.len(), 6, "{seen:?}");
}

#[test]
fn with_no_host_terraform_data_settles_too() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut configuration, mut state) = (Configuration::random(&mut random), State::new());
        for _ in 0..4 {
            state = plan(options(&configuration).state(state).phase(nigari::Phase::Apply)).next_state();
            let again = plan(options(&configuration).state(state.clone()));
            assert!(!again.has_changes() && !again.has_errors(), "seed {seed}: {:?}", lines(again.changes()));
            configuration.edit(&mut random);
        }
    }
}
