//! One stack that is kept evaluated.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use nigari_api::internal::{Code, coded_error};
use nigari_api::{Diagnostic, Error, Evaluation, Location, Options, Reason, Update, Workspace};
use nigari_mocks::Mocks;
use nigari_watch::{Change, Followed};

use super::diagnostics::{Report, report};
use super::snapshot::View;
use super::survey::Recipe;
use crate::Host;
use crate::client::Client;
use crate::file::{Buffers, File, Role};

pub struct Session {
    pub recipe: Recipe,
    /// The open files that it is evaluated for.
    pub files: BTreeSet<PathBuf>,
    /// Of the last update that finished.
    pub report: Report,
    /// `None` until its options could be made.
    workspace: Option<Workspace>,
    evaluation: Option<Evaluation>,
    /// The number of the last update, which is 0 before the first.
    update: u64,
    is_running: bool,
    is_disk_changed: bool,
    /// Since the disk was last watched. Folders and links may have come and gone.
    has_reread: bool,
    /// While it runs: the changes that may turn out to touch what it reads.
    unjudged: BTreeSet<Change>,
    /// The buffers that lie over the disk, under each path by which it reads them.
    written: Buffers,
    /// As it was when its options were made, since plugins keep to the versions that they first found.
    lock_file: Option<String>,
    /// The texts of the mocks in its options, and what was wrong in making those.
    mocks: Vec<Option<String>>,
    mistakes: Vec<Diagnostic>,
    read: (Vec<PathBuf>, Vec<PathBuf>),
    followed: Followed,
}

impl Session {
    pub fn new(recipe: Recipe) -> Session {
        Session {
            recipe,
            files: BTreeSet::new(),
            report: Report::new(),
            workspace: None,
            evaluation: None,
            update: 0,
            is_running: false,
            is_disk_changed: false,
            has_reread: false,
            unjudged: BTreeSet::new(),
            written: BTreeMap::new(),
            lock_file: None,
            mocks: Vec::new(),
            mistakes: Vec::new(),
            read: Default::default(),
            followed: Followed::default(),
        }
    }

    pub fn update(&self) -> u64 {
        self.update
    }

    pub fn is_running(&self, update: u64) -> bool {
        self.is_running && self.update == update
    }

    pub fn is_settled(&self) -> bool {
        !self.is_running
    }

    pub fn followed(&self) -> &Followed {
        &self.followed
    }

    pub fn view(&self) -> Option<View> {
        let (stack, files) = (&self.recipe.stack, self.files.clone());
        let (name, directory) = (stack.name.clone(), stack.directory.clone());
        Some(View { name, directory, evaluation: self.evaluation.clone()?, files })
    }

    pub fn take_change(&mut self, change: &Change) {
        self.is_disk_changed |= self.followed.is_touched_by(change);
        self.unjudged.extend(self.is_running.then(|| change.clone()));
    }

    /// Starts an update with this number if anything that it may read has changed, and gives its diagnostics.
    pub fn refresh(
        &mut self,
        number: u64,
        buffers: &Buffers,
        host: &Host,
        client: &Client,
    ) -> Option<impl Future<Output = (u64, Vec<Diagnostic>)> + use<>> {
        let mut wanted = buffers.clone();
        for file in buffers.values() {
            for path in self.followed.aliases(&file.real_path).iter().chain([&file.real_path]) {
                wanted.entry(path.clone()).or_insert_with(|| file.clone());
            }
        }
        let is_written =
            |path: &PathBuf, file| self.written.get(path).is_some_and(|it| Arc::ptr_eq(it, file));
        let edited = wanted.iter().filter(|(path, file)| !is_written(path, file)).map(|(path, _)| path);
        let edited =
            Vec::from_iter(edited.chain(self.written.keys().filter(|it| !wanted.contains_key(*it))).cloned());
        // What an update reads is known only at its end.
        let is_read =
            |path: &PathBuf| self.is_running || self.followed.is_touched_by(&Change::Name(path.clone()));
        if self.update > 0 && !self.is_disk_changed && !edited.iter().any(is_read) {
            return None;
        }
        self.make_options(buffers, host, client);
        self.has_reread |= self.is_disk_changed;
        self.unjudged.clear();
        let update = self.workspace.as_mut().map(|workspace| {
            for path in &edited {
                match wanted.get(path) {
                    Some(file) => workspace.write(path, file.text.as_str()),
                    None => workspace.revert(path),
                }
            }
            workspace.update()
        });
        self.evaluation = update.as_ref().map(|update| update.evaluation().clone());
        (self.update, self.is_running, self.is_disk_changed, self.written) = (number, true, false, wanted);
        Some(async move {
            let Some(update) = update else { return (number, Vec::new()) };
            let failure = |error| {
                vec![coded_error(Code::NoAnswer, format!("The stack could not be evaluated: {error}."))]
            };
            (number, check(update).await.unwrap_or_else(failure))
        })
    }

    /// Unless those that it has still serve. Mocks with a mistake are left out.
    fn make_options(&mut self, buffers: &Buffers, host: &Host, client: &Client) {
        let read =
            |path: &PathBuf| File::find(path, buffers, client).map(|file| file.text.as_str().to_owned());
        let texts = Vec::from_iter(self.recipe.mocks.iter().map(read));
        let lock_file = read(&self.recipe.stack.directory.join(".terraform.lock.hcl"));
        if self.update > 0 && (&texts, &lock_file) == (&self.mocks, &self.lock_file) {
            return;
        }
        (self.mocks, self.lock_file, self.mistakes) = (texts, lock_file, Vec::new());
        match (host.options(&self.recipe.stack).map(|options| self.with_mocks(options)), &mut self.workspace)
        {
            (Ok(options), Some(workspace)) => workspace.set_options(options),
            (Ok(options), None) => {
                let workspace = self.workspace.insert(Workspace::new(&host.engine, options));
                self.written.iter().for_each(|(path, file)| workspace.write(path, file.text.as_str()));
            }
            (Err(mistakes), _) => self.mistakes = mistakes,
        }
    }

    fn with_mocks(&mut self, options: Options) -> Options {
        let mut all = Mocks::new();
        for (path, text) in self.recipe.mocks.iter().zip(&self.mocks) {
            let name = path.to_string_lossy();
            let missing = || vec![coded_error(Code::CannotReadMocks, format!("The settings name {name}."))];
            match text.as_ref().ok_or_else(missing).and_then(|text| Mocks::parse(&name, text)) {
                Ok(mocks) => all = all.and(mocks),
                Err(mistakes) => self.mistakes.extend(mistakes),
            }
        }
        if self.mocks.is_empty() { options } else { options.overrides(all) }
    }

    /// Takes the diagnostics of the update that was running. `true` if the disk is to be watched anew.
    pub fn finish(&mut self, found: &[Diagnostic], client: &Client) -> bool {
        self.is_running = false;
        self.report =
            report(self.mistakes.iter().chain(found), &self.recipe.stack.directory, &self.written, client);
        let Some(evaluation) = &self.evaluation else { return false };
        let read = (
            [&evaluation.files_read()[..], &self.recipe.mocks, &self.recipe.manifests].concat(),
            evaluation.directories_read(),
        );
        let is_new = std::mem::take(&mut self.has_reread) || read != self.read;
        if is_new {
            (self.followed, self.read) = (Followed::new(read.0.clone(), read.1.clone()), read);
        }
        std::mem::take(&mut self.unjudged).iter().for_each(|change| self.take_change(change));
        is_new
    }
}

/// A mistake in a root variable's value is also shown in the variable file that gives it.
async fn check(update: Update) -> Result<Vec<Diagnostic>, Error> {
    let changes = update.changes().await?;
    let mut found = changes.diagnostics().to_vec();
    for mistake in changes.diagnostics().iter().filter(|it| it.is_error()) {
        let is_variables = |place: &&Location| Role::of(place.file().as_ref()) == Role::Variables;
        if let Some(variable) = mistake.address().filter(|address| address.starts_with("var."))
            && !mistake.location().is_some_and(|place| is_variables(&place))
            && let Ok(why) = update.evaluation().why(variable).await
            && let Some(place) = why.reasons().first().and_then(Reason::location).filter(is_variables)
        {
            found.push(mistake.clone().located(place.clone()));
        }
    }
    Ok(found)
}
