//! Configurations in memory, and hosts that a test steers.

use std::fmt::Display;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use nigari::{
    Diagnostic, Engine, Evaluation, Glue, HostError, MemoryFiles, Options, Plan, Request, ResourceAddress,
    Response, Value,
};
use tokio::sync::{mpsc, oneshot};

pub const NOTHING: [&str; 0] = [];

/// A root module of one file.
pub fn root(main: &str) -> Options {
    tree(&[("main.tf", main)])
}

pub fn tree(files: &[(&str, &str)]) -> Options {
    Options::new(".").files(files.iter().fold(MemoryFiles::new(), |all, (path, text)| all.with(path, text)))
}

pub fn start(options: Options) -> Evaluation {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(3).unwrap());
    ENGINE.evaluate(options)
}

pub async fn plan(options: Options) -> Plan {
    start(options).plan().await.unwrap()
}

pub async fn clean_plan(options: Options) -> Plan {
    let plan = plan(options).await;
    assert_eq!(plan.diagnostics(), []);
    plan
}

pub fn address(text: &str) -> ResourceAddress {
    text.parse().unwrap()
}

pub fn texts(items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

pub fn sorted(items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    let mut texts = texts(items);
    texts.sort();
    texts
}

#[track_caller]
pub fn only(diagnostics: &[Diagnostic]) -> &Diagnostic {
    let [diagnostic] = diagnostics else { panic!("expected one diagnostic: {diagnostics:#?}") };
    diagnostic
}

/// For what gives no signal of its own. The deadline only turns a hang into a failure.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds().await {
        assert!(Instant::now() < deadline, "it never came true");
        std::thread::yield_now();
        tokio::task::yield_now().await;
    }
}

/// The configuration, with the instance's address as its `id`.
pub fn created(request: &Request) -> Response {
    request.config().with("id", request.address().to_string()).into()
}

pub struct FnGlue<F>(pub F);

impl<F, R> Glue for FnGlue<F>
where
    F: Fn(Request) -> R + Send + Sync + 'static,
    R: Future<Output = Result<Response, HostError>> + Send,
{
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        self.0(request).await
    }
}

/// Creates each instance at once, and keeps the requests.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Vec<Request>>>);

impl Recorder {
    pub fn addresses(&self) -> Vec<String> {
        sorted(self.0.lock().unwrap().iter().map(Request::address))
    }

    pub fn request(&self, wanted: &str) -> Request {
        let requests = self.0.lock().unwrap();
        requests.iter().find(|request| *request.address() == address(wanted)).expect(wanted).clone()
    }
}

impl Glue for Recorder {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        self.0.lock().unwrap().push(request.clone());
        Ok(created(&request))
    }
}

/// Holds each call until the test answers it.
pub struct Gate {
    calls: mpsc::UnboundedSender<Call>,
    finishes: mpsc::UnboundedSender<()>,
}

pub struct Calls {
    arriving: mpsc::UnboundedReceiver<Call>,
    passed_over: Vec<Call>,
    finishes: mpsc::UnboundedReceiver<()>,
}

pub struct Call {
    pub request: Request,
    reply: oneshot::Sender<Response>,
}

pub fn gate() -> (Gate, Calls) {
    let ((calls, arriving), (finishes, finished)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    (Gate { calls, finishes }, Calls { arriving, passed_over: Vec::new(), finishes: finished })
}

impl Glue for Gate {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        let (reply, response) = oneshot::channel();
        self.calls.send(Call { request, reply }).map_err(|_| "the test is over")?;
        Ok(response.await?)
    }

    async fn finish(&self) -> Vec<Diagnostic> {
        _ = self.finishes.send(());
        Vec::new()
    }
}

impl Calls {
    pub async fn next(&mut self) -> Call {
        match self.passed_over.pop() {
            Some(call) => call,
            None => self.arriving.recv().await.unwrap(),
        }
    }

    pub async fn of(&mut self, wanted: &str) -> Call {
        loop {
            if let Some(at) = self.passed_over.iter().position(|it| *it.request.address() == address(wanted))
            {
                return self.passed_over.remove(at);
            }
            self.passed_over.push(self.arriving.recv().await.unwrap());
        }
    }

    /// The calls that have arrived and that the test has not taken.
    pub fn untaken(&mut self) -> Vec<String> {
        self.passed_over.extend(std::iter::from_fn(|| self.arriving.try_recv().ok()));
        sorted(self.passed_over.iter().map(|call| call.request.address()))
    }

    /// Waits for the last call. It is false if the engine drops the gate without making one more.
    pub async fn finish(&mut self) -> bool {
        self.finishes.recv().await.is_some()
    }

    pub fn has_finished(&self) -> bool {
        !self.finishes.is_empty()
    }
}

impl Call {
    pub fn create(self) {
        self.reply.send(created(&self.request)).unwrap();
    }

    pub fn answer(self, attribute: &str, value: impl Into<Value>) {
        self.reply.send(self.request.config().with(attribute, value).into()).unwrap();
    }

    pub fn is_dropped(&self) -> bool {
        self.reply.is_closed()
    }
}
