//! The keys of a map or object.

use std::ops::Deref;
use std::sync::Arc;

use arcstr::ArcStr;

/// Distinct names in byte order, shared among the values and types that have them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Keys(pub(crate) Arc<[ArcStr]>);

impl Keys {
    /// Splits pairs into sorted keys and the items that go with them. The last of a repeated key wins.
    pub fn sort<T>(pairs: impl IntoIterator<Item = (ArcStr, T)>) -> (Keys, Vec<T>) {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs.dedup_by(|later, kept| {
            let is_repeat = later.0 == kept.0;
            if is_repeat {
                std::mem::swap(later, kept);
            }
            is_repeat
        });
        let mut items = Vec::with_capacity(pairs.len());
        let keys = pairs.into_iter().map(|(key, item)| {
            items.push(item);
            key
        });
        (Keys(keys.collect()), items)
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.0.binary_search_by(|candidate| candidate.as_str().cmp(key)).ok()
    }
}

impl FromIterator<ArcStr> for Keys {
    fn from_iter<I: IntoIterator<Item = ArcStr>>(names: I) -> Keys {
        let mut names = Vec::from_iter(names);
        names.sort();
        names.dedup();
        Keys(names.into())
    }
}

impl Deref for Keys {
    type Target = [ArcStr];
    fn deref(&self) -> &[ArcStr] {
        &self.0
    }
}
