//! The set of origins that a value derives from.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

/// What a value can derive from: a resource instance, or a reference that is being explained.
pub type Origin = dyn Any + Send + Sync;

/// A shared set of origins. A union is O(1); the members are found only when they are asked for.
#[derive(Clone, Default)]
pub struct Provenance(Option<Arc<Node>>);

enum Node {
    Leaf(Box<Origin>),
    /// With whether any part is, or holds, a tentative set.
    Pair([Provenance; 2], bool),
    Many(Box<[Provenance]>, bool),
    Tentative(Provenance),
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
                    let has_tentative = self.has_tentative() || other.has_tentative();
                    let pair = [std::mem::take(self), other.clone()];
                    self.0 = Some(Arc::new(Node::Pair(pair, has_tentative)));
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
        matches!(self.0.as_deref(), Some(Node::Tentative(_) | Node::Pair(_, true) | Node::Many(_, true)))
    }

    /// The sets that it was made of.
    pub fn parts(&self) -> &[Provenance] {
        match self.0.as_deref() {
            None | Some(Node::Leaf(_)) => &[],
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
                let has_tentative = parts.iter().any(Provenance::has_tentative);
                Provenance(Some(Arc::new(Node::Many(parts.into(), has_tentative))))
            }
        }
    }
}

impl Node {
    fn release_parts(&mut self, orphans: &mut Vec<Node>) {
        let parts: &mut [Provenance] = match self {
            Node::Leaf(_) => return,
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
    fn a_long_chain_is_walked_and_dropped_without_recursion() {
        let mut chain = Provenance::NONE;
        (0..200_000).for_each(|n| chain.add(&Provenance::of(n)));
        assert_eq!(chain.origins::<i32>().count(), 200_000);
    }
}
