//! Makes the members of closed cycles answer.

use std::sync::Arc;

use super::cycles::{self, Awaited, Cycle};
use super::survey::open_requests;
use crate::actor::fill;
use crate::letter::{Batch, Letter};
use crate::shard::Shard;
use crate::{Answer, Program, Run, Verdict};

type Judged<P> = (Cycle<<P as Program>::Protocol>, Verdict<Answer<P>>);

/// Whether any cycle has had to wait. `None` if the run has stopped.
pub(super) async fn break_cycles<P: Program>(run: Arc<Run<P>>) -> Option<bool> {
    let (cycles, has_blocked) = cycles::find(open_requests(&run).await?);
    if cycles.is_empty() {
        return Some(has_blocked);
    }
    let verdicts: Vec<_> = cycles.iter().map(|cycle| run.break_cycle(cycle)).collect();
    let judged: Arc<[Judged<P>]> = cycles.into_iter().zip(verdicts).collect();

    // No member may answer before all are told, or another could take that answer and go on.
    let batches = run.on_each_thread(move |shard| (shard.thread, tell(&judged, shard))).await?;
    batches.into_iter().for_each(|(thread, batch)| run.post(thread, batch));
    Some(has_blocked)
}

/// Gives the members on one thread their answers, and makes the letters that will set them going.
fn tell<P: Program>(judged: &[Judged<P>], shard: &Shard<P>) -> Batch<P::Protocol> {
    let (mut requests, mut letters) = (shard.requests.borrow_mut(), Vec::new());
    for (cycle, verdict) in judged {
        let own =
            cycle.members.iter().zip(&cycle.edges).filter(|(member, _)| member.node.thread == shard.thread);
        for (member, edges) in own {
            let Some(request) = requests.get_mut(member.key) else { continue };
            request.verdict = Some(Box::new(verdict.otherwise.clone()));
            // The `Break` letter is one more thing to wait for.
            request.unanswered += 1;
            for edge in edges {
                let slot = match edge.awaited {
                    Awaited::Ask(position) => &mut request.asks.list[position as usize].answer,
                    Awaited::Call(position) => &mut request.asks.calls().answers[position as usize],
                };
                request.unanswered -= usize::from(fill(slot, verdict.from_each[edge.to as usize].clone()));
            }
            letters.push((member.node, Letter::Break(member.key)));
        }
    }
    Batch::of(letters)
}
