//! The declarations of one kind: gathered in file order, then numbered by name.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Crew;

pub(crate) struct Table<Key, Item> {
    positions: FxHashMap<Key, u32>,
    items: Vec<Item>,
}

/// A declaration's number is its rank by name, so the order of the text does not show in it.
pub(crate) struct Ranked<Key, Item> {
    pub numbers: FxHashMap<Key, u32>,
    /// By number.
    pub items: Vec<Item>,
    /// The numbers in file order.
    pub written: Vec<u32>,
}

impl<Key, Item> Default for Table<Key, Item> {
    fn default() -> Self {
        Table { positions: FxHashMap::default(), items: Vec::new() }
    }
}

impl<Key: Hash + Ord + Send + Sync, Item> Table<Key, Item> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn reserve(&mut self, count: usize) {
        self.positions.reserve(count);
        self.items.reserve(count);
    }

    /// Gives the item back if its key is taken.
    pub fn insert(&mut self, key: Key, item: Item) -> Option<Item> {
        let Entry::Vacant(entry) = self.positions.entry(key) else { return Some(item) };
        entry.insert(self.items.len() as u32);
        self.items.push(item);
        None
    }

    pub fn get_mut(&mut self, key: &Key) -> Option<&mut Item> {
        self.items.get_mut(*self.positions.get(key)? as usize)
    }

    pub fn ranked(mut self, crew: Crew<'_>) -> Ranked<Key, Item> {
        // Sorting starts from file order, in which generated names come in long runs.
        let mut keys = vec![None; self.items.len()];
        self.positions.iter().for_each(|(key, &position)| keys[position as usize] = Some((key, position)));
        crew.sort_by(&mut keys, Ord::cmp);
        let mut written = vec![0; keys.len()];
        keys.into_iter()
            .flatten()
            .zip(0..)
            .for_each(|((_, position), rank)| written[position as usize] = rank);
        self.positions.values_mut().for_each(|position| *position = written[*position as usize]);

        let mut places = written.clone();
        for at in 0..places.len() {
            while places[at] as usize != at {
                let place = places[at] as usize;
                self.items.swap(at, place);
                places.swap(at, place);
            }
        }
        Ranked { numbers: self.positions, items: self.items, written }
    }
}

impl<Key, Item> Ranked<Key, Item> {
    /// By number.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Key, &mut Item)> {
        in_order(&self.numbers).zip(&mut self.items)
    }

    /// By number.
    pub fn keys(&self) -> Vec<Key>
    where
        Key: Clone,
    {
        in_order(&self.numbers).cloned().collect()
    }
}

fn in_order<Key>(numbers: &FxHashMap<Key, u32>) -> impl Iterator<Item = &Key> {
    let mut keys = vec![None; numbers.len()];
    numbers.iter().for_each(|(key, &number)| keys[number as usize] = Some(key));
    keys.into_iter().flatten()
}
