//! Labels each part of what an expression reads, as provenance, so that its result shows which parts it used.

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_model::{InstanceKeys, Repetition, Sources, Span};
use nigari_nodes::{Family, Lens};
use nigari_runtime::NodeId;
use nigari_values::{ArcStr, Flags, Marks, PathStep, Provenance, Value, View};
use rustc_hash::FxHashMap;

/// How much of the text from a reference on is searched for attribute names, and how many are taken.
const NEARBY_BYTES: usize = 2048;
const NEARBY_NAMES: usize = 16;

/// An attribute that no expression names, so that only a use of the whole object picks up its label.
const ALL_OTHERS: &str = "\0";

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
pub struct Labeller {
    labelled: FxHashMap<(NodeId, Span), Value>,
    sources: Arc<Sources>,
    /// The way to the part that is being explained.
    path: Vec<PathStep>,
}

impl Labeller {
    pub fn new(sources: Arc<Sources>, path: Vec<PathStep>) -> Labeller {
        Labeller { labelled: FxHashMap::default(), sources, path }
    }
}

impl Lens for Labeller {
    fn value(&mut self, value: &Value, node: NodeId, span: Span) -> Value {
        let label = || {
            let names = likely_names(&self.sources, span, &self.path);
            labelled(value, Subject { node, path: Vec::new() }, span, Flags::NONE, &names)
        };
        self.labelled.entry((node, span)).or_insert_with(label).clone()
    }

    fn family(&mut self, family: &Arc<Family>, span: Span) -> Arc<Family> {
        if let InstanceKeys::One = *family.keys {
            return family.clone();
        }
        let keys = if family.is_unknown() { Value::UNKNOWN } else { Value::NULL };
        let provenance = self.value(&keys, family.block, span).deep_provenance();
        Arc::new(Family { marks: Marks { flags: family.marks.flags, provenance }, ..Family::clone(family) })
    }

    fn repetition(
        &mut self,
        value: &Value,
        part: Repetition,
        block: NodeId,
        key: Option<&str>,
        span: Span,
    ) -> Value {
        let path = key.filter(|_| part == Repetition::EachValue).map(PathStep::from).into_iter().collect();
        labelled(value, Subject { node: block, path }, span, Flags::NONE, &[])
    }
}

/// An open object has every attribute, but only those that are there can carry a label. These are the ones
/// worth putting there. A read of any other is explained by the whole object, which is true but less exact.
fn likely_names(sources: &Sources, reference: Span, path: &[PathStep]) -> Vec<ArcStr> {
    let text = sources.place(reference).and_then(|it| it.file.text.get(it.span.start as usize..));
    let text = text.map_or("", |text| &text[..text.floor_char_boundary(NEARBY_BYTES)]);
    let ends_name = |character: char| !(character.is_alphanumeric() || matches!(character, '_' | '-'));
    let nearby = text.split(['.', '"']).skip(1).filter_map(|rest| rest.split(ends_name).next());
    let asked =
        path.iter().filter_map(|step| if let PathStep::Name(name) = step { Some(&**name) } else { None });
    asked.chain(nearby.filter(|name| !name.is_empty()).take(NEARBY_NAMES)).map(ArcStr::from).collect()
}

/// The same open object: what it lacks reads as unknown either way.
fn with_unwritten(object: &Value, names: &[ArcStr]) -> Value {
    let unwritten = names.iter().cloned().chain([ALL_OTHERS.into()]).map(|name| (name, Value::UNKNOWN));
    let written = object.as_entries().into_iter().flat_map(|entries| entries.iter());
    Value::object(unwritten.chain(written.map(|(name, part)| (name.clone(), part.clone()))))
}

fn labelled(value: &Value, subject: Subject, span: Span, outer: Flags, names: &[ArcStr]) -> Value {
    let flags = outer | value.marks().flags;
    let (result, parts) = match value.view() {
        View::Set(_) => (value.clone(), 0),
        // Its keys are as secret as its values, and would stand in the address of a part.
        _ if flags.has(Flags::LANGUAGE) => (value.clone(), 0),
        view => {
            let is_open = matches!(view, View::Object(_)) && flags.has(Flags::OPEN);
            let whole = if is_open { with_unwritten(value, names) } else { value.clone() };
            let with_parts = whole.map_elements(|position, part| {
                let path = [&subject.path[..], &[whole.step_to(position)]].concat();
                labelled(part, Subject { node: subject.node, path }, span, flags, names)
            });
            (with_parts, whole.elements().map_or(0, <[_]>::len))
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
    let (before, mut parts, mut whole_parts, mut reads_all_others) = (used.len(), 0, 0, false);
    while let Some(part) = labels.next_if(|next| next.subject.path.starts_with(&label.subject.path)) {
        parts += 1;
        reads_all_others |=
            matches!(part.subject.path.last(), Some(PathStep::Name(name)) if name == ALL_OTHERS);
        whole_parts += usize::from(innermost(part, labels, used));
    }
    let is_whole = whole_parts == label.parts || reads_all_others;
    if parts == 0 || reads_all_others || is_whole && parts > 1 {
        used.truncate(before);
        used.push(label.clone());
    }
    is_whole
}
