//! Finds the cycles among open requests that nothing can change any more.

use nigari_model::{Span, components};
use rustc_hash::FxHashMap;

use super::survey::OpenRequest;
use crate::nodes::Node;
use crate::protocol::Question;

/// The waits of open requests, by the requests' positions.
pub struct Graph {
    pub edges: Vec<Vec<Edge>>,
    /// Whether a request also waits for something that is on its way, or for the host.
    waits_elsewhere: Vec<bool>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: u32,
    pub span: Span,
    /// The ask that it stands for.
    pub position: u32,
}

impl Graph {
    pub fn new(requests: &[OpenRequest]) -> Graph {
        let positions: FxHashMap<_, _> =
            (0..).zip(requests).map(|(at, it)| ((it.id, &it.question), at)).collect();
        let mut questions_for: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        for (at, request) in (0..).zip(requests) {
            if let Node::Query(query) = &request.node {
                query.asker.iter().for_each(|instance| questions_for.entry(*instance).or_default().push(at));
            }
        }
        let mut graph = Graph { edges: Vec::new(), waits_elsewhere: Vec::new() };
        for request in requests {
            let (mut edges, mut waits_elsewhere) = (Vec::with_capacity(request.waits.len()), false);
            for wait in &request.waits {
                let targets = match &wait.question {
                    // A host that has asked questions on an instance's behalf is taken to be waiting for them.
                    Question::Host(_) => questions_for.get(&request.id).map_or(&[][..], Vec::as_slice),
                    question => positions.get(&(wait.node, question)).map_or(&[][..], std::slice::from_ref),
                };
                waits_elsewhere |= targets.is_empty();
                edges.extend(targets.iter().map(|to| Edge {
                    to: *to,
                    span: wait.span,
                    position: wait.position,
                }));
            }
            graph.edges.push(edges);
            graph.waits_elsewhere.push(waits_elsewhere);
        }
        graph
    }

    /// The members of each cycle that can be broken, and whether there are others.
    ///
    /// One that waits for anything but itself and other such cycles is left for later, since that may
    /// yet ask for more and join it.
    pub fn closed_cycles(&self) -> (Vec<Vec<u32>>, bool) {
        let targets: Vec<Vec<u32>> =
            self.edges.iter().map(|edges| edges.iter().map(|edge| edge.to).collect()).collect();
        let component = components(&targets);
        let mut sorted: Vec<u32> = (0..targets.len() as u32).collect();
        sorted.sort_unstable_by_key(|request| component[*request as usize]);

        let (mut closed, mut has_blocked, mut is_closed) = (Vec::new(), false, vec![false; targets.len()]);
        for members in sorted.chunk_by(|a, b| component[*a as usize] == component[*b as usize]) {
            let (first, number) = (members[0], component[members[0] as usize]);
            if members.len() == 1 && !targets[first as usize].contains(&first) {
                continue;
            }
            let is_settled =
                |to: &u32| component[*to as usize] == number || is_closed[component[*to as usize] as usize];
            let waits_within = |at: usize| !self.waits_elsewhere[at] && targets[at].iter().all(is_settled);
            if members.iter().all(|member| waits_within(*member as usize)) {
                is_closed[number as usize] = true;
                closed.push(members.to_vec());
            } else {
                has_blocked = true;
            }
        }
        (closed, has_blocked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn closed(edges: &[&[u32]], waiting_for_host: &[usize]) -> (Vec<Vec<u32>>, bool) {
        let edge = |to: &u32| Edge { to: *to, span: Span::default(), position: 0 };
        let graph = Graph {
            edges: edges.iter().map(|targets| targets.iter().map(edge).collect()).collect(),
            waits_elsewhere: (0..edges.len()).map(|at| waiting_for_host.contains(&at)).collect(),
        };
        let (mut cycles, has_blocked) = graph.closed_cycles();
        cycles.iter_mut().for_each(|members| members.sort());
        (cycles, has_blocked)
    }

    #[test]
    fn a_bystander_is_no_member() {
        assert_eq!(closed(&[&[1], &[2], &[1], &[3]], &[]), (vec![vec![1, 2], vec![3]], false));
    }

    #[test]
    fn a_cycle_that_waits_only_for_another_is_closed_with_it() {
        assert_eq!(closed(&[&[1], &[0], &[3, 0], &[2]], &[]), (vec![vec![0, 1], vec![2, 3]], false));
    }

    #[test]
    fn a_cycle_that_waits_for_what_may_yet_run_is_left() {
        assert_eq!(closed(&[&[1], &[0], &[0], &[4, 2], &[3]], &[]), (vec![vec![0, 1]], true));
        assert_eq!(closed(&[&[1], &[0]], &[1]), (vec![], true));
    }
}
