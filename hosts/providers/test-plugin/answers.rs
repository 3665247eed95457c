//! What the test provider answers. The argument `text` of a resource can make it misbehave.

use std::process;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use nigari_providers::msgpack;
use nigari_providers::protocol::*;
use nigari_values::{Refinement, Type, Value};
use prost::Message;
use tokio::sync::Semaphore;

use crate::{hang, mode, note, objects, schema};

static REGION: OnceLock<String> = OnceLock::new();
static RENEWED: Semaphore = Semaphore::const_new(0);
static PLANS_IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);

/// `None` for a method that it does not have.
pub async fn answer(path: &str, request: &[u8]) -> Option<Vec<u8>> {
    if path == "/plugin.GRPCController/Shutdown" && mode() != "stubborn" {
        note("shutdown");
        process::exit(0);
    }
    let service = if mode() == "five" { "/tfplugin5.Provider/" } else { "/tfplugin6.Provider/" };
    Some(match path.strip_prefix(service)? {
        "GetProviderSchema" | "GetSchema" => {
            note("schema");
            schema::response(mode() != "needs schema call").encode_to_vec()
        }
        "ValidateProviderConfig"
        | "PrepareProviderConfig"
        | "ValidateDataResourceConfig"
        | "ValidateEphemeralResourceConfig" => Vec::new(),
        "ValidateResourceConfig" | "ValidateResourceTypeConfig" => validate(decoded(request)).encode_to_vec(),
        "ConfigureProvider" | "Configure" => configure(decoded(request)).encode_to_vec(),
        "PlanResourceChange" => plan(decoded(request)).await.encode_to_vec(),
        "GetResourceIdentitySchemas" => schema::identities().encode_to_vec(),
        "UpgradeResourceState" => objects::upgrade(decoded(request)).encode_to_vec(),
        "UpgradeResourceIdentity" => objects::upgrade_identity(decoded(request)).encode_to_vec(),
        "MoveResourceState" => objects::move_from_thing(decoded(request)).encode_to_vec(),
        "ReadResource" => objects::refresh(decoded(request)).encode_to_vec(),
        "ImportResourceState" => objects::import(decoded(request)).encode_to_vec(),
        "ReadDataSource" => read(decoded(request)).encode_to_vec(),
        "OpenEphemeralResource" => open(decoded(request)).encode_to_vec(),
        "RenewEphemeralResource" => {
            note_lease("renew", decoded(request));
            RENEWED.add_permits(1);
            RenewResponse { private: Some("renewed".into()), ..RenewResponse::default() }.encode_to_vec()
        }
        "CloseEphemeralResource" => {
            note_lease("close", decoded(request));
            Vec::new()
        }
        "CallFunction" => join(decoded(request)).encode_to_vec(),
        _ => return None,
    })
}

fn validate(request: ConfigRequest) -> Diagnostics {
    let config = Body::new(&request.subject, request.config);
    note("validate");
    let refused =
        ["text", "secret", "password"].into_iter().filter(|name| config.text(name).starts_with("bad"));
    Diagnostics { diagnostics: refused.map(|name| error(name, config.text(name))).collect() }
}

fn configure(request: ConfigRequest) -> Diagnostics {
    let config = Body::new("", request.config);
    let region = config.text("region");
    note(&format!("configure {region}"));
    REGION.set(region.into()).expect("a process is configured once");
    Diagnostics { diagnostics: Vec::from_iter((region == "nowhere").then(|| error("region", region))) }
}

async fn plan(request: PlanRequest) -> PlanResponse {
    if request.type_name == objects::DISK {
        return objects::plan(request);
    }
    let config = Body::new(&request.type_name, request.proposed);
    let (text, password) = (config.text("text"), config.text("password"));
    note(format!("plan {text} {password}").trim_end());
    let mut planned = with(&with_unknown_ids(&config.value), "password", Value::null(Type::String));
    planned = with(&planned, "result", Value::string(REGION.get().expect("it is configured first")));
    let mut response = PlanResponse::default();
    match text {
        "crash" => {
            eprintln!("out of luck with {}", config.text("secret"));
            process::exit(2);
        }
        "hang" => hang().await,
        "chatter" => (0..20_000).for_each(|line| {
            eprintln!("line {line} of more than a pipe holds");
            println!("line {line} of more than a pipe holds");
        }),
        "after renewal" => RENEWED.acquire().await.unwrap().forget(),
        "count calls" => {
            let others = PLANS_IN_FLIGHT.fetch_add(1, Ordering::Relaxed);
            for _ in 0..1000 {
                tokio::task::yield_now().await;
            }
            PLANS_IN_FLIGHT.fetch_sub(1, Ordering::Relaxed);
            planned = with(&planned, "result", Value::string(others.to_string()));
        }
        "rewrite" | "rewrite as legacy" => {
            planned = with(&planned, "text", Value::string("rewritten"));
            response.has_legacy_types = text.ends_with("legacy");
        }
        "garble" => return PlanResponse { planned: encode(&Value::bool(true), &Type::Bool), ..response },
        "defer if offered" if request.capabilities.is_some_and(|it| it.takes_deferral) => {
            return PlanResponse { deferred: Some(()), ..response };
        }
        "defer" => return PlanResponse { deferred: Some(()), ..response },
        _ => {}
    }
    PlanResponse { planned: encode(&planned, &config.ty), ..response }
}

fn read(request: ReadRequest) -> ReadResponse {
    let config = Body::new(&request.type_name, request.config);
    let text = config.text("text");
    note(&format!("read {text}"));
    let diagnostics = Vec::from_iter((text == "absent").then(|| error("text", text)));
    ReadResponse { state: config.echoed(), diagnostics, deferred: None }
}

fn open(request: ConfigRequest) -> OpenResponse {
    let config = Body::new(&request.subject, request.config);
    let text = config.text("text");
    note(&format!("open {text}"));
    OpenResponse {
        renew_at: (text == "expiring").then_some(Timestamp { seconds: 1 }),
        private: Some(text.to_owned().into()),
        result: config.echoed(),
        ..OpenResponse::default()
    }
}

fn note_lease(call: &str, request: LeaseRequest) {
    note(&format!("{call} {}", String::from_utf8_lossy(&request.private.unwrap_or_default())));
}

fn join(request: CallRequest) -> CallResponse {
    let text =
        |it: &Encoded| msgpack::decode(&it.msgpack, &Type::String).unwrap().as_str().unwrap().to_owned();
    let texts: Vec<String> = request.arguments.iter().map(text).collect();
    if texts[0] == "crash" {
        eprintln!("out of luck with {}", texts[1..].concat());
        process::exit(2);
    }
    let refused = texts.iter().position(|text| text.starts_with("bad"));
    CallResponse {
        result: encode(&Value::string(texts[1..].join(&texts[0])), &Type::String),
        error: refused.map(|at| FunctionError {
            text: format!("{} will not do", texts[at]),
            argument: Some(at as i64),
        }),
    }
}

pub struct Body {
    pub ty: Type,
    pub value: Value,
}

impl Body {
    /// Any name but a resource type's stands for the provider's own configuration.
    pub fn new(type_name: &str, encoded: Option<Encoded>) -> Body {
        let all = schema::response(true);
        let found =
            [all.managed, all.data, all.ephemeral].concat().into_iter().find(|it| it.name == type_name);
        let ty = schema::type_of(found.map_or(all.provider, |it| it.body));
        Body { value: msgpack::decode(&encoded.unwrap().msgpack, &ty).unwrap(), ty }
    }

    pub fn text(&self, name: &str) -> &str {
        self.value.part(&name.into()).and_then(Value::as_str).unwrap_or_default()
    }

    fn echoed(&self) -> Option<Encoded> {
        encode(&with(&self.value, "result", Value::string(self.text("text").to_uppercase())), &self.ty)
    }
}

pub fn with(object: &Value, name: &str, value: Value) -> Value {
    object.map_elements(|at, old| if object.step_to(at) == name.into() { value.clone() } else { old.clone() })
}

fn with_unknown_ids(value: &Value) -> Value {
    let id = Value::unknown(Type::String)
        .refined(Refinement { prefix: Some("t-".into()), ..Refinement::NOT_NULL });
    with(&value.map_elements(|_, part| with_unknown_ids(part)), "id", id)
}

pub fn error(argument: &str, value: &str) -> Diagnostic {
    Diagnostic {
        severity: Diagnostic::ERROR,
        summary: "Refused".into(),
        detail: format!("{value:?} will not do."),
        path: Some(Path { steps: vec![Step { attribute: Some(argument.into()), ..Step::default() }] }),
    }
}

fn decoded<M: Message + Default>(request: &[u8]) -> M {
    M::decode(request).unwrap()
}

pub fn encode(value: &Value, ty: &Type) -> Option<Encoded> {
    Some(Encoded { msgpack: msgpack::encode(value, ty).unwrap().into(), json: Bytes::new() })
}
