//! A `Glue` that notes each call, and whose cloud can change between updates.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use nigari::{Diagnostic, Glue, HostError, ObjectRequest, Request, ResourceMode, Response, Task, Value};

const FINISH: &str = "finish";

#[derive(Clone, Default)]
pub struct Recorder {
    calls: Arc<Mutex<Vec<String>>>,
    /// What each data source reads, and what a refresh finds.
    cloud: Arc<AtomicI64>,
}

impl Recorder {
    pub fn change_cloud(&self, to: i64) {
        self.cloud.store(to, Relaxed);
    }

    /// The calls of each evaluation that has finished since the last time, in their order.
    pub fn take(&self) -> Vec<Vec<String>> {
        let calls = std::mem::take(&mut *self.calls.lock().unwrap());
        assert_eq!(calls.last().map(String::as_str), Some(FINISH));
        calls[..calls.len() - 1].split(|call| call == FINISH).map(<[_]>::to_vec).collect()
    }

    fn note(&self, call: String) {
        self.calls.lock().unwrap().push(call);
    }
}

impl Glue for Recorder {
    async fn resolve(&self, request: Request) -> Result<Response, HostError> {
        let places = [request.location(), request.location_of(["input"]), request.provider().location()];
        let facts = (request.config(), request.waits_for_apply(), Vec::from_iter(request.requires()));
        self.note(format!("{} {facts:?} {places:?}", request.address()));
        Ok(match request.address().mode() {
            ResourceMode::Data if !request.waits_for_apply() => {
                request.config().with("read", self.cloud.load(Relaxed)).into()
            }
            _ => request.default_response(),
        })
    }

    async fn object(&self, request: ObjectRequest) -> Result<Response, HostError> {
        let places = [request.location(), request.provider().location()];
        self.note(format!("{} {:?} {places:?}", request.address(), request.task()));
        Ok(match (request.task(), self.cloud.load(Relaxed), request.object()) {
            (Task::Refresh, 1, Some(object)) => object.value().with("input", 7).into(),
            (Task::Refresh, 2, _) => Value::null().into(),
            _ => request.default_response(),
        })
    }

    async fn finish(&self) -> Vec<Diagnostic> {
        tokio::task::yield_now().await;
        self.note(FINISH.into());
        vec![Diagnostic::warning("Last words", "That was all.")]
    }
}
