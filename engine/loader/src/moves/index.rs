//! The `moved` blocks of all modules, found by the addresses that they cover.

use nigari_model::outline::Move;
use nigari_model::{Endpoint, InstanceKey};
use rustc_hash::FxHashMap;

use crate::paths::{Name, Step, steps};
use crate::tree::Tree;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    From,
    To,
}

/// A `moved` block as one path of calls reaches it. It holds in every instance of its module.
pub(super) struct Statement<'a> {
    pub node: usize,
    pub block: &'a Move,
    /// How many steps of each end lead to its module.
    pub depth: usize,
    /// From the root, in the order of [`End`].
    ends: [Vec<Step<'a>>; 2],
}

impl<'a> Statement<'a> {
    pub fn new(tree: &'a Tree, node: usize, block: &'a Move) -> Statement<'a> {
        let calls = tree.callers(node).map(|site| (Name::Call(&tree.call(site).name), InstanceKey::Unknown));
        let mut prefix: Vec<_> = calls.collect();
        prefix.reverse();
        let ends = [&block.from, &block.to].map(|end| {
            let mut path = [prefix.clone(), steps(end)].concat();
            if let Some((_, key)) = path.last_mut().filter(|_| block.is_whole()) {
                *key = InstanceKey::Unknown;
            }
            path
        });
        Statement { node, block, depth: prefix.len(), ends }
    }

    pub fn end(&self, end: End) -> &[Step<'a>] {
        &self.ends[end as usize]
    }

    /// Whether it gives an instance of a module another key, and no more.
    pub fn only_changes_keys(&self) -> bool {
        let [from, to] = self.ends.each_ref().map(|end| end.iter().map(|(name, _)| name));
        matches!(self.block.from, Endpoint::Module(_)) && !self.block.is_whole() && from.eq(to)
    }
}

/// One end of a statement that covers all or part of a path.
pub(super) struct Match {
    /// A position in [`Index::statements`].
    pub statement: usize,
    pub end: End,
    /// It names the same thing as the path. Otherwise it names something that holds it.
    pub is_same: bool,
}

/// The ends of the statements, as a tree of their steps.
pub(super) struct Index<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The first is the root.
    branches: Vec<Branch<'a>>,
}

#[derive(Default)]
struct Branch<'a> {
    children: FxHashMap<Name<'a>, FxHashMap<InstanceKey, usize>>,
    ends: Vec<(usize, End)>,
}

impl<'a> Index<'a> {
    pub fn new() -> Index<'a> {
        Index { statements: Vec::new(), branches: vec![Branch::default()] }
    }

    pub fn insert(&mut self, statement: Statement<'a>) {
        for end in [End::From, End::To] {
            let mut at = 0;
            for (name, key) in statement.end(end) {
                let next = self.branches.len();
                at = *self.branches[at].children.entry(*name).or_default().entry(key.clone()).or_insert(next);
                if at == next {
                    self.branches.push(Branch::default());
                }
            }
            self.branches[at].ends.push((self.statements.len(), end));
        }
        self.statements.push(statement);
    }

    /// The ends that name what `path` names, or a block or module instance that holds it; in a fixed order.
    pub fn covering(&self, path: &[Step<'a>]) -> Vec<Match> {
        let (mut matches, mut reached) = (Vec::new(), vec![0]);
        for ((name, key), left) in path.iter().zip((0..path.len()).rev()) {
            let (is_last, is_all) = (left == 0, *key == InstanceKey::Unknown);
            let mut next = Vec::new();
            for by_key in reached.iter().filter_map(|at| self.branches[*at].children.get(name)) {
                let (own, all) = (by_key.get(key), by_key.get(&InstanceKey::Unknown).filter(|_| !is_all));
                let first = next.len();
                match is_all && !is_last {
                    true => next.extend(by_key.values()),
                    false => next.extend(own.into_iter().chain(all)),
                }
                for at in &next[first..] {
                    let is_same = is_last && Some(at) == own;
                    let ends = self.branches[*at].ends.iter();
                    matches.extend(ends.map(|&(statement, end)| Match { statement, end, is_same }));
                }
            }
            reached = next;
        }
        matches.sort_by_key(|found| found.statement);
        matches
    }
}
