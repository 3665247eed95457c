//! Cuts a round short once an edit has outdated it.

use std::time::Duration;

use nigari::{Error, Evaluation};
use nigari_test::Brake;

use crate::cli::runner::Runner;

/// How often a round that waits looks for edits.
const GLANCE: Duration = Duration::from_millis(50);
/// As much as the main thread has.
const STACK_SIZE: usize = 8 << 20;

impl Runner {
    /// Whether an edit has outdated this round. If so, the command must end with an error, which is not shown.
    pub fn is_outdated(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.borrow_mut().disk.is_outdated())
    }

    /// Gives up waiting for an evaluation at an edit.
    pub async fn unless_edited<T>(
        &self,
        evaluation: &Evaluation,
        answer: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        tokio::select! {
            biased;
            answer = answer => answer,
            () = self.edited(|| vec![evaluation.clone()]) => Err(Error::Cancelled),
        }
    }

    /// Has tests run on this thread's behalf, and pulls their brake at an edit.
    pub(super) fn braking<T: Send>(&self, mut work: impl FnMut(&Brake) -> T + Send) -> T {
        let (brake, (under_way, ended)) = (Brake::default(), tokio::sync::oneshot::channel::<()>());
        let done = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || {
                let _under_way = under_way;
                work(&brake)
            });
            self.block_on(async {
                tokio::select! {
                    _ = ended => {}
                    () = self.edited(|| brake.running()) => brake.pull(),
                }
            });
            thread.ok()?.join().ok()
        });
        // The system may have no thread to give.
        done.unwrap_or_else(|| work(&brake))
    }

    /// With no watch it never ends.
    async fn edited(&self, running: impl Fn() -> Vec<Evaluation>) {
        let Some(watch) = &self.watch else { return std::future::pending().await };
        let mut glances = 0_u64;
        while !self.is_outdated() {
            tokio::time::sleep(GLANCE).await;
            glances += 1;
            // They may be reading what no round has before. That is looked up ever more rarely.
            if glances.is_power_of_two() {
                let mut watch = watch.borrow_mut();
                let reads = |it: &Evaluation| watch.followed(it.files_read(), it.directories_read());
                let reads = running().iter().map(reads).collect();
                // If it fails here, it does so again at the end of the round.
                _ = watch.disk.widen(reads);
            }
        }
    }
}
