//! Which declaration refers to which.

use std::ops::Range;
use std::sync::OnceLock;

use nigari_model::outline::ProviderUse;
use nigari_model::{Outline, Owner, Reference, Symbol, components};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The kinds of owner that can be waited for, and so can be part of a loop, come first.
const AWAITED_KINDS: usize = 5;

#[derive(Default)]
pub(crate) struct Graph {
    pub references: Vec<Reference>,
    /// For each kind of owner and each of its declarations, the part of `references` that it holds.
    ranges: [Vec<Range<u32>>; 9],
    claimed: u32,
    /// A resource or call, and a provider configuration of this module that it uses.
    provider_uses: Vec<(Owner, Owner)>,
    components: OnceLock<Vec<u32>>,
    fixed_locals: OnceLock<Vec<bool>>,
}

fn kind_and_position(owner: Owner) -> (usize, usize) {
    let (kind, position) = match owner {
        Owner::Variable(position) => (0, position),
        Owner::Local(position) => (1, position),
        Owner::Resource(position) => (2, position),
        Owner::Call(position) => (3, position),
        Owner::Provider(position) => (4, position),
        Owner::Output(position) => (5, position),
        Owner::Check(position) => (6, position),
        Owner::Import(position) => (7, position),
        Owner::Removed(position) => (8, position),
    };
    (kind, position as usize)
}

impl Graph {
    /// Gives `owner`, the next of its kind, the references up to `end` that have no owner yet.
    pub fn claim(&mut self, owner: Owner, end: usize) {
        self.ranges[kind_and_position(owner).0].push(self.claimed..end as u32);
        self.claimed = end as u32;
    }

    /// A block waits for its provider's configuration, though none of its expressions refers to it.
    pub fn link_providers(&mut self, outline: &Outline) {
        let declared: FxHashMap<_, _> = outline.providers.iter().map(|it| &it.name).zip(0..).collect();
        let mut link = |user, used: &ProviderUse| {
            self.provider_uses.extend(declared.get(&used.name).map(|at| (user, Owner::Provider(*at))));
        };
        for (resource, at) in outline.resources.iter().zip(0..) {
            link(Owner::Resource(at), &resource.provider);
        }
        for (call, at) in outline.calls.iter().zip(0..) {
            call.providers.iter().for_each(|(_, passed)| link(Owner::Call(at), passed));
        }
    }

    pub fn of(&self, owner: Owner) -> &[Reference] {
        let (kind, position) = kind_and_position(owner);
        self.ranges[kind].get(position).map_or(&[], |range| self.within(range))
    }

    fn within(&self, range: &Range<u32>) -> &[Reference] {
        &self.references[range.start as usize..range.end as usize]
    }

    /// Whether `target`, which `asker` refers to, refers to `asker` in turn, or is `asker`.
    pub fn leads_back(&self, asker: Owner, target: Symbol) -> bool {
        let component = |owner| self.components().get(self.node(owner));
        let is_awaited = kind_and_position(asker).0 < AWAITED_KINDS;
        asker == target.into() || is_awaited && component(asker) == component(target.into())
    }

    /// Whether a local reads nothing but other such locals, so that no input can change it.
    pub fn is_fixed(&self, local: u32) -> bool {
        let fixed = self.fixed_locals.get_or_init(|| {
            let mut fixed = vec![false; self.ranges[1].len()];
            let mut order: Vec<u32> = (0..fixed.len() as u32).collect();
            order.sort_by_key(|local| self.components()[self.node(Owner::Local(*local))]);
            for local in order {
                let is_fixed =
                    |it: &Reference| matches!(it.symbol, Symbol::Local(other) if fixed[other as usize]);
                fixed[local as usize] = self.of(Owner::Local(local)).iter().all(is_fixed);
            }
            fixed
        });
        fixed.get(local as usize) == Some(&true)
    }

    fn node(&self, owner: Owner) -> usize {
        let (kind, position) = kind_and_position(owner);
        self.ranges[..kind].iter().map(Vec::len).sum::<usize>() + position
    }

    fn components(&self) -> &[u32] {
        self.components.get_or_init(|| {
            let target = |reference: &Reference| self.node(reference.symbol.into()) as u32;
            let ranges = self.ranges[..AWAITED_KINDS].iter().flatten();
            let mut edges: Vec<SmallVec<[u32; 4]>> =
                ranges.map(|range| self.within(range).iter().map(target).collect()).collect();
            for (user, provider) in &self.provider_uses {
                edges[self.node(*user)].push(self.node(*provider) as u32);
            }
            components(&edges)
        })
    }
}
