//! A `resource`, `data` or `ephemeral` block in one module instance.

use std::sync::Arc;

use nigari_model::{InstanceKeys, Span};
use nigari_runtime::{Nodes, Waiting};
use nigari_values::{Provenance, Term, Type, Value};
use smallvec::SmallVec;

use super::block::Expansion;
use super::schema;
use crate::{Answer, Family, FamilyKind, Pass, Question, key_at};

/// Only a repeated resource is asked: a frame has the instance of any other.
pub fn expand(index: u32, expansion: Expansion<'_>, pass: &mut Pass<'_>) -> Result<Arc<Family>, Waiting> {
    let (frame, keys) = (expansion.frame, &expansion.keys);
    if let InstanceKeys::Disabled = **keys {
        let lookup = schema::of_resource(&frame.tree, index, pass)?;
        let kind = FamilyKind::Disabled(lookup.schema().map_or(Type::Dynamic, |schema| schema.ty().clone()));
        return Ok(expansion.family(kind, Nodes::default()));
    }
    expansion.instances(1, pass, |count| {
        let (address, declaration) = (frame.resource_address(index), (frame.stored().tree.clone(), index));
        let origins: SmallVec<_> =
            (0..count).map(|at| Provenance::of(address.with_key(key_at(keys, at)))).collect();
        FamilyKind::Resource { address, all: origins.iter().cloned().collect(), origins, declaration }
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
