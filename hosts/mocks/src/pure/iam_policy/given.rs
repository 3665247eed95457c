//! The documents that are given as JSON text, as far as the provider keeps them.
//!
//! It takes keys in any case, and drops those that it does not know.

use nigari_host::{Type, Value};
use nigari_model::Code;
use serde::de::IgnoredAny;
use serde_json::{Map, Value as Json};

use super::Document;
use super::sets::{self, Condition, Principal};
use crate::pure::arguments::{Argument, Text};
use crate::pure::{Reading, Stop};

type Object = Map<String, Json>;

/// Each document of a list, with its place.
pub(super) fn documents(list: Argument) -> Reading<Vec<(Document, Argument)>> {
    let Some(members) = list.members()? else { return Ok(vec![(unknown_document(), list)]) };
    let mut documents = Vec::new();
    for member in members {
        match member.text_or("")? {
            None => documents.push((unknown_document(), member)),
            Some(text) if text.is_empty() => {}
            Some(text) => documents.push((Reader(&member).document(&text)?, member)),
        }
    }
    Ok(documents)
}

fn unknown_document() -> Document {
    let unknown = Value::unknown(Type::STRING);
    Document { version: unknown.clone(), id: unknown, statements: vec![Value::unknown(Type::ANY)] }
}

struct Reader<'a>(&'a Argument);

impl Reader<'_> {
    fn document(&self, text: &str) -> Reading<Document> {
        if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
            let (line, column) = (error.line(), error.column());
            let detail = format!("This text is not JSON, from its line {line}, column {column}.");
            return Err(self.0.refuse(Code::InvalidPolicyDocument, detail));
        }
        let json: Json = serde_json::from_str(text).map_err(|_| Stop::Undecided)?;
        let Some(object) = self.object(&json, "the document")? else { return self.document("{}") };
        let statements = match field(object, "Statement")? {
            None | Some(Json::Null) => Vec::new(),
            Some(Json::Array(all)) => all.iter().map(|it| self.statement(it)).collect::<Reading<_>>()?,
            Some(_) => return Err(self.refuse("Statement must be an array, even for one statement")),
        };
        let string = |key| Ok(Value::from(self.string(object, key)?).derived_from(&self.0.value));
        Ok(Document { version: string("Version")?, id: string("Id")?, statements })
    }

    fn statement(&self, json: &Json) -> Reading<Value> {
        let object = self.object(json, "each Statement")?.ok_or(Stop::Undecided)?;
        let mut fields = Vec::new();
        for key in ["Sid", "Effect"] {
            fields.push((key, Some(self.string(object, key)?).filter(|it| !it.is_empty()).map(Value::from)));
        }
        for key in ["Action", "NotAction", "Resource", "NotResource"] {
            let value = match field(object, key)? {
                None | Some(Json::Null) => None,
                Some(Json::String(text)) => Some(text.as_str().into()),
                Some(Json::Array(all)) => Some(Value::tuple(strings(all)?.into_iter().flatten())),
                Some(_) => return Err(Stop::Undecided),
            };
            fields.push((key, value));
        }
        for key in ["Principal", "NotPrincipal"] {
            fields.push((key, field(object, key)?.map_or(Ok(None), |it| self.principals(it))?));
        }
        fields.push(("Condition", field(object, "Condition")?.map_or(Ok(None), |it| self.conditions(it))?));
        let fields = fields.into_iter().filter_map(|(key, value)| Some((key, value?)));
        Ok(Value::object(fields).derived_from(&self.0.value))
    }

    fn principals(&self, json: &Json) -> Reading<Option<Value>> {
        let wrong = || self.refuse("a Principal must be \"*\", or an object of strings and arrays");
        let by_kind = match json {
            // The provider does not look at the text.
            Json::String(_) => return Ok(Some("*".into())),
            Json::Object(by_kind) => by_kind,
            _ => return Err(wrong()),
        };
        let principal = |(kind, identifiers): (&String, &Json)| {
            let (identifiers, is_list) = match identifiers {
                Json::String(one) => (vec![Some(one.clone())], false),
                Json::Array(all) => (strings(all)?, true),
                _ => return Err(wrong()),
            };
            Ok(Principal { kind: kind.clone(), identifiers: Some(identifiers), is_list })
        };
        Ok(sets::principals(by_kind.iter().map(principal).collect::<Reading<_>>()?))
    }

    fn conditions(&self, json: &Json) -> Reading<Option<Value>> {
        let mut conditions = Vec::new();
        for (test, by_variable) in self.object(json, "a Condition")?.into_iter().flatten() {
            for (variable, values) in
                self.object(by_variable, "each test of a Condition")?.into_iter().flatten()
            {
                let values = match values {
                    Json::String(one) => vec![Some(one.clone())],
                    Json::Bool(truth) => vec![Some(truth.to_string())],
                    Json::Array(all) => strings(all)?,
                    // The provider drops such a condition, a number too.
                    _ => continue,
                };
                conditions.push(Condition {
                    test: test.clone(),
                    variable: variable.clone(),
                    values: Some(values),
                });
            }
        }
        Ok(sets::conditions(conditions))
    }

    fn object<'j>(&self, json: &'j Json, subject: &str) -> Reading<Option<&'j Object>> {
        match json {
            Json::Null | Json::Object(_) => Ok(json.as_object()),
            _ => Err(self.refuse(format!("{subject} must be an object"))),
        }
    }

    fn string<'j>(&self, object: &'j Object, key: &str) -> Reading<&'j str> {
        match field(object, key)? {
            None | Some(Json::Null) => Ok(""),
            Some(json) => json.as_str().ok_or_else(|| self.refuse(format!("{key} must be a string"))),
        }
    }

    fn refuse(&self, reason: impl AsRef<str>) -> Stop {
        self.0.refuse_reading(Code::InvalidPolicyDocument, format_args!("{}.", reason.as_ref()))
    }
}

/// Of two spellings of one key the later wins, and their order is lost by now.
fn field<'j>(object: &'j Object, name: &str) -> Reading<Option<&'j Json>> {
    let mut found = object.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let first = found.next();
    if found.next().is_some() { Err(Stop::Undecided) } else { Ok(first) }
}

fn strings(array: &[Json]) -> Reading<Vec<Text>> {
    array.iter().map(|it| it.as_str().map(|text| Some(text.to_owned())).ok_or(Stop::Undecided)).collect()
}
