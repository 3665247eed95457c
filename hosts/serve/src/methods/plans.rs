//! Whole plans: of an evaluation that the host holds, or in one round trip.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::FutureExt;
use nigari_api::{Evaluation, Pending};
use schemars::JsonSchema;
use serde::Deserialize;

use super::evaluations::Held;
use super::{Answer, once_answered};
use crate::options::{Inputs, Options, Prepared};
use crate::rpc::{Fault, Kind};
use crate::server::Server;
use crate::wire::{Part, Plan};

question!(PlanQuestion {
    /// The parts beside the diagnostics, outputs, checks and counts. By default, `resources`.
    include: Option<Vec<Part>>,
});

fn ask(evaluation: &Evaluation, parts: &[Part]) -> Pending<nigari_api::Plan> {
    if parts.contains(&Part::Needs) { evaluation.plan_with_needs() } else { evaluation.plan() }
}

fn or_default(parts: Option<Vec<Part>>) -> Vec<Part> {
    parts.unwrap_or_else(|| vec![Part::Resources])
}

pub fn plan(server: &Arc<Server>, question: PlanQuestion) -> Answer<Plan> {
    let (evaluation, parts) = (question.asking(server)?, or_default(question.include));
    let held = server.evaluations.get(&question.evaluation)?;
    once_answered(ask(&evaluation, &parts), move |plan| {
        _ = held.plan.set(plan.clone());
        Plan::new(&plan, &parts)
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanOnce {
    /// A name for the evaluation while it runs. It is needed only with callbacks.
    evaluation: Option<String>,
    options: Options,
    /// The parts beside the diagnostics, outputs, checks and counts. By default, `resources`.
    include: Option<Vec<Part>>,
}

pub fn plan_once(server: &Arc<Server>, PlanOnce { evaluation, options, include }: PlanOnce) -> Answer<Plan> {
    let (server, parts, calls_back) = (server.clone(), or_default(include), options.calls_back());
    let name = name_for(evaluation, calls_back)?;
    let prepared = Inputs::read(options, &server, &name)?.prepare()?;
    let work = async move {
        let _place = place(&server, calls_back).await;
        let brief = Brief::start(&server, name, prepared)?;
        let plan = ask(&brief.held.evaluation, &parts).await?;
        brief.end().await;
        server.outbox.room().await;
        Ok(Plan::new(&plan, &parts))
    };
    Ok(work.boxed())
}

pub fn name_for(chosen: Option<String>, calls_back: bool) -> Result<String, Fault> {
    static UNNAMED: AtomicU64 = AtomicU64::new(0);
    match chosen {
        Some(name) => Ok(name),
        None if calls_back => {
            Err(Kind::InvalidParams.because("With callbacks, `evaluation` must give a name."))
        }
        None => Ok(format!("(unnamed {})", UNNAMED.fetch_add(1, Relaxed))),
    }
}

/// Work that calls back takes no place, since the host may be waiting for other work that needs one.
pub async fn place(server: &Server, calls_back: bool) -> Option<tokio::sync::SemaphorePermit<'_>> {
    if calls_back { None } else { server.jobs.acquire().await.ok() }
}

/// An evaluation that lasts as long as one request, however that ends.
pub struct Brief<'a> {
    pub held: Arc<Held>,
    server: &'a Server,
    name: String,
}

impl<'a> Brief<'a> {
    pub fn start(server: &'a Server, name: String, prepared: Prepared) -> Result<Brief<'a>, Fault> {
        Ok(Brief { held: server.evaluations.start(server, &name, prepared)?, server, name })
    }

    pub async fn end(self) {
        if let Some(stopped) = self.release() {
            stopped.await;
        }
    }

    /// The host may have released it, and given its name to another.
    fn release(&self) -> Option<impl Future<Output = ()> + use<>> {
        let evaluations = &self.server.evaluations;
        let is_own = evaluations.get(&self.name).is_ok_and(|held| Arc::ptr_eq(&held, &self.held));
        is_own.then(|| evaluations.release(&self.name).ok())?
    }
}

impl Drop for Brief<'_> {
    fn drop(&mut self) {
        self.release();
    }
}
