//! The one actor of an evaluation that finds its cycles and knows when it is over.

mod breaking;
mod conclusion;
mod cycles;
pub mod survey;
mod walk;

use std::sync::Arc;
use std::time::Instant;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, WrapFuture};
use nigari_host::{Diagnostic, Plan};
use tokio::sync::oneshot;

pub use self::conclusion::abandoned;
use self::walk::Cycle;
use crate::protocol::{Asker, Letter, Question};
use crate::run::Run;

/// While the host is busy, scans take at most a tenth of the time.
const PAUSE_PER_SCAN: u32 = 9;

pub enum Report {
    /// No actor has a letter, though calls to the host may be pending.
    Idle,
    /// Check everything, and send the plan.
    WantsPlan(oneshot::Sender<Plan>),
    /// Send the diagnostics that there are so far.
    WantsDiagnostics(oneshot::Sender<Vec<Diagnostic>>),
}

impl Message for Report {
    type Result = ();
}

pub struct Supervisor {
    run: Arc<Run>,
    cycles: Vec<Arc<Cycle>>,
    /// Requests have begun to wait since the last scan, or it left a cycle that waits for something else.
    needs_scan: bool,
    next_scan: Instant,
    has_timer: bool,
    wanting_plan: Vec<oneshot::Sender<Plan>>,
    plan: Option<Plan>,
}

impl Supervisor {
    pub fn new(run: Arc<Run>) -> Supervisor {
        let (cycles, wanting_plan, next_scan) = (Vec::new(), Vec::new(), Instant::now());
        Supervisor { run, cycles, needs_scan: false, next_scan, has_timer: false, wanting_plan, plan: None }
    }

    fn review(&mut self, context: &mut Context<Supervisor>) {
        // In this order: a thread notes its new waits before it falls still.
        let is_still = self.run.is_still();
        self.needs_scan |= self.run.take_new_waits();
        let pause = self.next_scan.saturating_duration_since(Instant::now());
        match (self.needs_scan, is_still) {
            (true, false) if !pause.is_zero() => {
                if !std::mem::replace(&mut self.has_timer, true) {
                    context.run_later(pause, |supervisor, context| {
                        supervisor.has_timer = false;
                        supervisor.review(context);
                    });
                }
            }
            (true, _) => self.scan(context),
            (false, true) if !self.wanting_plan.is_empty() => self.conclude(context),
            (false, _) => {}
        }
    }

    fn scan(&mut self, context: &mut Context<Supervisor>) {
        let started = Instant::now();
        context.wait(breaking::break_cycles(self.run.clone()).into_actor(self).map(
            move |found, supervisor, context| {
                let Some((cycles, has_blocked)) = found else { return };
                supervisor.cycles.extend(cycles.into_iter().map(Arc::new));
                supervisor.next_scan = Instant::now() + started.elapsed() * PAUSE_PER_SCAN;
                supervisor.needs_scan = has_blocked;
                if !has_blocked {
                    context.notify(Report::Idle);
                }
            },
        ));
    }

    fn conclude(&mut self, context: &mut Context<Supervisor>) {
        let plan = conclusion::plan(self.run.clone(), self.cycles.clone());
        context.wait(plan.into_actor(self).map(|plan, supervisor, _| {
            supervisor.plan = plan;
            supervisor.send_plan();
        }));
    }

    fn send_plan(&mut self) {
        for (sender, plan) in self.wanting_plan.drain(..).zip(self.plan.iter().cycle()) {
            _ = sender.send(plan.clone());
        }
    }
}

impl Actor for Supervisor {
    type Context = Context<Supervisor>;
}

impl Handler<Report> for Supervisor {
    type Result = ();

    fn handle(&mut self, report: Report, context: &mut Context<Supervisor>) {
        match report {
            Report::Idle => self.review(context),
            Report::WantsPlan(sender) => {
                self.wanting_plan.push(sender);
                if self.plan.is_some() {
                    self.send_plan();
                } else if self.wanting_plan.len() == 1 {
                    let root = self.run.loaded().root.id();
                    self.run
                        .post(root.thread, vec![(root.key, Letter::Ask(Question::Instances, Asker::Check))]);
                }
            }
            Report::WantsDiagnostics(sender) => {
                let found = conclusion::so_far(self.run.clone(), self.cycles.clone());
                actix::spawn(async move { found.await.map(|diagnostics| sender.send(diagnostics)) });
            }
        }
    }
}
