//! What nodes require, as sets that share their parts. N instances that each require the same N others, and
//! a few of their own, take room and time in proportion to N.

use std::collections::BTreeSet;

use nigari::ResourceAddress;
use nigari_values::Provenance;
use rustc_hash::FxHashMap;

/// A shared part with no more entries is copied into the sets that have it.
const LARGEST_COPIED: usize = 4;
/// A set with more entries is a junction as soon as it has two users.
const LARGEST_REPEATED: usize = 16;

/// Both lists are sorted, and have no number twice.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Set {
    pub nodes: Vec<usize>,
    /// The sets whose members it has too. They come before it.
    pub sets: Vec<usize>,
}

impl Set {
    fn entries(&self) -> usize {
        self.nodes.len() + self.sets.len()
    }

    fn add(&mut self, other: &Set) {
        self.nodes.extend(&other.nodes);
        self.sets.extend(&other.sets);
    }

    fn tidied(mut self) -> Set {
        for numbers in [&mut self.nodes, &mut self.sets] {
            numbers.sort();
            numbers.dedup();
        }
        self
    }
}

/// Each distinct set once. The first is the empty one.
pub struct Sets {
    pub all: Vec<Set>,
    /// For each set, whether a point of its own saves so many edges that it is worth drawing.
    pub is_junction: Vec<bool>,
}

impl Sets {
    /// Also gives the set of each node. No node is a direct member of its own.
    pub fn new(
        required: &[&Provenance],
        number_of: impl Fn(&ResourceAddress) -> Option<usize>,
    ) -> (Sets, Vec<usize>) {
        let mut builder = Builder { uses: uses(required), all: Vec::new(), positions: FxHashMap::default() };
        builder.intern(Set::default());
        let mut shared = FxHashMap::default();
        let mut of_node = Vec::with_capacity(required.len());
        for (node, provenance) in required.iter().enumerate() {
            let mut set = builder.gather(provenance, &mut shared, &number_of);
            set.nodes.retain(|member| *member != node);
            of_node.push(builder.intern(set));
        }
        let mut users = vec![0; builder.all.len()];
        of_node.iter().chain(builder.all.iter().flat_map(|set| &set.sets)).for_each(|set| users[*set] += 1);
        let is_junction = |(set, users): (&Set, usize)| match set.entries() {
            entries if entries > LARGEST_REPEATED => users > 1,
            entries => entries * users > 2 * (entries + users),
        };
        let is_junction = builder.all.iter().zip(users).map(is_junction).collect();
        (Sets { all: builder.all, is_junction }, of_node)
    }

    /// All the nodes in a set, in order.
    pub fn members(&self, set: usize) -> Vec<usize> {
        self.opened(set, |_| true).nodes
    }

    /// What to draw edges to, for one who requires `set`: nodes and junctions.
    pub fn ends(&self, set: usize) -> Set {
        self.opened(set, |part| !self.is_junction[part])
    }

    /// The same for the junction itself.
    pub fn ends_of_junction(&self, junction: usize) -> Set {
        self.opened(junction, |part| part == junction || !self.is_junction[part])
    }

    fn opened(&self, set: usize, opens: impl Fn(usize) -> bool) -> Set {
        // Highest first, so that none is opened twice.
        let (mut unopened, mut found) = (BTreeSet::from([set]), Set::default());
        while let Some(set) = unopened.pop_last() {
            if opens(set) {
                found.nodes.extend(&self.all[set].nodes);
                unopened.extend(&self.all[set].sets);
            } else {
                found.sets.push(set);
            }
        }
        found.tidied()
    }
}

/// How often each union is a part of another, or all that a node requires.
fn uses(required: &[&Provenance]) -> FxHashMap<usize, usize> {
    let (mut uses, mut unvisited) = (FxHashMap::default(), required.to_vec());
    while let Some(union) = unvisited.pop() {
        if !union.parts().is_empty()
            && *uses.entry(union.identity()).and_modify(|it| *it += 1).or_insert(1) == 1
        {
            unvisited.extend(union.parts());
        }
    }
    uses
}

struct Builder {
    uses: FxHashMap<usize, usize>,
    all: Vec<Set>,
    positions: FxHashMap<Set, usize>,
}

enum Step<'a> {
    Add(&'a Provenance),
    /// The shared union with this identity is gathered. This is the set that it was being added to.
    Finish(usize, Set),
}

impl Builder {
    fn intern(&mut self, set: Set) -> usize {
        if let ([], [only]) = (&set.nodes[..], &set.sets[..]) {
            return *only;
        }
        *self.positions.entry(set).or_insert_with_key(|set| {
            self.all.push(set.clone());
            self.all.len() - 1
        })
    }

    /// `shared` has what stands for each shared union so far. Unions nest too deeply for recursion.
    fn gather(
        &mut self,
        whole: &Provenance,
        shared: &mut FxHashMap<usize, Set>,
        number_of: impl Fn(&ResourceAddress) -> Option<usize>,
    ) -> Set {
        let (mut steps, mut set) = (vec![Step::Add(whole)], Set::default());
        while let Some(step) = steps.pop() {
            match step {
                Step::Add(part) if let Some(known) = shared.get(&part.identity()) => set.add(known),
                Step::Add(part) => {
                    if self.uses.get(&part.identity()).is_some_and(|uses| *uses > 1) {
                        steps.push(Step::Finish(part.identity(), std::mem::take(&mut set)));
                    }
                    set.nodes.extend(part.as_origin().and_then(&number_of));
                    steps.extend(part.parts().iter().map(Step::Add));
                }
                Step::Finish(identity, outer) => {
                    let mut part = std::mem::replace(&mut set, outer).tidied();
                    if part.entries() > LARGEST_COPIED {
                        part = Set { nodes: Vec::new(), sets: vec![self.intern(part)] };
                    }
                    set.add(&part);
                    shared.insert(identity, part);
                }
            }
        }
        set.tidied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_unions_keep_their_members_through_sets_and_junctions() {
        let mut random = fastrand::Rng::with_seed(1);
        let addresses =
            Vec::from_iter((0..40).map(|at| format!("a.b[{at}]").parse::<ResourceAddress>().unwrap()));
        let number_of = |address: &ResourceAddress| addresses.binary_search(address).ok().map(|at| at + 1000);
        let mut junctions = 0;
        for _ in 0..50 {
            let mut unions = Vec::from_iter(addresses.iter().cloned().map(Provenance::of));
            for _ in 0..60 {
                let parts = (0..random.usize(..12)).map(|_| unions[random.usize(..unions.len())].clone());
                unions.push(parts.collect());
            }
            let required = Vec::from_iter((0..100).map(|_| &unions[random.usize(..unions.len())]));
            let (sets, of_node) = Sets::new(&required, number_of);
            for (provenance, set) in required.into_iter().zip(of_node) {
                let expected = BTreeSet::from_iter(provenance.origins().filter_map(number_of));
                assert_eq!(sets.members(set), Vec::from_iter(expected.clone()));
                let mut reached = sets.ends(set);
                while let Some(junction) = reached.sets.pop() {
                    junctions += 1;
                    reached.add(&sets.ends_of_junction(junction));
                    reached = reached.tidied();
                }
                assert_eq!(BTreeSet::from_iter(reached.nodes), expected);
            }
        }
        assert!(junctions > 0);
    }
}
