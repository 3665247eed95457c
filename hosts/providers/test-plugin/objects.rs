//! `test_disk`, the type that has a life after its creation. A change of `zone` replaces one.

use bytes::Bytes;
use nigari_providers::msgpack;
use nigari_providers::protocol::*;
use nigari_values::{Type, Value};
use serde_json::Value as Json;

use crate::answers::{Body, encode, error, with};
use crate::note;

pub const DISK: &str = "test_disk";

/// Before version 3, `text` was called `label`.
pub fn upgrade(request: UpgradeRequest) -> ObjectResponse {
    let stored: Json = serde_json::from_slice(&request.stored.unwrap().json).unwrap();
    note(&format!("upgrade {} from {}", stored["id"].as_str().unwrap(), request.version));
    let text = &stored[if request.version < 3 { "label" } else { "text" }];
    let state = disk([&stored["id"], text, &stored["zone"], &stored["token"]].map(Json::as_str));
    ObjectResponse { state, ..ObjectResponse::default() }
}

/// Before version 1, the `name` of an identity was called `label`.
pub fn upgrade_identity(request: UpgradeRequest) -> UpgradedIdentity {
    UpgradedIdentity { identity: identity_from(request.stored, "label"), diagnostics: Vec::new() }
}

pub fn move_from_thing(request: MoveRequest) -> ObjectResponse {
    let MoveRequest { source_provider, source_type_name, source_version, .. } = &request;
    note(&format!(
        "move {source_provider} {source_type_name} {source_version} with {}",
        text_of(&request.private)
    ));
    let stored: Json = serde_json::from_slice(&request.stored.unwrap().json).unwrap();
    let state = disk([stored["id"].as_str(), stored["text"].as_str(), None, None]);
    let moved_identity = identity_from(request.identity, "thing");
    ObjectResponse { state, private: "moved".into(), moved_identity, ..ObjectResponse::default() }
}

/// Its id says what has become of it.
pub fn refresh(request: RefreshRequest) -> ObjectResponse {
    let state = Body::new(DISK, request.state);
    note(&format!("refresh {} with {}{}", state.text("id"), text_of(&request.private), by(request.identity)));
    let mut response = ObjectResponse { private: "refreshed".into(), ..ObjectResponse::default() };
    let value = match state.text("id") {
        "gone" => Value::null(state.ty.clone()),
        "drifted" => with(&state.value, "text", Value::string("by hand")),
        "blank" => with(&state.value, "zone", Value::string("")),
        "renamed" => {
            response.identity = identity("new name");
            state.value.clone()
        }
        "locked" => {
            response.diagnostics.push(error("token", state.text("token")));
            Value::null(state.ty.clone())
        }
        _ => state.value.clone(),
    };
    ObjectResponse { state: encode(&value, &state.ty), ..response }
}

pub fn import(request: ImportRequest) -> ImportResponse {
    let name = request.identity.clone().map(identity_in).and_then(|it| it.part(&"name".into()).cloned());
    let id = name.as_ref().and_then(Value::as_str).unwrap_or(&request.id);
    let object = Imported {
        type_name: DISK.into(),
        state: disk([Some(id), Some("found"), None, None]),
        private: "imported".into(),
        identity: request.identity.clone(),
    };
    ImportResponse { objects: vec![object; if id == "twins" { 2 } else { 1 }], diagnostics: Vec::new() }
}

pub fn plan(request: PlanRequest) -> PlanResponse {
    let [prior, proposed] = [request.prior, request.proposed].map(|it| Body::new(DISK, it));
    let mut response = PlanResponse { private: "planned".into(), ..PlanResponse::default() };
    let (verb, mut planned) = match (prior.value.is_null(), proposed.value.is_null()) {
        (true, _) => ("create", with(&proposed.value, "id", Value::unknown(Type::String))),
        (_, true) => ("delete", proposed.value.clone()),
        _ => ("update", proposed.value.clone()),
    };
    note(&format!(
        "plan {verb} {} with {}{}",
        prior.text("id"),
        text_of(&request.private),
        by(request.identity)
    ));
    if verb == "update" {
        let zone = Step { attribute: Some("zone".into()), ..Step::default() };
        response.requires_replace.push(Path { steps: vec![zone] });
        // To this provider the case of a text does not matter.
        if !prior.text("text").is_empty() && prior.text("text").eq_ignore_ascii_case(proposed.text("text")) {
            planned = with(&planned, "text", Value::string(prior.text("text")));
        }
    }
    if prior.text("id") == "legacy" && verb == "update" {
        (planned, response.has_legacy_types) = (with(&planned, "text", Value::string("default")), true);
    }
    response
        .diagnostics
        .extend((verb == "delete" && prior.text("id") == "busy").then(|| error("id", "busy")));
    PlanResponse { planned: encode(&planned, &prior.ty), ..response }
}

/// Like the older SDK, it gives null for a list with no blocks.
fn disk(texts: [Option<&str>; 4]) -> Option<Encoded> {
    let ty = Body::new(DISK, encode(&Value::NULL, &Type::String)).ty;
    let texts = texts.map(|text| text.map_or(Value::NULL, Value::string));
    let names = ["id", "text", "zone", "token", "mount"].map(Into::into);
    let object = Value::object(names.into_iter().zip(texts.into_iter().chain([Value::NULL])));
    encode(&nigari_values::convert(&object, &ty).unwrap(), &ty)
}

fn identity_type() -> Type {
    Type::object(["name", "zone"].map(|name| (name.into(), Type::String)))
}

fn identity(name: &str) -> Option<Identity> {
    let value =
        Value::object([("name".into(), Value::string(name)), ("zone".into(), Value::null(Type::String))]);
    Some(Identity { value: encode(&value, &identity_type()) })
}

fn identity_from(stored: Option<Stored>, key: &str) -> Option<Identity> {
    identity(serde_json::from_slice::<Json>(&stored?.json).unwrap()[key].as_str()?)
}

fn identity_in(identity: Identity) -> Value {
    msgpack::decode(&identity.value.unwrap().msgpack, &identity_type()).unwrap()
}

fn by(identity: Option<Identity>) -> String {
    identity.map(|it| format!(" by {}", identity_in(it))).unwrap_or_default()
}

fn text_of(private: &Bytes) -> &str {
    if private.is_empty() { "nothing" } else { str::from_utf8(private).unwrap() }
}
