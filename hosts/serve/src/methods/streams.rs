//! Items that arrive over time. The host asks for each batch, so none piles up on its way.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use nigari_api::{Error, Event};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Server, now};
use crate::lock;
use crate::rpc::{CallId, Kind};
use crate::wire::Instance;

const BATCH: usize = 256;

type Batches = BoxStream<'static, Vec<Result<Item, Error>>>;

/// The open streams of one evaluation.
#[derive(Default)]
pub struct Streams {
    open: Mutex<HashMap<u32, Arc<tokio::sync::Mutex<Batches>>>>,
    last: AtomicU32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StreamKind {
    Events,
    Modules,
    Resources,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Item {
    Module {
        address: String,
    },
    Resource {
        address: String,
    },
    /// A part of the configuration could not be read, so the listing may lack something.
    Incomplete {
        message: String,
    },
    Started {
        address: String,
    },
    Finished {
        instance: Box<Instance>,
    },
    Cycle {
        members: Vec<String>,
    },
}

question!(OpenStream { of: StreamKind });

pub fn open(server: &Arc<Server>, question: OpenStream) -> Answer<u32> {
    let evaluation = question.asking(server)?;
    let items = match question.of {
        StreamKind::Events => evaluation.events().filter_map(async |it| event(it).map(Ok)).boxed(),
        StreamKind::Modules => {
            evaluation.modules().map(|it| Ok(Item::Module { address: it?.address().to_string() })).boxed()
        }
        StreamKind::Resources => {
            evaluation.resources().map(|it| Ok(Item::Resource { address: it?.to_string() })).boxed()
        }
    };
    let streams = &server.evaluations.get(&question.evaluation)?.streams;
    let number = streams.last.fetch_add(1, Relaxed);
    lock(&streams.open).insert(number, Arc::new(items.ready_chunks(BATCH).boxed().into()));
    now(number)
}

fn event(event: Event) -> Option<Item> {
    match event {
        Event::Started(address) => Some(Item::Started { address: address.to_string() }),
        Event::Finished(instance) => {
            Some(Item::Finished { instance: Box::new(Instance::new(&instance, false)) })
        }
        Event::Cycle(members) => Some(Item::Cycle { members }),
        _ => None,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StreamQuestion {
    evaluation: String,
    stream: u32,
    /// It makes no difference here: a stream asks for whoever opened it.
    #[serde(rename = "call")]
    _call: Option<CallId>,
}

/// At least one item, or none at the end, which closes the stream.
pub fn next(
    server: &Arc<Server>,
    StreamQuestion { evaluation, stream, .. }: StreamQuestion,
) -> Answer<Vec<Item>> {
    let held = server.evaluations.get(&evaluation)?;
    let unknown =
        || Kind::UnknownHandle.because(format_args!("There is no stream {stream}. It may have ended."));
    let batches = lock(&held.streams.open).get(&stream).cloned().ok_or_else(unknown)?;
    let item = |item| match item {
        Err(Error::Incomplete(message)) => Ok(Item::Incomplete { message }),
        other => other.map_err(Into::into),
    };
    let batch = async move {
        let batch = batches.lock().await.next().await.unwrap_or_default();
        if batch.is_empty() {
            lock(&held.streams.open).remove(&stream);
        }
        batch.into_iter().map(item).collect()
    };
    Ok(batch.boxed())
}

pub fn close(server: &Arc<Server>, question: StreamQuestion) -> Answer<()> {
    lock(&server.evaluations.get(&question.evaluation)?.streams.open).remove(&question.stream);
    now(())
}
