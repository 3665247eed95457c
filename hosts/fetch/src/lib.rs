//! Fetches remote modules into a cache.
//!
//! `fetcher` answers the engine. `downloads` follows a `source` to its package, through a `registry`, `git` or an
//! `archive`, and leaves it in the `cache`. Every source, and every answer of a server, is a stranger's text.
//! An error is a whole sentence for people, and holds no credential.
#![warn(missing_docs)]

mod archive;
mod cache;
mod checksum;
mod downloads;
mod fetcher;
mod git;
mod hosts;
mod http;
mod links;
mod network;
mod pointer;
mod process;
mod registry;
mod retry;
mod source;

pub use fetcher::{Fetcher, under_way};
pub use network::Network;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// The readers of strangers' text, for the fuzzer. It panics if one lets through what it must not.
#[doc(hidden)]
pub fn check_readers(text: &str) {
    _ = hosts::Hosts::default().read(text);
    _ = pointer::in_page(text);
    if let Ok((source::Source::Git(repository), _)) = source::Source::parse(text, None) {
        let arguments = [repository.url.as_str(), repository.revision.as_deref().unwrap_or_default()];
        assert!(arguments.iter().all(|it| !it.starts_with('-') && !it.contains(char::is_control)));
    }
}

/// What our locks guard is whole between any two statements, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Works out each answer once, however many threads ask for it. A failure is kept too.
struct Memo<T>(Mutex<HashMap<String, Arc<Answer<T>>>>);

type Answer<T> = OnceLock<Result<T, String>>;

impl<T> Default for Memo<T> {
    fn default() -> Memo<T> {
        Memo(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    fn get(&self, key: &str, work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        let answer = lock(&self.0).entry(key.into()).or_default().clone();
        answer.get_or_init(work).clone()
    }
}
