//! What an actor takes from the records, and what it leaves there.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Brood, Key, Records, Request};
use crate::asks::Asks;
use crate::reads::Offspring;
use crate::{Answer, Nodes, Program};

/// All that the last pass of a request gave.
pub(crate) struct Outcome<'a, P: Program> {
    pub answer: Answer<P>,
    pub effects: P::Effects,
    pub to_check: Vec<Nodes>,
    pub offspring: Offspring<P::Protocol>,
    pub asks: &'a Asks<P::Protocol>,
    pub is_in_cycle: bool,
}

impl<P: Program> Records<P> {
    /// The answer, if it is valid. If not, the node is taken to be running.
    pub(crate) fn recall(&mut self, request: &Request<P>) -> Option<Answer<P>> {
        let record = &mut self.records[*self.keys.get(request)?];
        record.is_outdated = record.is_stale;
        record.result.as_ref().filter(|_| !record.is_stale).map(|(answer, _)| answer.clone())
    }

    pub(crate) fn last_answer(&self, request: &Request<P>) -> Option<Answer<P>> {
        self.records[*self.keys.get(request)?].result.as_ref().map(|(answer, _)| answer.clone())
    }

    /// Gives the answer that readers are to get, which is the old one if that is the same, and the nodes that are
    /// still to be checked.
    pub(crate) fn keep(&mut self, request: &Request<P>, outcome: Outcome<'_, P>) -> (Answer<P>, Vec<Nodes>) {
        let Outcome { answer, effects, to_check, offspring, asks, is_in_cycle } = outcome;
        let Some(key) = self.key_of(request) else { return (answer, to_check) };
        self.made += 1;
        let same = self.retire(key).and_then(|earlier| P::unchanged(earlier, &answer));
        let (has_changed, answer) = (same.is_none(), same.unwrap_or(answer));
        let new_checks = self.replace_brood(key, offspring, to_check);
        self.note_reads(key, asks, is_in_cycle);
        P::enter(&mut self.ledger, &effects);
        if P::is_notable(&answer, &effects) {
            self.notable.insert(key);
        }
        self.records[key].result = Some((answer.clone(), effects));
        self.validate(key, has_changed);
        (answer, new_checks)
    }

    /// Takes back a record's effects, and gives its answer.
    pub(super) fn retire(&mut self, key: Key) -> Option<Answer<P>> {
        let (answer, effects) = self.records[key].result.take()?;
        P::retire(&mut self.ledger, &effects);
        self.notable.remove(&key);
        self.needs_sweep |= self.fleeting.remove(&key).is_some_and(|reads| !reads.is_empty());
        Some(answer)
    }

    /// Gives the nodes that are still to be checked.
    fn replace_brood(
        &mut self,
        key: Key,
        offspring: Offspring<P::Protocol>,
        mut to_check: Vec<Nodes>,
    ) -> Vec<Nodes> {
        let (Offspring { added, kept, changes }, old) = (offspring, self.records[key].brood.take());
        if old.is_none() && added.is_empty() && to_check.is_empty() {
            return to_check;
        }
        let (old, kept) = (old.unwrap_or_default(), FxHashSet::from_iter(kept.iter().map(|node| node.group)));
        let (mut offspring, gone): (Vec<_>, Vec<_>) =
            old.offspring.iter().partition(|it| kept.contains(&it.group));
        self.remove_groups(&gone);
        changes.into_iter().for_each(|change| self.regroup(change));

        let mut new_checks = Vec::new();
        let (checked, own) = (FxHashSet::from_iter(to_check.clone()), FxHashSet::from_iter(added.clone()));
        for nodes in added {
            if let Some(members) = self.members(nodes.group) {
                (members.maker, members.is_checked) = (Some(key), checked.contains(&nodes));
                new_checks.extend(members.is_checked.then_some(nodes));
            }
            offspring.push(nodes);
        }
        to_check.retain(|nodes| !own.contains(nodes));
        self.needs_sweep |= !old.to_check.iter().all(|nodes| checked.contains(nodes));
        new_checks
            .extend(to_check.iter().filter(|it| it.iter().any(|node| self.missing_check(node).is_some())));
        self.unchecked.extend(&new_checks);
        if !(offspring.is_empty() && to_check.is_empty()) {
            self.records[key].brood = Some(Box::new(Brood { offspring, to_check }));
        }
        new_checks
    }

    /// The record that made a node's group, which all of the node's records are taken to read.
    pub(super) fn maker_of(&self, key: Key) -> SmallVec<[Key; 2]> {
        let members = self.groups.get(self.records[key].request.0.group);
        members.and_then(|members| members.maker).into_iter().collect()
    }

    fn note_reads(&mut self, key: Key, asks: &Asks<P::Protocol>, is_in_cycle: bool) {
        // What a member of a cycle goes on to ask for is never sent.
        let answered = || asks.list.iter().filter(|ask| ask.answer.is_some());
        let requests = || answered().map(|ask| (ask.node, ask.question.clone()));
        let valid = |request| self.keys.get(&request).copied().filter(|key| !self.records[*key].is_stale);
        let mut reads = self.maker_of(key);
        match requests().map(valid).collect::<Option<SmallVec<[Key; 4]>>>().filter(|_| !is_in_cycle) {
            Some(keys) => {
                reads.extend(keys);
                // It calls again in the next run, but with its edges not before what it reads is valid.
                self.fleeting.extend((!asks.replies().all(P::lasts)).then_some((key, Vec::new())));
            }
            None => {
                self.fleeting.insert(key, requests().collect());
                self.needs_sweep = true;
            }
        }
        self.set_reads(key, reads);
    }
}
