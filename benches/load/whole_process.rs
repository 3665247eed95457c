//! The binary from start to exit, on each shape.

use crate::process::{PATIENCE, checked_median, nigari, peer_plan, peers, plan, plans};
use crate::shapes::{SHAPES, named};
use crate::{floor, table, time};

pub fn beside_peers() {
    let peers = peers();
    let nodes = std::env::var("NIGARI_BENCH_NODES").map_or(10_000, |nodes| nodes.parse().unwrap());
    table(&[&[&format!("{nodes} nodes")[..], "nigari"], &peers[..], &["times faster"]].concat());
    for shape in SHAPES.iter().filter(|shape| shape.name != "siblings") {
        let workload = (shape.build)(nodes);
        let directory = workload.write();
        let ours = plan(directory.path(), &[], 11, workload.answer).time;
        let theirs: Vec<_> =
            peers.iter().map(|peer| peer_plan(peer, directory.path(), workload.answer)).collect();
        let cells: String =
            theirs.iter().map(|it| it.map_or(format!("over {PATIENCE:?}"), time) + " | ").collect();
        let ratio = match theirs.iter().flatten().min() {
            Some(fastest) => format!("{:.0}", fastest.div_duration_f64(ours)),
            None if peers.is_empty() => "no peer is on the PATH".into(),
            None => format!("over {:.0}", PATIENCE.div_duration_f64(ours)),
        };
        println!("| {} | {} | {cells}{ratio} |", shape.name, time(ours));
    }
}

pub fn scaling() {
    table(&["Shape", "20,000 nodes", "200,000 nodes", "times the time", "times the memory"]);
    for shape in &SHAPES {
        let sizes = [20_000, 200_000].map(shape.build).map(|workload| (workload.write(), workload.answer));
        let rivals =
            sizes.each_ref().map(|(directory, answer)| (directory.path(), &["--summary"][..], *answer));
        let [small, large] = plans(rivals, 9);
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

pub fn threads() {
    table(&["200,000 nodes", "one thread", "two threads", "times faster"]);
    for shape in &SHAPES {
        let workload = (shape.build)(200_000);
        let directory = workload.write();
        let flags = ["1", "2"].map(|threads| ["--summary", "--threads", threads]);
        let [one, two] =
            plans(flags.each_ref().map(|flags| (directory.path(), &flags[..], workload.answer)), 9);
        assert!(one.output == two.output, "the result depends on the threads");
        println!(
            "| {} | {} | {} | {:.2} |",
            shape.name,
            time(one.time),
            time(two.time),
            one.time.div_duration_f64(two.time)
        );
    }
}
