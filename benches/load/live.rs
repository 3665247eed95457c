//! An update of a workspace, beside a fresh evaluation.

use std::process::Command;
use std::time::{Duration, Instant};

use nigari::{Engine, MemoryFiles, Options, Workspace};

use crate::embedded::memory;
use crate::shapes::{blocks, pairs};
use crate::{table, time};

/// The first argument of a run that measures only its own memory.
pub const MEASURE: &str = "--measure-workspace";

const FRESH_RUNS: usize = 9;

struct Case {
    title: String,
    text: String,
    /// How many blocks may be edited. With none, it is the variable that is.
    blocks: usize,
}

fn size() -> usize {
    std::env::var("NIGARI_BENCH_NODES").map_or(10_000, |nodes| nodes.parse().unwrap())
}

fn case(number: usize) -> Case {
    let n = size();
    if number == 0 {
        let text = blocks(n).files.into_iter().map(|(_, text)| text).collect();
        return Case { title: format!("one argument in {n} blocks, in one file"), text, blocks: n };
    }
    let few =
        "variable \"tag\" {}\nresource \"terraform_data\" \"few\" {\n  count = 3\n  input = var.tag\n}\n";
    let text = pairs(10 * n).files.remove(0).1 + few;
    Case { title: format!("one variable that 3 of {} instances read", 10 * n), text, blocks: 0 }
}

impl Case {
    /// Each edit is a new one, in a random block.
    fn edit(&mut self, number: usize) {
        if self.blocks > 0 {
            let at = fastrand::Rng::with_seed(number as u64).usize(1..=self.blocks);
            let start = self.text.find(&format!("Number = \"{at}\"")).unwrap();
            let end = start + self.text[start..].find('}').unwrap();
            self.text.replace_range(start..end, &format!("Number = \"{at}\", Edit = {number} "));
        }
    }

    fn fresh(&self, engine: &Engine, number: usize) -> Duration {
        let options = Options::new(".").files(MemoryFiles::new().with("main.tf", &self.text));
        let options = if self.blocks == 0 { options.variable("tag", number.to_string()) } else { options };
        let (started, evaluation) = (Instant::now(), engine.evaluate(options));
        let plan = evaluation.plan().wait().unwrap();
        let taken = started.elapsed();
        assert_eq!(plan.diagnostics(), []);
        taken
    }

    /// The time to the diagnostics and the changed instances, and how many nodes ran.
    fn update(&mut self, workspace: &mut Workspace, number: usize) -> (Duration, usize) {
        self.edit(number);
        let started = Instant::now();
        match (self.blocks, number) {
            (0, 1..) => {}
            _ => workspace.write("main.tf", self.text.as_str()),
        }
        if self.blocks == 0 {
            workspace.set_variable("tag", number.to_string());
        }
        let changes = workspace.update().changes().wait().unwrap();
        let taken = started.elapsed();
        assert_eq!(changes.diagnostics(), []);
        assert!(number == 0 || changes.instances().len() == if self.blocks == 0 { 3 } else { 1 });
        (taken, changes.nodes_run())
    }
}

fn workspace(engine: &Engine) -> Workspace {
    Workspace::new(engine, Options::new(".").files(MemoryFiles::new()))
}

fn median<T: Ord + Copy>(all: impl Iterator<Item = T>) -> T {
    let mut all = Vec::from_iter(all);
    all.sort();
    all[all.len() / 2]
}

pub fn updates() {
    let (engine, edits) = (Engine::new().unwrap(), size() / 5);
    table(&[
        "Edit",
        "fresh",
        "first update",
        "later, median",
        "mean",
        "nodes run",
        "times faster, by the median",
    ]);
    for mut case in [0, 1].map(case) {
        let fresh = median((0..FRESH_RUNS).map(|number| {
            // Freeing one evaluation must not slow the next.
            while engine.live_actors() > 0 {
                std::thread::sleep(Duration::from_millis(10));
            }
            case.edit(edits + 1 + number);
            case.fresh(&engine, number)
        }));
        let mut workspace = workspace(&engine);
        let (first, _) = case.update(&mut workspace, 0);
        let later = Vec::from_iter((1..=edits).map(|number| case.update(&mut workspace, number)));
        let (usual, nodes) = (median(later.iter().map(|it| it.0)), median(later.iter().map(|it| it.1)));
        let mean = later.iter().map(|it| it.0).sum::<Duration>() / edits as u32;
        let times = [fresh, first, usual, mean].map(time).join(" | ");
        println!("| {} | {times} | {nodes} | {:.0} |", case.title, fresh.div_duration_f64(usual));
    }

    println!();
    let after = [1, 2, 3, 4].map(|quarter| format!("after {} edits", size() * quarter / 4));
    table(&["Resident memory", "fresh, peak", &after[0], &after[1], &after[2], &after[3], "workspace, peak"]);
    for number in [0, 1] {
        let measure = |what| {
            let mut child = Command::new(std::env::current_exe().unwrap());
            let output = child.args([MEASURE, &number.to_string(), what]).output().unwrap();
            assert!(output.status.success());
            String::from_utf8(output.stdout).unwrap()
        };
        println!("| {} |{}{}", case(number).title, measure("fresh"), measure("edits"));
    }
}

/// Prints cells of the table of memory.
pub fn report_on_self(arguments: &[String]) {
    let (mut case, engine) = (case(arguments[0].parse().unwrap()), Engine::new().unwrap());
    if arguments[1] == "fresh" {
        case.fresh(&engine, 0);
    } else {
        let mut workspace = workspace(&engine);
        for number in 0..=size() {
            case.update(&mut workspace, number);
            if number > 0 && number % (size() / 4) == 0 {
                print!(" {} |", memory("VmRSS:"));
            }
        }
    }
    print!(" {} |", memory("VmHWM:"));
}
