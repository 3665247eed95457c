//! Starts plugins, and sees to it that they all end.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStdout, Command};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::channel::Channel;
use super::child::Child;
use super::{Process, handshake};
use crate::lock;
use crate::protocol::{HealthRequest, Method};

const MAX_HANDSHAKE_BYTES: u64 = 16 << 10;

const ENVIRONMENT: [(&str, &str); 10] = [
    // Not a secret: it tells a plugin that it was not started by hand.
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"),
    ("PLUGIN_PROTOCOL_VERSIONS", "5,6"),
    ("PLUGIN_MIN_PORT", "10000"),
    ("PLUGIN_MAX_PORT", "25000"),
    // Unless told otherwise, a plugin logs everything and leaves the filtering to its client.
    ("TF_LOG_SDK", "off"),
    ("TF_LOG_SDK_PROTO", "off"),
    ("TF_LOG_SDK_FRAMEWORK", "off"),
    ("TF_LOG_SDK_HELPER_SCHEMA", "off"),
    ("TF_LOG_SDK_MUX", "off"),
    ("TF_LOG_PROVIDER", "off"),
];

pub struct Launcher {
    working_directory: Option<PathBuf>,
    start_timeout: Duration,
    permits: Arc<Semaphore>,
    children: Mutex<Children>,
}

#[derive(Default)]
struct Children {
    /// Each from the moment that it exists, so that one that hangs at its start can be ended too.
    started: Vec<Arc<Child>>,
    is_closed: bool,
}

impl Launcher {
    pub fn new(working_directory: Option<PathBuf>, parallelism: usize, start_timeout: Duration) -> Launcher {
        let permits = Arc::new(Semaphore::new(parallelism.clamp(1, Semaphore::MAX_PERMITS)));
        Launcher { working_directory, start_timeout, permits, children: Mutex::default() }
    }

    /// Starts a plugin and waits for its first answer, which is its schema if `asks_schema`.
    pub async fn start(
        &self,
        source: &str,
        program: &Path,
        asks_schema: bool,
    ) -> Result<(Process, Bytes), String> {
        let (child, stdout) = self.spawn(source, program)?;
        let started = async {
            let process = self.connect(&child, stdout).await?;
            if asks_schema {
                let schema = process.send(Method::GetSchema, Bytes::new()).await?;
                return Ok((process, schema));
            }
            let request = HealthRequest { service: "plugin".into() }.encode_to_vec().into();
            match process.channel.unary("/grpc.health.v1.Health/Check", request).await {
                Err(status) if process.channel.is_broken(&status) => Err(child.lost().await),
                _ => Ok((process, Bytes::new())),
            }
        };
        match timeout(self.start_timeout, started).await {
            Ok(outcome) => outcome,
            Err(_) => Err(child.condemn(&format!("did not start within {:?}", self.start_timeout)).await),
        }
    }

    /// Has every later start refused.
    pub fn close(&self) {
        lock(&self.children).is_closed = true;
    }

    pub async fn stop_all_but(&self, kept: &[Arc<Process>]) {
        let mut children = lock(&self.children).started.clone();
        children.retain(|child| !kept.iter().any(|process| Arc::ptr_eq(&process.child, child)));
        let stops: JoinSet<()> =
            children.iter().cloned().map(|child| async move { child.stop().await }).collect();
        stops.join_all().await;
        // They are listed until now, so that a second caller waits for them too.
        lock(&self.children).started.retain(|child| !children.iter().any(|it| Arc::ptr_eq(it, child)));
    }

    fn spawn(&self, source: &str, program: &Path) -> Result<(Arc<Child>, ChildStdout), String> {
        let name = source.rsplit('/').next().unwrap_or_default().to_uppercase().replace('-', "_");
        let mut command = Command::new(program);
        command.envs(ENVIRONMENT).env(format!("TF_LOG_PROVIDER_{name}"), "off");
        command.env_remove("PLUGIN_CLIENT_CERT").env_remove("PLUGIN_MULTIPLEX_GRPC");
        if let Some(directory) = self.working_directory.as_ref().filter(|it| !it.as_os_str().is_empty()) {
            command.current_dir(directory);
        }
        let mut children = lock(&self.children);
        if children.is_closed {
            return Err(format!("Provider {source} was not started, since the plugins have been shut down."));
        }
        let (child, stdout) = Child::spawn(source, command).map_err(|error| {
            format!("Provider {source} cannot be started from {}: {error}.", program.display())
        })?;
        let child = Arc::new(child);
        children.started.push(child.clone());
        Ok((child, stdout))
    }

    async fn connect(&self, child: &Arc<Child>, stdout: ChildStdout) -> Result<Process, String> {
        let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
        let Ok(1..) = (&mut stdout).take(MAX_HANDSHAKE_BYTES).read_until(b'\n', &mut line).await else {
            return Err(child.lost().await);
        };
        tokio::spawn(async move { tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await });
        let connected = async {
            let (version, address) = handshake::parse(&String::from_utf8_lossy(&line))?;
            let channel =
                Channel::connect(&address).await.map_err(|error| format!("cannot be reached: {error}"))?;
            child.connected(&channel);
            Ok::<_, String>(Process {
                child: child.clone(),
                channel,
                version,
                permits: self.permits.clone(),
                replies: Mutex::default(),
                has_erred: false.into(),
            })
        };
        match connected.await {
            Ok(process) => Ok(process),
            Err(what) => Err(child.condemn(&what).await),
        }
    }
}
