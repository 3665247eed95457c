//! How principals and conditions are put in order, and joined under their keys.

use std::collections::BTreeMap;

use nigari_host::{Type, Value};

use super::value_of;
use crate::pure::arguments::Text;

pub struct Principal {
    pub kind: String,
    /// `None` if the whole list is unknown.
    pub identifiers: Option<Vec<Text>>,
    /// Whether it is written as a list even if it has one member.
    pub is_list: bool,
}

pub struct Condition {
    pub test: String,
    pub variable: String,
    pub values: Option<Vec<Text>>,
}

/// The provider keeps a set in the order of its members' checksums, compared as decimal text.
fn code(text: &str) -> String {
    crc32fast::hash(text.as_bytes()).to_string()
}

fn terminated(texts: Option<&[Text]>) -> Option<Vec<String>> {
    texts?.iter().map(|text| Some(format!("{};", text.as_ref()?))).collect()
}

/// What a `principals` block is known by in its set, if it is wholly known.
pub fn principal_identity(kind: &str, identifiers: Option<&[Text]>) -> Option<String> {
    let mut members = terminated(identifiers)?;
    members.sort_by_cached_key(|member| code(member));
    Some(code(&format!("identifiers:{{{}}};type:{kind};", members.concat())))
}

pub fn condition_identity(test: &str, variable: &str, values: Option<&[Text]>) -> Option<String> {
    Some(code(&format!("test:{test};values:({});variable:{variable};", terminated(values)?.concat())))
}

/// Equal blocks count once. Those that are not wholly known come first, as they are written.
pub fn in_provider_order<T>(mut blocks: Vec<(Option<String>, T)>) -> Vec<T> {
    blocks.sort_by(|a, b| a.0.cmp(&b.0));
    blocks.dedup_by(|a, b| a.0.is_some() && a.0 == b.0);
    blocks.into_iter().map(|(_, block)| block).collect()
}

pub fn descending(mut texts: Vec<Text>) -> Vec<Text> {
    texts.sort_by(|a, b| b.cmp(a));
    texts
}

pub fn one_or_many(texts: Option<Vec<Text>>) -> Value {
    match texts {
        Some(texts) if texts.len() == 1 => value_of(texts.into_iter().flatten().next()),
        texts => many(texts),
    }
}

fn many(texts: Option<Vec<Text>>) -> Value {
    texts.map_or_else(|| Value::unknown(Type::ANY), |texts| Value::tuple(texts.into_iter().map(value_of)))
}

fn append(all: &mut Option<Vec<Text>>, more: Option<Vec<Text>>) {
    match (all.as_mut(), more) {
        (Some(all), Some(more)) => all.extend(more),
        _ => *all = None,
    }
}

pub fn principals(principals: Vec<Principal>) -> Option<Value> {
    match &principals[..] {
        [] => return None,
        [Principal { kind, identifiers, .. }] if kind == "*" => match identifiers.as_deref() {
            Some([Some(only)]) if only == "*" => return Some("*".into()),
            None | Some([None]) => return Some(Value::unknown(Type::ANY)),
            _ => {}
        },
        _ => {}
    }
    let mut by_kind = BTreeMap::new();
    for Principal { kind, identifiers, is_list } in principals {
        let (all, is_any_list) = by_kind.entry(kind).or_insert((Some(Vec::new()), false));
        append(all, identifiers.map(descending));
        *is_any_list |= is_list;
    }
    let joined = |(all, is_list)| if is_list { many(all) } else { one_or_many(all) };
    Some(Value::object(by_kind.into_iter().map(|(kind, identifiers)| (kind, joined(identifiers)))))
}

pub fn conditions(conditions: Vec<Condition>) -> Option<Value> {
    let mut by_test = BTreeMap::<_, BTreeMap<_, _>>::new();
    for Condition { test, variable, values } in conditions {
        append(by_test.entry(test).or_default().entry(variable).or_insert(Some(Vec::new())), values);
    }
    let joined = |all: BTreeMap<_, _>| Value::object(all.into_iter().map(|(key, it)| (key, one_or_many(it))));
    (!by_test.is_empty()).then(|| Value::object(by_test.into_iter().map(|(test, all)| (test, joined(all)))))
}
