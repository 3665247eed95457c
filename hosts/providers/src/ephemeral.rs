//! Ephemeral resources that are open: each is renewed when it asks to be, and closed at the end.

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use nigari_host::Diagnostic;
use nigari_host::internal::coded_error;
use nigari_model::{Code, Schema, Secrets};
use prost::Message;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::lock;
use crate::process::{Failure, Process};
use crate::protocol::{self, Diagnostics, LeaseRequest, Method, RenewResponse, Timestamp};
use crate::report::{diagnostic, failed};

/// A plugin that hangs must not keep us from ending.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);
/// Keeps a plugin that always names a time in the past from being asked without pause.
const LEAST_RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

/// In the order in which they were opened.
#[derive(Default)]
pub struct Leases {
    open: Mutex<Vec<Held>>,
    /// Held while closing, so that a second caller does not go on to stop the processes meanwhile.
    closing: tokio::sync::Mutex<()>,
}

struct Held {
    type_name: String,
    close: oneshot::Sender<()>,
    task: JoinHandle<Vec<Diagnostic>>,
}

struct Lease {
    /// Weak, since a lease must not keep its process from being killed.
    process: Weak<Process>,
    request: LeaseRequest,
    secrets: Secrets,
}

impl Leases {
    pub fn hold(
        &self,
        process: &Arc<Process>,
        request: LeaseRequest,
        renew_at: Option<Timestamp>,
        secrets: Secrets,
    ) {
        let (type_name, (close, closed)) = (request.type_name.clone(), oneshot::channel());
        let lease = Lease { process: Arc::downgrade(process), request, secrets };
        lock(&self.open).push(Held { type_name, close, task: tokio::spawn(lease.keep(renew_at, closed)) });
    }

    /// The last to be opened is the first to be closed, since it may rest on the others.
    pub async fn close_all(&self) -> Vec<Diagnostic> {
        let _closing = self.closing.lock().await;
        let open = std::mem::take(&mut *lock(&self.open));
        let mut found = Vec::new();
        for Held { type_name, close, task } in open.into_iter().rev() {
            _ = close.send(());
            match timeout(CLOSE_TIMEOUT, task).await {
                Ok(Ok(diagnostics)) => found.extend(diagnostics),
                _ => {
                    let detail =
                        format!("The provider did not close a {type_name} within {CLOSE_TIMEOUT:?}.");
                    found.push(coded_error(Code::EphemeralResourceNotClosed, detail));
                }
            }
        }
        found
    }
}

impl Lease {
    async fn keep(
        mut self,
        mut renew_at: Option<Timestamp>,
        mut closed: oneshot::Receiver<()>,
    ) -> Vec<Diagnostic> {
        let (mut found, mut least_wait) = (Vec::new(), Duration::ZERO);
        loop {
            let wait = renew_at.take().map(|time| time_until(&time).max(least_wait));
            tokio::select! {
                biased;
                _ = &mut closed => break,
                () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
            }
            if let Some(response) = self.send::<RenewResponse>(Method::Renew, &mut found).await {
                found.extend(self.diagnostics(response.diagnostics));
                self.request.private = response.private.or(self.request.private);
                (renew_at, least_wait) = (response.renew_at, LEAST_RENEWAL_INTERVAL);
            }
        }
        if let Some(response) = self.send::<Diagnostics>(Method::Close, &mut found).await {
            found.extend(self.diagnostics(response.diagnostics));
        }
        found
    }

    fn diagnostics(&self, said: Vec<protocol::Diagnostic>) -> impl Iterator<Item = Diagnostic> {
        said.into_iter().map(|it| diagnostic(it, &Schema::default(), &self.secrets))
    }

    /// It does not wait for its turn: the calls that are in flight may be the ones that hang.
    async fn send<R: Message + Default>(&self, method: Method, found: &mut Vec<Diagnostic>) -> Option<R> {
        let response = self.process.upgrade()?.send(method, self.request.encode_to_vec().into()).await;
        let decoded =
            response.and_then(|it| R::decode(it).map_err(|error| Failure::Refused(error.to_string())));
        decoded.map_err(|failure| found.push(failed(failure, &self.secrets))).ok()
    }
}

fn time_until(time: &Timestamp) -> Duration {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Duration::from_secs(time.seconds.try_into().unwrap_or(0)).saturating_sub(now)
}
