//! One connection: a thread that reads and starts requests in their order, one that finishes them, and one that writes.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use lsp_server::RequestId;
use nigari_api::Engine;
use tokio::runtime::{self, Handle};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};

use crate::callbacks::Occasion;
use crate::methods::{self, Evaluations};
use crate::rpc::{BadFrame, Calls, Fault, Frames, Incoming, Kind, Outbox, response};
use crate::{Surroundings, lock};

/// Room to walk the most deeply nested value.
const STACK_SIZE: usize = 32 << 20;

/// With so many requests open, or the outbox full, the next joins the backlog.
const OPEN_AT_ONCE: usize = 256;

/// The bytes of requests that wait for the host to read. Up to there, replies and the end of input are still seen.
const BACKLOG: usize = 4 << 20;

/// How many requests that evaluate a whole configuration run, or hold their result, at once.
const JOBS: usize = 16;

/// How long a host gets to read what is left, once it has closed its side.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Server {
    pub engine: Engine,
    pub surroundings: Surroundings,
    pub evaluations: Evaluations,
    pub calls: Arc<Calls<Occasion>>,
    pub jobs: Arc<Semaphore>,
    pub outbox: Arc<Outbox>,
    /// Each request that has no response yet. To take its sender is to cancel it.
    requests: Mutex<HashMap<RequestId, Option<oneshot::Sender<()>>>>,
    /// Each task that owes a response holds a receiver.
    owed: watch::Sender<()>,
}

/// Answers until `input` ends or `output` fails, and then cancels everything.
///
/// A thread that is still blocked on one of the two is left behind.
pub fn serve(
    engine: Engine,
    surroundings: Surroundings,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> io::Result<()> {
    let runtime =
        runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK_SIZE).build()?;
    let outbox = Arc::<Outbox>::default();
    let server = Arc::new(Server {
        engine,
        surroundings,
        evaluations: Evaluations::default(),
        calls: Arc::new(Calls::new(outbox.clone())),
        jobs: Arc::new(Semaphore::new(JOBS)),
        outbox: outbox.clone(),
        requests: Mutex::default(),
        owed: watch::Sender::new(()),
    });
    let (reader, handle) = (server.clone(), runtime.handle().clone());
    let mut written = start("nigari-write", move || outbox.drain_into(output))?;
    let read = start("nigari-read", move || reader.read(input, &handle))?;
    let served = start("nigari-serve", move || {
        let outcome = runtime.block_on(async {
            let failed = tokio::select! {
                _ = read => None,
                outcome = &mut written => Some(outcome),
            };
            server.cancel_all().await;
            let rest = async {
                server.owed.closed().await;
                server.outbox.close();
                if let Some(outcome) = failed { outcome } else { written.await }
            };
            tokio::time::timeout(PATIENCE, rest).await.ok()?.ok()
        });
        server.outbox.close();
        runtime.shutdown_background();
        outcome.unwrap_or(Ok(()))
    })?;
    served.blocking_recv().map_err(io::Error::other)?
}

fn start<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<oneshot::Receiver<T>> {
    let (sender, receiver) = oneshot::channel();
    std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(|| _ = sender.send(work()))?;
    Ok(receiver)
}

type Frame = Result<Vec<u8>, BadFrame>;

fn parse(frame: &Frame) -> Incoming<'_> {
    match frame {
        Ok(body) => Incoming::parse(body),
        Err(bad) => Incoming::Malformed { id: None, fault: Kind::ParseError.because(bad) },
    }
}

impl Server {
    fn read(self: Arc<Self>, input: impl Read, runtime: &Handle) {
        let _runtime = runtime.enter();
        let (backlog, waiting) = mpsc::unbounded_channel();
        let (room, catching_up) =
            (Arc::new(Semaphore::new(BACKLOG)), tokio::spawn(self.clone().catch_up(waiting)));
        for frame in Frames::new(BufReader::with_capacity(64 << 10, input)) {
            let message = parse(&frame);
            let is_behind = || {
                room.available_permits() < BACKLOG
                    || self.outbox.is_full()
                    || lock(&self.requests).len() >= OPEN_AT_ONCE
            };
            if matches!(message, Incoming::Reply { .. }) || !is_behind() {
                self.receive(message);
            } else {
                let size =
                    frame.as_ref().map_or(0, Vec::capacity) + size_of::<(Frame, OwnedSemaphorePermit)>();
                let taken = runtime.block_on(room.clone().acquire_many_owned(size.min(BACKLOG) as u32));
                _ = taken.map(|taken| backlog.send((frame, taken)));
            }
        }
        catching_up.abort();
    }

    /// Takes each message of the backlog behind every answer that is ready, so that it cannot run ahead of them.
    async fn catch_up(self: Arc<Self>, mut waiting: mpsc::UnboundedReceiver<(Frame, OwnedSemaphorePermit)>) {
        while let Some((frame, _taken)) = waiting.recv().await {
            self.outbox.room().await;
            self.receive(parse(&frame));
            tokio::task::yield_now().await;
        }
    }

    fn receive(self: &Arc<Self>, message: Incoming<'_>) {
        let refuse =
            |id: Option<RequestId>, fault| self.outbox.push(&response::<()>(id.as_ref(), Err(fault)));
        match message {
            Incoming::Malformed { id, fault } => refuse(id, fault),
            Incoming::Reply { id, outcome } => _ = id.map(|id| self.calls.reply(&id, outcome)),
            Incoming::Request { id, method, params } => {
                if let Err(fault) = self.begin(id.clone(), &method, params) {
                    _ = id.map(|id| refuse(Some(id), fault));
                }
            }
        }
    }

    fn begin(self: &Arc<Self>, id: Option<RequestId>, method: &str, params: &str) -> Result<(), Fault> {
        if id.as_ref().is_some_and(|id| lock(&self.requests).contains_key(id)) {
            return Err(Kind::InvalidRequest.because("A request with this `id` is still open."));
        }
        let panicked = |_| Kind::InternalError.because("This request made nigari panic.");
        let work =
            catch_unwind(AssertUnwindSafe(|| methods::start(self, method, params))).map_err(panicked)??;
        let (cancel, cancelled) = oneshot::channel();
        lock(&self.requests).extend(id.clone().map(|id| (id, Some(cancel))));
        let (server, owed) = (self.clone(), self.owed.subscribe());
        tokio::spawn(async move {
            let outcome = tokio::select! {
                biased;
                outcome = AssertUnwindSafe(work).catch_unwind() => outcome.map_err(panicked).flatten(),
                _ = cancelled, if id.is_some() => Err(Kind::Cancelled.because("The request was cancelled.")),
            };
            let Some(id) = id else { return };
            server.outbox.room().await;
            let body = match outcome {
                Ok(write) => write(&id),
                Err(fault) => response::<()>(Some(&id), Err(fault)),
            };
            lock(&server.requests).remove(&id);
            server.outbox.push(&body);
            drop(owed);
        });
        Ok(())
    }

    pub fn cancel(&self, id: &RequestId) {
        lock(&self.requests).get_mut(id).and_then(Option::take);
    }

    async fn cancel_all(&self) {
        lock(&self.requests).values_mut().for_each(|cancel| *cancel = None);
        let stopped = self.evaluations.release_all();
        self.calls.close();
        stopped.await;
    }
}
