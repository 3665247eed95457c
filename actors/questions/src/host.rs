//! Calls to the host, which run on the host's own runtime.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use nigari_host::internal::{DynGlue, DynProviders, coded_error, request};
use nigari_host::{Diagnostic, Evaluation, Event, HostError, ObjectRequest, Overrides, Value};
use nigari_model::Code;
use nigari_nodes::{Answer, HostCall, HostReply, Hosts, Resolution};
use nigari_runtime::{NodeId, Reply, lock};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use crate::asking::Asking;
use crate::seat::Seat;
use crate::session::Session;
use crate::{HostRuntime, Run, Setup};

/// The bodies of the host's functions that run on its own runtime, by name.
pub type AsyncFunctions = BTreeMap<String, Arc<AsyncBody>>;

type AsyncBody = dyn Fn(Vec<Value>, Evaluation) -> BoxFuture<'static, Result<Value, HostError>> + Send + Sync;

/// What the last call to the `Glue` gives. It fails if there is none to make.
pub type LastWords = Shared<oneshot::Receiver<Vec<Diagnostic>>>;

/// The host's side of one evaluation: what it supplied, its calls that are running, and its listeners.
pub struct Host {
    pub overrides: Vec<Arc<dyn Overrides>>,
    glue: Option<Arc<dyn DynGlue>>,
    providers: Option<Arc<dyn DynProviders>>,
    functions: AsyncFunctions,
    runtime: HostRuntime,
    places: Arc<Semaphore>,
    /// Each running call holds a receiver.
    cancellation: watch::Sender<bool>,
    last_words: OnceLock<LastWords>,
    /// Those of a workspace's update before this one, which all calls wait for.
    earlier: Option<LastWords>,
    has_listeners: AtomicBool,
    /// `None` once no more can happen.
    listeners: Mutex<Option<Vec<mpsc::UnboundedSender<Event>>>>,
}

impl Host {
    pub fn new(setup: Setup, earlier: Option<LastWords>) -> Host {
        Host {
            overrides: setup.overrides,
            glue: setup.glue,
            providers: setup.providers,
            functions: setup.functions,
            runtime: setup.runtime,
            places: Arc::new(Semaphore::new(setup.concurrency.min(Semaphore::MAX_PERMITS))),
            cancellation: watch::Sender::new(false),
            last_words: OnceLock::new(),
            earlier,
            has_listeners: AtomicBool::new(false),
            listeners: Mutex::new(Some(Vec::new())),
        }
    }

    pub fn kinds(&self) -> Hosts {
        Hosts { has_glue: self.glue.is_some(), has_providers: self.providers.is_some() }
    }

    pub fn seat(&self) -> Arc<Seat> {
        Arc::new(Seat::among(self.places.clone()))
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

    pub fn cancel(self: &Arc<Host>) {
        self.cancellation.send_replace(true);
        drop(self.finish());
    }

    /// Makes the last call to the host, once, after all the others have ended.
    pub fn finish(self: &Arc<Host>) -> LastWords {
        lock(&self.listeners).take();
        self.last_words.get_or_init(|| self.make_last_call().shared()).clone()
    }

    async fn await_turn(&self) {
        if let Some(earlier) = self.earlier.clone() {
            _ = earlier.await;
        }
    }

    fn make_last_call(self: &Arc<Host>) -> oneshot::Receiver<Vec<Diagnostic>> {
        let (sender, receiver) = oneshot::channel();
        if let Some(glue) = self.glue.clone()
            && let Ok(runtime) = self.runtime.handle()
        {
            let host = self.clone();
            runtime.spawn(async move {
                host.await_turn().await;
                host.cancellation.closed().await;
                let finished = AssertUnwindSafe(async { glue.finish().await }).catch_unwind().await;
                let panicked = |_| vec![coded_error(Code::HostFailed, "The host panicked in its last call.")];
                _ = sender.send(finished.unwrap_or_else(panicked));
            });
        }
        receiver
    }
}

/// Runs a node's call, and sends it the reply.
pub fn call(run: &Arc<Run>, call: HostCall, caller: NodeId, reply: Reply<Session>) {
    let mut postman = Postman { reply: Some(reply), result: None };
    let runtime = match run.host.runtime.handle() {
        Ok(runtime) => runtime,
        Err(error) => return postman.take(Some(HostReply::Failed(error.to_string()))),
    };
    if let HostCall::Resolve(resolution) = &call
        && resolution.is_first
    {
        run.host.announce(|| Event::Started(resolution.request.address.clone()));
    }
    let (mut cancellation, call) = (run.host.cancellation.subscribe(), perform(run.clone(), call, caller));
    runtime.spawn(async move {
        tokio::select! {
            biased;
            _ = cancellation.wait_for(|is_cancelled| *is_cancelled) => {}
            result = AssertUnwindSafe(call).catch_unwind() => postman.take(result.ok()),
        }
    });
}

async fn perform(run: Arc<Run>, call: HostCall, caller: NodeId) -> HostReply {
    run.host.await_turn().await;
    match (call, &run.host.providers) {
        (HostCall::Resolve(resolution), _) => resolve(&run, *resolution, caller).await,
        (HostCall::OwnFunction(name, arguments), _) => own_function(&run, &name, arguments, caller).await,
        (HostCall::Object(request), _) => object(&run, request, caller).await,
        (HostCall::Schema(request), Some(providers)) => match providers.schema(request).await {
            Ok(schema) => HostReply::Schema(schema.map(Into::into)),
            Err(error) => HostReply::Failed(error.to_string()),
        },
        (HostCall::Validate(request), Some(providers)) => {
            HostReply::Checked(providers.validate(request).await, None)
        }
        (HostCall::Function(call), Some(providers)) => match providers.call(call).await {
            Ok(value) => HostReply::Value(value.into()),
            Err(error) => refusal(Vec::new(), error),
        },
        (_, None) => HostReply::Checked(Vec::new(), None),
    }
}

async fn resolve(run: &Arc<Run>, resolution: Resolution, instance: NodeId) -> HostReply {
    let found = match (&run.host.providers, resolution.validation) {
        (Some(providers), Some(validation)) => providers.validate(validation).await,
        _ => Vec::new(),
    };
    let Some(glue) = run.host.glue.as_ref().filter(|_| !found.iter().any(Diagnostic::is_error)) else {
        return HostReply::Checked(found, None);
    };
    let asking = Asking::on_behalf_of(run.clone(), instance);
    let request = request(resolution.request, asking.evaluation());
    match asking.run_call(async { glue.resolve(request).await }).await {
        Ok(response) => HostReply::Checked(found, Some(response.into())),
        Err(error) => refusal(found, error),
    }
}

async fn own_function(run: &Arc<Run>, name: &str, arguments: Vec<Value>, caller: NodeId) -> HostReply {
    let Some(body) = run.host.functions.get(name) else { return HostReply::Failed("it has no body".into()) };
    let asking = Asking::on_behalf_of(run.clone(), caller);
    let evaluation = asking.evaluation();
    match asking.run_call(async { body(arguments, evaluation).await }).await {
        Ok(value) => HostReply::Value(value.into()),
        Err(error) => HostReply::Failed(error.to_string()),
    }
}

async fn object(run: &Arc<Run>, request: ObjectRequest, node: NodeId) -> HostReply {
    let Some(glue) = &run.host.glue else { return HostReply::Checked(Vec::new(), None) };
    match Asking::on_behalf_of(run.clone(), node).run_call(async { glue.object(request).await }).await {
        Ok(response) => HostReply::Checked(Vec::new(), Some(response.into())),
        Err(error) => refusal(Vec::new(), error),
    }
}

/// A host's error is a diagnostic about the block if it says so, and otherwise the host's own failure.
fn refusal(mut found: Vec<Diagnostic>, error: HostError) -> HostReply {
    match error.downcast::<Diagnostic>() {
        Ok(diagnostic) => {
            found.push(*diagnostic);
            HostReply::Checked(found, None)
        }
        Err(error) => HostReply::Failed(error.to_string()),
    }
}

/// Answers when it is dropped, so that a call whose task is lost is answered too.
struct Postman {
    reply: Option<Reply<Session>>,
    result: Option<HostReply>,
}

impl Postman {
    fn take(&mut self, result: Option<HostReply>) {
        self.result = result;
    }
}

impl Drop for Postman {
    fn drop(&mut self) {
        let lost = || HostReply::Failed("the host panicked, or its runtime shut down".into());
        if let Some(reply) = self.reply.take() {
            reply.send(Answer::Host(Arc::new(self.result.take().unwrap_or_else(lost))));
        }
    }
}
