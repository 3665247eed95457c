//! Keeps the stacks that the open buffers belong to evaluated.
//!
//! `survey` finds the stacks and `choice` picks among them. A `session` is one of those, and `diagnostics` merges
//! what they find. One task owns them all. It takes only the latest [`Inputs`], so keystrokes never queue up.

mod choice;
mod diagnostics;
mod session;
mod snapshot;
mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use nigari_api::Diagnostic;
use nigari_watch::{Change, Watcher};
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet, spawn_blocking};

use self::choice::Choice;
use self::diagnostics::Publisher;
use self::session::Session;
pub use self::snapshot::{Instance, Instances, Link, Snapshot, Superseded};
use self::survey::Survey;
use crate::Host;
use crate::client::Client;
use crate::file::{Buffers, Role};
use crate::settings::Settings;

/// A save or a checkout is many changes.
const SETTLING: Duration = Duration::from_millis(30);

/// All that the editor has said so far.
#[derive(Clone, Default)]
pub struct Inputs {
    pub revision: u64,
    pub buffers: Buffers,
    pub settings: Settings,
    /// How often it has said that the disk has changed.
    pub saves: u64,
}

/// `None` before the first.
pub type Snapshots = watch::Receiver<Option<Arc<Snapshot>>>;

struct Project {
    host: Arc<Host>,
    client: Arc<Client>,
    inputs: Inputs,
    /// By the folder that was searched.
    surveys: BTreeMap<PathBuf, Arc<Survey>>,
    /// At most one search of all those runs at a time.
    resurvey: JoinSet<Vec<Survey>>,
    is_survey_stale: bool,
    sessions: Vec<Session>,
    /// Each update's diagnostics, under its number.
    checks: JoinSet<(u64, Vec<Diagnostic>)>,
    updates: u64,
    /// `None` once it has failed.
    watcher: Option<Watcher>,
    publisher: Publisher,
    snapshots: watch::Sender<Option<Arc<Snapshot>>>,
    warned: BTreeSet<String>,
}

pub fn start(
    host: Host,
    client: Arc<Client>,
    inputs: watch::Receiver<Inputs>,
) -> (Snapshots, JoinHandle<()>) {
    let ((snapshots, receiver), (report, disk)) = (watch::channel(None), mpsc::unbounded_channel());
    let watcher = Watcher::new(move |change| _ = report.send(change));
    let project = Project {
        host: Arc::new(host),
        watcher: watcher.inspect_err(|error| warn_of_watcher(&client, error)).ok(),
        publisher: Publisher::new(client.clone()),
        client,
        inputs: Inputs::default(),
        surveys: BTreeMap::new(),
        resurvey: JoinSet::new(),
        is_survey_stale: false,
        sessions: Vec::new(),
        checks: JoinSet::new(),
        updates: 0,
        snapshots,
        warned: BTreeSet::new(),
    };
    (receiver, tokio::spawn(project.run(inputs, disk)))
}

fn warn_of_watcher(client: &Client, error: &std::io::Error) {
    client
        .outbox
        .warn(&format!("The disk cannot be watched, so its changes show only at the next save: {error}."));
}

impl Project {
    async fn run(mut self, mut inputs: watch::Receiver<Inputs>, mut disk: mpsc::UnboundedReceiver<Change>) {
        loop {
            tokio::select! {
                changed = inputs.changed() => {
                    if changed.is_err() {
                        return;
                    }
                    let latest = inputs.borrow_and_update().clone();
                    self.take_inputs(latest).await;
                }
                Some(first) = disk.recv() => {
                    tokio::time::sleep(SETTLING).await;
                    let waiting = disk.len();
                    let rest = std::iter::from_fn(|| disk.try_recv().ok()).take(waiting);
                    [first].into_iter().chain(rest).for_each(|change| self.take_change(&change));
                }
                Some(Ok((update, found))) = self.checks.join_next() => self.take_check(update, &found),
                Some(Ok(surveys)) = self.resurvey.join_next() => {
                    self.surveys.extend(surveys.into_iter().map(|it| (it.top.clone(), Arc::new(it))));
                }
            }
            self.reconcile();
        }
    }

    async fn take_inputs(&mut self, inputs: Inputs) {
        if inputs.saves != self.inputs.saves {
            self.take_change(&Change::Anything);
        }
        let opened = inputs.buffers.values().filter(|it| !self.inputs.buffers.contains_key(&it.path));
        for file in Vec::from_iter(opened.filter(|file| file.role() != Role::Other)) {
            let top = self.client.top_of(file.folder()).to_owned();
            if self.surveys.contains_key(&top) {
                // Its callers may have changed while nothing followed them.
                self.is_survey_stale = true;
            } else if let Ok(survey) = spawn_blocking(move || Survey::of(top)).await {
                self.surveys.insert(survey.top.clone(), Arc::new(survey));
            }
        }
        self.inputs = inputs;
    }

    fn take_change(&mut self, change: &Change) {
        self.is_survey_stale |= match change {
            Change::Content(path) | Change::Name(path) => {
                Role::of(path) == Role::Configuration || survey::is_manifest(path)
            }
            Change::Anything => true,
        };
        self.sessions.iter_mut().for_each(|session| session.take_change(change));
    }

    fn take_check(&mut self, update: u64, found: &[Diagnostic]) {
        let Some(session) = self.sessions.iter_mut().find(|it| it.is_running(update)) else { return };
        if !session.finish(found, &self.client) {
            return;
        }
        match self.watcher.as_mut().map(|it| it.follow(self.sessions.iter().map(Session::followed))) {
            // A file there may have changed since it was read.
            Some(Ok(true)) => self
                .sessions
                .iter_mut()
                .filter(|it| it.update() == update)
                .for_each(|it| it.take_change(&Change::Anything)),
            Some(Err(error)) => {
                warn_of_watcher(&self.client, &error);
                self.watcher = None;
            }
            _ => {}
        }
    }

    fn check_chosen_stack(&mut self) {
        if let Some(name) = &self.inputs.settings.stack
            && !self.surveys.is_empty()
            && !self.surveys.values().any(|survey| survey.knows(name))
            && self.warned.insert(name.clone())
        {
            self.client
                .outbox
                .warn(&format!("The setting `stack` names nothing: `{name}`. See `nigari stacks`."));
        }
    }

    /// Brings the sessions up to the inputs. Whatever it cancels, a new snapshot follows.
    fn reconcile(&mut self) {
        if self.resurvey.is_empty() && std::mem::take(&mut self.is_survey_stale) {
            let tops = Vec::from_iter(self.surveys.keys().cloned());
            self.resurvey.spawn_blocking(move || tops.into_iter().map(Survey::of).collect());
        }
        self.check_chosen_stack();
        let mut old = std::mem::take(&mut self.sessions);
        let Choice { wanted, crowded } = Choice::new(&self.inputs, &self.surveys, &old, &self.client);
        for (recipe, files) in wanted {
            let kept = old.iter().position(|session| session.recipe == recipe).map(|at| old.swap_remove(at));
            let mut session = kept.unwrap_or_else(|| Session::new(recipe));
            session.files = files;
            if let Some(check) =
                session.refresh(self.updates + 1, &self.inputs.buffers, &self.host, &self.client)
            {
                self.updates += 1;
                self.checks.spawn(check);
            }
            self.sessions.push(session);
        }
        self.publisher.publish(&self.sessions, &self.surveys, &self.inputs.buffers);
        self.snapshots.send_replace(Some(Arc::new(Snapshot {
            revision: self.inputs.revision,
            buffers: self.inputs.buffers.clone(),
            client: self.client.clone(),
            host: self.host.clone(),
            views: self.sessions.iter().filter_map(Session::view).collect(),
            surveys: self.surveys.values().cloned().collect(),
            crowded,
        })));
    }
}
