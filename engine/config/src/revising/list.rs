//! The compiled declarations of one kind.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A list whose copies share its items, so that replacing one costs nothing for the others.
pub(crate) struct List<T> {
    first: Arc<Vec<T>>,
    replaced: FxHashMap<usize, Arc<T>>,
}

impl<T> List<T> {
    pub fn len(&self) -> usize {
        self.first.len()
    }

    pub fn get(&self, position: usize) -> Option<&T> {
        (position < self.len()).then(|| &self[position])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len()).map(|position| &self[position])
    }

    /// `None` once so many have been replaced that a new list is cheaper to keep.
    pub fn replace(&mut self, position: usize, item: T) -> Option<()> {
        self.replaced.insert(position, Arc::new(item));
        (self.replaced.len() <= 16 + self.len() / 8).then_some(())
    }
}

impl<T> Index<usize> for List<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        match self.replaced.get(&position) {
            Some(item) => item,
            None => &self.first[position],
        }
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> List<T> {
        List { first: Arc::new(items), replaced: FxHashMap::default() }
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> List<T> {
        List { first: self.first.clone(), replaced: self.replaced.clone() }
    }
}

impl<T> Default for List<T> {
    fn default() -> List<T> {
        Vec::new().into()
    }
}
