//! Work on several threads, whose stacks hold deeply nested syntax.

use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Builder};

const STACK_BYTES: usize = 64 << 20;

static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Maps `items` on this thread and on one more for each other core, and keeps their order.
pub(crate) fn map_in_parallel<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let drain = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let builder = || Builder::new().name("nigari-loader".into()).stack_size(STACK_BYTES);
        // A thread that the system refuses leaves more for the others.
        let others: Vec<_> =
            (1..items.len().min(*CORES)).filter_map(|_| builder().spawn_scoped(scope, drain).ok()).collect();
        let mut results = drain();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
