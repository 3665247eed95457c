//! Finds the cycles among open requests that nothing can change any more.

use nigari_model::components;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::survey::OpenRequest;
use crate::Protocol;
use crate::groups::Role;

/// Requests that each wait for all the others, however indirectly. Their order means nothing.
pub struct Cycle<P: Protocol> {
    pub members: Vec<OpenRequest<P>>,
    /// For each member, its waits for other members, in the order in which it asked.
    pub edges: Vec<Edges<P::Place>>,
}

type Edges<Place> = SmallVec<[Edge<Place>; 1]>;

#[derive(Clone, Copy)]
pub struct Edge<Place> {
    pub to: u32,
    pub place: Place,
    pub(super) awaited: Awaited,
}

/// What an edge stands for, by its position in the request.
#[derive(Clone, Copy)]
pub(super) enum Awaited {
    Ask(u32),
    Call(u32),
}

/// The cycles that can be broken, and whether there are others.
pub(super) fn find<P: Protocol>(requests: Vec<OpenRequest<P>>) -> (Vec<Cycle<P>>, bool) {
    let (mut edges, waits_elsewhere) = graph(&requests);
    let targets: Vec<SmallVec<[u32; 2]>> =
        edges.iter().map(|all| all.iter().map(|edge| edge.to).collect()).collect();
    let (closed, has_blocked) = closed_cycles(&targets, &waits_elsewhere);

    // Each member's cycle, and its position there.
    let mut seats = vec![None; requests.len()];
    for (number, members) in closed.iter().enumerate() {
        (0..).zip(members).for_each(|(position, member)| seats[*member as usize] = Some((number, position)));
    }
    let mut requests: Vec<_> = requests.into_iter().map(Some).collect();
    let cycles = closed.iter().enumerate().map(|(number, members)| {
        let inside = |edge: Edge<P::Place>| {
            seats[edge.to as usize].filter(|(cycle, _)| *cycle == number).map(|(_, to)| Edge { to, ..edge })
        };
        let own_edges =
            |at: &u32| std::mem::take(&mut edges[*at as usize]).into_iter().filter_map(inside).collect();
        Cycle {
            edges: members.iter().map(own_edges).collect(),
            members: members.iter().filter_map(|at| requests[*at as usize].take()).collect(),
        }
    });
    (cycles.collect(), has_blocked)
}

/// Each request's edges, and whether it also waits for something that is on its way, or for a call.
fn graph<P: Protocol>(requests: &[OpenRequest<P>]) -> (Vec<Edges<P::Place>>, Vec<bool>) {
    let positions: FxHashMap<_, _> =
        (0..).zip(requests).map(|(at, it)| ((it.node, &it.question), at)).collect();
    let mut visitors: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    for (at, request) in (0..).zip(requests) {
        if let Role::Visitor { on_behalf_of: Some(caller) } = request.role {
            visitors.entry(caller).or_default().push(at);
        }
    }
    let each = requests.iter().map(|request| {
        let asks = request.waits.iter().filter_map(|wait| {
            let to = *positions.get(&(wait.node, &wait.question))?;
            Some(Edge { to, place: wait.place, awaited: Awaited::Ask(wait.position) })
        });
        let mut edges: Edges<_> = asks.collect();
        let mut waits_elsewhere = edges.len() < request.waits.len();
        // A call that has asked questions on a node's behalf is taken to be waiting for them.
        for call in &request.calls {
            let asked = visitors.get(&request.node).map_or(&[][..], Vec::as_slice);
            waits_elsewhere |= asked.is_empty();
            let edge = |to: &u32| Edge { to: *to, place: P::Place::default(), awaited: Awaited::Call(*call) };
            edges.extend(asked.iter().map(edge));
        }
        (edges, waits_elsewhere)
    });
    each.unzip()
}

/// A cycle that waits for anything but itself and other closed ones is left for later, since that may
/// yet ask for more and join it.
fn closed_cycles(targets: &[impl AsRef<[u32]>], waits_elsewhere: &[bool]) -> (Vec<Vec<u32>>, bool) {
    let component = components(targets);
    let mut sorted: Vec<u32> = (0..targets.len() as u32).collect();
    sorted.sort_unstable_by_key(|request| component[*request as usize]);

    let (mut closed, mut has_blocked, mut is_closed) = (Vec::new(), false, vec![false; targets.len()]);
    for members in sorted.chunk_by(|a, b| component[*a as usize] == component[*b as usize]) {
        let (first, number) = (members[0], component[members[0] as usize]);
        if members.len() == 1 && !targets[first as usize].as_ref().contains(&first) {
            continue;
        }
        let is_settled =
            |to: &u32| component[*to as usize] == number || is_closed[component[*to as usize] as usize];
        let waits_within = |at: usize| !waits_elsewhere[at] && targets[at].as_ref().iter().all(is_settled);
        if members.iter().all(|member| waits_within(*member as usize)) {
            is_closed[number as usize] = true;
            closed.push(members.to_vec());
        } else {
            has_blocked = true;
        }
    }
    (closed, has_blocked)
}

#[cfg(test)]
mod tests {
    use super::closed_cycles;

    fn closed(edges: &[&[u32]], calling: &[usize]) -> (Vec<Vec<u32>>, bool) {
        let waits_elsewhere: Vec<_> = (0..edges.len()).map(|at| calling.contains(&at)).collect();
        let (mut cycles, has_blocked) = closed_cycles(edges, &waits_elsewhere);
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
