//! One running plugin.

mod channel;
mod child;
mod handshake;
mod launcher;
mod tail;
mod watchdog;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use nigari_model::Secrets;
use prost::Message;
use sha2::{Digest, Sha256};
use tokio::sync::{OnceCell, Semaphore};

pub use launcher::Launcher;

use crate::lock;
use crate::protocol::{Method, Version};
use channel::Channel;
use child::Child;

pub struct Process {
    child: Arc<Child>,
    channel: Channel,
    version: Version,
    /// One permit for each call in flight, shared by all processes.
    permits: Arc<Semaphore>,
    /// Of the calls that are made once, by a digest of the request.
    replies: Mutex<HashMap<[u8; 32], Arc<OnceCell<Reply>>>>,
    has_erred: AtomicBool,
}

type Reply = Result<Bytes, Failure>;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The process is of no more use. Every call gets the same text, so that they make one diagnostic.
    Fault(String),
    /// This call alone failed.
    Refused(String),
}

impl From<Failure> for String {
    fn from(failure: Failure) -> String {
        let (Failure::Fault(text) | Failure::Refused(text)) = failure;
        text
    }
}

impl Process {
    pub fn version(&self) -> Version {
        self.version
    }

    /// Whether we have ended it.
    pub fn is_stopped(&self) -> bool {
        self.child.is_stopped()
    }

    pub fn note_error(&self) {
        self.has_erred.store(true, Relaxed);
    }

    /// Whether it may serve another evaluation. An error may come of what it read when it was configured, such as
    /// credentials that have expired since.
    pub fn is_sound(&self) -> bool {
        !(self.is_stopped() || self.child.is_lost() || self.has_erred.load(Relaxed))
    }

    /// Notes values that are about to be sent, so that they are hidden if it prints them.
    pub fn entrust(&self, secrets: &Secrets) {
        self.child.entrust(secrets);
    }

    pub async fn call<R: Message + Default>(
        &self,
        method: Method,
        request: impl Message,
    ) -> Result<R, Failure> {
        let response = self.send_in_turn(method, request.encode_to_vec()).await?;
        R::decode(response).map_err(|error| self.refused(method, &error.to_string()))
    }

    /// For a call whose answer depends on the request alone. Each use of a module repeats most of its validations.
    pub async fn call_once<R: Message + Default>(
        &self,
        method: Method,
        request: impl Message,
    ) -> Result<R, Failure> {
        let request = request.encode_to_vec();
        let digest = Sha256::new_with_prefix([method as u8]).chain_update(&request).finalize();
        let reply = lock(&self.replies).entry(digest.into()).or_default().clone();
        // A copy, since the reply is a slice of a far larger buffer.
        let ask = async || self.send_in_turn(method, request).await.map(|it| Bytes::copy_from_slice(&it));
        let response = reply.get_or_init(ask).await.clone()?;
        R::decode(response).map_err(|error| self.refused(method, &error.to_string()))
    }

    async fn send_in_turn(&self, method: Method, request: Vec<u8>) -> Reply {
        let _permit = self.permits.acquire().await;
        self.send(method, request.into()).await
    }

    /// Makes a call that does not wait for its turn.
    pub async fn send(&self, method: Method, request: Bytes) -> Result<Bytes, Failure> {
        tracing::trace!(provider = self.child.source(), ?method, "calling");
        match self.channel.unary(self.version.path(method), request).await {
            Ok(response) => Ok(response),
            Err(status) if self.channel.is_broken(&status) => Err(Failure::Fault(self.child.lost().await)),
            Err(status) => Err(self.refused(method, status.message())),
        }
    }

    fn refused(&self, method: Method, reason: &str) -> Failure {
        let name = self.version.path(method).rsplit('/').next().unwrap_or_default();
        Failure::Refused(format!("Provider {} failed a call of {name}: {reason}", self.child.source()))
    }
}
