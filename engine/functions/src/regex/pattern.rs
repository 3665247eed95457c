//! Compiled patterns, and the cache that keeps them.

use std::cell::RefCell;
use std::rc::Rc;

use nigari_values::ArcStr;
use regex_automata::meta::Regex;
use rustc_hash::FxHashMap;

use super::syntax::{Reason, parse};

/// What one pattern's lazily built automaton may grow to.
const SEARCH_BYTES: usize = 64 << 10;
const CACHE_BYTES: usize = 32 << 20;

pub(super) struct Pattern {
    pub regex: Regex,
    /// Of the groups from the first on. A name may repeat.
    pub group_names: Vec<Option<ArcStr>>,
}

#[derive(Default)]
struct Cache {
    patterns: FxHashMap<Box<str>, Rc<Pattern>>,
    bytes: usize,
}

thread_local! {
    // One for each thread, so that neither finding a pattern nor searching with it takes a lock.
    static CACHE: RefCell<Cache> = RefCell::default();
}

impl Pattern {
    pub fn cached(source: &str) -> Result<Rc<Pattern>, Reason> {
        CACHE.with_borrow_mut(|cache| {
            if let Some(pattern) = cache.patterns.get(source) {
                return Ok(pattern.clone());
            }
            let pattern = Rc::new(Pattern::compile(source)?);
            if cache.bytes > CACHE_BYTES {
                *cache = Cache::default();
            }
            cache.bytes += source.len() + pattern.regex.memory_usage() + SEARCH_BYTES;
            cache.patterns.insert(source.into(), pattern.clone());
            Ok(pattern)
        })
    }

    fn compile(source: &str) -> Result<Pattern, Reason> {
        let (tree, group_names) = parse(source)?;
        let config = Regex::config().hybrid_cache_capacity(SEARCH_BYTES);
        let regex =
            Regex::builder().configure(config).build_from_hir(&tree).map_err(|_| "it is too large")?;
        Ok(Pattern { regex, group_names })
    }

    /// The groups that a number or a name stands for.
    pub fn groups_called(&self, name: &str) -> impl Iterator<Item = usize> {
        let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
        let named = self
            .group_names
            .iter()
            .zip(1..)
            .filter(move |(own, _)| number.is_none() && own.as_deref() == Some(name));
        number.into_iter().chain(named.map(|(_, group)| group))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_kept_until_the_cache_is_full() {
        let first = Pattern::cached("first").unwrap();
        assert!(Rc::ptr_eq(&first, &Pattern::cached("first").unwrap()));
        for number in 0..=CACHE_BYTES / SEARCH_BYTES {
            Pattern::cached(&number.to_string()).unwrap();
        }
        assert!(!Rc::ptr_eq(&first, &Pattern::cached("first").unwrap()));
    }
}
