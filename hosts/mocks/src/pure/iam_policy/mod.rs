//! `aws_iam_policy_document`, as version 6.46 of the AWS provider reads it.
//!
//! The source documents, the block's own statements and the override documents are merged in that order.
//! A statement is an object in the shape of its JSON, with an unknown for each part that is not known.

mod blocks;
mod given;
mod sets;
mod text;

use std::collections::{HashMap, HashSet};

use nigari_host::internal::OverrideRecord;
use nigari_host::{Override, OverrideRequest, Provider, Type, Value};
use nigari_model::Code;
use nigari_model::version::Constraint;

use super::arguments::{Argument, Text};
use super::{Reading, Stop};

const VERSION: &str = "2012-10-17";
/// It has no policy variables.
const OLD_VERSION: &str = "2008-10-17";

const ARGUMENTS: [&str; 5] =
    ["override_policy_documents", "policy_id", "source_policy_documents", "statement", "version"];

/// An empty `version` or `id` is one that is not set.
struct Document {
    version: Value,
    id: Value,
    statements: Vec<Value>,
}

pub(super) fn read(request: &OverrideRequest<'_>) -> Reading<Override> {
    let document = merged(&Argument::root(request.config()))?;
    if !document.is_wholly_known() || is_before_version_5(request.provider().provider()) {
        return Ok(OverrideRecord { document: Some(document), ..OverrideRecord::default() }.into());
    }
    let (indented, minified) = text::write(&document).ok_or(Stop::Undecided)?;
    let checksum = Value::from(crc32fast::hash(indented.as_bytes()).to_string()).derived_from(&document);
    let id = if checksum.is_open() { Value::unknown(Type::STRING) } else { checksum };
    let [json, minified] = [indented, minified].map(|text| Value::from(text).derived_from(&document));
    Ok(Override::new(Value::object([("id", id), ("json", json), ("minified_json", minified)])))
}

/// The text of a policy that has this one source document. For the fuzzer.
#[doc(hidden)]
pub fn merged_policy(source: &str) -> Option<String> {
    let config = Value::object([("source_policy_documents", Value::tuple([source]))]);
    text::write(&merged(&Argument::root(&config)).ok()?).map(|(indented, _)| indented)
}

/// Those releases spell the same policy in other bytes.
fn is_before_version_5(provider: &Provider) -> bool {
    let mut constraints = provider.version_constraints().filter_map(Constraint::parse);
    constraints.any(|it| !it.allows_series([5, 0]) && !it.allows_after([5, 0]))
}

fn merged(config: &Argument) -> Reading<Value> {
    config.has_only(&ARGUMENTS)?;
    let (mut merger, mut source_sids) = (Merger::new(), HashSet::new());
    for (document, source) in given::documents(config.get("source_policy_documents"))? {
        for statement in &document.statements {
            refuse_repeated_sid(statement, &source, &mut source_sids)?;
        }
        merger.add(document);
    }
    merger.add(blocks::document(config)?);
    for (document, _) in given::documents(config.get("override_policy_documents"))? {
        merger.add(document);
    }
    let Document { version, id, statements } = merger.whole;
    let id = (id.as_str() != Some("")).then_some(("Id", id));
    let statements = (!statements.is_empty()).then(|| ("Statement", Value::tuple(statements)));
    Ok(Value::object([("Version", version)].into_iter().chain(id).chain(statements)))
}

fn sid_of(statement: &Value) -> Option<(String, Value)> {
    let sid = statement.get("Sid")?;
    Some((sid.as_str()?.to_owned(), sid))
}

fn refuse_repeated_sid(statement: &Value, place: &Argument, seen: &mut HashSet<String>) -> Reading<()> {
    match sid_of(statement) {
        Some((text, sid)) if !seen.insert(text.clone()) => Err(place.refuse_reading(
            Code::RepeatedStatementId,
            format!("an earlier statement has the sid {sid} too. Give each its own, or none."),
        )),
        _ => Ok(()),
    }
}

fn value_of(text: Text) -> Value {
    text.map_or_else(|| Value::unknown(Type::STRING), Value::from)
}

struct Merger {
    whole: Document,
    /// Where the statement with each sid is.
    positions: HashMap<String, usize>,
}

impl Merger {
    fn new() -> Merger {
        let whole = Document { version: "".into(), id: "".into(), statements: Vec::new() };
        Merger { whole, positions: HashMap::new() }
    }

    /// The highest version wins, and the last ID. A statement takes the place of the one with its sid.
    fn add(&mut self, document: Document) {
        let whole = &mut self.whole;
        match (whole.version.as_str(), document.version.as_str()) {
            (None, _) => {}
            (Some(old), Some(new)) if new <= old => {}
            _ => whole.version = document.version,
        }
        if document.id.as_str() != Some("") {
            whole.id = document.id;
        }
        for statement in document.statements {
            let end = whole.statements.len();
            let at = sid_of(&statement).map_or(end, |(sid, _)| *self.positions.entry(sid).or_insert(end));
            match whole.statements.get_mut(at) {
                Some(replaced) => *replaced = statement,
                None => whole.statements.push(statement),
            }
        }
    }
}
