//! Labels each part of what an expression reads, as provenance, so that its result shows which parts it used.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use nigari_model::{InstanceKeys, Repetition, Span};
use nigari_nodes::{Family, Lens};
use nigari_runtime::{NodeId, lock};
use nigari_values::{Flags, Marks, PathStep, Provenance, Value, View};
use rustc_hash::FxHashMap;

/// An attribute that no expression names, so that only a use of the whole object picks up its label.
const ALL_OTHERS: &str = "\0";

/// A part of a node's value. A block's value here is its instances, with each one's `each.value`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub node: NodeId,
    pub path: Vec<PathStep>,
}

/// A part that an expression used, and the reference by which it came.
pub struct Read {
    pub subject: Subject,
    pub span: Span,
    /// The part, with the flags of all that it is inside.
    pub value: Value,
}

/// It names no node and no place, so that one labelled copy of a value serves every expression that reads it.
struct Label {
    copy: CopyId,
    path: Vec<PathStep>,
    value: Value,
    /// How many of its own parts have labels. `None` if it is open, and so has any number.
    parts: Option<usize>,
}

/// Tells apart the labelled values in one run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CopyId {
    /// Where the elements of a collection are stored, and its flags. Its labels keep it alive.
    collection: Option<(usize, u32)>,
    /// How many references of the run read the same before.
    turn: usize,
}

/// The labelled collections of one explanation. Without it, N readers of a map would label it N times.
#[derive(Clone, Default)]
pub struct Copies(Arc<Mutex<FxHashMap<CopyId, Value>>>);

/// What the labels of one run stand for.
#[derive(Default)]
pub struct Legend(FxHashMap<CopyId, (Subject, Span)>);

pub struct Labeller {
    copies: Copies,
    legend: Rc<RefCell<Legend>>,
    turns: FxHashMap<Option<(usize, u32)>, usize>,
    /// A loop reads the same value over and over.
    labelled: FxHashMap<(Subject, Span), Value>,
}

impl Labeller {
    /// The legend fills as it is used.
    pub fn new(copies: Copies) -> (Labeller, Rc<RefCell<Legend>>) {
        let (legend, turns, labelled): (Rc<RefCell<Legend>>, _, _) = Default::default();
        (Labeller { copies, legend: legend.clone(), turns, labelled }, legend)
    }

    fn label(&mut self, value: &Value, subject: Subject, span: Span) -> Value {
        let label = |reference: &(Subject, Span)| {
            let elements = value.elements().filter(|elements| !elements.is_empty());
            let collection = elements.map(|it| (it.as_ptr().addr(), value.marks().flags.bits().into()));
            let copy = CopyId {
                collection,
                turn: *self.turns.entry(collection).and_modify(|it| *it += 1).or_default(),
            };
            self.legend.borrow_mut().0.insert(copy, reference.clone());
            let label = || labelled(value, copy, Vec::new(), Flags::NONE);
            match collection {
                Some(_) => lock(&self.copies.0).entry(copy).or_insert_with(label).clone(),
                None => label(),
            }
        };
        self.labelled.entry((subject, span)).or_insert_with_key(label).clone()
    }
}

impl Lens for Labeller {
    fn value(&mut self, value: &Value, node: NodeId, span: Span) -> Value {
        self.label(value, Subject { node, path: Vec::new() }, span)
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
        self.label(value, Subject { node: block, path }, span)
    }

    fn unwritten(&mut self, object: &Value, name: &str) -> Provenance {
        unwritten(object, name)
    }
}

/// The label for an attribute that a labelled open object has without holding it.
pub fn unwritten(object: &Value, name: &str) -> Provenance {
    let others = object.as_entries().and_then(|entries| entries.get(ALL_OTHERS));
    let mut labels = others.into_iter().flat_map(|others| others.marks().provenance.origins::<Label>());
    let Some(others) = labels.find(|label| label.stands_for_all_others()) else { return Provenance::NONE };
    let path = [&others.path[..others.path.len() - 1], &[name.into()]].concat();
    Provenance::of(Label { path, value: others.value.clone(), ..*others })
}

impl Label {
    fn stands_for_all_others(&self) -> bool {
        matches!(self.path.last(), Some(PathStep::Name(name)) if name == ALL_OTHERS)
    }
}

/// The same open object: what it lacks reads as unknown either way.
fn with_all_others(object: &Value) -> Value {
    let written = object.as_entries().into_iter().flat_map(|entries| entries.iter());
    let written = written.map(|(name, part)| (name.clone(), part.clone()));
    Value::object([(ALL_OTHERS.into(), Value::UNKNOWN)].into_iter().chain(written))
}

fn labelled(value: &Value, copy: CopyId, path: Vec<PathStep>, outer: Flags) -> Value {
    let flags = outer | value.marks().flags;
    let (result, parts) = match value.view() {
        View::Set(_) => (value.clone(), Some(0)),
        // Its keys are as secret as its values, and would stand in the address of a part.
        _ if flags.has(Flags::LANGUAGE) => (value.clone(), Some(0)),
        view => {
            let is_open = matches!(view, View::Object(_)) && flags.has(Flags::OPEN);
            let whole = if is_open { with_all_others(value) } else { value.clone() };
            let with_parts = whole.map_elements(|position, part| {
                labelled(part, copy, [&path[..], &[whole.step_to(position)]].concat(), flags)
            });
            (with_parts, (!is_open).then(|| whole.elements().map_or(0, <[_]>::len)))
        }
    };
    let label = Label { copy, path, value: value.clone().flagged(flags), parts };
    result.with_marks(Marks { flags: value.marks().flags, provenance: Provenance::of(label) })
}

impl Legend {
    /// The parts that a value was made from, in the order of their references.
    ///
    /// Reading a part leaves the labels of all that it is inside, so the innermost ones are what was read;
    /// but a collection all of whose parts were read is given as one.
    pub fn used(&self, provenance: &Provenance) -> Vec<Read> {
        let mut copies: Vec<BTreeMap<&[PathStep], &Label>> = Vec::new();
        let mut positions = FxHashMap::default();
        for label in provenance.origins::<Label>() {
            let position = *positions.entry(label.copy).or_insert(copies.len());
            copies.resize_with(copies.len().max(position + 1), BTreeMap::new);
            copies[position].insert(&label.path, label);
        }
        let mut used = Vec::new();
        for copy in copies {
            let mut labels = copy.into_values().peekable();
            while let Some(outermost) = labels.next() {
                innermost(outermost, &mut labels, &mut used);
            }
        }
        let read = |label: &Label| {
            let (whole, span) = self.0.get(&label.copy)?;
            let subject = Subject { node: whole.node, path: [&whole.path[..], &label.path].concat() };
            Some(Read { subject, span: *span, value: label.value.clone() })
        };
        let mut reads = Vec::from_iter(used.into_iter().filter_map(read));
        reads.sort_by_key(|read| read.span.start);
        reads
    }
}

/// Takes the labels inside `label`, which follow it in order, and says whether all of it was read.
fn innermost<'a>(
    label: &'a Label,
    labels: &mut std::iter::Peekable<impl Iterator<Item = &'a Label>>,
    used: &mut Vec<&'a Label>,
) -> bool {
    let (before, mut parts, mut whole_parts, mut reads_all_others) = (used.len(), 0, 0, false);
    while let Some(part) = labels.next_if(|next| next.path.starts_with(&label.path)) {
        parts += 1;
        reads_all_others |= part.stands_for_all_others();
        whole_parts += usize::from(innermost(part, labels, used));
    }
    let is_whole = Some(whole_parts) == label.parts || reads_all_others;
    if parts == 0 || reads_all_others || is_whole && parts > 1 {
        used.truncate(before);
        used.push(label);
    }
    is_whole
}
