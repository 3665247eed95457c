//! What two sequences have in common, at a cost that grows no faster than their length.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff};

/// The shortest edit takes quadratic time, so it is only looked for among so many items.
const MOST_SEARCHED: usize = 2000;

/// Items that stay, and then those that go and come before the next that stays.
#[derive(Debug, PartialEq)]
pub enum Run {
    /// The position on each side.
    Same(usize, usize),
    Changed(Range<usize>, Range<usize>),
}

/// The runs cover both sequences, in order.
pub fn align<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<Run> {
    let mut matches = Vec::new();
    find_matches(old, 0..old.len(), new, 0..new.len(), true, &mut matches);
    let (mut runs, mut next) = (Vec::new(), (0, 0));
    for (at_old, at_new) in matches.into_iter().chain([(old.len(), new.len())]) {
        if (at_old, at_new) != next {
            runs.push(Run::Changed(next.0..at_old, next.1..at_new));
        }
        runs.push(Run::Same(at_old, at_new));
        next = (at_old + 1, at_new + 1);
    }
    runs.pop();
    runs
}

fn find_matches<T: Hash + Ord>(
    old: &[T],
    mut olds: Range<usize>,
    new: &[T],
    mut news: Range<usize>,
    may_anchor: bool,
    matches: &mut Vec<(usize, usize)>,
) {
    let is_same = |(at_old, at_new): &(usize, usize)| old[*at_old] == new[*at_new];
    let start = olds.clone().zip(news.clone()).take_while(is_same).count();
    matches.extend(olds.by_ref().take(start).zip(news.by_ref().take(start)));
    let end = olds.clone().rev().zip(news.clone().rev()).take_while(is_same).count();
    (olds.end, news.end) = (olds.end - end, news.end - end);
    if olds.len() + news.len() <= MOST_SEARCHED {
        for step in capture_diff(Algorithm::Myers, old, olds.clone(), new, news.clone()) {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                matches.extend((old_index..).zip(new_index..).take(len));
            }
        }
    } else if may_anchor {
        let mut next = (olds.start, news.start);
        for (at_old, at_new) in anchors(old, olds.clone(), new, news.clone()) {
            find_matches(old, next.0..at_old, new, next.1..at_new, false, matches);
            matches.push((at_old, at_new));
            next = (at_old + 1, at_new + 1);
        }
        find_matches(old, next.0..olds.end, new, next.1..news.end, false, matches);
    }
    matches.extend((olds.end..).zip(news.end..).take(end));
}

/// The longest chain of items that each side has once, in the same order on both.
fn anchors<T: Hash + Eq>(
    old: &[T],
    olds: Range<usize>,
    new: &[T],
    news: Range<usize>,
) -> Vec<(usize, usize)> {
    let (in_old, in_new) = (sole_positions(old, olds.clone()), sole_positions(new, news));
    let pairs: Vec<_> = olds.filter_map(|at| in_old[&old[at]].zip(*in_new.get(&old[at])?)).collect();
    // `ends[n]` is the pair that ends the best chain of n + 1, and `previous` leads back along a chain.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (at, (_, at_new)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end].1 < *at_new);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let chain = std::iter::successors(ends.last().copied(), |at| previous[*at]);
    let mut chain: Vec<_> = chain.map(|at| pairs[at]).collect();
    chain.reverse();
    chain
}

/// Where each item is, or `None` if it repeats.
fn sole_positions<T: Hash + Eq>(items: &[T], range: Range<usize>) -> HashMap<&T, Option<usize>> {
    let mut positions = HashMap::new();
    for at in range {
        positions.entry(&items[at]).and_modify(|it| *it = None).or_insert(Some(at));
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runs_rebuild_both_sides() {
        let mut random = fastrand::Rng::with_seed(15);
        for round in 0..300 {
            let (length, kinds) = if round % 30 == 0 { (3000, 6000) } else { (12, 4) };
            let mut items = || Vec::from_iter((0..random.usize(..length)).map(|_| random.u32(..kinds)));
            let (old, new) = (items(), items());
            let mut rebuilt = (Vec::new(), Vec::new());
            for run in align(&old, &new) {
                let (gone, come) = match run {
                    Run::Same(at_old, at_new) => (&new[at_new..=at_new], &old[at_old..=at_old]),
                    Run::Changed(olds, news) => (&old[olds], &new[news]),
                };
                rebuilt.0.extend_from_slice(gone);
                rebuilt.1.extend_from_slice(come);
            }
            assert_eq!(rebuilt, (old, new));
        }
    }

    #[test]
    fn edits_that_are_far_apart_in_a_long_sequence_stay_small() {
        let old = Vec::from_iter(0..50_000);
        let mut new = old.clone();
        new.remove(49_000);
        new[3] = 70_000;
        let changed: Vec<_> =
            align(&old, &new).into_iter().filter(|it| matches!(it, Run::Changed(..))).collect();
        assert_eq!(changed, [Run::Changed(3..4, 3..4), Run::Changed(49_000..49_001, 49_000..49_000)]);
    }
}
