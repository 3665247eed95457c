//! All that the runtime knows of what it runs.

use std::hash::Hash;
use std::sync::Arc;

use crate::{Cycle, NodeId, Nodes, Reads, Reply, Run, Waiting};

/// The types in which nodes talk. A node's code needs these alone, and so never sees a [`Run`].
pub trait Protocol: 'static {
    /// Says what each node of a group is. Nodes come in groups, so that a million cost one entry.
    type Group: Send + Sync;
    /// What a group is found by, where it belongs to no one node.
    type Name: Eq + Hash + Send;
    type Question: Clone + Eq + Hash + Send + Sync;
    type Answer: Clone + Send + Sync;
    /// Where an ask is written, for the report of a cycle.
    type Place: Copy + Default + Send + Sync;
    /// Describes a request to something that is no node.
    type Call;
}

pub type Group<P> = <<P as Program>::Protocol as Protocol>::Group;
pub type Question<P> = <<P as Program>::Protocol as Protocol>::Question;
pub type Answer<P> = <<P as Program>::Protocol as Protocol>::Answer;

/// Computes answers, and takes their effects. One value serves all the threads of a run.
pub trait Program: Sized + Send + Sync + 'static {
    type Protocol: Protocol;
    type Effects: Clone + Send;
    /// Where one thread keeps the effects of its nodes.
    type Log: Default;
    /// What a [`Memo`](crate::Memo) keeps up to date about the effects in it.
    type Ledger: Default + Send;

    /// One try at an answer. If it has read anything that is not there yet, its result is dropped.
    fn pass(
        &self,
        group: &Group<Self>,
        question: &Question<Self>,
        reads: Reads<'_, Self::Protocol>,
    ) -> Result<(Answer<Self>, Self::Effects), Waiting>;

    /// Stands in for the result of a pass that panicked.
    fn after_panic(&self, group: &Group<Self>, node: NodeId) -> (Answer<Self>, Self::Effects);

    /// Takes the effects that came with an answer, exactly once. Gives the nodes that are to be checked.
    fn commit(
        run: &Arc<Run<Self>>,
        group: &Group<Self>,
        node: NodeId,
        effects: Self::Effects,
        log: &mut Self::Log,
    ) -> impl IntoIterator<Item = Nodes> + use<Self>;

    /// Makes a call for `caller`, without blocking.
    fn call(
        run: &Arc<Run<Self>>,
        call: <Self::Protocol as Protocol>::Call,
        caller: NodeId,
        reply: Reply<Self>,
    );

    /// What a node is asked when it is checked, if anything.
    fn check(group: &Group<Self>, node: NodeId) -> Option<Check<Question<Self>>>;

    /// Whether to check all branches before any more leaves.
    fn is_crowded(&self) -> bool;

    /// Notes a cycle, and says what its members get in place of the answers that they wait for.
    fn break_cycle(&self, cycle: &Cycle<Self::Protocol>) -> Verdict<Answer<Self>>;

    /// The measure of a log that [`Run::counts`] adds up.
    fn finished(log: &Self::Log) -> usize;

    // Only a run with a memo calls the rest.

    /// If no reader of the earlier answer could tell the later one from it, the one that is to stand for both.
    fn unchanged(earlier: Answer<Self>, later: &Answer<Self>) -> Option<Answer<Self>>;

    /// Whether the same call may be taken to get this reply again.
    fn lasts(_reply: &Answer<Self>) -> bool {
        false
    }

    /// Whether this is one of the few results that are looked at for every run.
    fn is_notable(_: &Answer<Self>, _: &Self::Effects) -> bool {
        false
    }

    /// Effects come into the memo, or leave it.
    fn enter(_: &mut Self::Ledger, _: &Self::Effects) {}
    fn retire(_: &mut Self::Ledger, _: &Self::Effects) {}
}

pub enum Check<Q> {
    /// The node's only question, so one that has started needs no check.
    Leaf(Q),
    /// A question whose answer may bring more nodes.
    Branch(Q),
}

pub struct Verdict<A> {
    /// For each member of the cycle, the answer that the other members get from it.
    pub from_each: Vec<A>,
    /// The answer to whatever else a member goes on to ask.
    pub otherwise: A,
}
