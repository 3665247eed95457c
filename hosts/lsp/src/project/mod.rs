//! Keeps the stacks that the open buffers belong to evaluated.
//!
//! A `survey` finds the stacks, `surveys` repeats it when that is due, and `choice` picks among them.
//! A `session` is one of those, and `diagnostics` merges
//! what they find with the other `findings`. One task owns them all. It takes only the latest [`Inputs`], so keystrokes never queue up.

mod choice;
mod diagnostics;
mod findings;
mod session;
mod snapshot;
mod survey;
mod surveys;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use nigari_api::Diagnostic;
use nigari_watch::{Change, Watcher};
use tokio::sync::{mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};

use self::choice::Choice;
use self::diagnostics::Publisher;
use self::session::Session;
pub use self::snapshot::{Instance, Instances, Link, Snapshot, Superseded};
use self::surveys::Surveys;
use crate::Host;
use crate::client::Client;
use crate::file::Buffers;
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
    surveys: Surveys,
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
        surveys: Surveys::new(client.clone()),
        client,
        inputs: Inputs::default(),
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
                Some(()) = self.surveys.finish() => {}
            }
            self.reconcile();
        }
    }

    async fn take_inputs(&mut self, inputs: Inputs) {
        if inputs.saves != self.inputs.saves {
            self.take_change(&Change::Anything);
        }
        self.surveys.take_buffers(&self.inputs.buffers, &inputs.buffers).await;
        self.inputs = inputs;
    }

    fn take_change(&mut self, change: &Change) {
        self.surveys.take_change(change);
        self.sessions.iter_mut().for_each(|session| session.take_change(change));
    }

    fn take_check(&mut self, update: u64, found: &[Diagnostic]) {
        let Some(session) = self.sessions.iter_mut().find(|it| it.is_running(update)) else { return };
        if !session.finish(found, &self.client) {
            return;
        }
        match self.watcher.as_mut().map(|it| it.follow(self.sessions.iter().map(Session::followed))) {
            // A file there may have changed since it was read.
            Some(Ok(new)) => self
                .sessions
                .iter_mut()
                .filter(|it| it.followed().needs_any(&new))
                .for_each(|it| it.take_change(&Change::Anything)),
            Some(Err(error)) => {
                warn_of_watcher(&self.client, &error);
                self.watcher = None;
            }
            None => {}
        }
    }

    fn check_chosen_stack(&mut self) {
        if let Some(name) = &self.inputs.settings.stack
            && !self.surveys.all.is_empty()
            && !self.surveys.all.values().any(|survey| survey.knows(name))
            && self.warned.insert(name.clone())
        {
            self.client
                .outbox
                .warn(&format!("The setting `stack` names nothing: `{name}`. See `nigari stacks`."));
        }
    }

    /// Brings the sessions up to the inputs. Whatever it cancels, a new snapshot follows.
    fn reconcile(&mut self) {
        self.surveys.refresh();
        self.check_chosen_stack();
        let mut old = std::mem::take(&mut self.sessions);
        let Choice { wanted, crowded } = Choice::new(&self.inputs, &self.surveys.all, &old, &self.client);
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
        let others = findings::outside_sessions(self, &crowded);
        self.publisher.publish(&self.sessions, others, &self.inputs.buffers);
        if self.surveys.is_behind_buffers() {
            return;
        }
        self.snapshots.send_replace(Some(Arc::new(Snapshot {
            revision: self.inputs.revision,
            buffers: self.inputs.buffers.clone(),
            client: self.client.clone(),
            host: self.host.clone(),
            views: self.sessions.iter().filter_map(Session::view).collect(),
            surveys: self.surveys.all.values().cloned().collect(),
            crowded: crowded.into_keys().collect(),
        })));
    }
}
