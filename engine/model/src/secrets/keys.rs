//! Instance keys that come from a hidden value. An address has no marks, so they are noted beside it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::InstanceKey;

/// Each as an address spells it. Clones share them, and none is forgotten: a workspace keeps nodes that noted theirs
/// in an earlier update.
#[derive(Clone, Default)]
pub struct HiddenKeys(Arc<Mutex<BTreeSet<String>>>);

impl HiddenKeys {
    fn all(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, keys: impl IntoIterator<Item = InstanceKey>) {
        self.all().extend(keys.into_iter().map(|key| key.to_string()));
    }

    pub fn holds(&self, key: &InstanceKey) -> bool {
        self.all().contains(&key.to_string())
    }

    /// Takes them out of the addresses in a text.
    pub fn hide_in(&self, text: &str) -> String {
        let (all, mut shown, mut rest) = (self.all(), String::new(), text);
        while let Some(start) = rest.find("[\"") {
            let from_key = &rest[start..];
            // No key is the start of another, so only the last that sorts before the text can begin it.
            let bounds = (std::ops::Bound::Unbounded, std::ops::Bound::Included(from_key));
            let key = all.range::<str, _>(bounds).next_back().filter(|key| from_key.starts_with(*key));
            shown.extend([&rest[..start], if key.is_some() { "[(hidden)]" } else { "[" }]);
            rest = &from_key[key.map_or(1, String::len)..];
        }
        shown + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_key_in_brackets_is_hidden() {
        let keys = HiddenKeys::default();
        keys.add(["a", "ab", "x\"]y"].map(|key| InstanceKey::Name(key.into())));
        assert_eq!(
            keys.hide_in(r#"m["a"].r["abc"], r["x\"]y"], "a", r["ab"] [""#),
            r#"m[(hidden)].r["abc"], r[(hidden)], "a", r[(hidden)] [""#
        );
    }
}
