//! The compiled declarations of one kind.

use std::ops::Index;
use std::sync::Arc;

/// Items are shared in runs of this many, so that a copy of a long list costs little.
const RUN: usize = 64;

/// A list whose copies share its items. Replacing one costs nothing for the others, and frees it with the last copy.
pub(crate) struct List<T> {
    runs: Vec<Arc<[Arc<T>]>>,
    len: usize,
}

impl<T> List<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, position: usize) -> Option<&T> {
        (position < self.len).then(|| &self[position])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len).map(|position| &self[position])
    }

    pub fn replace(&mut self, position: usize, item: T) {
        Arc::make_mut(&mut self.runs[position / RUN])[position % RUN] = Arc::new(item);
    }
}

impl<T> Index<usize> for List<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.runs[position / RUN][position % RUN]
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> List<T> {
        let (len, mut items) = (items.len(), items.into_iter().map(Arc::new));
        List { runs: (0..len.div_ceil(RUN)).map(|_| items.by_ref().take(RUN).collect()).collect(), len }
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> List<T> {
        List { runs: self.runs.clone(), len: self.len }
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

    #[test]
    fn an_item_that_is_replaced_is_freed() {
        let item = Arc::new(());
        let mut list = List::from(vec![item.clone(); 2]);
        list.replace(0, Arc::default());
        assert_eq!(Arc::strong_count(&item), 2);
    }
}
