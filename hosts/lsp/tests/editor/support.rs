//! An editor with a folder of its own. In a marked text, a bar stands for the cursor.

use std::collections::BTreeMap;
use std::io::{self, BufReader, PipeWriter, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use nigari_api::{Engine, Options};
use nigari_lsp::Host;
use nigari_serve::Frames;
use serde_json::{Value as Json, json};
use tempfile::TempDir;
use url::Url;

/// It only turns a hang into a failure.
const DEADLINE: Duration = Duration::from_secs(120);

pub struct Editor {
    _scratch: TempDir,
    pub top: PathBuf,
    input: PipeWriter,
    messages: mpsc::Receiver<Json>,
    server: JoinHandle<io::Result<bool>>,
    /// All that the server has sent.
    pub log: Vec<Json>,
    buffers: BTreeMap<String, (i32, String)>,
    requests: i32,
}

impl Editor {
    pub fn new(files: &[(&str, &str)]) -> Editor {
        Editor::uninitialized(files, |options| options).initialized(json!({}))
    }

    /// With these files on the disk, and the first of them open.
    pub fn editing(files: &[(&str, &str)]) -> Editor {
        let mut editor = Editor::new(files);
        editor.open(files[0].0);
        editor
    }

    pub fn uninitialized(files: &[(&str, &str)], adjust: fn(Options) -> Options) -> Editor {
        Editor::with_host(files, adjust, |host| host)
    }

    pub fn with_host(
        files: &[(&str, &str)],
        adjust: fn(Options) -> Options,
        finish: fn(Host) -> Host,
    ) -> Editor {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap().join("a [é] folder");
        std::fs::create_dir_all(top.join(".git")).unwrap();
        let ((from_editor, input), (output, to_editor)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let host = Host::new(Engine::with_threads(1).unwrap(), move |stack| {
            Ok(adjust(stack.apply_variables(Options::new(&stack.directory), &stack.directory)))
        });
        let server = thread::spawn(move || finish(host).serve(BufReader::new(from_editor), to_editor));
        let (sender, messages) = mpsc::channel();
        let mut frames = Frames::new(BufReader::new(output));
        thread::spawn(move || {
            frames.all(|body| sender.send(serde_json::from_slice(&body.unwrap()).unwrap()).is_ok())
        });
        let (log, buffers, requests) = Default::default();
        let editor = Editor { _scratch: scratch, top, input, messages, server, log, buffers, requests };
        files.iter().for_each(|(name, text)| editor.store(name, text));
        editor
    }

    pub fn initialized(mut self, mut capabilities: Json) -> Editor {
        if capabilities["textDocument"].is_null() {
            capabilities["textDocument"] = json!({"hover": {"contentFormat": ["plaintext"]}});
        }
        self.ask("initialize", json!({"rootUri": self.uri(""), "capabilities": capabilities}));
        self.notify("initialized", json!({}));
        self
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.top.join(name)).unwrap().as_str().replace('[', "%5B").replace(']', "%5D")
    }

    pub fn store(&self, name: &str, text: &str) {
        let path = self.top.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send_body(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn start(&mut self, method: &str, params: Json) -> i32 {
        self.requests += 1;
        self.send_body(
            &json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}).to_string(),
        );
        self.requests
    }

    /// Reads on until the log shows what is wanted.
    pub fn wait<T>(&mut self, find: impl Fn(&[Json]) -> Option<T>) -> T {
        loop {
            if let Some(found) = find(&self.log) {
                return found;
            }
            let next = self.messages.recv_timeout(DEADLINE);
            self.log.push(next.unwrap_or_else(|error| panic!("{error} after {}", json!(self.log))));
        }
    }

    pub fn response(&mut self, id: i32) -> Json {
        self.wait(|log| log.iter().rfind(|it| it["id"] == id).cloned())
    }

    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        let id = self.start(method, params);
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    pub fn error_of(&mut self, method: &str, params: Json) -> Json {
        let id = self.start(method, params);
        self.response(id)["error"]["code"].clone()
    }

    pub fn configure(&mut self, settings: Json) {
        self.notify("workspace/didChangeConfiguration", json!({"settings": {"nigari": settings}}));
    }

    pub fn open(&mut self, name: &str) {
        self.set(name, &std::fs::read_to_string(self.top.join(name)).unwrap());
    }

    /// Opens or replaces a buffer. The disk stays as it is.
    pub fn set(&mut self, name: &str, text: &str) {
        let (uri, version) = (self.uri(name), self.buffers.get(name).map_or(1, |(version, _)| version + 1));
        self.buffers.insert(name.into(), (version, text.into()));
        match version {
            1 => {
                let item = json!({"uri": uri, "languageId": "terraform", "version": 1, "text": text});
                self.notify("textDocument/didOpen", json!({"textDocument": item}))
            }
            _ => self.change(name, version, json!([{"text": text}])),
        }
    }

    pub fn change(&mut self, name: &str, version: i32, changes: Json) {
        self.buffers.get_mut(name).unwrap().0 = version;
        let document = json!({"uri": self.uri(name), "version": version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// The parameters for a place in a buffer, which a marked piece of its text finds.
    pub fn place(&self, name: &str, marked: &str) -> Json {
        let text = &self.buffers[name].1;
        let before = &text[..text.find(&marked.replace('|', "")).expect(marked) + marked.find('|').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        json!({"textDocument": {"uri": self.uri(name)}, "position": position, "context": {"includeDeclaration": false}})
    }

    pub fn hover(&mut self, name: &str, marked: &str) -> String {
        let hover = self.ask("textDocument/hover", self.place(name, marked));
        hover["contents"]["value"].as_str().unwrap_or("no hover").into()
    }

    /// Each with its line, from 1.
    pub fn hints(&mut self, name: &str) -> Vec<String> {
        let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 9999, "character": 0}});
        let hints = self
            .ask("textDocument/inlayHint", json!({"textDocument": {"uri": self.uri(name)}, "range": range}));
        each(&hints, |hint| format!("{} {}", line_of(&hint["position"]), hint["label"].as_str().unwrap()))
    }

    /// Each item's text and detail.
    pub fn complete(&mut self, name: &str, marked: &str) -> Vec<String> {
        let list = self.ask("textDocument/completion", self.place(name, marked));
        let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
        each(&list["items"], |item| {
            format!("{} {}", text(&item["textEdit"]["newText"]), text(&item["detail"])).trim().into()
        })
    }

    /// As `file:line:character`, with lines from 1.
    pub fn name_of(&self, location: &Json) -> String {
        let (name, start) = (
            location["uri"].as_str().unwrap().replace(&(self.uri("") + "/"), ""),
            &location["range"]["start"],
        );
        format!("{name}:{}:{}", line_of(start), start["character"])
    }

    /// Waits until the latest diagnostics of a file, in its latest version, have these codes.
    pub fn diagnostics(&mut self, name: &str, codes: &[&str]) -> Json {
        let (uri, version) = (self.uri(name), json!(self.buffers.get(name).map(|(version, _)| version)));
        self.wait(|log| {
            let latest = &log.iter().rfind(|it| it["params"]["uri"] == uri.as_str())?["params"];
            let found = each(&latest["diagnostics"], |it| it["code"].as_str().unwrap().into());
            (latest["version"] == version && found == codes).then(|| latest["diagnostics"].clone())
        })
    }

    pub fn warning(&mut self, containing: &str) {
        let is_it = |it: &Json| it["method"] == "window/showMessage" && it.to_string().contains(containing);
        self.wait(|log| log.iter().any(is_it).then_some(()));
    }

    /// Closes the server's input, and tells whether it had been shut down.
    pub fn leave(self) -> bool {
        drop(self.input);
        self.server.join().unwrap().unwrap()
    }

    /// The same with its input still open.
    pub fn exit(mut self) -> bool {
        self.notify("exit", Json::Null);
        self.server.join().unwrap().unwrap()
    }
}

pub fn each(list: &Json, text: impl Fn(&Json) -> String) -> Vec<String> {
    list.as_array().into_iter().flatten().map(text).collect()
}

fn line_of(position: &Json) -> u64 {
    position["line"].as_u64().unwrap() + 1
}
