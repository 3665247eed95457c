//! Finds what is supplied for an instance, in a time that does not grow with the number of targets.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use nigari_host::Target;
use nigari_model::InstanceKey;

/// Entries by target. Of those that cover an instance, the one with the most keys is found.
#[derive(Clone)]
pub struct Table<T> {
    blocks: HashMap<Vec<String>, Block<T>>,
}

/// The entries whose targets differ only in their keys.
#[derive(Clone)]
struct Block<T> {
    /// Which steps have a key, for each way that some target has them: the most keys first, then the innermost.
    shapes: BTreeSet<(Reverse<usize>, Vec<bool>)>,
    by_keys: HashMap<Vec<InstanceKey>, T>,
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { blocks: HashMap::new() }
    }
}

fn split(target: &Target) -> (Vec<String>, Vec<InstanceKey>) {
    target.steps().map(|(name, key)| (name.to_owned(), key.clone())).unzip()
}

impl<T> Table<T> {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// In no set order.
    pub fn entries(&self) -> impl Iterator<Item = &T> {
        self.blocks.values().flat_map(|block| block.by_keys.values())
    }

    /// Gives back the entry that had the same target. `[*]` is the same as no key.
    pub fn insert(&mut self, target: &Target, entry: T) -> Option<T> {
        let (names, mut keys) = split(target);
        keys.iter_mut().filter(|key| **key == InstanceKey::Unknown).for_each(|key| *key = InstanceKey::None);
        let shape: Vec<_> = keys.iter().map(|key| *key != InstanceKey::None).collect();
        let new = || Block { shapes: BTreeSet::new(), by_keys: HashMap::new() };
        let block = self.blocks.entry(names).or_insert_with(new);
        block.shapes.insert((Reverse(shape.iter().filter(|has_key| **has_key).count()), shape));
        block.by_keys.insert(keys, entry)
    }

    pub fn find(&self, instance: &Target) -> Result<Option<&T>, DependsOnKeys> {
        let (names, keys) = split(instance);
        let Some(block) = self.blocks.get(&names) else { return Ok(None) };
        for (_, shape) in &block.shapes {
            let kept = |(key, has_key): (&InstanceKey, &bool)| {
                if *has_key { key.clone() } else { InstanceKey::None }
            };
            let wanted: Vec<_> = keys.iter().zip(shape).map(kept).collect();
            if wanted.contains(&InstanceKey::Unknown) {
                return Err(DependsOnKeys);
            }
            if let Some(entry) = block.by_keys.get(&wanted) {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

/// The instances that a placeholder stands for may have different entries.
#[derive(Debug, PartialEq)]
pub struct DependsOnKeys;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_with_the_most_keys_wins() {
        let mut table = Table::default();
        for target in ["module.m.a.b", "module.m[0].a.b", "module.m[0].a.b[\"k\"]", "module.m[*].a.c"] {
            assert_eq!(table.insert(&target.parse().unwrap(), target), None);
        }
        for (instance, expected) in [
            ("module.m[0].a.b[\"k\"]", Some("module.m[0].a.b[\"k\"]")),
            ("module.m[0].a.b[\"l\"]", Some("module.m[0].a.b")),
            ("module.m[1].a.b[\"k\"]", Some("module.m.a.b")),
            ("module.m[*].a.c[*]", Some("module.m[*].a.c")),
            ("module.m[0].data.a.b", None),
            ("a.b", None),
        ] {
            assert_eq!(table.find(&instance.parse().unwrap()).unwrap().copied(), expected, "{instance}");
        }
        assert_eq!(table.find(&"module.m[*].a.b".parse().unwrap()), Err(DependsOnKeys));
        assert_eq!(table.insert(&"module.m.a.c[*]".parse().unwrap(), ""), Some("module.m[*].a.c"));
    }
}
