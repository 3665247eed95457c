//! Which declaration refers to which.

use std::sync::{Arc, OnceLock};

use nigari_model::outline::ProviderUse;
use nigari_model::{Outline, Owner, Reference, Symbol, components};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Use;
use crate::revising::List;

/// The kinds of owner that can be waited for, and so can be part of a loop, come first.
const AWAITED_KINDS: usize = 5;
const UNOWNED: usize = 9;

/// What one declaration reads.
pub(crate) struct Reads {
    pub references: Box<[Reference]>,
    /// The paths that it reads from resources, each with its resource.
    pub uses: Box<[(u32, Use)]>,
    /// See [`Findings::has_searched`](super::Findings::has_searched).
    pub has_searched: bool,
}

impl Reads {
    /// `earlier` gives the number that each resource had in `other`.
    pub fn has_same_uses(&self, other: &Reads, earlier: impl Fn(u32) -> Option<u32>) -> bool {
        let (own, others) = (&self.uses, &other.uses);
        own.len() == others.len()
            && own.iter().zip(others).all(|(a, b)| earlier(a.0) == Some(b.0) && a.1.is_like(&b.1))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    /// For each kind of owner, by number; and last, what has no owner.
    reads: [List<Reads>; UNOWNED + 1],
    /// Each use as its resource, and its kind, owner and position in `reads`. Sorted.
    uses: Arc<OnceLock<Vec<[u32; 4]>>>,
    /// A resource or call, and a provider configuration of this module that it uses.
    provider_uses: Vec<(Owner, Owner)>,
    components: Arc<OnceLock<Vec<u32>>>,
    fixed_locals: Arc<OnceLock<Vec<bool>>>,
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
    /// Takes what all the declarations of one kind read.
    pub fn add(&mut self, kind: fn(u32) -> Owner, reads: Vec<Reads>) {
        self.reads[kind_and_position(kind(0)).0] = reads.into();
    }

    /// Takes the paths that are read by blocks which are only checked.
    pub fn add_unowned(&mut self, uses: Vec<(u32, Use)>) {
        self.reads[UNOWNED] =
            vec![Reads { references: Box::default(), uses: uses.into(), has_searched: true }].into();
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
        self.reads[kind].get(position).map_or(&[], |reads| &reads.references)
    }

    /// Takes what one declaration reads after an edit, and forgets only what that bears on.
    pub fn replace(&mut self, owner: Owner, reads: Reads) {
        let (earlier, (kind, position)) = (self.clone(), kind_and_position(owner));
        self.reads[kind].replace(position, reads);
        if !self.reads(owner).has_same_uses(earlier.reads(owner), Some) {
            self.uses = Arc::default();
        }
        if !self.has_same_edges(&earlier, [owner].into_iter()) {
            (self.components, self.fixed_locals) = Default::default();
        }
    }

    pub fn reads(&self, owner: Owner) -> &Reads {
        let (kind, position) = kind_and_position(owner);
        &self.reads[kind][position]
    }

    /// Whether the two are the same graph, given that only `owners` may differ.
    pub fn has_same_edges(&self, other: &Graph, mut owners: impl Iterator<Item = Owner>) -> bool {
        let symbol = |reference: &Reference| reference.symbol;
        self.provider_uses == other.provider_uses
            && owners.all(|owner| self.of(owner).iter().map(symbol).eq(other.of(owner).iter().map(symbol)))
    }

    /// The paths that the module reads from a resource.
    pub fn uses(&self, resource: u32) -> impl Iterator<Item = &Use> {
        let all = self.uses.get_or_init(|| {
            let mut all = Vec::new();
            for (owners, kind) in self.reads.iter().zip(0..) {
                for (reads, owner) in owners.iter().zip(0..) {
                    all.extend(reads.uses.iter().zip(0..).map(|((used, _), at)| [*used, kind, owner, at]));
                }
            }
            all.sort_by_key(|[used, ..]| *used);
            all
        });
        let from_first = &all[all.partition_point(|[used, ..]| *used < resource)..];
        let own = from_first.iter().take_while(move |[used, ..]| *used == resource);
        own.map(|&[_, kind, owner, at]| &self.reads[kind as usize][owner as usize].uses[at as usize].1)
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
            let mut fixed = vec![false; self.reads[1].len()];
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
        self.reads[..kind].iter().map(List::len).sum::<usize>() + position
    }

    fn components(&self) -> &[u32] {
        self.components.get_or_init(|| {
            let target = |reference: &Reference| self.node(reference.symbol.into()) as u32;
            let owners = self.reads[..AWAITED_KINDS].iter().flat_map(List::iter);
            let mut edges: Vec<SmallVec<[u32; 4]>> =
                owners.map(|reads| reads.references.iter().map(target).collect()).collect();
            for (user, provider) in &self.provider_uses {
                edges[self.node(*user)].push(self.node(*provider) as u32);
            }
            components(&edges)
        })
    }
}
