//! The evaluations that the host holds, by the names that it gave them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::FutureExt;
use futures_util::future::join_all;
use nigari_api::{Evaluation, Plan};
use nigari_providers::Plugins;
use schemars::JsonSchema;
use serde::Deserialize;

use super::streams::Streams;
use super::workspaces::Live;
use super::{Answer, now};
use crate::lock;
use crate::options::{Inputs, Options, Prepared};
use crate::rpc::{CallId, Fault, Kind};
use crate::server::Server;

/// The host chooses the names, so it can ask at once, and knows whose a callback is before any response.
#[derive(Default)]
pub struct Evaluations(Mutex<HashMap<String, Arc<Held>>>);

pub struct Held {
    pub evaluation: Evaluation,
    pub streams: Streams,
    /// Once it has been answered, for an apply.
    pub plan: OnceLock<Plan>,
    /// The workspace whose latest update it is.
    pub live: Option<Arc<Mutex<Live>>>,
    plugins: Option<Plugins>,
}

impl Held {
    pub fn new(evaluation: Evaluation, plugins: Option<Plugins>, live: Option<Arc<Mutex<Live>>>) -> Held {
        Held { evaluation, streams: Streams::default(), plan: OnceLock::new(), live, plugins }
    }

    /// Cancels it now. The future ends when its plugins have.
    fn stop(&self) -> impl Future<Output = ()> + use<> {
        self.evaluation.cancel();
        let plugins = self.plugins.clone();
        async move {
            if let Some(plugins) = plugins {
                plugins.shut_down().await;
            }
        }
    }
}

impl Evaluations {
    pub fn start(&self, server: &Server, name: &str, prepared: Prepared) -> Result<Arc<Held>, Fault> {
        self.add(name, || Held::new(server.engine.evaluate(prepared.options), prepared.plugins, None))
    }

    pub fn add(&self, name: &str, start: impl FnOnce() -> Held) -> Result<Arc<Held>, Fault> {
        match lock(&self.0).entry(name.into()) {
            Entry::Vacant(entry) => Ok(entry.insert(Arc::new(start())).clone()),
            _ => Err(Kind::InvalidParams.because(format_args!("There is already an evaluation {name:?}."))),
        }
    }

    /// Stops the one that has had the name.
    pub fn replace(&self, name: String, held: Held) {
        let earlier = lock(&self.0).insert(name, Arc::new(held));
        _ = earlier.map(|earlier| tokio::spawn(earlier.stop()));
    }

    pub fn get(&self, name: &str) -> Result<Arc<Held>, Fault> {
        lock(&self.0).get(name).cloned().ok_or_else(|| unknown(name))
    }

    /// The handle through which a question counts as that of the callback that asks it.
    pub fn asking(&self, server: &Server, name: &str, call: Option<CallId>) -> Result<Evaluation, Fault> {
        let held = self.get(name)?;
        let refusal =
            || Kind::Cycle.because("Only `resolve` and `function` can ask their own evaluation questions.");
        match call.and_then(|call| server.calls.note(call)).filter(|occasion| *occasion.evaluation == *name) {
            Some(occasion) => occasion.asking.ok_or_else(refusal),
            None => Ok(held.evaluation.clone()),
        }
    }

    pub fn count(&self) -> usize {
        lock(&self.0).len()
    }

    pub fn release(&self, name: &str) -> Result<impl Future<Output = ()> + use<>, Fault> {
        let held = lock(&self.0).remove(name);
        // A task, so that the plugins stop though nobody waits for that.
        Ok(tokio::spawn(held.ok_or_else(|| unknown(name))?.stop()).map(drop))
    }

    pub fn release_all(&self) -> impl Future<Output = ()> + use<> {
        let all = std::mem::take(&mut *lock(&self.0));
        join_all(all.values().map(|held| held.stop()).collect::<Vec<_>>()).map(drop)
    }
}

fn unknown(name: &str) -> Fault {
    Kind::UnknownHandle.because(format_args!("There is no evaluation {name:?}. It may have been released."))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evaluate {
    /// A name for it, which no other has at the same time.
    pub evaluation: String,
    pub options: Options,
}

pub fn evaluate(server: &Arc<Server>, Evaluate { evaluation, options }: Evaluate) -> Answer<()> {
    server.evaluations.start(server, &evaluation, Inputs::read(options, server, &evaluation)?.prepare()?)?;
    now(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub evaluation: String,
    /// It makes no difference here.
    #[serde(rename = "call")]
    _call: Option<CallId>,
}

pub fn cancel(server: &Arc<Server>, named: Named) -> Answer<()> {
    server.evaluations.get(&named.evaluation)?.evaluation.cancel();
    now(())
}

pub fn release(server: &Arc<Server>, named: Named) -> Answer<()> {
    Ok(server.evaluations.release(&named.evaluation)?.map(Ok).boxed())
}
