//! `--watch`: runs a command in rounds, each after an edit of something that the one before has read.
//!
//! `changes` says when a round starts, and `cutting` ends one early. `commands` is what a command asks of the watch.

mod actions;
mod changes;
mod commands;
mod cutting;
mod edit;
mod kept;
mod noted;
mod stacks;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use nigari::Diagnostic;
use nigari_model::{Code, clean_path};
use nigari_watch::{Change, Followed};

use self::changes::Changes;
pub use self::edit::Edit;
use self::kept::Kept;
use self::noted::Reads;
use self::stacks::Watched;
use super::failure::{Failure, because};
use super::output::Output;
use super::runner::Runner;
use super::text::{Plain, Role, some_of};

#[derive(Args)]
pub struct WatchFlag {
    /// Run again whenever a file that the result depends on changes, until Ctrl-C
    #[arg(short, long)]
    pub watch: bool,
}

/// What lasts from one round to the next.
pub struct Watch {
    disk: Changes,
    /// The working directory. It may be deleted and made again.
    base: PathBuf,
    /// What has happened since the last round that ran to its end began.
    changes: BTreeSet<Change>,
    /// Whether the heading that names those is yet to be printed.
    owes_heading: bool,
    is_first_round: bool,
    /// What this round has read, other than through the workspaces.
    reads: Reads,
    /// By name and folder, the stacks of this round. `earlier` has those of the last that have yet to come again.
    stacks: BTreeMap<(String, PathBuf), Watched>,
    earlier: BTreeMap<(String, PathBuf), Watched>,
    kept: Kept,
    /// What stopped the last round, as text.
    failure: Vec<String>,
}

/// Runs a command once, or for as long as it can print if it is to watch.
pub fn run(
    mut runner: Runner,
    output: &mut Output,
    mut command: impl FnMut(&Runner, &mut Output) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if !runner.inputs().is_watched {
        return command(&runner, output);
    }
    let (mut watch, mut has_settings) = (Watch::new()?, false);
    loop {
        // If it is gone, the command says so.
        _ = std::env::set_current_dir(&watch.base);
        let settings = watch.followed(runner.inputs().shared_files(), Vec::new());
        let mut result = Ok(());
        if !has_settings || watch.changes.iter().any(|change| settings.is_touched_by(change)) {
            result = runner.inputs_mut().read_shared_files();
            has_settings = result.is_ok();
            let is_edited = watch.changes.iter().filter_map(Change::path).any(|path| settings.reads(path));
            watch.stacks.values_mut().for_each(|it| it.drop_options(is_edited));
            watch.kept = Kept::default();
        }
        watch.earlier = std::mem::take(&mut watch.stacks);
        runner.watch = Some(RefCell::new(watch));
        result = result.and_then(|()| command(&runner, output));
        runner.finish_all();
        let Some(lent) = runner.watch.take() else { return result };
        watch = lent.into_inner();
        watch.end_round(result, output)?;
        watch.follow(settings).map_err(because(Code::CannotWatch))?;
        watch.wait(output);
    }
}

impl Watch {
    fn new() -> Result<Watch, Failure> {
        Ok(Watch {
            base: std::env::current_dir().map_err(because(Code::NoWorkingDirectory))?,
            disk: Changes::new().map_err(because(Code::CannotWatch))?,
            changes: BTreeSet::new(),
            owes_heading: false,
            is_first_round: true,
            reads: Reads::default(),
            stacks: BTreeMap::new(),
            earlier: BTreeMap::new(),
            kept: Kept::default(),
            failure: Vec::new(),
        })
    }

    fn end_round(&mut self, result: Result<(), Failure>, output: &mut Output) -> Result<(), Failure> {
        match result {
            Ok(()) => {
                self.earlier.clear();
                self.kept.drop_unused();
                self.failure.clear();
            }
            Err(Failure::Write(error)) => return Err(Failure::Write(error)),
            Err(_) if self.disk.is_cut() => {}
            Err(failure) => self.report(Vec::from(failure), output),
        }
        self.stacks.append(&mut self.earlier);
        Ok(output.results.flush()?)
    }

    fn report(&mut self, failure: Vec<Diagnostic>, output: &mut Output) {
        let texts = Vec::from_iter(failure.iter().map(Diagnostic::to_string));
        if texts != self.failure || self.has_edit() {
            self.announce(output);
            output.report(&failure);
        }
        self.failure = texts;
        // The failure is now the last word on them.
        self.stacks.values_mut().chain(self.earlier.values_mut()).for_each(Watched::show_again);
    }

    fn follow(&mut self, settings: Arc<Followed>) -> io::Result<()> {
        let (files, directories) = self.reads.take();
        let others = [settings, self.followed(files, directories)];
        let all = self
            .stacks
            .values()
            .flat_map(Watched::followed)
            .chain(others)
            .chain(self.followed_for_kept())
            .collect();
        // A round that was cut short has not read all that it would have.
        if self.disk.is_cut() { self.disk.widen(all) } else { self.disk.follow(all) }
    }

    fn wait(&mut self, output: &mut Output) {
        if !self.disk.is_cut() {
            self.changes.clear();
            if std::mem::take(&mut self.is_first_round) {
                let line = output.errors_palette.paint(Role::Faint, "Watching. Ctrl-C ends it.");
                _ = writeln!(io::stderr(), "{line}");
            }
        }
        let mut changes = self.disk.next();
        self.stacks.values_mut().for_each(|it| it.take_changes(&changes));
        self.forget_reached(&changes);
        self.changes.append(&mut changes);
        self.owes_heading = !self.is_first_round;
    }

    /// Whether a file has changed that the last round or this one has read, and not only the names in a folder.
    fn has_edit(&self) -> bool {
        let (files, _) = self.reads.so_far();
        let read_now = self.followed(files, Vec::new());
        self.changes
            .iter()
            .any(|it| self.disk.is_edit(it) || it.path().is_some_and(|path| read_now.reads(path)))
    }

    /// An editor's scratch files have gone by now, so they are named only if there is nothing else.
    fn announce(&mut self, output: &mut Output) {
        if !std::mem::take(&mut self.owes_heading) {
            return;
        }
        let stays = |change: &&Change| self.disk.is_edit(change) || change.path().is_some_and(Path::exists);
        let has_any = self.changes.iter().any(|it| stays(&it));
        let named = self.changes.iter().filter(|it| !has_any || stays(it)).filter_map(Change::path);
        let name =
            |path: &Path| clean_path(path.strip_prefix(&self.base).unwrap_or(path)).display().to_string();
        let names = BTreeSet::from_iter(named.map(name));
        let heading = format!(
            "── Changed: {} ──",
            if names.is_empty() { "files".into() } else { some_of(names.iter()) }
        );
        _ = writeln!(io::stderr(), "\n{}\n", output.errors_palette.paint(Role::Heading, Plain(&heading)));
    }

    fn followed(&self, files: Vec<PathBuf>, directories: Vec<PathBuf>) -> Arc<Followed> {
        let whole = |paths: Vec<PathBuf>| {
            paths.iter().map(|path| self.base.join(path).components().collect()).collect()
        };
        Arc::new(Followed::new(whole(files), whole(directories)))
    }
}
