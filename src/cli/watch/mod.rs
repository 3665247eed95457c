//! `--watch`: runs a command in rounds, each after an edit of something that the one before has read.

mod commands;
mod edit;
mod noted;
mod stacks;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};

use clap::Args;
use nigari_model::Code;
use nigari_watch::{Change, Followed, Watcher};

pub use self::edit::Edit;
use self::noted::Reads;
use self::stacks::Watched;
use super::failure::{Failure, because};
use super::output::Output;
use super::runner::Runner;
use super::text::{Plain, Role, some_of};

/// An editor saves in several steps. A round starts when the files have been left alone for this long.
const CALM: Duration = Duration::from_millis(40);
const LONGEST_DELAY: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct WatchFlag {
    /// Run again whenever a file that the result depends on changes, until Ctrl-C
    #[arg(short, long)]
    pub watch: bool,
}

/// What lasts from one round to the next.
#[derive(Default)]
pub struct Watch {
    /// What has happened since the last round began.
    changes: Vec<Change>,
    /// What this round has read, other than through the workspaces.
    reads: Reads,
    /// By name and folder, the stacks of this round. `earlier` has those of the last that have yet to come again.
    stacks: BTreeMap<(String, PathBuf), Watched>,
    earlier: BTreeMap<(String, PathBuf), Watched>,
    /// The files that have changed, until they have been named.
    heading: Option<String>,
}

impl Watch {
    fn announce(&mut self, output: &mut Output) {
        if let Some(heading) = self.heading.take() {
            _ = writeln!(io::stderr(), "\n{}\n", output.errors_palette.paint(Role::Heading, Plain(&heading)));
        }
    }

    fn touches(&self, followed: &Followed) -> bool {
        self.changes.iter().any(|change| followed.is_touched_by(change))
    }
}

/// Runs a command once, or for as long as it can print if it is to watch.
pub fn run(
    mut runner: Runner,
    output: &mut Output,
    command: impl Fn(&Runner, &mut Output) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !runner.inputs().is_watched {
        return command(&runner, output);
    }
    let (sender, receiver) = channel();
    let mut watcher =
        Watcher::new(move |change| _ = sender.send(change)).map_err(because(Code::CannotWatch))?;
    let (mut watch, mut has_settings) = (Watch::default(), false);
    for round in 0.. {
        let (began, settings) = (SystemTime::now(), followed(runner.inputs().shared_files(), Vec::new()));
        let mut result = Ok(());
        if !has_settings || watch.touches(&settings) {
            result = runner.inputs_mut().read_shared_files();
            has_settings = result.is_ok();
            watch.stacks.values_mut().for_each(Watched::drop_options);
        }
        watch.earlier = std::mem::take(&mut watch.stacks);
        runner.watch = Some(RefCell::new(watch));
        result = result.and_then(|()| command(&runner, output));
        runner.finish_all();
        watch = runner.watch.take().map(RefCell::into_inner).unwrap_or_default();
        match result {
            Ok(()) => watch.earlier.clear(),
            Err(Failure::Write(error)) => return Err(Failure::Write(error)),
            Err(failure) => {
                watch.announce(output);
                output.report(&Vec::from(failure));
                // The stacks that it did not come to have missed these changes.
                watch.earlier.values_mut().for_each(Watched::drop_options);
                watch.stacks.append(&mut watch.earlier);
            }
        }
        output.results.flush()?;

        let (files, directories) = watch.reads.take();
        let others = [settings, followed(files, directories)];
        let all = Vec::from_iter(watch.stacks.values().flat_map(Watched::followed).chain(&others));
        let is_new = watcher.follow(all.iter().copied()).map_err(because(Code::CannotWatch))?;
        if round == 0 {
            _ = writeln!(
                io::stderr(),
                "{}",
                output.errors_palette.paint(Role::Faint, "Watching. Ctrl-C ends it.")
            );
        }
        // A folder is watched only once it has been read, so what happened there in between shows only in its times.
        let missed = all.iter().filter(|_| is_new).flat_map(|followed| followed.changed_since(began));
        let changes = next_changes(missed.collect(), &receiver, &all);
        (watch.heading, watch.changes) = (Some(heading(&changes, &all)), changes);
    }
    Ok(())
}

/// Waits until something that is followed has changed, and then for the rest of that edit.
fn next_changes(
    mut changes: BTreeSet<Change>,
    receiver: &Receiver<Change>,
    all: &[&Followed],
) -> Vec<Change> {
    let matters = |change: &Change| all.iter().any(|followed| followed.is_touched_by(change));
    if changes.is_empty() {
        changes.extend(receiver.iter().find(matters));
    }
    let (first, mut last) = (Instant::now(), Instant::now());
    while first.elapsed() < LONGEST_DELAY
        && let Ok(change) = receiver.recv_timeout(CALM.saturating_sub(last.elapsed()))
    {
        if matters(&change) {
            changes.insert(change);
            last = Instant::now();
        }
    }
    changes.into_iter().collect()
}

/// An editor's scratch files have gone by now, so they are named only if there is nothing else.
fn heading(changes: &[Change], all: &[&Followed]) -> String {
    let mut paths = BTreeSet::from_iter(changes.iter().filter_map(Change::path));
    let stays = |path: &&Path| path.exists() || all.iter().any(|followed| followed.reads(path));
    if paths.iter().any(stays) {
        paths.retain(stays);
    }
    let current = std::env::current_dir().unwrap_or_default();
    let name = |path: &&Path| match path.strip_prefix(&current) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        inside => inside.unwrap_or(path).display().to_string(),
    };
    let names = Vec::from_iter(paths.iter().map(name));
    format!("── Changed: {} ──", if names.is_empty() { "files".into() } else { some_of(names.iter()) })
}

fn followed(files: Vec<PathBuf>, directories: Vec<PathBuf>) -> Followed {
    let whole = |paths: Vec<PathBuf>| {
        paths
            .iter()
            .filter_map(|path| Some(nigari_model::clean_path(&std::path::absolute(path).ok()?)))
            .collect()
    };
    Followed::new(whole(files), whole(directories))
}
