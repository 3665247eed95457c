//! The set of origins that a value derives from.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

/// Many values may share one large set, and each of them may be compared.
const MOST_COMPARED: usize = 1 << 14;

/// What a value can derive from: a resource instance, or a reference that is being explained.
pub type Origin = dyn Any + Send + Sync;

/// A shared set of origins. A union is O(1); the members are found only when they are asked for.
#[derive(Clone, Default)]
pub struct Provenance(Option<Arc<Node>>);

enum Node {
    Leaf(Box<Origin>),
    Pair([Provenance; 2], Holds),
    Many(Box<[Provenance]>, Holds),
    Tentative(Provenance),
    Failure,
}

/// What a union has somewhere in it, so that no walk is needed to tell.
#[derive(Clone, Copy, Default)]
struct Holds {
    tentative: bool,
    failure: bool,
}

impl Holds {
    fn of(parts: &[Provenance]) -> Holds {
        let (tentative, failure) =
            (parts.iter().any(Provenance::has_tentative), parts.iter().any(Provenance::has_failure));
        Holds { tentative, failure }
    }
}

impl Provenance {
    pub const NONE: Provenance = Provenance(None);

    /// A set of one. Members are told apart by identity, so make this once for each origin.
    pub fn of(origin: impl Any + Send + Sync) -> Provenance {
        Provenance(Some(Arc::new(Node::Leaf(Box::new(origin)))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn add(&mut self, other: &Provenance) {
        match (&self.0, &other.0) {
            (_, None) => {}
            (None, Some(_)) => self.0.clone_from(&other.0),
            (Some(mine), Some(_)) => {
                let is_present =
                    self.is(other) || matches!(&**mine, Node::Pair([_, last], _) if last.is(other));
                if !is_present {
                    let pair = [std::mem::take(self), other.clone()];
                    let holds = Holds::of(&pair);
                    self.0 = Some(Arc::new(Node::Pair(pair, holds)));
                }
            }
        }
    }

    /// Each member of type `T` once, found lazily, in an order that depends only on how the set was built.
    pub fn origins<T: Any>(&self) -> impl Iterator<Item = &T> + Send {
        let mut unvisited = vec![self];
        let mut visited = FxHashSet::default();
        std::iter::from_fn(move || {
            while let Some(next) = unvisited.pop() {
                if next.is_empty() || !visited.insert(next.identity()) {
                    continue;
                }
                if let Some(origin) = next.as_origin() {
                    return Some(origin);
                }
                unvisited.extend(next.parts().iter().rev());
            }
            None
        })
    }

    /// The same members, as ones that were not waited for: they may be needed, and may in turn need the reader.
    pub fn tentative(self) -> Provenance {
        if self.is_empty() { self } else { Provenance(Some(Arc::new(Node::Tentative(self)))) }
    }

    pub fn is_tentative(&self) -> bool {
        matches!(self.0.as_deref(), Some(Node::Tentative(_)))
    }

    /// Whether it is tentative, or any set that it was made of. O(1).
    pub fn has_tentative(&self) -> bool {
        self.holds().tentative
    }

    /// No member, but a sign that one of those that it is joined with could not be applied.
    pub fn failure() -> Provenance {
        Provenance(Some(Arc::new(Node::Failure)))
    }

    /// Whether it was made of a [`Provenance::failure`]. O(1).
    pub fn has_failure(&self) -> bool {
        self.holds().failure
    }

    fn holds(&self) -> Holds {
        match self.0.as_deref() {
            None | Some(Node::Leaf(_)) => Holds::default(),
            Some(Node::Pair(_, holds) | Node::Many(_, holds)) => *holds,
            Some(Node::Tentative(part)) => Holds { tentative: true, ..part.holds() },
            Some(Node::Failure) => Holds { tentative: false, failure: true },
        }
    }

    /// The members that `other` does not surely have. It walks both, unless it is empty itself.
    pub fn without(&self, other: &Provenance) -> Provenance {
        if self.is_empty() || other.is_empty() {
            return self.clone();
        }
        let mut visited = FxHashSet::default();
        let mut unvisited_members = |set: &Provenance| {
            let (mut members, mut unvisited) = (Vec::new(), vec![set]);
            while let Some(next) = unvisited.pop() {
                match next.parts() {
                    _ if !visited.insert(next.identity()) => {}
                    parts if parts.is_empty() || next.is_tentative() => members.push(next.clone()),
                    parts => unvisited.extend(parts.iter().rev()),
                }
            }
            members
        };
        unvisited_members(other);
        unvisited_members(self).into_iter().collect()
    }

    /// Whether the two were joined from the same members in the same way, and so list them in the same order.
    /// O(1) for a clone. It says no sooner than compare very many parts that the two do not share.
    pub fn is_identical(&self, other: &Provenance) -> bool {
        let (mut unvisited, mut next, mut parts) = (Vec::new(), Some((self, other)), 0);
        while let Some((one, other)) = next {
            if one.identity() != other.identity() {
                let kinds = [one, other].map(|it| it.0.as_deref().map(std::mem::discriminant));
                let is_leaf = matches!(one.0.as_deref(), Some(Node::Leaf(_)));
                parts += one.parts().len();
                if kinds[0] != kinds[1]
                    || is_leaf
                    || one.parts().len() != other.parts().len()
                    || parts > MOST_COMPARED
                {
                    return false;
                }
                unvisited.extend(one.parts().iter().zip(other.parts()));
            }
            next = unvisited.pop();
        }
        true
    }

    /// The sets that it was made of.
    pub fn parts(&self) -> &[Provenance] {
        match self.0.as_deref() {
            None | Some(Node::Leaf(_) | Node::Failure) => &[],
            Some(Node::Pair(parts, _)) => parts,
            Some(Node::Many(parts, _)) => parts,
            Some(Node::Tentative(part)) => std::slice::from_ref(part),
        }
    }

    /// Its member, if [`Provenance::of`] made it from a `T`.
    pub fn as_origin<T: Any>(&self) -> Option<&T> {
        if let Node::Leaf(origin) = self.0.as_deref()? { origin.downcast_ref() } else { None }
    }

    /// A number that it shares only with its clones, for as long as one of them lives.
    pub fn identity(&self) -> usize {
        self.0.as_ref().map_or(0, |node| Arc::as_ptr(node) as usize)
    }

    fn is(&self, other: &Provenance) -> bool {
        matches!((&self.0, &other.0), (Some(a), Some(b)) if Arc::ptr_eq(a, b))
    }
}

impl FromIterator<Provenance> for Provenance {
    fn from_iter<I: IntoIterator<Item = Provenance>>(sets: I) -> Provenance {
        let mut parts: Vec<_> = sets.into_iter().filter(|set| !set.is_empty()).collect();
        parts.dedup_by(|a, b| a.is(b));
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or_default(),
            _ => {
                let holds = Holds::of(&parts);
                Provenance(Some(Arc::new(Node::Many(parts.into(), holds))))
            }
        }
    }
}

impl Node {
    fn release_parts(&mut self, orphans: &mut Vec<Node>) {
        let parts: &mut [Provenance] = match self {
            Node::Leaf(_) | Node::Failure => return,
            Node::Pair(parts, _) => parts,
            Node::Many(parts, _) => parts,
            Node::Tentative(part) => std::slice::from_mut(part),
        };
        orphans.extend(parts.iter_mut().filter_map(|part| Arc::into_inner(part.0.take()?)));
    }
}

// A chain of unions is as long as the chain of locals behind it, too long to drop by recursion.
impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = Vec::new();
        self.release_parts(&mut orphans);
        while let Some(mut orphan) = orphans.pop() {
            orphan.release_parts(&mut orphans);
        }
    }
}

impl fmt::Debug for Provenance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.is_empty() { "none" } else { "some" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_member_is_listed_once() {
        let [one, two] = [1, 2].map(Provenance::of);
        let mut both = one.clone();
        both.add(&two);
        let all: Provenance = [both, two, Provenance::NONE, one].into_iter().collect();
        assert_eq!(all.origins::<i32>().collect::<Vec<_>>(), [&1, &2]);
    }

    #[test]
    fn only_what_another_set_surely_has_is_taken_away() {
        let [one, two, three] = [1, 2, 3].map(Provenance::of);
        let all: Provenance = [one.clone(), two.clone(), three].into_iter().collect();
        let other: Provenance = [one, two.tentative()].into_iter().collect();
        assert_eq!(all.without(&other).origins::<i32>().collect::<Vec<_>>(), [&2, &3]);
    }

    #[test]
    fn a_failure_shows_through_every_union() {
        let (sound, mut failed) = (Provenance::of(1), Provenance::of(2));
        failed.add(&Provenance::failure());
        let both: Provenance = [sound.clone(), failed.tentative()].into_iter().collect();
        assert_eq!((sound.has_failure(), both.has_failure()), (false, true));
        assert_eq!(both.origins::<i32>().count(), 2);
    }

    #[test]
    fn a_long_chain_is_walked_and_dropped_without_recursion() {
        let mut chain = Provenance::NONE;
        (0..200_000).for_each(|n| chain.add(&Provenance::of(n)));
        assert_eq!(chain.origins::<i32>().count(), 200_000);
    }
}
