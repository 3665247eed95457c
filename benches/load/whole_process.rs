//! The binary from start to exit, on each shape.
//! Runs that are compared take turns, so that a slow spell of the machine hits them all.

use std::time::Duration;
use std::{cmp, thread};

use tempfile::TempDir;

use crate::process::{PATIENCE, checked_median, nigari, peer_plan, peers};
use crate::shapes::{SHAPES, named};
use crate::{floor, table, time};

pub fn beside_peers() {
    let peers = peers();
    let nodes = std::env::var("NIGARI_BENCH_NODES").map_or(10_000, |nodes| nodes.parse().unwrap());
    table(&[&[&format!("{nodes} nodes")[..], "nigari"], &peers[..], &["times faster"]].concat());
    for shape in SHAPES.iter().filter(|shape| shape.name != "siblings") {
        let workload = (shape.build)(nodes);
        let directory = workload.write();
        // A peer's run is long enough to even out the machine's slow spells, so ours are spread around it.
        let some_of_ours = || (0..7).map(|_| nigari(directory.path(), &[]));
        let (mut ours, mut theirs): (Vec<_>, _) = (some_of_ours().collect(), Vec::new());
        for peer in &peers {
            theirs.push(peer_plan(peer, directory.path(), workload.answer));
            ours.extend(some_of_ours());
        }
        let ours = checked_median(ours, workload.answer).time;
        println!("| {} | {}", shape.name, comparison(ours, &theirs));
    }
}

/// The rest of a row: our time, each peer's, and how many times faster we are than the fastest.
pub fn comparison(ours: Duration, theirs: &[Option<Duration>]) -> String {
    let cells: String =
        theirs.iter().map(|it| it.map_or(format!("over {PATIENCE:?}"), time) + " | ").collect();
    let ratio = match theirs.iter().flatten().min() {
        Some(fastest) => format!("{:.0}", fastest.div_duration_f64(ours)),
        None if theirs.is_empty() => "no peer is on the PATH".into(),
        None => format!("over {:.0}", PATIENCE.div_duration_f64(ours)),
    };
    format!("{} | {cells}{ratio} |", time(ours))
}

pub fn scaling() {
    table(&["Shape", "20,000 nodes", "200,000 nodes", "times the time", "times the memory"]);
    for shape in &SHAPES {
        let [small, large] = [20_000, 200_000].map(shape.build);
        let directories = [small.write(), large.write()];
        let turn =
            |_| directories.each_ref().map(|directory| nigari(directory.path(), &["--summary"])).into();
        let (small_runs, large_runs) = (0..9).map(turn).unzip();
        let (small, large) =
            (checked_median(small_runs, small.answer), checked_median(large_runs, large.answer));
        let [first, second] =
            [&small, &large].map(|run| format!("{}, {:.0} MB", time(run.time), run.megabytes));
        let (slower, larger) = (large.time.div_duration_f64(small.time), large.megabytes / small.megabytes);
        println!("| {} | {first} | {second} | {slower:.1} | {larger:.1} |", shape.name);
    }
}

pub fn million() {
    const NODES: usize = 1_000_000;
    const RUNS: usize = 9;
    table(&["1,000,000 nodes", "time", "memory", "bare actix actors", "times that floor"]);
    for shape in named(&["pairs", "modules", "siblings"]) {
        let workload = (shape.build)(NODES);
        let directory = workload.write();
        let turn = |_| (nigari(directory.path(), &["--summary"]), floor::one_request_each(NODES));
        let (runs, mut floors): (Vec<_>, Vec<_>) = (0..RUNS).map(turn).unzip();
        floors.sort();
        let (run, floor) = (checked_median(runs, workload.answer), floors[RUNS / 2]);
        let (name, ratio) = (shape.name, run.time.div_duration_f64(floor));
        println!("| {name} | {} | {:.0} MB | {} | {ratio:.1} |", time(run.time), run.megabytes, time(floor));
    }
}

/// Two processes that share nothing, with half the nodes each, show what the machine's second core is worth.
pub fn threads() {
    table(&["200,000 nodes", "one thread", "two threads", "times faster", "two processes, times faster"]);
    for shape in &SHAPES {
        let [whole, half] = [200_000, 100_000].map(shape.build);
        let (whole_directory, half_directory) = (whole.write(), half.write());
        let run =
            |directory: &TempDir, threads| nigari(directory.path(), &["--summary", "--threads", threads]);
        let slower_half = || {
            thread::scope(|scope| {
                let other = scope.spawn(|| run(&half_directory, "1"));
                cmp::max_by_key(run(&half_directory, "1"), other.join().unwrap(), |run| run.time)
            })
        };
        let turn = |_| (run(&whole_directory, "1"), run(&whole_directory, "2"), slower_half());
        let (one, two, halves) = (0..15).map(turn).collect();
        let [one, two] = [one, two].map(|runs| checked_median(runs, whole.answer));
        assert!(one.output == two.output, "the result depends on the threads");
        let [gain, control] =
            [two.time, checked_median(halves, half.answer).time].map(|time| one.time.div_duration_f64(time));
        println!("| {} | {} | {} | {gain:.2} | {control:.2} |", shape.name, time(one.time), time(two.time));
    }
}
