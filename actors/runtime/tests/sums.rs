//! The runtime under a program that has nothing to do with configurations: each node adds up others.

use std::sync::{Arc, Mutex};

use nigari_runtime::{
    Check, Cycle, Fate, Memo, NodeId, Nodes, Pool, Program, Protocol, Reads, Reply, Run, Shape, Verdict,
    Waiting,
};

struct Sums {
    /// The nodes that each one reads.
    reads: Vec<Vec<usize>>,
    cycles: Mutex<Vec<Vec<usize>>>,
}

/// It panics instead of answering.
const BROKEN: usize = 13;

impl Protocol for Sums {
    type Group = Nodes;
    type Name = ();
    type Question = ();
    type Answer = Option<u64>;
    type Place = ();
    type Call = u64;
}

impl Program for Sums {
    type Protocol = Sums;
    type Effects = Option<u64>;
    type Log = Vec<(usize, Option<u64>)>;
    type Ledger = ();

    /// It gives a result even from answers that are missing, which the runtime must drop.
    fn pass(
        &self,
        all: &Nodes,
        (): &(),
        mut reads: Reads<'_, Sums>,
    ) -> Result<(Option<u64>, Option<u64>), Waiting> {
        let own = reads.node().member();
        if own == BROKEN {
            std::panic::resume_unwind(Box::new(()));
        }
        let mut parts = vec![reads.call("own", || own as u64).ok().flatten()];
        parts.extend(self.reads[own].iter().map(|other| *reads.ask(all.at(*other), (), ()).ok()?));
        let sum = parts.into_iter().sum();
        Ok((sum, sum))
    }

    fn after_panic(&self, _: &Nodes, _: NodeId) -> (Option<u64>, Option<u64>) {
        (None, None)
    }

    fn commit(
        _: &Arc<Run<Sums>>,
        _: &Nodes,
        node: NodeId,
        sum: Option<u64>,
        log: &mut Self::Log,
    ) -> impl IntoIterator<Item = Nodes> + use<> {
        log.push((node.member(), sum));
        None
    }

    fn call(_: &Arc<Run<Sums>>, number: u64, _: NodeId, reply: Reply<Sums>) {
        reply.send(Some(number));
    }

    fn check(_: &Nodes, _: NodeId) -> Option<Check<()>> {
        Some(Check::Leaf(()))
    }

    fn unchanged(earlier: Option<u64>, later: &Option<u64>) -> Option<Option<u64>> {
        (earlier == *later).then_some(earlier)
    }

    fn lasts(_: &Option<u64>) -> bool {
        true
    }

    fn is_crowded(&self) -> bool {
        self.reads.len().is_multiple_of(2)
    }

    fn break_cycle(&self, cycle: &Cycle<Sums>) -> Verdict<Option<u64>> {
        self.cycles.lock().unwrap().push(cycle.members.iter().map(|it| it.node.member()).collect());
        Verdict { from_each: vec![None; cycle.members.len()], otherwise: None }
    }

    fn finished(log: &Self::Log) -> usize {
        log.len()
    }
}

fn reaches(reads: &[Vec<usize>], from: usize, to: usize) -> bool {
    let (mut seen, mut unvisited) = (vec![false; reads.len()], vec![from]);
    while let Some(node) = unvisited.pop() {
        let next = reads[node].iter().filter(|_| node != BROKEN);
        unvisited.extend(next.filter(|next| !std::mem::replace(&mut seen[**next], true)));
    }
    seen[to]
}

fn sum(reads: &[Vec<usize>], node: usize) -> Option<u64> {
    let is_sound = node != BROKEN && !reaches(reads, node, node);
    let parts = is_sound.then(|| reads[node].iter().map(|other| sum(reads, *other)).sum::<Option<u64>>());
    Some(node as u64 + parts??)
}

#[tokio::test]
async fn each_node_has_its_effects_once_and_each_cycle_is_named_once() {
    let (pool, mut cycles) = (Arc::new(Pool::new(3).unwrap().spreading_everything()), 0);
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.usize(1..20);
        let reads: Vec<Vec<_>> =
            (0..count).map(|_| (0..rng.usize(..3)).map(|_| rng.usize(..count)).collect()).collect();
        let run = Run::new(pool.clone(), Sums { reads: reads.clone(), cycles: Mutex::default() });
        run.check_all(*run.add(Shape { units: count, each: 1 }, |nodes| nodes)).await.unwrap();

        let mut log = run.logs(std::mem::take).await.unwrap().concat();
        log.sort();
        assert_eq!(log, (0..count).map(|node| (node, sum(&reads, node))).collect::<Vec<_>>(), "seed {seed}");
        let mut members = run.cycles.lock().unwrap().concat();
        members.sort();
        assert!(members.iter().copied().eq((0..count).filter(|it| reaches(&reads, *it, *it))), "seed {seed}");
        cycles += run.cycles.lock().unwrap().len();
        run.stop();
    }
    assert!(cycles > 100, "only {cycles} cycles were tried");
}

#[tokio::test]
async fn a_memo_follows_edits_and_runs_only_what_reads_them() {
    let (pool, mut spared) = (Arc::new(Pool::new(3).unwrap().spreading_everything()), 0);
    for seed in 0..40 {
        let (mut rng, memo, mut all) = (fastrand::Rng::with_seed(seed), Memo::new(&pool), None);
        let count = rng.usize(2..20);
        let (mut reads, mut is_settled) = (vec![Vec::new(); count], false);
        for _ in 0..40 {
            let (edited, before) = (rng.usize(..count), reads.clone());
            let bound = if rng.u8(..5) == 0 { count } else { edited.max(1) };
            reads[edited] = (0..rng.usize(..3)).map(|_| rng.usize(..bound)).collect();
            let program = Sums { reads: reads.clone(), cycles: Mutex::default() };
            let run = Run::with_memo(pool.clone(), program, Some(memo.clone()));
            let nodes = *all.get_or_insert_with(|| *run.add(Shape { units: count, each: 1 }, |nodes| nodes));
            run.records().unwrap().resume();
            run.records().unwrap().revise([nodes.at(edited)], |()| Fate::Outdated);
            if rng.u8(..4) == 0 {
                // It is stopped at whatever point its threads have come to.
                _ = futures_util::FutureExt::now_or_never(run.check_all(nodes));
                run.stop();
                is_settled = false;
                continue;
            }
            run.check_all(nodes).await.unwrap();

            let records = run.records().unwrap();
            let mut sums = Vec::from_iter(records.all().map(|(_, node, sum)| (node.member(), *sum)));
            sums.sort();
            assert!(sums.into_iter().eq((0..count).map(|node| (node, sum(&reads, node)))), "seed {seed}");
            let is_start = |node| node == edited || reaches(&before, node, node);
            let is_reached =
                |node| (0..count).any(|it| is_start(it) && (it == node || reaches(&before, node, it)));
            if std::mem::replace(&mut is_settled, true) {
                assert!(records.made() <= (0..count).filter(|node| is_reached(*node)).count(), "seed {seed}");
                spared += count - records.made();
            }
            drop(records);
            let mut members = run.cycles.lock().unwrap().concat();
            members.sort();
            assert!(members.into_iter().eq((0..count).filter(|it| reaches(&reads, *it, *it))), "seed {seed}");
            run.stop();
        }
    }
    assert!(spared > 1000, "only {spared} nodes were spared");
}
