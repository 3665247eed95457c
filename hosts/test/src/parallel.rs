//! Work on several threads, with results in a fixed order.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// Room to compare and show the most deeply nested value.
const STACK_SIZE: usize = 32 << 20;

/// This thread does what is left if the system gives no other.
pub fn map<T: Sync, R: Send + Sync>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Vec::from_iter(items.iter().map(|_| OnceLock::new())));
    let worker = || {
        for at in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|at| *at < items.len()) {
            _ = results[at].set(work(&items[at]));
        }
    };
    thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            _ = thread::Builder::new()
                .name("nigari-test".into())
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, worker);
        }
    });
    worker();
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
