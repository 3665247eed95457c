//! What one request has asked for, and the answers that have come.

use nigari_model::Span;
use rustc_hash::FxHashMap;

use crate::protocol::{Answer, Question};
use crate::registry::NodeId;

/// Up to this many asks are searched one by one.
const FEW: usize = 12;

pub struct Ask {
    pub node: NodeId,
    pub question: Question,
    /// The reference that caused it.
    pub span: Span,
    pub answer: Option<Answer>,
}

#[derive(Default)]
pub struct Asks {
    pub list: Vec<Ask>,
    /// A pass mostly asks in the order of the one before, so this position is tried first.
    expected: usize,
    index: Option<Box<Index>>,
}

#[derive(Default)]
struct Index {
    positions: FxHashMap<(NodeId, Question), u32>,
    covered: usize,
}

impl Asks {
    pub fn rewind(&mut self) {
        self.expected = 0;
    }

    /// The position of an ask, which is added if it is new.
    pub fn position(&mut self, node: NodeId, question: &Question, span: Span) -> usize {
        let position = self.find(node, question).unwrap_or_else(|| {
            // Most requests ask for one or two things, and a million of them may be open at once.
            if self.list.is_empty() {
                self.list.reserve_exact(2);
            }
            self.list.push(Ask { node, question: question.clone(), span, answer: None });
            self.list.len() - 1
        });
        self.expected = position + 1;
        position
    }

    /// The same question to many distinct nodes, none of which this request asks it singly.
    pub fn gather(&mut self, nodes: impl ExactSizeIterator<Item = NodeId>, question: &Question) -> &[Ask] {
        let (count, mut nodes) = (nodes.len(), nodes.peekable());
        let start = nodes.peek().and_then(|first| self.find(*first, question)).unwrap_or_else(|| {
            let ask = |node| Ask { node, question: question.clone(), span: Span::default(), answer: None };
            self.list.extend(nodes.map(ask));
            self.list.len() - count
        });
        self.expected = start + count;
        &self.list[start..start + count]
    }

    fn find(&mut self, node: NodeId, question: &Question) -> Option<usize> {
        let is_it = |ask: &Ask| ask.node == node && ask.question == *question;
        if self.list.get(self.expected).is_some_and(is_it) {
            return Some(self.expected);
        }
        if self.list.len() <= FEW {
            return self.list.iter().position(is_it);
        }
        let index = self.index.get_or_insert_default();
        for (position, ask) in self.list.iter().enumerate().skip(index.covered) {
            index.positions.insert((ask.node, ask.question.clone()), position as u32);
        }
        index.covered = self.list.len();
        index.positions.get(&(node, question.clone())).map(|position| *position as usize)
    }
}
