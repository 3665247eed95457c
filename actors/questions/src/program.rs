//! Joins the nodes to the runtime: their passes go in, and their effects and calls come out.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use nigari_host::Event;
use nigari_host::internal::is_unsettled;
use nigari_model::{Code, Limit, Noted, Problem, ResourceAddress};
use nigari_nodes::{Answer, Effects, Finding, Group, HostCall, HostReply, Language, Node, Question};
use nigari_runtime::{Check, NodeId, Nodes, Program, Reads, Reply, Verdict, Waiting, lock};
use nigari_values::Provenance;

use crate::cycle::Cycle;
use crate::live::Ledger;
use crate::log::Log;
use crate::session::{self, Session};
use crate::{Run, host};

impl Program for Session {
    type Protocol = Language;
    type Effects = Effects;
    type Log = Log;
    type Ledger = Ledger;

    fn pass(
        &self,
        group: &Group,
        question: &Question,
        reads: Reads<'_, Language>,
    ) -> Result<(Answer, Effects), Waiting> {
        let pass = || group.node(reads.node()).answer(question, self.loaded(), reads);
        if self.succession.is_none() && self.environment.decisions.is_none() {
            return pass();
        }
        let (result, noted) = Noted::during(pass);
        let (looks, decisions) = (noted.looks.into(), noted.decisions.into_iter().collect());
        result.map(|(answer, effects)| (answer, Effects { looks, decisions, ..effects }))
    }

    fn after_panic(&self, group: &Group, node: NodeId) -> (Answer, Effects) {
        let detail = "Evaluating this made nigari, or code that its host supplied, panic.";
        let problem =
            Problem { span: group.node(node).span(), ..Problem::error(Code::InternalError, detail) };
        (Answer::Failed(Provenance::NONE), Effects { problems: vec![problem], ..Effects::default() })
    }

    fn commit(
        run: &Arc<Run>,
        group: &Group,
        node: NodeId,
        mut effects: Effects,
        log: &mut Log,
    ) -> impl IntoIterator<Item = Nodes> + use<> {
        if let Some(problem) = run.environment.exhausted() {
            session::abandon(run, problem);
        }
        // A workspace has them in its records, but for those of the host's questions.
        if let Some(decisions) = &run.environment.decisions
            && (run.succession.is_none() || matches!(effects.finding, Some(Finding::Reply(_))))
        {
            decisions.commit(&effects.decisions);
        }
        match &effects.finding {
            // Its pass may have been cut short.
            Some(Finding::Reply(_)) if matches!(run.ending(), Some(session::Ending::Cancelled)) => {}
            Some(Finding::Instance { instance, is_start_unannounced }) => {
                if *is_start_unannounced {
                    run.host.announce(|| Event::Started(instance.address().clone()));
                }
                run.host.announce(|| Event::Finished(run.loaded().placer().instance(instance.clone())));
            }
            Some(Finding::Expansion { nodes, instances, .. }) => {
                session::count_nodes(run, *nodes, *instances)
            }
            Some(Finding::Reply(reply)) => reply(),
            _ => {}
        }
        if !run.environment.targets.is_empty() {
            effects.to_check.clear();
        }
        log.record(group, node, effects)
    }

    fn call(run: &Arc<Run>, call: HostCall, caller: NodeId, reply: Reply<Session>) {
        host::call(run, call, caller, reply);
    }

    fn check(group: &Group, node: NodeId) -> Option<Check<Question>> {
        group.check(node)
    }

    /// Whether it has so many nodes that it may well pass the limit.
    fn is_crowded(&self) -> bool {
        self.nodes.load(Relaxed) as u64 > self.environment.limits.get(Limit::Nodes) / 8
    }

    /// Each member fails, but still tells which instances its value could have derived from.
    fn break_cycle(&self, found: &nigari_runtime::Cycle<Language>) -> Verdict<Answer> {
        let cycle = Cycle::new(found, self.loaded());
        self.host.announce(|| Event::Cycle(cycle.record.cycle.clone()));
        lock(&self.cycles).push(Arc::new(cycle));
        let origins = found.members.iter().map(|request| match request.group.node(request.node) {
            Node::ResourceInstance(member) => Some(member.family.origin(member.position)),
            _ => None,
        });
        // The members come in the order of their threads, and that of a set shows in what requires it.
        let mut sorted = Vec::from_iter(origins.clone().flatten());
        sorted.sort_by(|a, b| a.as_origin::<ResourceAddress>().cmp(&b.as_origin()));
        let all: Provenance = sorted.into_iter().collect();
        let from_each = origins.map(|own| Answer::Failed(own.unwrap_or_else(|| all.clone()))).collect();
        Verdict { from_each, otherwise: Answer::Failed(all) }
    }

    fn finished(log: &Log) -> usize {
        log.finished
    }

    fn unchanged(earlier: Answer, later: &Answer) -> Option<Answer> {
        earlier.unchanged(later)
    }

    /// A schema stays, and so does the verdict on one configuration. A `Glue`, a function, and whatever has
    /// failed, is asked again.
    fn lasts(reply: &Answer) -> bool {
        matches!(reply, Answer::Host(reply) if matches!(**reply, HostReply::Schema(_) | HostReply::Checked(_, None)))
    }

    fn is_notable(answer: &Answer, effects: &Effects) -> bool {
        let is_of_the_state = match &effects.finding {
            Some(Finding::Instance { instance, .. }) => is_unsettled(instance),
            finding => matches!(finding, Some(Finding::Leftover(_))),
        };
        is_of_the_state
            || !(effects.looks.is_empty() && effects.decisions.is_empty())
            || effects.all_problems(answer).next().is_some()
    }

    fn enter(ledger: &mut Ledger, effects: &Effects) {
        ledger.enter(effects);
    }

    fn retire(ledger: &mut Ledger, effects: &Effects) {
        ledger.retire(effects);
    }
}
