//! The nodes that one thread has yet to check.

use std::collections::VecDeque;

use crate::{NodeId, Nodes};

/// Kept as ranges, so that a million nodes cost one entry until their turn.
#[derive(Default)]
pub(crate) struct Checks {
    /// Newest first, so that a block's instances come while the block is in the cache.
    ranges: Vec<Range>,
    /// Ranges whose leaves were passed over in a crowded run, oldest first.
    postponed: VecDeque<Nodes>,
}

struct Range {
    rest: Nodes,
    sweep: Sweep,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sweep {
    All,
    Branches,
    Leaves,
}

impl Checks {
    pub fn add(&mut self, nodes: Nodes) {
        self.ranges.push(Range { rest: nodes, sweep: Sweep::All });
    }

    /// The next node, with what is wanted of it. A crowded run takes all branches before more leaves, so
    /// that it finds out how many nodes it has before they cost memory.
    pub fn next(&mut self, is_crowded: bool) -> Option<(NodeId, Sweep)> {
        loop {
            let Some(range) = self.ranges.last_mut() else {
                self.ranges.push(Range { rest: self.postponed.pop_front()?, sweep: Sweep::Leaves });
                continue;
            };
            if range.rest.is_empty() {
                self.ranges.pop();
                continue;
            }
            if is_crowded && range.sweep == Sweep::All {
                self.postponed.push_back(range.rest);
                range.sweep = Sweep::Branches;
            }
            let node = range.rest.at(0);
            range.rest = range.rest.slice(1, range.rest.len() - 1);
            return Some((node, range.sweep));
        }
    }
}
