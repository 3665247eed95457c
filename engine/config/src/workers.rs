//! The threads that large inputs are compiled on.

use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Less text is compiled in about the time that threads take to start and to get memory of their own.
const LEAST_SHARED_BYTES: usize = 256 << 10;

/// Room for the deepest nesting that a host may allow. Only what is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// An engine's threads for compiling. They start with the first large input, and no result depends on them.
pub struct Workers {
    threads: usize,
    /// `None` inside if the system refused the threads, which leaves the work to whoever asks.
    pool: OnceLock<Option<ThreadPool>>,
}

/// Whoever does one job: the workers, or the calling thread alone.
#[derive(Clone, Copy)]
pub struct Crew<'a>(Option<&'a ThreadPool>);

impl Workers {
    pub fn new(threads: usize) -> Workers {
        Workers { threads, pool: OnceLock::new() }
    }

    /// The crew for a job on this much text.
    pub fn crew(&self, bytes: usize) -> Crew<'_> {
        if self.threads < 2 || bytes < LEAST_SHARED_BYTES {
            return Crew::ALONE;
        }
        Crew(self.pool.get_or_init(|| start(self.threads, STACK_BYTES)).as_ref())
    }
}

fn start(threads: usize, stack_bytes: usize) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes);
    builder.thread_name(|number| format!("nigari-load-{number}")).build().ok()
}

impl Crew<'_> {
    pub const ALONE: Crew<'static> = Crew(None);

    pub fn is_alone(self) -> bool {
        self.0.is_none()
    }

    /// Maps `items` and keeps their order. Each run of neighbours shares one result of `scratch`.
    pub fn map<Item: Send, Scratch, Done: Send, All>(
        self,
        items: Vec<Item>,
        scratch: impl Fn() -> Scratch + Send + Sync,
        work: impl Fn(&mut Scratch, usize, Item) -> Done + Send + Sync,
    ) -> All
    where
        All: Default + Extend<Done> + ParallelExtend<Done> + Send,
    {
        let mut all = All::default();
        let work = |scratch: &mut Scratch, (at, item)| work(scratch, at, item);
        match self.0 {
            _ if items.is_empty() => {}
            Some(pool) if items.len() > 1 => {
                pool.install(|| all.par_extend(items.into_par_iter().enumerate().map_init(scratch, work)));
            }
            _ => {
                let mut scratch = scratch();
                all.extend(items.into_iter().enumerate().map(|item| work(&mut scratch, item)));
            }
        }
        all
    }

    pub(crate) fn sort_by<Item: Send>(
        self,
        items: &mut [Item],
        compare: impl Fn(&Item, &Item) -> std::cmp::Ordering + Send + Sync,
    ) {
        match self.0 {
            Some(pool) if items.len() > 1 => pool.install(|| items.par_sort_by(compare)),
            _ => items.sort_by(compare),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thread_names(workers: &Workers, bytes: usize) -> Vec<String> {
        let name = |_: &mut (), _, ()| std::thread::current().name().unwrap_or_default().to_owned();
        workers.crew(bytes).map(vec![(); 500], || (), name)
    }

    #[test]
    fn a_small_input_or_one_thread_starts_no_thread() {
        for (threads, bytes) in [(8, LEAST_SHARED_BYTES - 1), (1, usize::MAX)] {
            let workers = Workers::new(threads);
            assert!(thread_names(&workers, bytes).iter().all(|name| !name.starts_with("nigari-load")));
            assert!(workers.pool.get().is_none());
        }
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn threads_that_cannot_start_leave_the_work_to_the_caller() {
        let workers = Workers { threads: 2, pool: start(2, 1 << 60).into() };
        let own = std::thread::current().name().unwrap_or_default().to_owned();
        assert_eq!(thread_names(&workers, usize::MAX), vec![own; 500]);
    }

    #[test]
    fn a_large_input_gets_no_more_threads_than_were_asked_for() {
        let names = thread_names(&Workers::new(2), LEAST_SHARED_BYTES);
        assert!(names.iter().all(|name| ["nigari-load-0", "nigari-load-1"].contains(&name.as_str())));
    }
}
