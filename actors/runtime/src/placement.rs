//! The keys of nodes, and the threads that they live on.

use crate::groups::GroupKey;

/// A node's key: its group, and its number there. Holding one keeps nothing alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub(crate) group: GroupKey,
    member: u32,
    pub(crate) thread: u32,
}

impl NodeId {
    pub fn member(self) -> usize {
        self.member as usize
    }
}

/// Evenly spaced members of one group. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Nodes {
    pub(crate) group: GroupKey,
    start: u32,
    step: u32,
    len: u32,
    stripes: Stripes,
}

impl Nodes {
    pub(crate) fn new(group: GroupKey, shape: Shape, stripes: Stripes) -> Nodes {
        Nodes { group, start: 0, step: 1, len: shape.len() as u32, stripes }
    }

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    pub fn at(self, position: usize) -> NodeId {
        debug_assert!(position < self.len());
        let member = self.start + self.step * position as u32;
        NodeId { group: self.group, member, thread: self.stripes.thread(member) }
    }

    /// Where a node comes among neighbouring ones.
    pub(crate) fn position(self, node: NodeId) -> usize {
        (node.member - self.start) as usize
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = NodeId> {
        (0..self.len()).map(move |position| self.at(position))
    }

    pub fn slice(self, start: usize, len: usize) -> Nodes {
        Nodes { start: self.start + self.step * start as u32, len: len as u32, ..self }
    }

    /// The first node in each run of `step`.
    pub fn every(self, step: usize) -> Nodes {
        Nodes { step: self.step * step as u32, len: self.len / step as u32, ..self }
    }

    /// For each node, the one that comes so many members after it in the group.
    pub fn shifted(self, members: usize) -> Nodes {
        Nodes { start: self.start + members as u32, ..self }
    }

    /// Each thread that may have one of them.
    pub(crate) fn threads(self) -> impl Iterator<Item = u32> {
        let Stripes { width, threads, .. } = self.stripes;
        let stripes = match self.len {
            0 => 0..0,
            len => self.start / width..(self.start + self.step * (len - 1)) / width + 1,
        };
        stripes.take(threads.into()).map(move |stripe| self.stripes.thread(stripe * width))
    }

    /// Where one of the group's nodes comes among those on its own thread.
    pub(crate) fn slot(self, node: NodeId) -> usize {
        let Stripes { width, threads, .. } = self.stripes;
        match u32::from(threads) {
            1 => node.member(),
            threads => (node.member / width / threads * width + node.member % width) as usize,
        }
    }

    /// The most slots that one thread needs for a whole group.
    pub(crate) fn slots(self) -> usize {
        let Stripes { width, threads, .. } = self.stripes;
        self.len.min(self.len.div_ceil(width).div_ceil(threads.into()).saturating_mul(width)) as usize
    }
}

/// The size of a group: `units` that each have `each` nodes, which mostly ask one another.
#[derive(Clone, Copy)]
pub struct Shape {
    pub units: usize,
    pub each: usize,
}

impl Shape {
    pub const ONE: Shape = Shape { units: 1, each: 1 };

    fn len(self) -> usize {
        self.units * self.each
    }
}

/// Runs of `width` members go to the threads in turn. With one thread, all are on `first`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stripes {
    width: u32,
    first: u16,
    threads: u16,
}

impl Stripes {
    pub fn thread(self, member: u32) -> u32 {
        match u32::from(self.threads) {
            1 => self.first.into(),
            threads => (u32::from(self.first) + member / self.width) % threads,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub threads: u16,
    /// Where a run's supervisor is, and the first stripe of each group that is spread.
    pub home: u16,
    /// Fewer nodes than this cost more in messages between threads than they gain from another one.
    pub stripe: usize,
}

impl Placement {
    /// A small group stays with the node that made it. Large ones are cut alike, so `b[i]` sits with `a[i]`.
    pub fn stripes(self, shape: Shape, maker: u32) -> Stripes {
        let width =
            if shape.each > self.stripe { self.stripe } else { self.stripe.next_multiple_of(shape.each) };
        match self.threads > 1 && shape.len() >= 2 * width {
            true => Stripes { width: width as u32, first: self.home, threads: self.threads },
            false => Stripes { width: u32::MAX, first: maker as u16, threads: 1 },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(units: usize, each: usize) -> Nodes {
        let (placement, shape) = (Placement { threads: 3, home: 1, stripe: 10 }, Shape { units, each });
        Nodes::new(GroupKey::default(), shape, placement.stripes(shape, 2))
    }

    #[test]
    fn only_a_large_group_is_spread() {
        assert!(group(19, 1).iter().all(|node| node.thread == 2));
        assert_eq!([0, 9, 10, 20, 30].map(|at| group(35, 1).at(at).thread), [1, 1, 2, 0, 1]);
    }

    #[test]
    fn a_unit_is_cut_only_if_it_is_wider_than_a_stripe() {
        assert_eq!([11, 12].map(|at| group(9, 4).at(at).thread), [1, 2]);
        assert_eq!([9, 10].map(|at| group(1, 40).at(at).thread), [1, 2]);
    }

    #[test]
    fn each_node_has_a_slot_of_its_own_on_a_thread_that_is_listed() {
        for (units, each) in (1..40).flat_map(|units| [1, 3, 11].map(|each| (units, each))) {
            let all = group(units, each);
            let places: std::collections::BTreeSet<_> =
                all.iter().map(|it| (it.thread, all.slot(it))).collect();
            assert_eq!(places.len(), all.len());
            assert!(places.iter().all(|(_, slot)| *slot < all.slots()));
            let last = all.every(each).shifted(each - 1);
            assert!(last.iter().map(NodeId::member).eq((each - 1..all.len()).step_by(each)));
            assert!(last.iter().all(|node| last.threads().any(|thread| thread == node.thread)));
        }
    }
}
