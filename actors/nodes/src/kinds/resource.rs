//! A `resource`, `data` or `ephemeral` block in one module instance.

use std::sync::Arc;

use nigari_model::{InstanceKeys, Span};
use nigari_runtime::{NodeList, Waiting};
use nigari_values::{Provenance, Term, Type, Value};
use smallvec::SmallVec;

use super::block::Expansion;
use super::schema;
use crate::{Answer, Family, FamilyKind, Pass, Question, family, key_at};

/// Only a repeated resource is asked: a frame has the instance of any other.
pub fn expand(index: u32, expansion: Expansion<'_>, pass: &mut Pass<'_>) -> Result<Arc<Family>, Waiting> {
    let (frame, keys) = (expansion.frame, &expansion.keys);
    if let InstanceKeys::Disabled = **keys {
        let lookup = schema::of_resource(&frame.tree, index, pass)?;
        let kind = FamilyKind::Disabled(lookup.schema().map_or(Type::Dynamic, |schema| schema.ty().clone()));
        return Ok(expansion.family(kind, NodeList::default()));
    }
    expansion.instances(1, pass, |earlier| {
        let (address, provider) =
            (frame.resource_address(index), frame.tree.routes[index as usize].source.clone());
        let origin = |at| {
            let kept = earlier.and_then(|earlier| earlier.origin(keys, at));
            kept.unwrap_or_else(|| Provenance::of(address.with_key(key_at(keys, at))))
        };
        let origins: SmallVec<_> = (0..family::count(keys)).map(origin).collect();
        FamilyKind::Resource { address, all: origins.iter().cloned().collect(), origins, provider }
    })
}

/// One attribute of every instance, or nothing if one of them lacks it.
pub fn column(name: &str, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let whole = pass.value(pass.id(), Question::Value, Span::default());
    pass.ready()?;
    let mut is_complete = true;
    let column = whole.map_elements(|_, instance| {
        let attribute = instance.as_entries().and_then(|entries| entries.get(name));
        is_complete &= attribute.is_some() || !instance.is_known() || instance.may_grow();
        let part = attribute.map_or(Value::UNKNOWN, Value::clone).read_from(instance.marks());
        if instance.has_terms() { part.traced(|| Term::index(instance, Value::string(name))) } else { part }
    });
    Ok(if is_complete { Answer::Value(column) } else { Answer::Nothing })
}
