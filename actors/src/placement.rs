//! Which thread a new instance goes to.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Placement {
    pub threads: u32,
    /// Fewer nodes than this cost more in messages between threads than they gain from another one.
    pub least_per_thread: usize,
}

impl Placement {
    pub fn new(threads: u32) -> Placement {
        Placement { threads, least_per_thread: 2048 }
    }

    /// Gives each thread a run of neighbouring instances, so that `b[i]` tends to sit with `a[i]`.
    pub fn runs(
        self,
        count: usize,
        nodes_each: usize,
        first: u32,
    ) -> impl Iterator<Item = (u32, Range<usize>)> {
        let runs = (count * nodes_each / self.least_per_thread).clamp(1, self.threads as usize);
        let thread = move |run: usize| (first + run as u32) % self.threads;
        (0..runs).map(move |run| (thread(run), count * run / runs..count * (run + 1) / runs))
    }
}

#[cfg(test)]
mod tests {
    use super::Placement;

    #[test]
    fn only_a_large_block_is_spread() {
        assert_eq!(Placement::new(2).runs(100, 1, 1).collect::<Vec<_>>(), [(1, 0..100)]);
        assert_eq!(Placement::new(2).runs(1001, 10, 1).collect::<Vec<_>>(), [(1, 0..500), (0, 500..1001)]);
    }
}
