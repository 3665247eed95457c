//! A long list, written by several threads and handed on in order.

use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use crate::writer::Json;

/// So many items are one thread's turn.
const PART: usize = 512;
/// How many pieces of text a thread may be ahead of the reader. This bounds the memory.
const AHEAD: usize = 16;
/// As much as a main thread has, since values are written by recursion.
const STACK_BYTES: usize = 8 << 20;

impl Json {
    /// Appends what `write` gives for each part of `0..count`. That text must depend on the range alone.
    pub fn in_parts(
        &mut self,
        count: usize,
        threads: usize,
        out: &mut dyn Write,
        write: impl Fn(Range<usize>, &mut Json, &mut dyn Write) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let threads = threads.min(count / PART);
        if threads < 2 {
            return write(0..count, self, out);
        }
        let parts = || (0..count).step_by(PART).map(|start| start..count.min(start + PART));
        let work = |turn: usize, mut pieces: Pieces| {
            let mut json = Json::default();
            parts().skip(turn).step_by(threads).try_for_each(|part| {
                write(part, &mut json, &mut pieces)?;
                json.drain(&mut pieces)?;
                pieces.send(None)
            })
        };
        thread::scope(|scope| {
            let start = |turn| {
                let (sender, receiver) = sync_channel(AHEAD);
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, move || work(turn, Pieces(sender))).ok().map(|_| receiver)
            };
            let workers: Vec<Option<Receiver<_>>> = (0..threads).map(start).collect();
            for (part, worker) in parts().zip(workers.iter().cycle()) {
                // A thread that cannot start leaves its turns to this one.
                let Some(pieces) = worker else {
                    write(part, self, out)?;
                    continue;
                };
                self.drain(out)?;
                while let Some(piece) = pieces.recv().map_err(io::Error::other)? {
                    out.write_all(&piece)?;
                }
            }
            Ok(())
        })
    }
}

/// Takes a thread's text to the one that hands it on. `None` ends a part.
struct Pieces(SyncSender<Option<Vec<u8>>>);

impl Pieces {
    fn send(&self, piece: Option<Vec<u8>>) -> io::Result<()> {
        self.0.send(piece).map_err(|_| ErrorKind::BrokenPipe.into())
    }
}

impl Write for Pieces {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.send(Some(text.to_vec())).map(|()| text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_that_leaves_stops_every_thread() {
        let write = |part: Range<usize>, json: &mut Json, out: &mut dyn Write| {
            part.into_iter().try_for_each(|number| json.integer(number).drain_if_full(out))
        };
        let error = Json::default().in_parts(usize::MAX / 2, 3, &mut &mut [0; 9000][..], write).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WriteZero);
    }
}
