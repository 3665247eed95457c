//! Joins the nodes to the runtime: their passes go in, and their effects and calls come out.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use nigari_host::Event;
use nigari_model::{Code, Limit, Problem};
use nigari_nodes::{Answer, Effects, Finding, Group, HostCall, Language, Node, Question};
use nigari_runtime::{Check, NodeId, Nodes, Program, Reads, Reply, Verdict, Waiting, lock};
use nigari_values::Provenance;

use crate::cycle::Cycle;
use crate::log::Log;
use crate::session::{self, Session};
use crate::{Run, host};

impl Program for Session {
    type Protocol = Language;
    type Effects = Effects;
    type Log = Log;

    fn pass(
        &self,
        group: &Group,
        question: &Question,
        reads: Reads<'_, Language>,
    ) -> Result<(Answer, Effects), Waiting> {
        group.node(reads.node()).answer(question, self.loaded(), reads)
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
        effects: Effects,
        log: &mut Log,
    ) -> impl IntoIterator<Item = Nodes> + use<> {
        if let Some(problem) = run.environment.exhausted() {
            session::abandon(run, problem);
        }
        let Effects { problems, checks, finding, to_check } = effects;
        if !(problems.is_empty() && checks.is_empty()) {
            log.add(group.node(node), problems, checks);
        }
        match finding {
            Some(Finding::Instance { instance, is_start_unannounced }) => {
                if is_start_unannounced {
                    run.host.announce(|| Event::Started(instance.address().clone()));
                }
                run.host.announce(|| Event::Finished(instance.clone()));
                log.add_instance(instance);
            }
            Some(Finding::Leftover(change)) => log.leftovers.push(change),
            Some(Finding::Provider(record)) => log.providers.push(record.into()),
            Some(Finding::Output(position, value)) => log.outputs.push((position, value)),
            Some(Finding::NullOutput(module, position)) => log.null_outputs.push((module, position)),
            Some(Finding::Expansion { nodes, instances, modules }) => {
                session::count_nodes(run, nodes, instances);
                log.modules.extend(modules);
            }
            Some(Finding::Schemas(module, schemas)) => log.schemas.push((module, *schemas)),
            Some(Finding::Oversized(problem)) => log.oversized.push(*problem),
            Some(Finding::Items(items)) => log.items.extend(items),
            Some(Finding::Reply(reply)) => reply(),
            None => {}
        }
        to_check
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
        let cycle = Cycle::new(found, &self.loaded().sources);
        self.host.announce(|| Event::Cycle(cycle.record.cycle.clone()));
        lock(&self.cycles).push(Arc::new(cycle));
        let origins = found.members.iter().map(|request| match request.group.node(request.node) {
            Node::ResourceInstance(member) => Some(member.family.origin(member.position)),
            _ => None,
        });
        let all: Provenance = origins.clone().flatten().collect();
        let from_each = origins.map(|own| Answer::Failed(own.unwrap_or_else(|| all.clone()))).collect();
        Verdict { from_each, otherwise: Answer::Failed(all) }
    }

    fn finished(log: &Log) -> usize {
        log.finished
    }
}
