//! The library inside a host.

use std::time::{Duration, Instant};

use nigari::{Engine, Glue, HostError, MemoryFiles, Options, Pending, Plan, Request, Response};

use crate::shapes::{Workload, modules, pairs};
use crate::{table, time};

const CHAINS: i64 = 1000;
const STAGES: i64 = 10;

/// From 10 to 400 ms, in no order.
fn latency(stage: i64, chain: i64) -> Duration {
    Duration::from_millis(10 + fastrand::Rng::with_seed((stage * CHAINS + chain) as u64).u64(..391))
}

struct Sleeper;

impl Glue for Sleeper {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        let number = |name| request.config().get(name).and_then(|value| value.as_i64()).ok_or("no number");
        let (stage, chain) = (number("stage")?, number("chain")?);
        tokio::time::sleep(latency(stage, chain)).await;
        Ok(request.config().with("next", stage + 1).into())
    }
}

pub fn glue_with_latency() {
    let stage = |stage| {
        let before = if stage == 0 { "0".into() } else { format!("job.s{}[count.index].next", stage - 1) };
        format!(
            "resource \"job\" \"s{stage}\" {{\n  count = {CHAINS}\n  chain = count.index\n  stage = {before}\n}}\n"
        )
    };
    let main = (0..STAGES).map(stage).collect::<String>()
        + &format!("output \"check\" {{ value = sum(job.s{}[*].next) }}", STAGES - 1);
    let workload =
        Workload { files: vec![("main.tf".into(), main)], answer: Some((CHAINS * STAGES) as usize) };
    let critical = (0..CHAINS)
        .map(|chain| (0..STAGES).map(|stage| latency(stage, chain)).sum::<Duration>())
        .max()
        .unwrap();
    let by_block: Duration =
        (0..STAGES).map(|stage| (0..CHAINS).map(|chain| latency(stage, chain)).max().unwrap()).sum();

    let (engine, started) = (Engine::new().unwrap(), Instant::now());
    check(engine.evaluate(options(&workload).glue(Sleeper).concurrency(usize::MAX)).plan(), &workload);
    let taken = started.elapsed();
    table(&[
        "10,000 instances",
        "critical path",
        "block by block it would be",
        "taken",
        "over the critical path",
    ]);
    let over = (taken.div_duration_f64(critical) - 1.0) * 100.0;
    println!(
        "| 10 to 400 ms each | {} | {} | {} | {over:.1}% |",
        time(critical),
        time(by_block),
        time(taken)
    );
}

pub fn many_evaluations() {
    let (engine, small) = (Engine::new().unwrap(), [modules(100), pairs(100)]);
    let inputs = small.each_ref().map(options);
    let one = |number: usize| check(engine.evaluate(inputs[number % 2].clone()).plan(), &small[number % 2]);
    table(&["Evaluations of 100 nodes", "time", "resident memory after"]);

    let started = Instant::now();
    let evaluations: Vec<_> = (0..1000).map(|number| engine.evaluate(inputs[number % 2].clone())).collect();
    let plans: Vec<_> = evaluations.iter().map(|evaluation| evaluation.plan()).collect();
    plans.into_iter().enumerate().for_each(|(number, plan)| check(plan, &small[number % 2]));
    println!("| 1,000 at once | {} | {} |", time(started.elapsed()), resident());
    drop(evaluations);

    let started = Instant::now();
    for done in (5000..=20_000).step_by(5000) {
        (0..5000).for_each(one);
        println!("| {done} in a row | {} | {} |", time(started.elapsed()), resident());
    }

    let large = pairs(1_000_000);
    let evaluation = engine.evaluate(options(&large));
    let (plan, mut times) = (evaluation.plan(), Vec::new());
    while evaluation.progress().finished < 1_000_000 {
        let started = Instant::now();
        one(times.len());
        times.push(started.elapsed());
    }
    check(plan, &large);
    times.sort();
    let (median, slowest) = (time(times[times.len() / 2]), time(times[times.len() - 1]));
    println!("| {} beside one of 1,000,000 nodes | median {median}, slowest {slowest} | |", times.len());
}

fn options(workload: &Workload) -> Options {
    Options::new(".")
        .files(workload.files.iter().fold(MemoryFiles::new(), |files, (name, text)| files.with(name, text)))
}

fn check(plan: Pending<Plan>, workload: &Workload) {
    let plan = plan.wait().unwrap();
    assert_eq!(plan.diagnostics(), []);
    assert_eq!(plan.outputs()["check"].as_i64(), workload.answer.map(|answer| answer as i64));
}

fn resident() -> String {
    memory("VmRSS:")
}

/// One of the figures that Linux has of this process.
pub fn memory(figure: &str) -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix(figure)?.trim_end_matches("kB").trim().parse::<f64>().ok());
    kibibytes.map_or("not known here".into(), |kibibytes| format!("{:.0} MB", kibibytes * 1024.0 / 1e6))
}
