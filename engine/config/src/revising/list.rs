//! The compiled declarations of one kind.

use std::ops::Index;
use std::sync::Arc;

/// Replacements are shared in runs of this many, so that a copy costs little however many there are.
const RUN: usize = 64;

/// A list whose copies share its items, so that replacing one costs nothing for the others.
pub(crate) struct List<T> {
    first: Arc<Vec<T>>,
    replaced: Vec<Arc<[Option<Arc<T>>; RUN]>>,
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

    pub fn replace(&mut self, position: usize, item: T) {
        self.replaced.resize(self.len().div_ceil(RUN), Arc::new([const { None }; RUN]));
        Arc::make_mut(&mut self.replaced[position / RUN])[position % RUN] = Some(Arc::new(item));
    }
}

impl<T> Index<usize> for List<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        let replacement = self.replaced.get(position / RUN).and_then(|run| run[position % RUN].as_deref());
        replacement.unwrap_or_else(|| &self.first[position])
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> List<T> {
        List { first: Arc::new(items), replaced: Vec::new() }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_shows_only_in_its_own_copy() {
        let mut list = List::from(Vec::from_iter(0..200));
        list.replace(130, -1);
        let earlier = list.clone();
        list.replace(131, -2);
        let some = |list: &List<i32>| [2, 66, 130, 131].map(|position| list[position]);
        assert_eq!((some(&earlier), some(&list)), ([2, 66, -1, 131], [2, 66, -1, -2]));
    }
}
