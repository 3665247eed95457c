//! What an actor takes from the records, and what it leaves there.

use smallvec::SmallVec;

use super::{Brood, Key, Records, Request};
use crate::asks::Asks;
use crate::{Answer, Nodes, Program};

/// All that the last pass of a request gave.
pub(crate) struct Outcome<'a, P: Program> {
    pub answer: Answer<P>,
    pub effects: P::Effects,
    pub to_check: Vec<Nodes>,
    pub offspring: &'a [Nodes],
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

    /// Gives the answer that readers are to get, which is the old one if that is the same, and the nodes that were
    /// not to be checked before.
    pub(crate) fn keep(&mut self, request: &Request<P>, outcome: Outcome<'_, P>) -> (Answer<P>, Vec<Nodes>) {
        let Outcome { mut answer, effects, mut to_check, offspring, asks, is_in_cycle } = outcome;
        let Some(key) = self.key_of(request) else { return (answer, to_check) };
        self.made += 1;
        let earlier = self.retire(key);
        let old = self.records[key].brood.take().unwrap_or_default();
        let can_keep_offspring = match (offspring, &old.offspring[..]) {
            ([], []) => true,
            ([_], [_]) => P::names_offspring(&answer),
            _ => false,
        };
        let same = earlier.filter(|earlier| can_keep_offspring && P::is_same(earlier, &answer));
        let has_changed = same.is_none();
        let offspring = match same {
            Some(same) => {
                answer = same;
                for (new, kept) in offspring.iter().zip(&old.offspring) {
                    self.table.remove(new.group);
                    to_check.retain(|nodes| nodes.group != new.group);
                    to_check.extend(old.to_check.iter().filter(|nodes| nodes.group == kept.group));
                }
                old.offspring.clone()
            }
            None => {
                self.remove_groups(&old.offspring);
                offspring.iter().for_each(|nodes| self.adopt(*nodes, key, to_check.contains(nodes)));
                offspring.to_vec()
            }
        };
        let mut new_checks = Vec::new();
        if to_check != old.to_check {
            self.lose_checks(&old);
            new_checks.extend(to_check.iter().filter(|nodes| !old.to_check.contains(nodes)));
            self.unchecked.extend(&new_checks);
        }
        if !(offspring.is_empty() && to_check.is_empty()) {
            self.records[key].brood = Some(Box::new(Brood { offspring, to_check }));
        }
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

    fn adopt(&mut self, nodes: Nodes, maker: Key, is_checked: bool) {
        if let Some(members) = self.members(nodes.group) {
            (members.maker, members.is_checked) = (Some(maker), is_checked);
        }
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
