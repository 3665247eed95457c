//! The same runs of edits against a state, with a `Glue`, with targets, for a diff and for coverage.

use std::collections::BTreeMap;

use fastrand::Rng;
use nigari::{Change, Changes, Diff, Options, Plan, ResourceMode, State, StateObject, Update, Value};

use super::extras::Extras;
use super::project::Project;
use crate::recorder::Recorder;
use crate::support::Edited;

const EDITS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Basis {
    State,
    Destroy,
    Glue,
    GlueAndState,
    Targets,
    TargetsAndState,
    Diff,
    Decisions,
}

/// Most instances of a plan, some with other values, and some objects that it does not have.
fn state_of(plan: &Plan, rng: &mut Rng) -> State {
    let planned = plan.resources().iter().map(|it| it.address());
    let planned = planned.filter(|it| it.mode() == ResourceMode::Managed && !it.is_placeholder()).cloned();
    let others =
        ["terraform_data.r4", "terraform_data.r1[0]", "acme_thing.gone", "module.m0.terraform_data.r2[2]"];
    let mut state = State::new();
    for address in planned.chain(others.map(|it| it.parse().unwrap())) {
        let input = Value::from(rng.i64(0..3));
        let value = [
            ("id", "i".into()),
            ("input", input.clone()),
            ("output", input),
            ("triggers_replace", Value::null()),
        ];
        let kept = if address.type_name() == "acme_thing" { 2 } else { 4 };
        let object = StateObject::new(address, Value::object(value.into_iter().take(kept)));
        match rng.u8(..12) {
            0 => {}
            1 => state.insert(object.with_tainted(true)),
            2 => state.insert(object.with_deposed("0a")),
            _ => state.insert(object),
        }
    }
    state
}

fn options(basis: Basis, state: State, glue: &Recorder, rng: &mut Rng) -> Options {
    let options = if rng.bool() { Options::new(".") } else { Options::new(".").providers(super::OneSchema) };
    let targets =
        ["terraform_data.r0", "terraform_data.r2[1]", "module.m1", "module.m0[0].terraform_data.r1"];
    let targeted = |options| targets.iter().map(|it| it.parse().unwrap()).fold(options, Options::target);
    match basis {
        Basis::State if rng.u8(..4) == 0 => {
            options.state(state).replace("terraform_data.r0".parse().unwrap())
        }
        Basis::State => options.state(state),
        Basis::Destroy => options.state(state).destroy(true),
        Basis::Glue => options.glue(glue.clone()),
        Basis::GlueAndState => options.glue(glue.clone()).state(state).refresh(true),
        Basis::Targets => targeted(options),
        Basis::TargetsAndState => targeted(options.state(state)),
        Basis::Diff => options.traced().partial(true),
        Basis::Decisions => options.record_decisions(true),
    }
}

/// What a host knows of the changes that follows only [`Changes`], by address and deposed key.
#[derive(Default)]
struct Actions([BTreeMap<String, String>; 2]);

impl Actions {
    fn add(&mut self, change: &Change) {
        let action = (change.action(), change.reason(), change.is_undecided(), change.deferral());
        let text = format!("{action:?} {:?} {:?}", change.previous_address(), change.importing());
        self.0[usize::from(change.instance().is_none())].insert(Actions::key(change), text);
    }

    fn key(change: &Change) -> String {
        format!("{}{}", change.address(), change.deposed().unwrap_or_default())
    }

    fn follow(&mut self, changes: &Changes) {
        for address in changes.instances().iter().map(|it| it.address()).chain(changes.removed()) {
            self.0[0].remove(&address.to_string());
        }
        changes.former_leftovers().iter().for_each(|it| _ = self.0[1].remove(&Actions::key(it)).unwrap());
        changes.instances().iter().filter_map(|it| it.change()).for_each(|it| self.add(&it));
        changes.leftovers().iter().for_each(|it| self.add(it));
    }

    fn of(plan: &Plan) -> Actions {
        let mut actions = Actions::default();
        plan.resources().iter().filter_map(|it| it.change()).for_each(|it| actions.add(&it));
        plan.changes().iter().chain(plan.deferred()).for_each(|it| actions.add(it));
        actions
    }
}

struct Run {
    basis: Basis,
    edited: Edited,
    glue: Recorder,
    actions: Actions,
    /// The last plan that was compared, which is the other side of a diff.
    earlier: Option<Plan>,
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, live: T, fresh: T) -> Result<(), String> {
    if live == fresh { Ok(()) } else { Err(format!("{what} differ:\n{live:#?}\nAfresh:\n{fresh:#?}")) }
}

impl Run {
    fn compare(&mut self, update: &Update) -> Result<Changes, String> {
        let changes = self.edited.compare(update)?;
        let afresh = self.edited.fresh();
        let [live, fresh] = [update.evaluation(), &afresh].map(|it| it.plan().wait().unwrap());
        self.actions.follow(&changes);
        same("the actions", &self.actions.0, &Actions::of(&fresh).0)?;
        let places =
            |plan: &Plan| Vec::from_iter(plan.changes().iter().chain(plan.deferred()).map(Change::location));
        same("the places", places(&live), places(&fresh))?;
        match self.basis {
            Basis::Glue | Basis::GlueAndState => {
                let mut calls = self.glue.take();
                calls.iter_mut().for_each(|calls| calls.sort());
                let [.., live, fresh, _] = &calls[..] else { return Err("one has not finished".into()) };
                same("the calls", live, fresh)?;
            }
            Basis::Diff => {
                let earlier = self.earlier.replace(fresh.clone());
                let document = |before, after| {
                    let (diff, mut json) = (Diff::between(before, after).unwrap(), Vec::new());
                    diff.write_json(&mut json).unwrap();
                    let places = Vec::from_iter(diff.entries().iter().map(|it| it.location()));
                    (String::from_utf8(json).unwrap(), places)
                };
                for other in [earlier.as_ref(), Some(&fresh), None] {
                    same("the diffs", document(other, Some(&live)), document(other, Some(&fresh)))?;
                }
            }
            Basis::Decisions => {
                let [live, fresh] = [update.evaluation(), &afresh].map(|it| it.decisions().wait().unwrap());
                same("the decisions", live, fresh)?;
            }
            _ => {}
        }
        Ok(changes)
    }
}

/// How many updates were compared, and how many of those ran fewer nodes than a fresh evaluation does.
fn run(basis: Basis, seed: u64) -> (usize, usize) {
    let (rng, glue) = (&mut Rng::with_seed(seed * 8 + basis as u64), Recorder::default());
    let (mut project, mut extras) = (Project::random(rng), Extras::random(rng));
    let mut first = Edited::new(Options::new("."));
    first.files = extras.added_to(project.files());
    let options = options(basis, state_of(&first.fresh().plan().wait().unwrap(), rng), &glue, rng);
    let mut run =
        Run { basis, edited: Edited::new(options), glue, actions: Actions::default(), earlier: None };
    let (mut compared, mut all_nodes, mut tally) = (BTreeMap::new(), None, (0, 0));
    for step in 0..EDITS {
        let (files, edited) = (extras.added_to(project.files()), &mut run.edited);
        edited.have_only(&files);
        let update = edited.workspace.update();
        if !super::is_left_unfinished(&update, rng.u8(..12)) {
            let changes = run.compare(&update).unwrap_or_else(|difference| {
                panic!(
                    "{}\n{basis:?}, seed {seed}, edit {step}: {difference}",
                    super::listing(&compared, &files)
                )
            });
            let is_small = changes.nodes_run() * 3 < *all_nodes.get_or_insert(changes.nodes_run()) * 2;
            (tally, compared) = ((tally.0 + 1, tally.1 + usize::from(is_small)), files);
        }
        match rng.u8(..10) {
            0 => run.edited.set("v0", ["0", "1", "2", "x"][rng.usize(..4)]),
            1 => run.glue.change_cloud(rng.i64(0..3)),
            2..5 => extras.edit(rng),
            _ => (0..rng.usize(1..3)).for_each(|_| project.edit(rng)),
        }
    }
    tally
}

/// `NIGARI_SEEDS=100..200` tries others.
fn check(bases: [Basis; 2]) {
    let seeds = std::env::var("NIGARI_SEEDS").unwrap_or("0..1".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let tallies = seeds.flat_map(|seed| bases.map(|basis| run(basis, seed)));
    let (compared, small) = tallies.fold((0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
    assert!(small * 4 > compared, "only {small} of {compared} updates ran few nodes");
}

#[test]
fn against_a_state() {
    check([Basis::State, Basis::Destroy]);
}

#[test]
fn with_a_glue() {
    check([Basis::Glue, Basis::GlueAndState]);
}

#[test]
fn with_targets() {
    check([Basis::Targets, Basis::TargetsAndState]);
}

#[test]
fn for_a_diff_and_for_coverage() {
    check([Basis::Diff, Basis::Decisions]);
}
