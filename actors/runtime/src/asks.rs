//! What one request has asked for, and the answers that have come.

use rustc_hash::FxHashMap;

use crate::{NodeId, NodeList, Protocol};

/// Up to this many asks are searched one by one.
const FEW: usize = 12;

pub(crate) struct Ask<P: Protocol> {
    pub node: NodeId,
    pub question: P::Question,
    pub place: P::Place,
    pub answer: Option<P::Answer>,
}

/// In the order in which they were first made. A position never changes.
pub(crate) struct Asks<P: Protocol> {
    pub list: Vec<Ask<P>>,
    /// Whether the present pass has missed an answer.
    pub is_waiting: bool,
    /// A pass mostly asks in the order of the one before, so this position is tried first.
    expected: u32,
    /// What few requests have. A million may be open at once, so the others pay one word for it.
    rare: Option<Box<Rare<P>>>,
}

struct Rare<P: Protocol> {
    /// The positions of the first `indexed` asks.
    positions: FxHashMap<(NodeId, P::Question), u32>,
    indexed: usize,
    gathers: Vec<(NodeList, P::Question, usize)>,
    calls: Calls<P>,
}

pub(crate) struct Calls<P: Protocol> {
    pub positions: FxHashMap<String, u32>,
    pub answers: Vec<Option<P::Answer>>,
    /// Those that the present pass has added.
    pub unsent: Vec<(u32, P::Call)>,
}

impl<P: Protocol> Asks<P> {
    pub fn new() -> Asks<P> {
        Asks { list: Vec::new(), is_waiting: false, expected: 0, rare: None }
    }

    pub fn rewind(&mut self) {
        (self.expected, self.is_waiting) = (0, false);
    }

    /// The position of an ask, which is added if it is new.
    pub fn position(&mut self, node: NodeId, question: P::Question, place: P::Place) -> usize {
        let position = self.find(node, &question).unwrap_or_else(|| {
            if self.list.is_empty() {
                self.list.reserve_exact(2);
            }
            self.list.push(Ask { node, question, place, answer: None });
            self.list.len() - 1
        });
        self.expected = position as u32 + 1;
        position
    }

    /// The position of the first of the same question to many nodes. The others follow it.
    pub fn gather(&mut self, nodes: &NodeList, question: P::Question) -> usize {
        let end = self.list.len();
        let gathers = &mut self.rare().gathers;
        let known = gathers.iter().find(|(known, asked, _)| known == nodes && *asked == question);
        let start = known.map_or(end, |(.., start)| *start);
        if start == end {
            gathers.push((nodes.clone(), question.clone(), start));
            let ask =
                |node| Ask { node, question: question.clone(), place: P::Place::default(), answer: None };
            self.list.extend(nodes.iter().map(ask));
        }
        self.expected = (start + nodes.len()) as u32;
        start
    }

    pub fn calls(&mut self) -> &mut Calls<P> {
        &mut self.rare().calls
    }

    pub fn take_unsent_calls(&mut self) -> Vec<(u32, P::Call)> {
        self.rare.as_mut().map(|rare| std::mem::take(&mut rare.calls.unsent)).unwrap_or_default()
    }

    /// The positions of the calls that have no answer yet.
    pub fn open_calls(&self) -> impl Iterator<Item = u32> {
        let answers = self.rare.iter().flat_map(|rare| &rare.calls.answers);
        (0..).zip(answers).filter(|(_, answer)| answer.is_none()).map(|(position, _)| position)
    }

    /// The answers that its calls have had.
    pub fn replies(&self) -> impl Iterator<Item = &P::Answer> {
        self.rare.iter().flat_map(|rare| &rare.calls.answers).flatten()
    }

    fn rare(&mut self) -> &mut Rare<P> {
        self.rare.get_or_insert_with(Rare::new)
    }

    fn find(&mut self, node: NodeId, question: &P::Question) -> Option<usize> {
        let is_it = |ask: &Ask<P>| ask.node == node && ask.question == *question;
        if self.list.get(self.expected as usize).is_some_and(is_it) {
            return Some(self.expected as usize);
        }
        if self.list.len() <= FEW {
            return self.list.iter().position(is_it);
        }
        let rare = self.rare.get_or_insert_with(Rare::new);
        for (position, ask) in self.list.iter().enumerate().skip(rare.indexed) {
            rare.positions.entry((ask.node, ask.question.clone())).or_insert(position as u32);
        }
        rare.indexed = self.list.len();
        rare.positions.get(&(node, question.clone())).map(|position| *position as usize)
    }
}

impl<P: Protocol> Rare<P> {
    fn new() -> Box<Rare<P>> {
        let calls = Calls { positions: FxHashMap::default(), answers: Vec::new(), unsent: Vec::new() };
        Box::new(Rare { positions: FxHashMap::default(), indexed: 0, gathers: Vec::new(), calls })
    }
}
