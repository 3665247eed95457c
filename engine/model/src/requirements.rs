//! Keeps loops out of what resource instances require.
//!
//! An instance waits for all that it surely requires, so a loop of those is found and reported as a cycle.
//! What it only may require, as with `a[unknown]` inside `a`, it does not wait for.

use nigari_values::Provenance;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ResourceAddress, components};

/// A resource instance, and what it requires.
type Requirer<'a> = (&'a ResourceAddress, &'a Provenance);

/// Drops each tentative requirement that would close a loop. Gives the new set of each instance that has
/// any, with its position.
pub fn without_loops<'a>(instances: impl Iterator<Item = Requirer<'a>> + Clone) -> Vec<(usize, Provenance)> {
    if !instances.clone().any(|(_, requires)| requires.has_tentative()) {
        return Vec::new();
    }
    let instances: Vec<_> = instances.collect();
    let loops = loops(&instances);
    // The instances of a block have the same candidates, and often one loop.
    let mut pruned = FxHashMap::default();
    let mut settle = |address, requires| {
        let own = loops.get(address);
        let is_outside = |leaf: &&Provenance| {
            leaf.as_origin::<ResourceAddress>().is_none_or(|other| loops.get(other) != own)
        };
        let kept =
            pieces(requires, |set| set.has_tentative() && !set.is_tentative()).into_iter().map(|piece| {
                let Some(candidates) = piece.parts().first().filter(|_| piece.is_tentative()) else {
                    return piece.clone();
                };
                let leaves = || pieces(candidates, |set| !set.parts().is_empty());
                let prune = || leaves().into_iter().filter(is_outside).cloned().collect::<Provenance>();
                pruned.entry((candidates.identity(), own)).or_insert_with(prune).clone()
            });
        kept.collect()
    };
    let in_doubt = instances.iter().enumerate().filter(|(_, (_, requires))| requires.has_tentative());
    in_doubt.map(|(at, &(address, requires))| (at, settle(address, requires))).collect()
}

/// The sets that are left when `whole` is split for as long as `splits` says so.
fn pieces(whole: &Provenance, splits: impl Fn(&Provenance) -> bool) -> Vec<&Provenance> {
    let (mut unvisited, mut visited, mut pieces) = (vec![whole], FxHashSet::default(), Vec::new());
    while let Some(set) = unvisited.pop() {
        match visited.insert(set.identity()) {
            true if splits(set) => unvisited.extend(set.parts().iter().rev()),
            true => pieces.push(set),
            false => {}
        }
    }
    pieces
}

/// A number for each instance, which it shares with those that it is in a loop with. The sets are nodes of
/// the graph too, so that N instances that all require N others make 2N edges.
fn loops<'a>(instances: &[Requirer<'a>]) -> FxHashMap<&'a ResourceAddress, u32> {
    let mut numbers: FxHashMap<_, _> = instances.iter().map(|(address, _)| *address).zip(0..).collect();
    let mut edges = vec![Vec::new(); instances.len()];
    let mut unvisited: Vec<_> = instances.iter().map(|(_, requires)| *requires).enumerate().collect();
    let mut sets = FxHashMap::default();
    while let Some((from, set)) = unvisited.pop() {
        let instance = set.as_origin::<ResourceAddress>().and_then(|address| numbers.get(address)).copied();
        let to = instance.unwrap_or_else(|| {
            *sets.entry(set.identity()).or_insert_with(|| {
                unvisited.extend(set.parts().iter().map(|part| (edges.len(), part)));
                edges.push(Vec::new());
                edges.len() as u32 - 1
            })
        });
        edges[from].push(to);
    }
    let components = components(&edges);
    numbers.values_mut().for_each(|number| *number = components[*number as usize]);
    numbers
}
