//! What outlasts a run, so that the next one works out only what an edit reaches.
//!
//! A run that has a memo leaves in it a record of each request: its answer, its effects and what it read. Between
//! runs the program says which records an edit outdates, and all that read those, however indirectly, become stale.
//! A stale record waits until all that it read is valid again. Then its node runs if one of those has a new answer,
//! and otherwise it is valid as it is. A node that is asked for a stale record sooner just runs, as it would with no
//! memo, so the waits that the supervisor sees are those of a fresh run.

mod keeping;
mod regrouping;
mod revising;
mod selecting;
mod sweeping;
mod wave;

use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use slotmap::{SecondaryMap, SlotMap};
use smallvec::SmallVec;

pub(crate) use self::keeping::Outcome;
pub use self::regrouping::Regrouping;
pub use self::revising::Fate;
use crate::groups::{Entry, GroupKey, Table};
use crate::placement::Placement;
use crate::{Answer, Check, NodeId, Nodes, Pool, Program, Question};

/// The groups and the records that the runs of one program hand on, one run at a time.
pub struct Memo<P: Program> {
    pub(crate) placement: Placement,
    pub(crate) table: Arc<Table<P::Protocol>>,
    pub(crate) records: Mutex<Records<P>>,
}

slotmap::new_key_type! {
    struct Key;
}

type Request<P> = (NodeId, Question<P>);

/// A valid record has read only valid ones, and got the answers that they have now.
pub struct Records<P: Program> {
    /// What the program has made of the effects of all the records.
    pub ledger: P::Ledger,
    table: Arc<Table<P::Protocol>>,
    records: SlotMap<Key, Record<P>>,
    keys: FxHashMap<Request<P>, Key>,
    groups: SecondaryMap<GroupKey, Members<P>>,
    /// Those of [`Program::is_notable`].
    notable: FxHashSet<Key>,
    /// Records that last for one run, with what they read that is no edge, since it may form a loop.
    fleeting: FxHashMap<Key, Vec<Request<P>>>,
    /// Outdated records that may wait for nothing any more. The first `started` have been asked for.
    due: Vec<Key>,
    started: usize,
    /// What runs have been told to check, and all that is needed follows from.
    roots: Vec<Nodes>,
    /// Nodes whose checks a run may not have come to.
    unchecked: Vec<Nodes>,
    /// Records that are needed only while one reads them, and that are new or have lost a reader.
    suspects: Vec<Key>,
    needs_sweep: bool,
    /// See [`Records::set_aside`].
    aside: Option<FxHashSet<Key>>,
    /// How many records the present run has made.
    made: usize,
}

struct Record<P: Program> {
    request: Request<P>,
    /// `None` if its node has yet to run.
    result: Option<(Answer<P>, P::Effects)>,
    /// First the record that made its group, if one did. That one decides only whether it is still there.
    reads: SmallVec<[Key; 2]>,
    /// Each with its `version` at that time. An entry with an older one counts for nothing.
    readers: SmallVec<[(Key, u32); 1]>,
    /// Counts the changes of `reads`.
    version: u32,
    /// How many of `reads` are stale.
    awaited: u32,
    is_stale: bool,
    /// It is stale, and its node has to run whatever its reads turn out to be.
    is_outdated: bool,
    /// It is the question that its node is asked in a check.
    is_check: bool,
    brood: Option<Box<Brood>>,
}

/// The nodes that a record brings with it.
#[derive(Default)]
struct Brood {
    offspring: Vec<Nodes>,
    /// Apart from its offspring.
    to_check: Vec<Nodes>,
}

struct Members<P: Program> {
    entry: Entry<P::Protocol>,
    maker: Option<Key>,
    /// All its nodes are checked for as long as it lasts.
    is_checked: bool,
    /// By the number of the node.
    keys: Vec<SmallVec<[Key; 1]>>,
}

impl<P: Program> Memo<P> {
    pub fn new(pool: &Pool) -> Arc<Memo<P>> {
        let table = Arc::<Table<_>>::default();
        Arc::new(Memo { placement: pool.admit().1, records: Mutex::new(Records::over(table.clone())), table })
    }
}

impl<P: Program> Records<P> {
    fn over(table: Arc<Table<P::Protocol>>) -> Records<P> {
        Records {
            ledger: P::Ledger::default(),
            table,
            records: SlotMap::with_key(),
            keys: FxHashMap::default(),
            groups: SecondaryMap::new(),
            notable: FxHashSet::default(),
            fleeting: FxHashMap::default(),
            due: Vec::new(),
            started: 0,
            roots: Vec::new(),
            unchecked: Vec::new(),
            suspects: Vec::new(),
            needs_sweep: false,
            aside: None,
            made: 0,
        }
    }

    /// How many answers the present run has worked out.
    pub fn made(&self) -> usize {
        self.made
    }

    pub fn has(&self, node: NodeId, question: Question<P>) -> bool {
        self.keys.get(&(node, question)).is_some_and(|key| !self.is_aside(*key))
    }

    /// The effects of each valid record, in no order.
    pub fn all(&self) -> impl Iterator<Item = (&crate::Group<P>, NodeId, &P::Effects)> {
        self.records.iter().filter(|(key, _)| !self.is_aside(*key)).filter_map(|(_, it)| self.effects(it))
    }

    /// The same for the notable ones alone.
    pub fn notable(&self) -> impl Iterator<Item = (&crate::Group<P>, NodeId, &P::Effects)> {
        self.notable.iter().filter_map(|key| self.effects(&self.records[*key]))
    }

    fn effects<'a>(&'a self, record: &'a Record<P>) -> Option<(&'a crate::Group<P>, NodeId, &'a P::Effects)> {
        let ((_, effects), node) = (record.result.as_ref().filter(|_| !record.is_stale)?, record.request.0);
        Some((&*self.groups.get(node.group)?.entry.group, node, effects))
    }

    /// `None` if the group is gone.
    fn members(&mut self, group: GroupKey) -> Option<&mut Members<P>> {
        if !self.groups.contains_key(group) {
            let entry = self.table.get(group)?;
            let keys = vec![SmallVec::new(); entry.nodes.len()];
            self.groups.insert(group, Members { entry, maker: None, is_checked: false, keys });
        }
        self.groups.get_mut(group)
    }

    /// The records of some nodes.
    fn keys_of(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<Key> {
        let keys = nodes.into_iter().filter_map(|node| self.groups.get(node.group)?.keys.get(node.member()));
        keys.flatten().copied().collect()
    }

    /// The request that checks a node, if it has one and that has no record.
    fn missing_check(&mut self, node: NodeId) -> Option<Request<P>> {
        Some((node, self.check_of(node)?)).filter(|request| !self.keys.contains_key(request))
    }

    /// Sees to it that a node is checked, in this run or a later one.
    fn owe_check(&mut self, node: NodeId) {
        if let Some(key) = self.missing_check(node).and_then(|request| self.key_of(&request)) {
            self.set_reads(key, self.maker_of(key));
            self.due.push(key);
        }
    }

    /// What a node is asked in a check.
    fn check_of(&mut self, node: NodeId) -> Option<Question<P>> {
        let (Check::Leaf(question) | Check::Branch(question)) =
            P::check(&self.members(node.group)?.entry.group, node)?;
        Some(question)
    }

    /// Finds the record of a request, or adds an outdated one.
    fn key_of(&mut self, request: &Request<P>) -> Option<Key> {
        if let Some(key) = self.keys.get(request) {
            return Some(*key);
        }
        let (node, is_check) = (request.0, self.check_of(request.0).as_ref() == Some(&request.1));
        let members = self.groups.get_mut(node.group)?;
        let key = self.records.insert(Record {
            request: request.clone(),
            result: None,
            reads: SmallVec::new(),
            readers: SmallVec::new(),
            version: 0,
            awaited: 0,
            is_stale: true,
            is_outdated: true,
            is_check,
            brood: None,
        });
        members.keys[node.member()].push(key);
        self.keys.insert(request.clone(), key);
        self.suspect(key);
        Some(key)
    }
}
