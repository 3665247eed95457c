//! The progress bar.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use nigari::fetch::Fetcher;

use super::runner::Run;
use super::text::{Plain, some_of};

/// A run that is over sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(80);

/// Holds the bar, so that a signal can take it off the screen.
static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub async fn shown_during<T>(
    work: impl Future<Output = T>,
    run: &Run,
    fetcher: Option<&Fetcher>,
    since: Instant,
) -> T {
    // A log would tear the bar.
    if !io::stderr().is_terminal() || super::logging::is_on() {
        return work.await;
    }
    tokio::select! {
        biased;
        result = work => result,
        never = show(run, fetcher, since) => never,
    }
}

/// It never ends, and clears the bar when it is dropped.
async fn show<T>(run: &Run, fetcher: Option<&Fetcher>, since: Instant) -> T {
    tokio::time::sleep(DELAY.saturating_sub(since.elapsed()).max(TICK)).await;
    let style =
        ProgressStyle::with_template("{spinner} [{bar:24}] {human_pos}/{human_len} instances  {wide_msg}");
    let bar = SCREEN.add(ProgressBar::new(0).with_finish(ProgressFinish::AndClear));
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
    let directory = run.directory.to_string_lossy();
    loop {
        let progress = run.evaluation.progress();
        bar.update(|state| {
            state.set_len(progress.instances as u64);
            state.set_pos(progress.finished as u64);
        });
        let subject = match fetcher.map(nigari_fetch::under_way).filter(|sources| !sources.is_empty()) {
            Some(sources) => format!("fetching {}", some_of(sources.iter())),
            None => directory.to_string(),
        };
        bar.set_message(format!("{} s  {}", since.elapsed().as_secs(), Plain(&subject)));
        tokio::time::sleep(TICK).await;
    }
}

/// Clears the bar for good.
pub fn stop() {
    _ = SCREEN.clear();
    SCREEN.set_draw_target(ProgressDrawTarget::hidden());
}
