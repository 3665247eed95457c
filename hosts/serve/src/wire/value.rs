//! Values, types and bytes.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use nigari_api::{self as api, Lossless, Transient};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// A value in the lossless form. The host may write `{"json": …}` instead.
#[derive(Clone)]
pub struct Value {
    value: api::Value,
    /// It is part of a result that a host may well keep, so what is ephemeral in it is left out.
    is_kept: bool,
}

impl Value {
    pub fn of(value: &api::Value) -> Value {
        value.clone().into()
    }

    pub fn kept(value: &api::Value) -> Value {
        Value { value: value.clone(), is_kept: true }
    }
}

impl From<api::Value> for Value {
    fn from(value: api::Value) -> Value {
        Value { value, is_kept: false }
    }
}

impl From<Value> for api::Value {
    fn from(value: Value) -> api::Value {
        value.value
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.is_kept {
            true => Lossless::from(self.value.clone()).serialize(serializer),
            false => Transient::from(self.value.clone()).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Plain<'a> {
            #[serde(borrow)]
            json: &'a RawValue,
        }
        let text = <&RawValue>::deserialize(deserializer)?.get();
        let value = match serde_json::from_str::<Plain<'_>>(text) {
            _ if !text.starts_with('{') => None,
            Ok(plain) => api::language::decode_json(plain.json.get()),
            Err(_) => serde_json::from_str::<Transient>(text).ok().map(Into::into),
        };
        // serde's own message would quote the value, which may be a secret.
        let misfit =
            "a value must be in version 1 of the lossless form, or {\"json\": …}, and within the limits";
        value.map(Value::from).ok_or_else(|| D::Error::custom(misfit))
    }
}

impl JsonSchema for Value {
    fn schema_name() -> Cow<'static, str> {
        "Value".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let contents =
            ["null", "unknown", "bool", "number", "string", "list", "set", "map", "tuple", "object"];
        let part = json_schema!({
            "type": "array",
            "prefixItems": [
                { "type": "object", "propertyNames": { "enum": contents }, "minProperties": 1, "maxProperties": 1 },
                { "type": "array", "items": { "type": "string" } },
            ],
            "minItems": 2,
            "maxItems": 2,
        });
        json_schema!({
            "description": "A value in the lossless form. The host may send plain JSON under the key `json` instead.",
            "type": "object",
            "properties": {
                "version": { "const": 1 },
                "types": { "type": "array", "items": { "type": ["string", "object"] } },
                "parts": { "type": "array", "items": part, "minItems": 1 },
                "json": true,
            },
            "oneOf": [{ "required": ["version", "types", "parts"] }, { "required": ["json"] }],
            "additionalProperties": false,
        })
    }
}

/// A type, as in OpenTofu's JSON: `"string"`, `"dynamic"`, `["list", "number"]`, `["object", {"id": "string"}]`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Type(#[schemars(with = "serde_json::Value")] pub api::Type);

/// In Base64.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Bytes(pub Vec<u8>);

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Bytes, Self::Error> {
        BASE64_STANDARD.decode(text).map(Bytes)
    }
}

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> String {
        BASE64_STANDARD.encode(bytes.0)
    }
}
