//! Runs a program to its end, unless it falls silent.

use std::io::{self, ErrorKind, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

/// Of each stream, the end is kept.
const MOST_KEPT: usize = 64 << 10;

pub(crate) struct Ended {
    pub has_succeeded: bool,
    pub output: String,
    pub errors: String,
}

/// The error is [`ErrorKind::TimedOut`] if it wrote nothing for as long as `patience`, or outlasted `longest`.
pub(crate) fn run(command: &mut Command, patience: Duration, longest: Duration) -> io::Result<Ended> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (sender, pieces) = mpsc::sync_channel(16);
    let (started, mut streams) = (Instant::now(), [Vec::new(), Vec::new()]);
    let relays = relay(0, child.stdout.take(), sender.clone()).and(relay(1, child.stderr.take(), sender));
    let status = relays.and_then(|()| {
        let mut last_heard = started;
        loop {
            match pieces.recv_timeout(patience / 32) {
                Ok((stream, piece)) => {
                    let kept: &mut Vec<u8> = &mut streams[stream];
                    kept.extend(piece);
                    kept.drain(..kept.len().saturating_sub(MOST_KEPT));
                    last_heard = Instant::now();
                }
                // A connection that ssh keeps open for later may hold the pipes after the program has ended.
                Err(quiet) => match child.try_wait()? {
                    Some(status) => return Ok(status),
                    None if quiet == RecvTimeoutError::Disconnected => {
                        thread::sleep(Duration::from_millis(1))
                    }
                    None => {}
                },
            }
            if last_heard.elapsed() > patience || started.elapsed() > longest {
                return Err(ErrorKind::TimedOut.into());
            }
        }
    });
    if status.is_err() {
        _ = child.kill().and_then(|()| child.wait());
    }
    let has_succeeded = status?.success();
    // What it wrote just before its end may still be on the way.
    while let Ok((stream, piece)) = pieces.recv_timeout(patience / 32)
        && streams[stream].len() <= 2 * MOST_KEPT
    {
        streams[stream].extend(piece);
    }
    let [output, errors] = streams.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Ended { has_succeeded, output, errors })
}

fn relay(
    stream: usize,
    pipe: Option<impl Read + Send + 'static>,
    to: SyncSender<(usize, Vec<u8>)>,
) -> io::Result<()> {
    let (mut pipe, mut buffer) = (pipe.ok_or(ErrorKind::BrokenPipe)?, [0; 4096]);
    let work = move || {
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && to.send((stream, buffer[..length].into())).is_ok()
        {}
    };
    thread::Builder::new().name("nigari-git".into()).spawn(work).map(drop)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    const SHORT: Duration = Duration::from_millis(50);
    const LONG: Duration = Duration::from_secs(600);

    fn shell(script: &str, patience: Duration, longest: Duration) -> Result<Ended, ErrorKind> {
        run(Command::new("/bin/sh").args(["-c", script]), patience, longest).map_err(|error| error.kind())
    }

    #[test]
    fn both_streams_and_the_status_come_back() {
        let ended = shell("echo out; echo error >&2; exit 3", LONG, LONG).unwrap();
        assert_eq!((ended.has_succeeded, &*ended.output, &*ended.errors), (false, "out\n", "error\n"));
    }

    #[test]
    fn a_program_that_is_silent_or_endless_is_ended() {
        assert_eq!(shell("exec sleep 600", SHORT, LONG).err(), Some(ErrorKind::TimedOut));
        assert_eq!(shell("while :; do echo; done", LONG, SHORT).err(), Some(ErrorKind::TimedOut));
    }
}
