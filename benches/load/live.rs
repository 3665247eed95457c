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

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    Argument,
    Variable,
    Block,
    Element,
}

const EDITS: [Edit; 4] = [Edit::Argument, Edit::Variable, Edit::Block, Edit::Element];

/// Ten resources, of which one reads the variable.
const PART: &str = "variable \"tag\" {}\nresource \"terraform_data\" \"tagged\" {\n  input = var.tag\n}\n\
                    resource \"terraform_data\" \"others\" {\n  count = 9\n  input = count.index\n}\n";

struct Case {
    title: String,
    text: String,
    edit: Edit,
}

fn size() -> usize {
    std::env::var("NIGARI_BENCH_NODES").map_or(10_000, |nodes| nodes.parse().unwrap())
}

fn case(edit: Edit) -> Case {
    let n = size();
    let many_blocks = || blocks(n).files.into_iter().map(|(_, text)| text).collect();
    let (title, text) = match edit {
        Edit::Argument => (format!("one argument in {n} blocks, in one file"), many_blocks()),
        Edit::Block => ("a block that is renamed, in the same file".into(), many_blocks()),
        Edit::Variable => {
            let few = "variable \"tag\" {}\nresource \"terraform_data\" \"few\" {\n  count = 3\n  input = var.tag\n}\n";
            (
                format!("one variable that 3 of {} instances read", 10 * n),
                pairs(10 * n).files.remove(0).1 + few,
            )
        }
        Edit::Element => {
            let each = String::from_iter((1..=n).map(|at| format!("    k{at} = {{ Number = \"{at}\" }}\n")));
            let call = format!(
                "module \"part\" {{\n  source = \"./part\"\n  tag = each.value\n  for_each = {{\n{each}  }}\n}}\n"
            );
            (format!("one element in the for_each of {n} modules"), call)
        }
    };
    Case { title, text, edit }
}

impl Case {
    /// Each edit is a new one, in a random place.
    fn edit(&mut self, number: usize) {
        let at = fastrand::Rng::with_seed(number as u64).usize(1..=size());
        match self.edit {
            Edit::Variable => {}
            Edit::Argument | Edit::Element => {
                let start = self.text.find(&format!("Number = \"{at}\"")).unwrap();
                let end = start + self.text[start..].find('}').unwrap();
                self.text.replace_range(start..end, &format!("Number = \"{at}\", Edit = {number} "));
            }
            Edit::Block => {
                self.text.truncate(self.text.find("# Added").unwrap_or(self.text.len()));
                self.text += &format!("# Added\nresource \"terraform_data\" \"n{at}_{number}\" {{}}\n");
            }
        }
    }

    fn fresh(&self, engine: &Engine, number: usize) -> Duration {
        let options = Options::new(".").files(files().with("main.tf", &self.text));
        let options =
            if self.edit == Edit::Variable { options.variable("tag", number.to_string()) } else { options };
        let (started, evaluation) = (Instant::now(), engine.evaluate(options));
        let plan = evaluation.plan().wait().unwrap();
        let taken = started.elapsed();
        assert_eq!(plan.diagnostics(), []);
        taken
    }

    /// The time to the diagnostics and the changed instances, and how many nodes ran.
    fn update(&mut self, workspace: &mut Workspace, number: usize) -> (Duration, usize) {
        self.edit(number);
        let (started, is_variable) = (Instant::now(), self.edit == Edit::Variable);
        if !is_variable || number == 0 {
            workspace.write("main.tf", self.text.as_str());
        }
        if is_variable {
            workspace.set_variable("tag", number.to_string());
        }
        let changes = workspace.update().changes().wait().unwrap();
        let taken = started.elapsed();
        assert_eq!(changes.diagnostics(), []);
        assert!(number == 0 || changes.instances().len() == if is_variable { 3 } else { 1 });
        (taken, changes.nodes_run())
    }

    /// Fewer of those that compile much again.
    fn edits(&self) -> usize {
        if matches!(self.edit, Edit::Argument | Edit::Variable) { size() } else { size() / 25 }
    }
}

fn files() -> MemoryFiles {
    MemoryFiles::new().with("part/main.tf", PART)
}

fn workspace(engine: &Engine) -> Workspace {
    Workspace::new(engine, Options::new(".").files(files()))
}

fn median<T: Ord + Copy>(all: impl Iterator<Item = T>) -> T {
    let mut all = Vec::from_iter(all);
    all.sort();
    all[all.len() / 2]
}

pub fn updates() {
    let engine = Engine::new().unwrap();
    table(&[
        "Edit",
        "fresh",
        "first update",
        "later, median",
        "mean",
        "nodes run",
        "times faster, by the median",
    ]);
    for mut case in EDITS.map(case) {
        let edits = case.edits() / 5;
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
        println!("| {} | {times} | {nodes} | {:.1} |", case.title, fresh.div_duration_f64(usual));
    }

    println!();
    table(&[
        "Resident memory",
        "edits",
        "fresh, peak",
        "after a quarter",
        "half",
        "three quarters",
        "all",
        "workspace, peak",
    ]);
    for (number, case) in EDITS.map(case).into_iter().enumerate() {
        let measure = |what| {
            let mut child = Command::new(std::env::current_exe().unwrap());
            let output = child.args([MEASURE, &number.to_string(), what]).output().unwrap();
            assert!(output.status.success());
            String::from_utf8(output.stdout).unwrap()
        };
        println!("| {} | {} |{}{}", case.title, case.edits(), measure("fresh"), measure("edits"));
    }
}

/// Prints cells of the table of memory.
pub fn report_on_self(arguments: &[String]) {
    let (mut case, engine) = (case(EDITS[arguments[0].parse::<usize>().unwrap()]), Engine::new().unwrap());
    if arguments[1] == "fresh" {
        case.fresh(&engine, 0);
    } else {
        let mut workspace = workspace(&engine);
        for number in 0..=case.edits() {
            case.update(&mut workspace, number);
            if number > 0 && number % (case.edits() / 4) == 0 {
                print!(" {} |", memory("VmRSS:"));
            }
        }
    }
    print!(" {} |", memory("VmHWM:"));
}
