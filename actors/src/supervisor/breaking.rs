//! Makes the members of closed cycles fail.

use std::sync::Arc;

use nigari_host::Event;
use nigari_values::Provenance;
use rustc_hash::FxHashSet;

use super::cycles::Graph;
use super::survey::{OpenRequest, on_each_thread, open_requests};
use super::walk::Cycle;
use crate::nodes::Node;
use crate::protocol::{Answer, Letter, RequestKey};
use crate::registry::NodeId;
use crate::run::Run;
use crate::shard::Shard;

/// What one member of a cycle is told.
struct Verdict {
    node: NodeId,
    request: RequestKey,
    /// Its asks of other members, each with what that member's value could have derived from.
    asks: Vec<(u32, Provenance)>,
    instances: Provenance,
}

/// The cycles that were broken, and whether others have to wait. `None` if the evaluation has ended.
pub async fn break_cycles(run: Arc<Run>) -> Option<(Vec<Cycle>, bool)> {
    let requests = open_requests(&run).await?;
    let graph = Graph::new(&requests);
    let (closed, has_blocked) = graph.closed_cycles();
    if closed.is_empty() {
        return Some((Vec::new(), has_blocked));
    }
    let (mut cycles, mut verdicts) = (Vec::new(), Vec::new());
    for members in &closed {
        let inside: FxHashSet<u32> = members.iter().copied().collect();
        cycles.push(Cycle::new(&requests, &graph, &inside, &run.loaded().sources));
        let instances: Provenance = members.iter().filter_map(|at| origin(&requests[*at as usize])).collect();
        verdicts.extend(members.iter().map(|at| {
            let edges = graph.edges[*at as usize].iter().filter(|edge| inside.contains(&edge.to));
            let derives_from = |to: u32| origin(&requests[to as usize]).unwrap_or_else(|| instances.clone());
            let asks = edges.map(|edge| (edge.position, derives_from(edge.to))).collect();
            let request = &requests[*at as usize];
            Verdict { node: request.id, request: request.key, asks, instances: instances.clone() }
        }));
    }
    cycles.iter().for_each(|cycle| run.host.announce(|| Event::Cycle(cycle.record.cycle.clone())));

    // No member may answer before all are told, or another could take that answer and go on.
    let verdicts: Arc<[Verdict]> = verdicts.into();
    let letters = on_each_thread(&run, move |shard| {
        let own = verdicts.iter().filter(|verdict| verdict.node.thread == shard.thread);
        own.filter(|verdict| tell(verdict, shard))
            .map(|it| (it.node.key, Letter::Break(it.request)))
            .collect()
    });
    (0..).zip(letters.await?).for_each(|(thread, letters)| run.post(thread, letters));
    Some((cycles, has_blocked))
}

fn origin(request: &OpenRequest) -> Option<Provenance> {
    let Node::ResourceInstance(member) = &request.node else { return None };
    Some(member.resource_family()?.origin(member.position as usize))
}

fn tell(verdict: &Verdict, shard: &Shard) -> bool {
    let mut requests = shard.requests.borrow_mut();
    let Some(request) = requests.get_mut(verdict.request) else { return false };
    request.cycle = Some(verdict.instances.clone());
    // The `Break` letter is one more thing to wait for.
    request.unanswered += 1;
    for (position, provenance) in &verdict.asks {
        if let slot @ None = &mut request.asks.list[*position as usize].answer {
            *slot = Some(Answer::Failed(provenance.clone()));
            request.unanswered -= 1;
        }
    }
    true
}
