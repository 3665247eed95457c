//! The document that a block's own arguments make.

use std::collections::HashSet;

use nigari_host::{Type, Value};
use nigari_model::Code;

use super::sets::{self, Condition, Principal, descending, in_provider_order, one_or_many};
use super::{Document, OLD_VERSION, VERSION, refuse_repeated_sid, value_of};
use crate::pure::Reading;
use crate::pure::arguments::{Argument, Text};

const STATEMENT: [&str; 9] = [
    "actions",
    "condition",
    "effect",
    "not_actions",
    "not_principals",
    "not_resources",
    "principals",
    "resources",
    "sid",
];

pub(super) fn document(config: &Argument) -> Reading<Document> {
    let (version, id) = (config.get("version"), config.get("policy_id"));
    let version = value_of(version.one_of(VERSION, OLD_VERSION)?).derived_from(&version.value);
    let reader = Reader { has_variables: version.as_str() != Some(OLD_VERSION) };
    let (mut statements, mut sids) = (Vec::new(), HashSet::new());
    let blocks = config.get("statement").blocks(&STATEMENT)?;
    for block in blocks.iter().flatten() {
        let statement = reader.statement(block)?;
        refuse_repeated_sid(&statement, &block.get("sid"), &mut sids)?;
        statements.push(statement);
    }
    if blocks.is_none() {
        statements.push(Value::unknown(Type::ANY));
    }
    Ok(Document { version, id: value_of(id.text_or("")?).derived_from(&id.value), statements })
}

struct Reader {
    has_variables: bool,
}

/// The value of one key of a statement, unless the key is left out.
type Field = Reading<Option<Value>>;

impl Reader {
    fn statement(&self, block: &Argument) -> Reading<Value> {
        let mut fields = Vec::new();
        let mut add = |key: &'static str, name: &str, read: fn(&Reader, &Argument) -> Field| {
            let argument = block.get(name);
            fields.extend(read(self, &argument)?.map(|value| (key, value.derived_from(&argument.value))));
            Ok(())
        };
        add("Sid", "sid", |_, it| {
            Ok(Some(value_of(it.exact_text_or("")?)).filter(|it| it.as_str() != Some("")))
        })?;
        add("Effect", "effect", |_, it| Ok(Some(value_of(it.one_of("Allow", "Deny")?))))?;
        add("Action", "actions", Reader::actions)?;
        add("NotAction", "not_actions", Reader::actions)?;
        add("Resource", "resources", Reader::resources)?;
        add("NotResource", "not_resources", Reader::resources)?;
        add("Principal", "principals", Reader::principals)?;
        add("NotPrincipal", "not_principals", Reader::principals)?;
        add("Condition", "condition", Reader::conditions)?;
        Ok(Value::object(fields))
    }

    fn actions(&self, argument: &Argument) -> Field {
        Ok(unless_empty(argument.texts()?.map(sorted_set)))
    }

    fn resources(&self, argument: &Argument) -> Field {
        Ok(unless_empty(self.with_variables(argument.texts()?.map(sorted_set), argument)?))
    }

    fn principals(&self, argument: &Argument) -> Field {
        let Some(blocks) = argument.blocks(&["identifiers", "type"])? else { return unknown() };
        let mut principals = Vec::new();
        for block in &blocks {
            let written = block.required("identifiers")?;
            let Some(kind) = block.required("type")?.exact_text_or("")? else { return unknown() };
            let identifiers = written.texts()?.map(sorted_set);
            let identity = sets::principal_identity(&kind, identifiers.as_deref());
            let identifiers = self.with_variables(identifiers, &written)?;
            let is_list = identifiers.as_ref().is_none_or(|all| all.len() != 1);
            principals.push((identity, Principal { kind, identifiers, is_list }));
        }
        Ok(sets::principals(in_provider_order(principals)))
    }

    fn conditions(&self, argument: &Argument) -> Field {
        let Some(blocks) = argument.blocks(&["test", "values", "variable"])? else { return unknown() };
        let mut conditions = Vec::new();
        for block in &blocks {
            let (test, variable) = (block.required("test")?, block.required("variable")?);
            let written = block.required("values")?;
            let (Some(test), Some(variable)) = (test.exact_text_or("")?, variable.text_or("")?) else {
                return unknown();
            };
            let values = written.texts()?;
            let identity = sets::condition_identity(&test, &variable, values.as_deref());
            let values = self.with_variables(values, &written)?;
            conditions.push((identity, Condition { test, variable, values }));
        }
        Ok(sets::conditions(in_provider_order(conditions)))
    }

    /// `&{name}` is how a configuration writes the policy variable `${name}`.
    fn with_variables(&self, mut texts: Option<Vec<Text>>, place: &Argument) -> Reading<Option<Vec<Text>>> {
        for text in texts.iter_mut().flatten().flatten().filter(|text| text.contains("&{")) {
            if !self.has_variables {
                let detail = format!("`&{{` begins a policy variable, and version {OLD_VERSION} has none.");
                return Err(place.refuse_reading(Code::InvalidDataArgument, detail));
            }
            *text = text.replace("&{", "${");
        }
        Ok(texts)
    }
}

fn unknown() -> Field {
    Ok(Some(Value::unknown(Type::ANY)))
}

fn sorted_set(texts: Vec<Text>) -> Vec<Text> {
    let mut texts = descending(texts);
    texts.dedup_by(|a, b| a.is_some() && a == b);
    texts
}

fn unless_empty(texts: Option<Vec<Text>>) -> Option<Value> {
    texts.as_ref().is_none_or(|all| !all.is_empty()).then(|| one_or_many(texts))
}
