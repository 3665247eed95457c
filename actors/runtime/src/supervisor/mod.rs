//! The one actor of a run that finds its cycles and knows when it has settled.

mod breaking;
mod cycles;
mod survey;

use std::sync::Arc;
use std::time::Instant;

use actix::{Actor, ActorFutureExt, AsyncContext, Context, Handler, Message, WrapFuture};
use tokio::sync::oneshot;

pub use self::cycles::{Cycle, Edge};
pub(crate) use self::survey::open_requests;
pub use self::survey::{OpenRequest, Wait};
use crate::{Program, Run};

/// While calls are pending, scans take at most a tenth of the time.
const PAUSE_PER_SCAN: u32 = 9;

pub(crate) enum Report {
    /// No actor has a letter, though calls may be pending.
    Idle,
    /// Say when every request has its answer.
    AwaitsSettling(oneshot::Sender<()>),
}

impl Message for Report {
    type Result = ();
}

/// It hears nothing of single waits. It scans them all when the actors fall idle, which is rare.
pub(crate) struct Supervisor<P: Program> {
    run: Arc<Run<P>>,
    /// Requests have begun to wait since the last scan, or it left a cycle that waits for something else.
    needs_scan: bool,
    next_scan: Instant,
    has_timer: bool,
    awaiting: Vec<oneshot::Sender<()>>,
}

impl<P: Program> Supervisor<P> {
    pub fn new(run: Arc<Run<P>>) -> Supervisor<P> {
        Supervisor {
            run,
            needs_scan: false,
            next_scan: Instant::now(),
            has_timer: false,
            awaiting: Vec::new(),
        }
    }

    fn review(&mut self, context: &mut Context<Self>) {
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
            (false, true) => self.awaiting.drain(..).for_each(|sender| _ = sender.send(())),
            (false, false) => {}
        }
    }

    fn scan(&mut self, context: &mut Context<Self>) {
        let started = Instant::now();
        let scan = breaking::break_cycles(self.run.clone()).into_actor(self);
        context.wait(scan.map(move |has_blocked, supervisor, context| {
            let Some(has_blocked) = has_blocked else { return };
            supervisor.next_scan = Instant::now() + started.elapsed() * PAUSE_PER_SCAN;
            supervisor.needs_scan = has_blocked;
            if !has_blocked {
                context.notify(Report::Idle);
            }
        }));
    }
}

impl<P: Program> Actor for Supervisor<P> {
    type Context = Context<Self>;
}

impl<P: Program> Handler<Report> for Supervisor<P> {
    type Result = ();

    fn handle(&mut self, report: Report, context: &mut Context<Self>) {
        if let Report::AwaitsSettling(sender) = report {
            self.awaiting.push(sender);
        }
        self.review(context);
    }
}
