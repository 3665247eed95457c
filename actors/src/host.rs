//! Calls to the host, which run on the host's own runtime.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use nigari_host::internal::{DynGlue, DynProviders, ResponseRecord};
use nigari_host::{Diagnostic, Event};
use nigari_model::Schema;
use nigari_values::Value;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};

use crate::lock;
use crate::protocol::{Answer, Letter, RequestKey};
use crate::registry::NodeId;
use crate::run::{Run, Setup};

pub type HostCall = BoxFuture<'static, HostReply>;

pub enum HostReply {
    Schema(Option<Arc<Schema>>),
    Value(Value),
    /// What validation found, and the response if there was a `Glue` to ask and no error.
    Checked(Vec<Diagnostic>, Option<ResponseRecord>),
    /// The host's error, or that it panicked.
    Failed(String),
}

pub struct Host {
    pub glue: Option<Arc<dyn DynGlue>>,
    pub providers: Option<Arc<dyn DynProviders>>,
    runtime: Handle,
    places: Arc<Semaphore>,
    /// Each running call holds a receiver.
    cancellation: watch::Sender<bool>,
    is_finished: AtomicBool,
    has_listeners: AtomicBool,
    /// `None` once no more can happen.
    listeners: Mutex<Option<Vec<mpsc::UnboundedSender<Event>>>>,
}

impl Host {
    pub fn new(setup: Setup) -> Host {
        Host {
            glue: setup.glue,
            providers: setup.providers,
            runtime: setup.runtime,
            places: Arc::new(Semaphore::new(setup.concurrency.min(Semaphore::MAX_PERMITS))),
            cancellation: watch::Sender::new(false),
            is_finished: AtomicBool::new(false),
            has_listeners: AtomicBool::new(false),
            listeners: Mutex::new(Some(Vec::new())),
        }
    }

    pub fn is_present(&self) -> bool {
        self.glue.is_some() || self.providers.is_some()
    }

    pub fn seat(&self) -> Arc<Seat> {
        Arc::new(Seat { places: self.places.clone(), state: Mutex::default() })
    }

    pub fn listen(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, receiver) = mpsc::unbounded_channel();
        lock(&self.listeners).iter_mut().for_each(|listeners| listeners.push(sender.clone()));
        self.has_listeners.store(true, SeqCst);
        receiver
    }

    pub fn announce(&self, event: impl FnOnce() -> Event) {
        if self.has_listeners.load(SeqCst)
            && let Some(listeners) = &mut *lock(&self.listeners)
        {
            let event = event();
            listeners.retain(|listener| listener.send(event.clone()).is_ok());
        }
    }
}

impl Run {
    /// Runs a call, and posts its reply as the answer to one ask of a request.
    pub fn call_host(self: &Arc<Run>, call: HostCall, node: NodeId, request: RequestKey, position: u32) {
        self.begin_host_call();
        let failure = HostReply::Failed("the host panicked, or its runtime shut down".into());
        let mut postman = Postman { run: self.clone(), node, request, position, reply: Some(failure) };
        let mut cancellation = self.host.cancellation.subscribe();
        self.host.runtime.spawn(async move {
            tokio::select! {
                biased;
                _ = cancellation.wait_for(|is_cancelled| *is_cancelled) => {}
                reply = AssertUnwindSafe(call).catch_unwind() => postman.take(reply.ok()),
            }
        });
    }

    pub fn cancel_host_calls(self: &Arc<Run>) {
        self.host.cancellation.send_replace(true);
        drop(self.finish_host());
    }

    /// Makes the last call to the host, once, after all the others have ended.
    pub fn finish_host(self: &Arc<Run>) -> oneshot::Receiver<Vec<Diagnostic>> {
        let (sender, receiver) = oneshot::channel();
        lock(&self.host.listeners).take();
        if let Some(glue) = self.host.glue.clone().filter(|_| !self.host.is_finished.swap(true, SeqCst)) {
            let run = self.clone();
            self.host.runtime.spawn(async move {
                run.host.cancellation.closed().await;
                let finished = AssertUnwindSafe(async { glue.finish().await }).catch_unwind().await;
                let panicked =
                    |_| vec![Diagnostic::error("Host failed", "The host panicked in its last call.")];
                _ = sender.send(finished.unwrap_or_else(panicked));
            });
        }
        receiver
    }
}

/// Answers when it is dropped, so that a call whose task is lost is answered too.
struct Postman {
    run: Arc<Run>,
    node: NodeId,
    request: RequestKey,
    position: u32,
    reply: Option<HostReply>,
}

impl Postman {
    fn take(&mut self, reply: Option<HostReply>) {
        self.reply = reply.or(self.reply.take());
    }
}

impl Drop for Postman {
    fn drop(&mut self) {
        if let Some(reply) = self.reply.take() {
            let answer = Answer::Host(Arc::new(reply));
            let letter = Letter::Answer { request: self.request, position: self.position, answer };
            self.run.post(self.node.thread, vec![(self.node.key, letter)]);
        }
        self.run.end_host_call();
    }
}

/// One `Glue` call's place under the concurrency limit.
pub struct Seat {
    places: Arc<Semaphore>,
    state: Mutex<SeatState>,
}

#[derive(Default)]
struct SeatState {
    permit: Option<OwnedSemaphorePermit>,
    /// The questions that the call is awaiting. While there is one, it holds no place.
    questions: usize,
    is_over: bool,
}

impl Seat {
    /// Runs the call once there is a place for it.
    pub async fn occupy<T>(&self, call: impl Future<Output = T>) -> T {
        let _over = OnDrop(self, |state| (state.permit, state.is_over) = (None, true));
        self.sit().await;
        call.await
    }

    /// Lends the place to another call until `answer` is there.
    pub async fn step_aside<T>(&self, answer: impl Future<Output = T>) -> T {
        self.change(|state| (state.permit, state.questions) = (None, state.questions + 1));
        let answered = OnDrop(self, |state| state.questions -= 1);
        let answer = answer.await;
        drop(answered);
        self.sit().await;
        answer
    }

    async fn sit(&self) {
        let needs_place =
            |state: &mut SeatState| state.questions == 0 && !state.is_over && state.permit.is_none();
        if self.change(needs_place) {
            let permit = self.places.clone().acquire_owned().await.ok();
            self.change(|state| needs_place(state).then(|| state.permit = permit));
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut SeatState) -> T) -> T {
        change(&mut lock(&self.state))
    }
}

struct OnDrop<'a>(&'a Seat, fn(&mut SeatState));

impl Drop for OnDrop<'_> {
    fn drop(&mut self) {
        self.0.change(self.1);
    }
}
