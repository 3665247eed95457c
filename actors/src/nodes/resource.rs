//! A `resource`, `data` or `ephemeral` block in one module instance.

use std::sync::{Arc, OnceLock};

use nigari_model::{InstanceKeys, Instances, Owner, Span};
use nigari_values::{Provenance, Type, Value};
use smallvec::SmallVec;

use super::{Member, Node, block, schema};
use crate::family::{Family, FamilyKind, key_at};
use crate::frame::Frame;
use crate::pass::Pass;
use crate::protocol::{Answer, Question};

pub fn expand(
    frame: &Arc<Frame>,
    index: u32,
    instances: Instances,
    pass: &mut Pass<'_>,
) -> Option<Arc<Family>> {
    if let Some(single) = frame.single(index) {
        return Some(single.clone());
    }
    let Instances { keys, marks, .. } = instances;
    let count = block::reserve(frame, Owner::Resource(index), &keys, (1, 1), pass)?;
    let address = frame.resource_address(index);
    let origins: SmallVec<_> =
        (0..count).map(|at| Provenance::of(address.with_key(key_at(&keys, at)))).collect();
    let kind = match keys {
        InstanceKeys::Disabled => {
            let lookup = schema::of_resource(&frame.tree, index, pass)?;
            FamilyKind::Disabled(lookup.schema().map_or(Type::Dynamic, |schema| schema.ty().clone()))
        }
        _ => FamilyKind::Resource { address, all: origins.iter().cloned().collect(), origins },
    };
    let family = Family { block: pass.id, keys: Arc::new(keys), marks, kind, nodes: OnceLock::new() };
    Some(spawn(frame, index, family, count, Node::ResourceInstance, pass))
}

/// Adds a node for each instance of a resource or provider configuration.
pub fn spawn(
    frame: &Arc<Frame>,
    index: u32,
    family: Family,
    count: usize,
    kind: fn(Member) -> Node,
    pass: &Pass<'_>,
) -> Arc<Family> {
    let (family, mut nodes) = (Arc::new(family), SmallVec::with_capacity(count));
    let member =
        |at: usize| Member { frame: frame.clone(), index, family: Some(family.clone()), position: at as u32 };
    for (thread, run) in pass.run.placement().runs(count, 1, pass.id.thread) {
        pass.run.registry.add(thread, |add| nodes.extend(run.map(|position| add(kind(member(position))))));
    }
    family.nodes.get_or_init(|| nodes);
    family
}

/// One attribute of every instance, or nothing if one of them lacks it.
pub fn column(name: &str, pass: &mut Pass<'_>) -> Option<Answer> {
    let whole = pass.value(pass.id, Question::Value, Span::default());
    pass.ready()?;
    let mut is_complete = true;
    let column = whole.map_elements(|_, instance| {
        let attribute = instance.as_entries().and_then(|entries| entries.get(name));
        is_complete &= attribute.is_some() || !instance.is_known() || instance.is_open_collection();
        attribute.map_or(Value::UNKNOWN, Value::clone).read_from(instance.marks())
    });
    Some(if is_complete { Answer::Value(column) } else { Answer::Nothing })
}
