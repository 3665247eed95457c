//! The envelopes. Parameters and results stay text until their type is known, so no number is rounded.

use lsp_server::{RequestId, ResponseError};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{Fault, Kind};

pub enum Incoming<'a> {
    /// With no `id` it is a notification.
    Request {
        id: Option<RequestId>,
        method: String,
        params: &'a str,
    },
    /// The result, or the error's message.
    Reply {
        id: Option<RequestId>,
        outcome: Result<&'a str, String>,
    },
    Malformed {
        id: Option<RequestId>,
        fault: Fault,
    },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(deserialize_with = "even_null")]
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    #[serde(deserialize_with = "even_null")]
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

fn read<'a, T: Deserialize<'a>>(text: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(text?.get()).ok()
}

impl Incoming<'_> {
    pub fn parse(body: &[u8]) -> Incoming<'_> {
        let invalid = |id, why| Incoming::Malformed { id, fault: Kind::InvalidRequest.because(why) };
        let envelope = match serde_json::from_slice::<Envelope<'_>>(body) {
            Ok(envelope) if body.trim_ascii_start().starts_with(b"{") => envelope,
            _ if let Err(error) = serde_json::from_slice::<&RawValue>(body) => {
                let fault = Kind::ParseError.because(format_args!("The message is not JSON: {error}."));
                return Incoming::Malformed { id: None, fault };
            }
            _ => return invalid(None, "A message must be one object, with each key once."),
        };
        let id = read(envelope.id);
        let is_current = read::<String>(envelope.jsonrpc).is_some_and(|version| version == "2.0");
        match (envelope.method, envelope.result, envelope.error) {
            (None, _, error @ Some(_)) => {
                let unreadable = || "the host answered with an error that has no code or message".to_owned();
                let message = read::<ResponseError>(error).map_or_else(unreadable, |error| error.message);
                Incoming::Reply { id, outcome: Err(message) }
            }
            (None, Some(result), None) => Incoming::Reply { id, outcome: Ok(result.get()) },
            _ if id.is_none() && envelope.id.is_some() => {
                invalid(None, "`id` must be a string, or a whole number of 32 bits.")
            }
            _ if !is_current => invalid(id, "`jsonrpc` must be \"2.0\"."),
            (method, ..) => match read(method) {
                Some(method) => {
                    Incoming::Request { id, method, params: envelope.params.map_or("{}", RawValue::get) }
                }
                None => invalid(id, "`method` must be a string."),
            },
        }
    }
}

/// With no `id` it is a notification.
pub fn request(id: Option<RequestId>, method: &str, params: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    #[derive(Serialize)]
    struct Request<'a, P> {
        jsonrpc: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<RequestId>,
        method: &'a str,
        params: P,
    }
    serde_json::to_vec(&Request { jsonrpc: "2.0", id, method, params })
}

/// A result that cannot be written becomes an error.
pub fn response<T: Serialize>(id: Option<&RequestId>, outcome: Result<T, Fault>) -> Vec<u8> {
    #[derive(Serialize)]
    struct Response<'a, T> {
        jsonrpc: &'a str,
        id: Option<&'a RequestId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<T>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<ResponseError>,
    }
    let write = |result, error| serde_json::to_vec(&Response { jsonrpc: "2.0", id, result, error });
    let written =
        outcome.and_then(|result| write(Some(result), None).map_err(|it| Kind::Conversion.because(it)));
    written.or_else(|fault| write(None, Some(fault.into()))).unwrap_or_default()
}
