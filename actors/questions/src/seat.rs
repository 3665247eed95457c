//! The limit on how many `Glue` calls run at once.

use std::sync::{Arc, Mutex};

use nigari_runtime::lock;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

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
    pub fn among(places: Arc<Semaphore>) -> Seat {
        Seat { places, state: Mutex::default() }
    }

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
