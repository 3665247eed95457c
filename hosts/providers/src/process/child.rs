//! A plugin as the operating system sees it: its output and its end.

use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use nigari_model::Secrets;
use prost::Message;
use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{ChildStdout, Command};
use tokio::sync::{OnceCell, watch};
use tokio::time::timeout;

use super::channel::Channel;
use super::tail::Tail;
use super::watchdog::Watchdog;
use crate::lock;
use crate::protocol::Printed;

/// How long a plugin that is on its way out may take.
const GRACE: Duration = Duration::from_secs(2);

/// A socket's path has at most 103 bytes on every Unix, and our folder and the plugin's name for it need 32.
const LONGEST_TEMPORARY_DIRECTORY: usize = 103 - 32;

/// Dropping it kills the process.
pub struct Child {
    source: String,
    process: tokio::sync::Mutex<tokio::process::Child>,
    channel: OnceLock<Channel>,
    tail: Arc<Mutex<Tail>>,
    /// Its sender is dropped when standard error has been read to the end.
    stderr_open: watch::Receiver<()>,
    secrets: Mutex<Secrets>,
    fault: OnceCell<String>,
    is_stopped: AtomicBool,
    /// Only our user can enter it, which is what guards the socket in place of TLS.
    socket_directory: Mutex<Option<TempDir>>,
    watchdog: Mutex<Option<Watchdog>>,
}

impl Child {
    pub fn spawn(source: &str, mut command: Command) -> io::Result<(Child, ChildStdout)> {
        let socket_directory = socket_directory(&mut command)?;
        command.env("PLUGIN_UNIX_SOCKET_DIR", socket_directory.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut watchdog = Watchdog::start(socket_directory.path())
            .inspect_err(|error| tracing::warn!(%error, "no shell can watch over the plugin"))
            .ok();
        let mut process = command.spawn()?;
        if let (Some(watchdog), Some(id)) = (&mut watchdog, process.id()) {
            watchdog.guard(id)?;
        }
        tracing::debug!(provider = source, id = process.id(), "started a plugin");
        let (stdout, stderr) =
            process.stdout.take().zip(process.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (tail, (open, stderr_open)) = (Arc::<Mutex<Tail>>::default(), watch::channel(()));
        tokio::spawn(keep_tail(stderr, tail.clone(), open));
        let child = Child {
            source: source.to_owned(),
            process: process.into(),
            channel: OnceLock::new(),
            tail,
            stderr_open,
            secrets: Mutex::default(),
            fault: OnceCell::new(),
            is_stopped: AtomicBool::new(false),
            socket_directory: Some(socket_directory).into(),
            watchdog: watchdog.into(),
        };
        Ok((child, stdout))
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub fn is_lost(&self) -> bool {
        self.fault.initialized()
    }

    pub fn entrust(&self, secrets: &Secrets) {
        lock(&self.secrets).add_all(secrets);
    }

    /// From its handshake on, a plugin sends what it prints down a stream, and blocks if nobody reads that.
    pub fn connected(&self, channel: &Channel) {
        let (channel, tail) = (self.channel.get_or_init(|| channel.clone()).clone(), self.tail.clone());
        tokio::spawn(async move {
            let Ok(mut stream) = channel.subscribe("/plugin.GRPCStdio/StreamStdio").await else { return };
            while let Ok(Some(message)) = stream.message().await {
                if let Ok(Printed { stream: Printed::STDERR, data }) = Printed::decode(message) {
                    lock(&tail).push(&data);
                }
            }
        });
    }

    /// Ends a process that has hung up on us, and says what became of it.
    pub async fn lost(&self) -> String {
        let report = async || match self.end(GRACE).await {
            Some(status) => self.report(&format!("stopped unexpectedly ({status})")).await,
            None => self.report("stopped answering").await,
        };
        self.fault.get_or_init(report).await.clone()
    }

    /// Ends a process that has done `what`, and says so.
    pub async fn condemn(&self, what: &str) -> String {
        self.end(Duration::ZERO).await;
        self.report(what).await
    }

    /// Asks the process to end, kills it if it does not, and waits for it.
    pub async fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        let Some(channel) = self.channel.get() else {
            self.end(Duration::ZERO).await;
            return;
        };
        // A plugin may well leave without an answer.
        let asked = async {
            _ = channel.unary("/plugin.GRPCController/Shutdown", Bytes::new()).await;
            std::future::pending().await
        };
        tokio::select! {
            () = asked => {}
            _ = self.end(GRACE) => {}
        }
    }

    /// Its status, if it ended by itself within `patience`.
    async fn end(&self, patience: Duration) -> Option<ExitStatus> {
        let mut process = self.process.lock().await;
        let status = timeout(patience, process.wait()).await.ok().and_then(Result::ok);
        if status.is_none() {
            _ = process.kill().await;
        }
        // Not left to `Drop`, which a program that is about to exit may never run.
        lock(&self.socket_directory).take();
        let watchdog = lock(&self.watchdog).take();
        if let Some(watchdog) = watchdog {
            watchdog.dismiss().await;
        }
        status
    }

    async fn report(&self, what: &str) -> String {
        // A process that the plugin started may hold the pipe open.
        _ = timeout(GRACE, self.stderr_open.clone().changed()).await;
        let (source, last_lines) = (&self.source, lock(&self.tail).last_lines());
        match lock(&self.secrets).hide_in(&last_lines).as_str() {
            "" => format!("Provider {source} {what}."),
            last_lines => format!("Provider {source} {what}. Its standard error ends with:\n\n{last_lines}"),
        }
    }
}

fn socket_directory(command: &mut Command) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("nigari");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let usual = std::path::absolute(Path::new(".").join(tempfile::env::temp_dir()))?;
    if cfg!(not(unix)) || usual.as_os_str().len() <= LONGEST_TEMPORARY_DIRECTORY {
        return builder.tempdir_in(usual);
    }
    let directory = builder.tempdir_in("/tmp")?;
    // An older plugin puts its socket there, whatever else it is told.
    command.env("TMPDIR", directory.path());
    Ok(directory)
}

async fn keep_tail(mut stderr: impl AsyncRead + Unpin, tail: Arc<Mutex<Tail>>, _open: watch::Sender<()>) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        lock(&tail).push(&buffer[..length]);
    }
}
