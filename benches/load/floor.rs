//! What actix alone costs: the least that an actor for each node can take.

use std::time::{Duration, Instant};

use actix::{Actor, Addr, Context, Handler, Message, System};
use tokio::sync::oneshot;

struct Holder(usize);

struct Adder {
    missing: usize,
    sum: usize,
    result: Option<oneshot::Sender<usize>>,
}

struct Ask(Addr<Adder>);

struct Answer(usize);

impl Message for Ask {
    type Result = ();
}

impl Message for Answer {
    type Result = ();
}

impl Actor for Holder {
    type Context = Context<Holder>;
}

impl Actor for Adder {
    type Context = Context<Adder>;
}

impl Handler<Ask> for Holder {
    type Result = ();

    fn handle(&mut self, Ask(asker): Ask, _: &mut Context<Holder>) {
        asker.do_send(Answer(self.0));
    }
}

impl Handler<Answer> for Adder {
    type Result = ();

    fn handle(&mut self, Answer(value): Answer, _: &mut Context<Adder>) {
        (self.missing, self.sum) = (self.missing - 1, self.sum + value);
        if self.missing == 0 {
            self.result.take().unwrap().send(self.sum).unwrap();
        }
    }
}

/// Spawns the actors on one thread, asks each once, takes its answer, and stops them all.
pub fn one_request_each(actors: usize) -> Duration {
    let started = Instant::now();
    let sum = System::new().block_on(async {
        let (sender, receiver) = oneshot::channel();
        let adder = Adder { missing: actors, sum: 0, result: Some(sender) }.start();
        let holders: Vec<_> = (0..actors).map(|value| Holder(value).start()).collect();
        holders.iter().for_each(|holder| holder.do_send(Ask(adder.clone())));
        receiver.await.unwrap()
    });
    assert_eq!(sum, actors * (actors - 1) / 2);
    started.elapsed()
}
