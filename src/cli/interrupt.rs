//! Ctrl-C and SIGTERM: say what was still waiting, stop the plugins, and exit.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use nigari::Waiting;
use tokio::runtime::Handle;

use super::progress;
use super::runner::{Run, Running, lock};
use super::text::{Plain, counted, some_of};
use super::timeline::Timeline;

/// As shells report them: 128 and the signal's number.
const INTERRUPTED: i32 = 130;
#[cfg(unix)]
const TERMINATED: i32 = 143;

const REQUESTS_SHOWN: usize = 12;

/// How long busy actors get to say what they wait for.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn watch(runtime: &Handle, running: Arc<Mutex<Running>>, timeline: Option<Timeline>) -> io::Result<()> {
    let _runtime = runtime.enter();
    let signal = next_signal()?;
    runtime.spawn(async move {
        let status = signal.await;
        let (runs, kept) = {
            let mut running = lock(&running);
            running.is_interrupted = true;
            (Vec::from_iter(running.runs.values().cloned()), running.plugins.clone())
        };
        progress::stop();
        let mut report = String::new();
        if status == INTERRUPTED {
            report.push_str("Interrupted.\n");
            _ = tokio::time::timeout(PATIENCE, describe_runs(&runs, &mut report)).await;
        }
        for run in &runs {
            run.evaluation.cancel();
        }
        for run in &runs {
            run.shut_down_plugins().await;
        }
        for plugins in kept.values() {
            plugins.shut_down().await;
        }
        _ = timeline.map(|timeline| timeline.finish());
        _ = io::stderr().write_all(report.as_bytes());
        std::process::exit(status);
    });
    Ok(())
}

/// Listens from this call on, and gives the exit status for the first signal.
#[cfg(unix)]
fn next_signal() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => INTERRUPTED,
            _ = terminate.recv() => TERMINATED,
        }
    })
}

#[cfg(windows)]
fn next_signal() -> io::Result<impl Future<Output = i32>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        INTERRUPTED
    })
}

async fn describe_runs(runs: &[Run], report: &mut String) {
    for run in runs {
        let requests = run.evaluation.waiting().await.unwrap_or_default();
        if !requests.is_empty() {
            let directory = run.directory.to_string_lossy();
            _ = writeln!(report, "Still waiting in {}:", Plain(&directory));
            describe_requests(requests, report);
        }
    }
}

fn describe_requests(mut requests: Vec<Waiting>, report: &mut String) {
    // A node may answer several requests, one of which waits for another.
    requests.retain(|request| !request.waits_for().eq([request.name()]));
    // What the others are held up by comes first.
    requests.sort_by_key(|request| (!request.waits_for_host(), request.waits_for().len() > 0));
    for request in requests.iter().take(REQUESTS_SHOWN) {
        _ = write!(report, "  {}", Plain(request.name()));
        if let Some(location) = request.location() {
            _ = write!(report, " ({}:{})", Plain(location.file()), location.line());
        }
        _ = match request.waits_for().len() {
            _ if request.waits_for_host() => writeln!(report, " waits for its provider"),
            0 => writeln!(report, " is being evaluated"),
            _ => writeln!(report, " waits for {}", some_of(request.waits_for())),
        };
    }
    if requests.len() > REQUESTS_SHOWN {
        _ = writeln!(report, "  and {}", counted(requests.len() - REQUESTS_SHOWN, "other"));
    }
}
