//! Messages in and out, each way on a thread of its own.

use std::io::{self, BufRead, Write};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{MessageType, ShowMessageParams, notification};
use nigari_serve::Frames;
use serde_json::{Value as Json, json};

/// So many messages wait before the editor is made to.
const BACKLOG: usize = 64;

/// `None` for what is no message. Its text is not kept, since it may hold a buffer's.
pub type Inbox = tokio::sync::mpsc::Receiver<Option<Message>>;

pub fn read_from(input: impl BufRead + Send + 'static) -> io::Result<Inbox> {
    let (sender, inbox) = tokio::sync::mpsc::channel(BACKLOG);
    let mut messages = Frames::new(input).map(|frame| serde_json::from_slice(&frame.ok()?).ok());
    thread::Builder::new().spawn(move || messages.all(|message| sender.blocking_send(message).is_ok()))?;
    Ok(inbox)
}

/// Sending never waits. What an editor that has left is sent is dropped.
#[derive(Clone)]
pub struct Outbox(mpsc::Sender<Option<Json>>);

pub fn write_to(mut output: impl Write + Send + 'static) -> io::Result<(Outbox, JoinHandle<io::Result<()>>)> {
    let (sender, messages) = mpsc::channel::<Option<Json>>();
    let write = move |mut message: Json| {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        output.flush()
    };
    let writer =
        thread::Builder::new().spawn(move || messages.iter().map_while(|it| it).try_for_each(write))?;
    Ok((Outbox(sender), writer))
}

impl Outbox {
    fn send(&self, message: impl Into<Message>) {
        _ = self.0.send(Some(json!(message.into())));
    }

    pub fn answer(&self, id: RequestId, result: Json) {
        self.send(Response::new_ok(id, result));
    }

    pub fn refuse(&self, id: RequestId, code: ErrorCode, message: &str) {
        self.send(Response::new_err(id, code as i32, message.into()));
    }

    pub fn refuse_unreadable(&self) {
        let error = json!({"code": ErrorCode::ParseError as i32, "message": "This is no JSON-RPC message."});
        _ = self.0.send(Some(json!({"id": null, "error": error})));
    }

    pub fn notify<N: notification::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    pub fn request<R: lsp_types::request::Request>(&self, id: String, params: R::Params) {
        self.send(Request::new(id.into(), R::METHOD.into(), params));
    }

    pub fn warn(&self, text: &str) {
        let message = format!("nigari: {}", nigari_text::Plain(text));
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
    }

    /// The writer ends after all that has been sent.
    pub fn close(&self) {
        _ = self.0.send(None);
    }
}
