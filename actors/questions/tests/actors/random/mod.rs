//! Random configurations, with modules, counts, siblings, unknowns and cycles.

mod answer_key;
mod program;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use nigari_host::{Glue, HostError, Plan, Request, Response, Type, Value};
use nigari_model::{Limit, ResourceAddress};
use nigari_questions::Threads;

use self::answer_key::{AnswerKey, result};
use self::program::Program;
use crate::support::{Case, ONE_THREAD, THREE_THREADS, requirements};

/// Raise it through the environment for a longer hunt.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("NIGARI_RANDOM_CASES").map_or(150, |cases| cases.parse().unwrap())
}

struct Host {
    shuffle: u64,
    /// This instance gets another result.
    odd_one: Option<ResourceAddress>,
}

impl Glue for Host {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        for _ in 0..rustc_hash::FxBuildHasher.hash_one((self.shuffle, request.address())) % 40 {
            tokio::task::yield_now().await;
        }
        let (argument, later) = (request.config().get("p0").unwrap(), Value::unknown(Type::NUMBER));
        let offset = i64::from(self.odd_one.as_ref() == Some(request.address()));
        let result = argument.as_i64().map_or(later.clone(), |argument| (result(argument) + offset).into());
        Ok(Value::object([("p0", argument), ("result", result), ("later", later)]).into())
    }
}

fn plan(text: &str, threads: &Threads, host: Host) -> Plan {
    Case { glue: Some(Arc::new(host)), ..Case::new(text) }.start(threads).plan().wait().unwrap()
}

fn reaches(start: &str, end: &str, next: impl Fn(&str) -> Vec<String>) -> bool {
    let (mut visited, mut unvisited) = (BTreeSet::new(), vec![start.to_owned()]);
    while let Some(node) = unvisited.pop() {
        unvisited.extend(next(&node).into_iter().filter(|other| visited.insert(other.clone())));
    }
    visited.contains(end)
}

fn leads_to(key: &AnswerKey<'_>, start: &str, end: &str) -> bool {
    reaches(start, end, |node| key.facts[node].from.iter().cloned().collect())
}

fn requires(plan: &Plan, start: &str, end: &str) -> bool {
    reaches(start, end, |node| {
        let instances = plan.resources().iter().filter(|it| it.address().to_string() == node);
        instances.flat_map(|it| it.requires()).map(ToString::to_string).collect()
    })
}

#[test]
fn the_actors_agree_with_a_sequential_evaluator_under_any_schedule() {
    let (mut cycles, mut placeholders) = (0, 0);
    for seed in seeds() {
        let program = Program::random(seed, seed % 2 == 1);
        let (text, key) = (program.to_hcl(), AnswerKey::new(&program));
        let context = format!("seed {seed}:\n{text}");
        let plan = plan(&text, &ONE_THREAD, Host { shuffle: 0, odd_one: None });

        let found = plan.diagnostics().iter().map(|cycle| cycle.cycle_members().map(String::from).collect());
        assert_eq!(found.collect::<BTreeSet<_>>(), key.cycles, "{:#?} {context}", plan.diagnostics());
        let addresses: BTreeSet<_> = plan.resources().iter().map(|it| it.address().to_string()).collect();
        assert_eq!(addresses.symmetric_difference(&key.instances).collect::<Vec<_>>(), [""; 0], "{context}");
        for instance in plan.resources() {
            let address = instance.address().to_string();
            let mut expected = key.facts[&address].clone();
            expected.from.remove(&address);
            if !expected.is_tainted {
                assert_eq!(
                    instance.planned().get("p0").unwrap().as_i64(),
                    expected.number,
                    "{address}, {context}"
                );
                let required: BTreeSet<_> = instance.requires().map(ToString::to_string).collect();
                // A placeholder is read without waiting for it, and is not required if that would close a loop.
                expected.from.retain(|other| required.contains(other) || !leads_to(&key, other, &address));
                assert!(
                    required.iter().all(|other| !requires(&plan, other, &address)),
                    "{address}, {context}"
                );
                assert_eq!(required, expected.from, "{address}, {context}");
            }
        }
        for (name, value) in plan.outputs() {
            assert_eq!(value.as_i64(), key.facts[&format!("output.{name}")].number, "{name}, {context}");
        }

        let everything = |plan: &Plan| (format!("{plan:?}"), requirements(plan), plan.diagnostics().to_vec());
        for shuffle in 1..3 {
            let other = self::plan(&text, &THREE_THREADS, Host { shuffle, odd_one: None });
            assert_eq!(everything(&other), everything(&plan), "{context}");
        }
        cycles += key.cycles.len();
        placeholders += plan.placeholder_count();
    }
    assert!(
        cycles > 10 && placeholders > 10,
        "only {cycles} cycles and {placeholders} placeholders were tried"
    );
}

#[test]
fn the_order_of_work_near_the_node_limit_changes_no_result() {
    for seed in seeds() {
        let text = Program::random(seed, seed % 2 == 1).to_hcl();
        let roomy = Case::new(&text).start(&ONE_THREAD);
        let expected = format!("{:?}", roomy.plan().wait().unwrap());
        let mut tight = Case::new(&text);
        tight.environment.limits.set(Limit::Nodes, 2 * roomy.progress().passes as u64);
        assert_eq!(format!("{:?}", tight.plan()), expected, "seed {seed}:\n{text}");
    }
}

#[test]
fn a_result_changes_only_the_instances_that_require_it() {
    let mut changes = 0;
    for seed in seeds() {
        let text = Program::random(seed, false).to_hcl();
        let before = plan(&text, &THREE_THREADS, Host { shuffle: seed, odd_one: None });
        let required: Vec<_> = before.resources().iter().flat_map(|instance| instance.requires()).collect();
        let all = before.resources().iter().map(|instance| instance.address());
        let Some(odd_one) = fastrand::Rng::with_seed(seed).choice(all.chain(required).collect::<Vec<_>>())
        else {
            continue;
        };
        let after = plan(&text, &THREE_THREADS, Host { shuffle: seed, odd_one: Some(odd_one.clone()) });
        let after: BTreeMap<_, _> =
            after.resources().iter().map(|it| (it.address(), it.planned().get("p0"))).collect();

        let (mut downstream, mut unvisited) = (BTreeSet::new(), vec![odd_one]);
        while let Some(upstream) = unvisited.pop() {
            let readers =
                before.resources().iter().filter(|it| it.requires().any(|required| required == upstream));
            unvisited.extend(readers.map(|it| it.address()).filter(|reader| downstream.insert(*reader)));
        }
        for instance in before.resources() {
            let has_changed = after.get(instance.address()) != Some(&instance.planned().get("p0"));
            let address = instance.address();
            assert!(
                !has_changed || downstream.contains(address),
                "{odd_one} changed {address}, seed {seed}:\n{text}"
            );
            changes += usize::from(has_changed);
        }
    }
    assert!(changes > 50, "only {changes} instances changed");
}
