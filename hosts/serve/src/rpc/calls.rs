//! Requests to the host, and their replies.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use lsp_server::RequestId;
use nigari_api::HostError;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::Outbox;
use super::message::request;
use crate::lock;

pub type CallId = i32;

/// The calls that the host has not answered, each with a note `N` of what it is about.
pub struct Calls<N> {
    outbox: Arc<Outbox>,
    state: Mutex<State<N>>,
}

struct State<N> {
    open: HashMap<RequestId, (oneshot::Sender<Result<String, String>>, N)>,
    last: CallId,
    is_closed: bool,
}

const GONE: &str = "the host has closed the connection";

impl<N: Clone> Calls<N> {
    pub fn new(outbox: Arc<Outbox>) -> Calls<N> {
        Calls { outbox, state: Mutex::new(State { open: HashMap::new(), last: 0, is_closed: false }) }
    }

    /// If the future is dropped before the reply, the host gets `$/cancelRequest`.
    pub async fn call<P: Serialize, R: DeserializeOwned>(
        &self,
        method: &str,
        note: N,
        params: impl FnOnce(CallId) -> P,
    ) -> Result<R, HostError> {
        self.outbox.room().await;
        let (sender, reply) = oneshot::channel();
        let id = self.open(sender, note).ok_or(GONE)?;
        let _open = Open(self, id);
        self.outbox.push(&request(Some(id.into()), method, &params(id))?);
        let result = reply.await.map_err(|_| GONE)??;
        // serde's own message would quote the part that does not fit, which may be a secret.
        let misfit = |error: serde_json::Error| {
            format!("the host's answer to `{method}` does not fit the protocol, near byte {}", error.column())
        };
        Ok(serde_json::from_str(&result).map_err(misfit)?)
    }

    fn open(&self, sender: oneshot::Sender<Result<String, String>>, note: N) -> Option<CallId> {
        let mut state = lock(&self.state);
        let id = state.last.checked_add(1).unwrap_or(1);
        (!state.is_closed).then(|| {
            state.last = id;
            state.open.insert(id.into(), (sender, note));
            id
        })
    }

    /// A reply to a call that has been cancelled is dropped.
    pub fn reply(&self, id: &RequestId, outcome: Result<&str, String>) {
        let call = lock(&self.state).open.remove(id);
        _ = call.map(|(sender, _)| sender.send(outcome.map(String::from)));
    }

    pub fn note(&self, id: CallId) -> Option<N> {
        lock(&self.state).open.get(&id.into()).map(|(_, note)| note.clone())
    }

    /// Fails every call, those to come too.
    pub fn close(&self) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.open.clear();
    }
}

struct Open<'a, N>(&'a Calls<N>, CallId);

impl<N> Drop for Open<'_, N> {
    fn drop(&mut self) {
        let Open(calls, id) = *self;
        let unanswered = lock(&calls.state).open.remove(&id.into());
        if unanswered.is_some()
            && let Ok(body) = request(None, "$/cancelRequest", &serde_json::json!({ "id": id }))
        {
            calls.outbox.push(&body);
        }
    }
}
