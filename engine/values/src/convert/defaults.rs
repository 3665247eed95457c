//! The defaults of optional attributes.

use arcstr::ArcStr;

use super::{convert, unify};
use crate::{Keys, Term, Type, Value, View};

/// The defaults that a type constraint gives, at every depth.
#[derive(Clone, Debug, Default)]
pub struct Defaults {
    /// By attribute name.
    pub values: Vec<(ArcStr, Value)>,
    /// By attribute name, by a tuple's position in decimal, or `""` for the elements of a collection.
    pub children: Vec<(ArcStr, Defaults)>,
}

impl Defaults {
    /// Fills in the attributes that are missing or null. The result has yet to be converted.
    pub fn apply(&self, value: &Value) -> Value {
        if self.values.is_empty() && self.children.is_empty() {
            return value.clone();
        }
        let filled = self.apply_to_parts(value);
        let term = || Term::other("with_defaults", [value.clone(), self.as_value()]);
        match value.term() {
            Some(_) => filled.retraced(term),
            None if value.has_terms() => filled.traced(term),
            None => filled,
        }
    }

    /// All of it, as the operand of a term.
    fn as_value(&self) -> Value {
        let children = self.children.iter().map(|(name, child)| (name.clone(), child.as_value()));
        Value::tuple(vec![Value::object(self.values.iter().cloned()), Value::object(children)])
    }

    fn apply_to_parts(&self, value: &Value) -> Value {
        let Some(elements) = value.elements() else { return value.clone() };
        let in_part = |key: &str, part: &Value| match self.child(key) {
            Some(child) => child.apply(&value.opened(part)),
            None => part.clone(),
        };
        let (keys, parts) = match value.as_entries() {
            Some(entries) => {
                let given = entries.iter().map(|(key, part)| (key.clone(), in_part(key, part)));
                let (keys, parts) = Keys::sort(given);
                // What an object that may grow leaves out is unknown, not missing.
                if value.may_grow() { (keys, parts) } else { self.fill(&keys, parts) }
            }
            None => {
                let parts = elements.iter().enumerate().map(|(at, part)| in_part(&at.to_string(), part));
                (Keys::default(), parts.collect())
            }
        };
        if parts.is_empty() {
            return value.clone();
        }
        let is_structural = matches!(value.view(), View::Tuple(_) | View::Object(_));
        let rebuilt = match (value.view(), if is_structural { None } else { of_one_type(&parts) }) {
            (View::List(_), Some((element, parts))) => Value::list(element, parts),
            (View::Set(_), Some((element, parts))) => Value::set(element, parts),
            (_, Some((element, parts))) => Value::map_of(element, keys, parts),
            (View::Map(_) | View::Object(_), None) => Value::object_of(keys, parts),
            (_, None) => Value::tuple(parts),
        };
        rebuilt.marked(value.marks()).flagged(value.marks().flags)
    }

    fn child(&self, key: &str) -> Option<&Defaults> {
        self.children.iter().find(|(name, _)| name.is_empty() || name == key).map(|(_, child)| child)
    }

    fn fill(&self, keys: &Keys, mut parts: Vec<Value>) -> (Keys, Vec<Value>) {
        let mut added = Vec::new();
        for (name, default) in &self.values {
            let filled = || self.child(name).map_or_else(|| default.clone(), |child| child.apply(default));
            match keys.position(name).map(|at| &mut parts[at]) {
                None => added.push((name.clone(), filled())),
                Some(part) if part.is_null() => *part = filled().marked(&part.marks().tracking()),
                // It may turn out to be null.
                Some(part) if !part.is_known() && part.has_terms() && !part.range().not_null => {
                    let given = if default.range().not_null { part.clone().not_null() } else { part.clone() };
                    *part = if default.is_null() {
                        given
                    } else {
                        given.retraced(|| Term::or_else(part, filled()))
                    };
                }
                Some(part) if default.range().not_null => *part = part.clone().not_null(),
                Some(_) => {}
            }
        }
        Keys::sort(keys.iter().cloned().zip(parts).chain(added))
    }
}

fn of_one_type(parts: &[Value]) -> Option<(Type, Vec<Value>)> {
    let shared = unify(&parts.iter().map(Value::ty).collect::<Vec<_>>())?;
    let parts: Vec<Value> = parts.iter().map(|part| convert(part, &shared).ok()).collect::<Option<_>>()?;
    let element = parts.first()?.ty();
    parts.iter().all(|part| part.ty() == element).then_some((element, parts))
}
