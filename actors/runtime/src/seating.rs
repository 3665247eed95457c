//! Nodes that keep their keys while others come and go around them.

use std::ops::Range;
use std::sync::Arc;

use crate::{NodeId, Nodes};

/// Any nodes, in an order. The default is none.
#[derive(Clone, Debug)]
pub enum NodeList {
    Even(Nodes),
    /// Only a run with a memo has these.
    Listed(Arc<[NodeId]>, Range<u32>),
}

impl NodeList {
    pub fn len(&self) -> usize {
        match self {
            NodeList::Even(nodes) => nodes.len(),
            NodeList::Listed(_, range) => range.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn at(&self, position: usize) -> NodeId {
        match self {
            NodeList::Even(nodes) => nodes.at(position),
            NodeList::Listed(all, range) => all[range.start as usize + position],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = NodeId> {
        (0..self.len()).map(|position| self.at(position))
    }

    pub fn slice(&self, start: usize, len: usize) -> NodeList {
        match self {
            NodeList::Even(nodes) => nodes.slice(start, len).into(),
            NodeList::Listed(all, range) => {
                let start = range.start + start as u32;
                NodeList::Listed(all.clone(), start..start + len as u32)
            }
        }
    }
}

impl Default for NodeList {
    fn default() -> NodeList {
        Nodes::default().into()
    }
}

impl PartialEq for NodeList {
    fn eq(&self, other: &NodeList) -> bool {
        match (self, other) {
            (NodeList::Even(one), NodeList::Even(other)) if one == other => true,
            _ => self.len() == other.len() && self.iter().eq(other.iter()),
        }
    }
}

impl From<Nodes> for NodeList {
    fn from(nodes: Nodes) -> NodeList {
        NodeList::Even(nodes)
    }
}

impl FromIterator<NodeId> for NodeList {
    fn from_iter<I: IntoIterator<Item = NodeId>>(nodes: I) -> NodeList {
        let all = Arc::<[NodeId]>::from_iter(nodes);
        let len = all.len() as u32;
        NodeList::Listed(all, 0..len)
    }
}

/// Which node each item of a list has. At first they are in the same order. When the list changes, an item that
/// stays keeps its node, and a new one takes the first that is vacant.
#[derive(Clone, Default)]
pub struct Seating {
    all: Nodes,
    shuffle: Option<Arc<Shuffle>>,
}

struct Shuffle {
    nodes: NodeList,
    /// By the number of the node.
    positions: Box<[Option<u32>]>,
}

impl From<Nodes> for Seating {
    fn from(all: Nodes) -> Seating {
        Seating { all, shuffle: None }
    }
}

impl Seating {
    /// With those that are vacant.
    pub fn all(&self) -> Nodes {
        self.all
    }

    /// In the order of the items.
    pub fn list(&self) -> NodeList {
        self.shuffle.as_ref().map_or(self.all.into(), |it| it.nodes.clone())
    }

    pub fn at(&self, position: usize) -> NodeId {
        self.shuffle.as_ref().map_or_else(|| self.all.at(position), |it| it.nodes.at(position))
    }

    /// The one node of an item.
    pub fn only(&self, position: usize) -> Nodes {
        self.all.slice(self.all.position(self.at(position)), 1)
    }

    /// The item that has a node, unless it is vacant.
    pub fn position(&self, node: NodeId) -> Option<usize> {
        let seat = self.all.position(node);
        match &self.shuffle {
            None => (seat < self.all.len()).then_some(seat),
            Some(shuffle) => shuffle.positions.get(seat).copied()?.map(|position| position as usize),
        }
    }

    /// The seating of a whole group for a new list, given where each of its items was before. Also gives the nodes
    /// that no longer stand for what they did.
    pub fn after(&self, earlier: &[Option<usize>]) -> (Seating, Vec<NodeId>) {
        let room = self.all.slice(0, self.all.len().max(earlier.len()));
        let mut positions = vec![None; room.len()];
        for (position, was_at) in (0..).zip(earlier) {
            was_at.inspect(|was_at| positions[self.at(*was_at).member()] = Some(position));
        }
        let renewed = Vec::from_iter(room.iter().filter(|node| positions[node.member()].is_none()));
        let newcomers = (0..).zip(earlier).filter(|(_, was_at)| was_at.is_none());
        renewed
            .iter()
            .zip(newcomers)
            .for_each(|(node, (position, _))| positions[node.member()] = Some(position));
        positions.truncate(positions.iter().rposition(Option::is_some).map_or(0, |last| last + 1));

        let all = room.slice(0, positions.len());
        let is_in_order = (0..).zip(&positions).all(|(seat, position)| *position == Some(seat));
        let shuffle = (!is_in_order).then(|| {
            let mut nodes = Vec::from_iter(all.iter().filter(|node| positions[node.member()].is_some()));
            nodes.sort_by_key(|node| positions[node.member()]);
            Arc::new(Shuffle { nodes: nodes.into_iter().collect(), positions: positions.into() })
        });
        (Seating { all, shuffle }, renewed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shape;
    use crate::placement::Placement;

    #[test]
    fn an_item_keeps_its_node_and_no_room_is_lost() {
        let (mut rng, shape) = (fastrand::Rng::with_seed(1), Shape { units: 5, each: 1 });
        let stripes = Placement { threads: 2, home: 0, stripe: 2 }.stripes(shape, 0);
        let mut seating = Seating::from(Nodes::new(Default::default(), shape, stripes));
        for _ in 0..2000 {
            let mut earlier = Vec::from_iter((0..seating.list().len()).filter(|_| rng.u8(..4) > 0).map(Some));
            earlier.resize(rng.usize(..10), None);
            rng.shuffle(&mut earlier);
            let (next, renewed) = seating.after(&earlier);
            assert_eq!(next.list().len(), earlier.len());
            for (position, (node, was_at)) in next.list().iter().zip(&earlier).enumerate() {
                assert_eq!((next.position(node), next.only(position).at(0)), (Some(position), node));
                assert_eq!(was_at.map(|it| seating.at(it)), (!renewed.contains(&node)).then_some(node));
            }
            let is_kept = |position| earlier.contains(&Some(position));
            assert!(
                seating.list().iter().enumerate().all(|(at, node)| is_kept(at) || renewed.contains(&node))
            );
            assert_eq!(next.all().iter().filter_map(|node| next.position(node)).count(), earlier.len());
            assert!(next.all().len() < 10);
            seating = next;
        }
    }
}
