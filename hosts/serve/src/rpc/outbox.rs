//! What is yet to be written.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, PoisonError};

use tokio::sync::Notify;

use crate::lock;

const ROOM: usize = 1 << 20;

/// Messages on their way to the thread that writes them, several at a time.
///
/// A message is turned into bytes only when there is room, so a host that reads slowly costs [`ROOM`] and one
/// message, and as much again in the writer's hands.
#[derive(Default)]
pub struct Outbox {
    state: Mutex<State>,
    filled: Condvar,
    emptied: Notify,
    /// Keeps those who wait for room in line, so that only the first is woken.
    line: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    is_writer_idle: bool,
    is_closed: bool,
}

impl Outbox {
    pub async fn room(&self) {
        let _first = self.line.lock().await;
        while self.is_full() {
            self.emptied.notified().await;
        }
    }

    pub fn is_full(&self) -> bool {
        lock(&self.state).bytes.len() >= ROOM
    }

    /// Adds a message, room or not.
    pub fn push(&self, body: &[u8]) {
        let mut state = lock(&self.state);
        if !state.is_closed {
            _ = write!(state.bytes, "Content-Length: {}\r\n\r\n", body.len());
            state.bytes.extend_from_slice(body);
        }
        if std::mem::take(&mut state.is_writer_idle) {
            drop(state);
            self.filled.notify_one();
        }
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.filled.notify_one();
    }

    /// Writes until the outbox is closed and empty, or `output` fails.
    pub fn drain_into(&self, mut output: impl Write) -> io::Result<()> {
        let is_idle = |state: &mut State| {
            state.is_writer_idle = state.bytes.is_empty() && !state.is_closed;
            state.is_writer_idle
        };
        loop {
            let state = self.filled.wait_while(lock(&self.state), is_idle);
            let bytes = std::mem::take(&mut state.unwrap_or_else(PoisonError::into_inner).bytes);
            self.emptied.notify_one();
            if bytes.is_empty() {
                return Ok(());
            }
            if let Err(error) = output.write_all(&bytes).and_then(|()| output.flush()) {
                *lock(&self.state) = State { is_closed: true, ..State::default() };
                self.emptied.notify_one();
                return Err(error);
            }
        }
    }
}
