//! Labels each part of what an expression reads, as provenance, so that its result shows which parts it used.

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_model::{InstanceKeys, Repetition, Span};
use nigari_values::{Flags, Marks, PathStep, Provenance, Value, View};
use rustc_hash::FxHashMap;

use crate::family::Family;
use crate::registry::NodeId;

/// A part of a node's value. A block's value here is its instances, with each one's `each.value`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub node: NodeId,
    pub path: Vec<PathStep>,
}

#[derive(Clone)]
pub struct Label {
    pub subject: Subject,
    pub span: Span,
    /// The part, with the flags of all that it is inside.
    pub value: Value,
    /// How many of its own parts have labels.
    parts: usize,
}

/// Remembers what it has labelled, since a loop reads the same value over and over.
#[derive(Default)]
pub struct Labeller(FxHashMap<(NodeId, Span), Value>);

impl Labeller {
    pub fn value(&mut self, value: &Value, node: NodeId, span: Span) -> Value {
        let label = || labelled(value, Subject { node, path: Vec::new() }, span, Flags::NONE);
        self.0.entry((node, span)).or_insert_with(label).clone()
    }

    pub fn family(&mut self, family: &Arc<Family>, span: Span) -> Arc<Family> {
        if let InstanceKeys::One = *family.keys {
            return family.clone();
        }
        let keys = if family.is_unknown() { Value::UNKNOWN } else { Value::NULL };
        let provenance = self.value(&keys, family.block, span).deep_provenance();
        Arc::new(Family { marks: Marks { flags: family.marks.flags, provenance }, ..Family::clone(family) })
    }

    pub fn repetition(
        value: &Value,
        part: Repetition,
        block: NodeId,
        key: Option<&str>,
        span: Span,
    ) -> Value {
        let path = key.filter(|_| part == Repetition::EachValue).map(PathStep::from).into_iter().collect();
        labelled(value, Subject { node: block, path }, span, Flags::NONE)
    }
}

fn labelled(value: &Value, subject: Subject, span: Span, outer: Flags) -> Value {
    let flags = outer | value.marks().flags;
    let (result, parts) = match value.view() {
        View::Set(_) => (value.clone(), 0),
        _ => {
            let with_parts = value.map_elements(|position, part| {
                let path = [&subject.path[..], &[value.step_to(position)]].concat();
                labelled(part, Subject { node: subject.node, path }, span, flags)
            });
            (with_parts, value.elements().map_or(0, <[_]>::len))
        }
    };
    let label = Label { subject, span, value: value.clone().flagged(flags), parts };
    result.with_marks(Marks { flags: value.marks().flags, provenance: Provenance::of(label) })
}

/// The parts that a value was made from, in the order of their references.
///
/// Reading a part leaves the labels of all that it is inside, so the innermost ones are what was read;
/// but a collection all of whose parts were read is given as one.
pub fn used(provenance: &Provenance) -> Vec<Label> {
    let mut reads: Vec<BTreeMap<&[PathStep], &Label>> = Vec::new();
    let mut positions = FxHashMap::default();
    for label in provenance.origins::<Label>() {
        let position = *positions.entry((label.subject.node, label.span)).or_insert(reads.len());
        reads.resize_with(reads.len().max(position + 1), BTreeMap::new);
        reads[position].insert(&label.subject.path, label);
    }
    let mut used = Vec::new();
    for read in reads {
        let mut labels = read.into_values().peekable();
        while let Some(outermost) = labels.next() {
            innermost(outermost, &mut labels, &mut used);
        }
    }
    used.sort_by_key(|label| label.span.start);
    used
}

/// Takes the labels inside `label`, which follow it in order, and says whether all of it was read.
fn innermost<'a>(
    label: &Label,
    labels: &mut std::iter::Peekable<impl Iterator<Item = &'a Label>>,
    used: &mut Vec<Label>,
) -> bool {
    let (before, mut parts, mut whole_parts) = (used.len(), 0, 0);
    while let Some(part) = labels.next_if(|next| next.subject.path.starts_with(&label.subject.path)) {
        parts += 1;
        whole_parts += usize::from(innermost(part, labels, used));
    }
    let is_whole = whole_parts == label.parts;
    if parts == 0 || is_whole && parts > 1 {
        used.truncate(before);
        used.push(label.clone());
    }
    is_whole
}
