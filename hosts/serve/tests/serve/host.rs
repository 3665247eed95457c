//! The other end of the pipes.

use std::collections::VecDeque;
use std::io::{self, BufReader, PipeReader, PipeWriter, Write};
use std::thread::JoinHandle;

use lsp_server::{Message, Notification, Request, Response};
use nigari_api::{Engine, Transient, Value};
use nigari_providers::Plugins;
use nigari_serve::Surroundings;
use serde_json::{Value as Json, json};

pub struct Host {
    input: Option<PipeWriter>,
    output: BufReader<PipeReader>,
    server: JoinHandle<io::Result<()>>,
    /// What came before something that was waited for.
    passed: VecDeque<Message>,
    last: i32,
}

impl Host {
    pub fn new() -> Host {
        let ((read, input), (output, written)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let surroundings = Surroundings {
            cache_directory: || None,
            environment: Vec::new,
            plugins: |root, _| Plugins::installed(root),
            remote_modules: |options, _, _| Ok(options),
        };
        let serve = move || nigari_serve::serve(Engine::with_threads(2)?, surroundings, read, written);
        let (input, output) = (Some(input), BufReader::new(output));
        Host { input, output, server: std::thread::spawn(serve), passed: VecDeque::new(), last: 0 }
    }

    /// With an evaluation `e` of this root module, and these other options.
    pub fn evaluating(main: &str, mut options: Json) -> Host {
        options["files"]["main.tf"] = main.into();
        let mut host = Host::new();
        host.result("evaluate", json!({ "evaluation": "e", "options": options }));
        host
    }

    pub fn input(&mut self) -> &mut PipeWriter {
        self.input.as_mut().unwrap()
    }

    pub fn write_body(&mut self, body: &[u8]) {
        write!(self.input(), "Content-Length: {}\r\n\r\n", body.len()).unwrap();
        self.input().write_all(body).unwrap();
    }

    /// The next message as it is, for those that lsp-server cannot read.
    pub fn read_json(&mut self) -> Json {
        serde_json::from_slice(&nigari_serve::Frames::new(&mut self.output).next().unwrap().unwrap()).unwrap()
    }

    pub fn send(&mut self, method: &str, params: Json) -> i32 {
        self.last += 1;
        Message::from(Request::new(self.last.into(), method.into(), params)).write(self.input()).unwrap();
        self.last
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        Message::from(Notification::new(method.into(), params)).write(self.input()).unwrap();
    }

    pub fn reply(&mut self, call: &Request, result: Json) {
        Message::from(Response::new_ok(call.id.clone(), result)).write(self.input()).unwrap();
    }

    fn first<T>(&mut self, pick: impl Fn(Message) -> Option<T>) -> T {
        loop {
            if let Some(at) = self.passed.iter().position(|message| pick(message.clone()).is_some()) {
                return self.passed.remove(at).and_then(pick).unwrap();
            }
            self.passed.push_back(Message::read(&mut self.output).unwrap().expect("the server has ended"));
        }
    }

    pub fn callback(&mut self, method: &str) -> Request {
        self.first(
            |it| if let Message::Request(it) = it { (it.method == method).then_some(it) } else { None },
        )
    }

    pub fn notification(&mut self) -> Notification {
        self.first(|message| if let Message::Notification(it) = message { Some(it) } else { None })
    }

    /// The result, or the name of the error.
    pub fn response(&mut self, id: i32) -> Result<Json, String> {
        let response = self.first(|it| {
            if let Message::Response(it) = it { (it.id == id.into()).then_some(it) } else { None }
        });
        response.response_result.map_err(|error| error.data.unwrap()["name"].as_str().unwrap().into())
    }

    pub fn ask(&mut self, method: &str, params: Json) -> Result<Json, String> {
        let id = self.send(method, params);
        self.response(id)
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Json) -> Json {
        self.ask(method, params).unwrap()
    }

    /// Closes the server's input, and waits for it to end. Its output is not read.
    pub fn hang_up(mut self) -> Vec<Message> {
        self.input = None;
        self.server.join().unwrap().unwrap();
        std::iter::from_fn(|| Message::read(&mut self.output).unwrap()).collect()
    }
}

pub fn value(form: &Json) -> Value {
    serde_json::from_value::<Transient>(form.clone()).unwrap().into()
}

/// One key of each object in an array.
pub fn each(array: &Json, key: &str) -> Json {
    array.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
