//! The protocol's life cycle, the buffers, and the requests that are open.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use lsp_types::notification::{self as notifications, Notification as _};
use lsp_types::request::{self as requests, Request as _};
use lsp_types::{ConfigurationItem, ConfigurationParams, Uri};
use serde_json::{Value as Json, json};
use tokio::sync::watch;
use tokio::task::{self, AbortHandle, JoinError, JoinSet};

use crate::Host;
use crate::client::{Client, path_of};
use crate::features::{self, Question};
use crate::file::File;
use crate::project::{self, Inputs, Snapshots};
use crate::settings::{SECTION, Settings};
use crate::transport::{Inbox, Outbox};

/// `None` if the buffer has changed since the request.
type Reply = Option<Json>;

struct Server {
    client: Arc<Client>,
    inputs: watch::Sender<Inputs>,
    snapshots: Snapshots,
    tasks: JoinSet<Reply>,
    /// Each gets exactly one response, when its task ends.
    open: HashMap<task::Id, (RequestId, AbortHandle)>,
    /// The last request for the settings, and how many there have been.
    asked_for_settings: (Option<RequestId>, u64),
    is_shut_down: bool,
}

pub async fn run(host: Host, mut inbox: Inbox, outbox: Outbox) -> io::Result<bool> {
    let Some(params) = initialize(&mut inbox, &outbox).await else { return Ok(false) };
    let client = Arc::new(Client::new(&params.params, outbox.clone(), &host));
    let (encoding, version) = (client.encoding.0, env!("CARGO_PKG_VERSION"));
    let capabilities = json!({
        "positionEncoding": encoding,
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true},
        "hoverProvider": true,
        "inlayHintProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "completionProvider": {"triggerCharacters": [".", "\""]},
    });
    outbox.answer(
        params.id,
        json!({"capabilities": capabilities, "serverInfo": {"name": "nigari", "version": version}}),
    );
    let settings =
        Settings::read(&params.params["initializationOptions"][SECTION], &outbox).unwrap_or_default();
    let (inputs, changes) = watch::channel(Inputs { settings, ..Inputs::default() });
    let (snapshots, mut project) = project::start(host, client.clone(), changes);
    let (tasks, open, asked_for_settings) = Default::default();
    let mut server =
        Server { client, inputs, snapshots, tasks, open, asked_for_settings, is_shut_down: false };
    loop {
        tokio::select! {
            Some(ended) = server.tasks.join_next_with_id() => server.respond(ended),
            _ = &mut project => return Err(io::Error::other("the evaluation of the buffers has failed")),
            message = inbox.recv() => match message {
                None => break,
                Some(Some(Message::Notification(it))) if it.method == notifications::Exit::METHOD => break,
                Some(Some(message)) => server.receive(message),
                Some(None) => outbox.refuse_unreadable(),
            },
        }
    }
    project.abort();
    Ok(server.is_shut_down)
}

/// `None` if the editor leaves before it asks.
async fn initialize(inbox: &mut Inbox, outbox: &Outbox) -> Option<Request> {
    loop {
        match inbox.recv().await? {
            Some(Message::Request(request)) if request.method == requests::Initialize::METHOD => {
                return Some(request);
            }
            Some(Message::Request(request)) => outbox.refuse(
                request.id,
                ErrorCode::ServerNotInitialized,
                "The first request must be `initialize`.",
            ),
            Some(Message::Notification(it)) if it.method == notifications::Exit::METHOD => return None,
            Some(_) => {}
            None => outbox.refuse_unreadable(),
        }
    }
}

impl Server {
    fn receive(&mut self, message: Message) {
        match message {
            Message::Request(request) => self.request(request),
            Message::Notification(notification) if !self.is_shut_down => _ = self.notification(notification),
            Message::Response(response) if Some(&response.id) == self.asked_for_settings.0.as_ref() => {
                self.take_settings(&response.response_result.unwrap_or_default()[0])
            }
            _ => {}
        }
    }

    fn request(&mut self, Request { id, method, params }: Request) {
        let outbox = &self.client.outbox;
        if self.is_shut_down {
            return outbox.refuse(id, ErrorCode::InvalidRequest, "The server has been shut down.");
        }
        if method == requests::Initialize::METHOD {
            return outbox.refuse(id, ErrorCode::InvalidRequest, "The server is initialized already.");
        }
        if method == requests::Shutdown::METHOD {
            self.is_shut_down = true;
            self.tasks.abort_all();
            for (open, _) in std::mem::take(&mut self.open).into_values() {
                outbox.refuse(open, ErrorCode::RequestCanceled, "The server is shutting down.");
            }
            // With no buffers there is nothing to evaluate, and no plugin to keep.
            self.change(|inputs| inputs.buffers.clear());
            return outbox.answer(id, Json::Null);
        }
        let (uri, question) = match Question::read(&method, params) {
            Some(Ok(read)) => read,
            // The library's message may quote them.
            Some(Err(_)) => {
                return outbox.refuse(id, ErrorCode::InvalidParams, "The parameters do not fit the method.");
            }
            None => return outbox.refuse(id, ErrorCode::MethodNotFound, "nigari has no such method."),
        };
        let Some(file) = self.buffer(&uri) else { return outbox.answer(id, Json::Null) };
        let revision = self.inputs.borrow().revision;
        let task = self.tasks.spawn(features::answer(question, file, revision, self.snapshots.clone()));
        self.open.insert(task.id(), (id, task));
    }

    /// A link on the way to it may have changed since it was opened.
    fn buffer(&self, uri: &Uri) -> Option<Arc<File>> {
        let buffers = &self.inputs.borrow().buffers;
        buffers.values().find(|file| file.uri == *uri).or_else(|| buffers.get(&path_of(uri)?)).cloned()
    }

    fn respond(&mut self, ended: Result<(task::Id, Reply), JoinError>) {
        let task = ended.as_ref().map_or_else(JoinError::id, |(task, _)| *task);
        let (Some((id, _)), outbox) = (self.open.remove(&task), &self.client.outbox) else { return };
        match ended {
            Ok((_, Some(result))) => outbox.answer(id, result),
            Ok((_, None)) => outbox.refuse(id, ErrorCode::ContentModified, "The buffer has changed."),
            Err(error) if error.is_cancelled() => {
                outbox.refuse(id, ErrorCode::RequestCanceled, "It was cancelled.")
            }
            Err(_) => outbox.refuse(id, ErrorCode::InternalError, "This is a bug in nigari."),
        }
    }

    /// `None` if it cannot be used, which the protocol has no way to say.
    fn notification(&mut self, Notification { method, mut params }: Notification) -> Option<()> {
        let encoding = self.client.encoding.1;
        match method.as_str() {
            notifications::DidOpenTextDocument::METHOD => {
                let item = read::<notifications::DidOpenTextDocument>(params)?.text_document;
                let file = File::opened(path_of(&item.uri)?, item, encoding);
                let file = self.client.disk.admits(&file).then(|| Arc::new(file))?;
                self.change(|inputs| _ = inputs.buffers.insert(file.path.clone(), file));
            }
            notifications::DidChangeTextDocument::METHOD => {
                let params = read::<notifications::DidChangeTextDocument>(params)?;
                let before = self.buffer(&params.text_document.uri)?;
                let file =
                    Arc::new(before.changed(params.text_document.version, params.content_changes, encoding));
                self.change(|inputs| _ = inputs.buffers.insert(file.path.clone(), file));
            }
            notifications::DidCloseTextDocument::METHOD => {
                let uri = read::<notifications::DidCloseTextDocument>(params)?.text_document.uri;
                let file = self.buffer(&uri)?;
                self.change(|inputs| _ = inputs.buffers.remove(&file.path));
            }
            notifications::DidSaveTextDocument::METHOD | notifications::DidChangeWatchedFiles::METHOD => {
                self.change(|inputs| inputs.saves += 1)
            }
            notifications::DidChangeConfiguration::METHOD => match &params["settings"][SECTION] {
                Json::Null => self.ask_for_settings(),
                section => self.take_settings(section),
            },
            notifications::Initialized::METHOD => self.ask_for_settings(),
            notifications::Cancel::METHOD => {
                let cancelled: RequestId = serde_json::from_value(params.get_mut("id")?.take()).ok()?;
                self.open.values().find(|(id, _)| *id == cancelled)?.1.abort();
            }
            _ => {}
        }
        Some(())
    }

    fn ask_for_settings(&mut self) {
        if self.client.gives_settings {
            let count = self.asked_for_settings.1 + 1;
            let (id, item) = (
                format!("settings {count}"),
                ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) },
            );
            self.asked_for_settings = (Some(id.clone().into()), count);
            self.client
                .outbox
                .request::<requests::WorkspaceConfiguration>(id, ConfigurationParams { items: vec![item] });
        }
    }

    fn take_settings(&self, section: &Json) {
        if let Some(settings) = Settings::read(section, &self.client.outbox) {
            self.change(|inputs| inputs.settings = settings);
        }
    }

    fn change(&self, change: impl FnOnce(&mut Inputs)) {
        self.inputs.send_modify(|inputs| {
            change(inputs);
            inputs.revision += 1;
        });
    }
}

fn read<N: notifications::Notification>(params: Json) -> Option<N::Params> {
    serde_json::from_value(params).ok()
}
