//! One number for all values that are made alike, on either side.
//!
//! Terms are interned only here, once both sides are evaluated. So the evaluations share nothing, only what reaches
//! an item costs anything, and each address can be taken after the moves.

mod operations;

use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress};
use nigari_values::{
    ArcStr, Decimal, Flags, Keys, Making, Number, Operation, Provenance, Rounding, Term, Type, Value, View,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::operations::Piece;
use super::{Item, Side, Subject, When};

/// Deeper terms are interned first, from a list, so that the stack stays small.
const DEEPEST: usize = 64;

/// A smaller collection is walked again, not looked up.
const WORTH_REMEMBERING: u64 = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Id(u32);

/// How much of a value's type its reader can tell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    Exact,
    /// A tuple is as good as a list, and an object as a map.
    Shape,
    /// The same, and it converts what it gets, so that making a string of an unknown first changes nothing.
    Converting,
}

/// What an address in a term stands for, if not for itself.
pub(super) enum Identity<'a> {
    /// What has this address on the later side.
    Moved(Subject),
    /// A data source that only one side has. It is whatever reads the same thing.
    Reads(&'a Item),
    /// Any instance of the same type.
    Anonymous,
}

pub(super) type Identities<'a> = [FxHashMap<Subject, Identity<'a>>; 2];

#[derive(PartialEq, Eq, Hash)]
enum Head {
    Null,
    Bool(bool),
    Integer(i64),
    Number(String),
    Text(ArcStr),
    Sequence,
    /// Its members are sorted.
    Set,
    Mapping(Keys),
    Typed(Type),
    Sensitive,
    /// What a collection that may grow shows, and its term.
    Growing,
    Origin(Subject),
    /// An item, or what is told by its type.
    Named(String),
    Apply(Operation),
    /// An unknown with no term.
    Doubt,
}

#[derive(Default)]
struct Traits {
    has_origin: bool,
    /// It, or a part of it, is not even the same as itself.
    is_volatile: bool,
    is_text: bool,
    /// What it is a direct part of. Kept only if it has an origin.
    wholes: Vec<Id>,
}

#[derive(Clone, Copy)]
struct Context {
    when: When,
    reading: Reading,
    /// How many terms it is inside.
    depth: usize,
}

type Key = (usize, When, Reading);

/// A term that was too deep to go into.
struct Deferred(Term, Reading);

pub(super) struct Interner<'a> {
    identities: Identities<'a>,
    sides: [&'a Side<'a>; 2],
    ids: FxHashMap<(Head, Box<[Id]>), Id>,
    traits: Vec<Traits>,
    /// Each holds what it is keyed by, so that the address is not used again.
    terms: FxHashMap<Key, (Id, Term)>,
    collections: FxHashMap<(Key, bool), (Id, Value)>,
    pieces: FxHashMap<Id, Vec<Piece>>,
}

impl<'a> Interner<'a> {
    pub fn new(identities: Identities<'a>, sides: [&'a Side<'a>; 2]) -> Interner<'a> {
        let (ids, terms, collections, pieces) = Default::default();
        Interner { identities, sides, ids, traits: Vec::new(), terms, collections, pieces }
    }

    pub fn side(&self, when: When) -> &'a Side<'a> {
        self.sides[when as usize]
    }

    pub fn is_volatile(&self, id: Id) -> bool {
        self.traits[id.0 as usize].is_volatile
    }

    pub fn has_origin(&self, id: Id) -> bool {
        self.traits[id.0 as usize].has_origin
    }

    pub fn wholes(&self, id: Id) -> &[Id] {
        &self.traits[id.0 as usize].wholes
    }

    pub fn value(&mut self, value: &Value, when: When, reading: Reading) -> Id {
        self.settled(when, |it| it.try_value(value, Context { when, reading, depth: 0 }))
    }

    /// All that configures an item but its address.
    pub fn item(&mut self, item: &Item, when: When) -> Id {
        self.settled(when, |it| it.try_item(item, Context { when, reading: Reading::Exact, depth: 0 }))
    }

    /// What stands for an item of the later side in the terms of its readers.
    pub fn origin(&mut self, subject: &Subject) -> Id {
        let context = Context { when: When::After, reading: Reading::Exact, depth: 0 };
        self.settled(When::After, |it| it.try_origin(whole_call(subject), context))
    }

    fn settled(&mut self, when: When, attempt: impl Fn(&mut Self) -> Result<Id, Deferred>) -> Id {
        let (mut waiting, mut begun) = (Vec::<Deferred>::new(), FxHashSet::default());
        loop {
            let outcome = match waiting.last() {
                None => attempt(self),
                Some(Deferred(term, reading)) => {
                    self.try_term(term, Context { when, reading: *reading, depth: 0 })
                }
            };
            match outcome {
                Ok(id) if waiting.pop().is_none() => return id,
                Ok(_) => {}
                Err(next) if begun.insert((next.0.identity(), next.1)) => waiting.push(next),
                // A data source that is told by its arguments may read itself.
                Err(Deferred(term, reading)) => {
                    let doubt = self.intern(Head::Doubt, []);
                    self.terms.insert((term.identity(), when, reading), (doubt, term));
                }
            }
        }
    }

    fn intern(&mut self, head: Head, parts: impl Into<Box<[Id]>>) -> Id {
        let key = (head, parts.into());
        if let Some(id) = self.ids.get(&key) {
            return *id;
        }
        let (id, mut traits) = (Id(self.traits.len() as u32), Traits::default());
        match &key.0 {
            Head::Origin(_) | Head::Named(_) => traits.has_origin = true,
            Head::Doubt => traits.is_volatile = true,
            Head::Apply(Operation::Call(it)) => {
                (traits.is_volatile, traits.is_text) = (it.is_volatile, it.gives_text)
            }
            Head::Apply(Operation::Template | Operation::Convert(Type::String)) => traits.is_text = true,
            _ => {}
        }
        for part in &key.1 {
            let part = &mut self.traits[part.0 as usize];
            traits.has_origin |= part.has_origin;
            traits.is_volatile |= part.is_volatile;
            part.wholes.extend(part.has_origin.then_some(id));
        }
        self.traits.push(traits);
        self.ids.insert(key, id);
        id
    }

    fn try_item(&mut self, item: &Item, context: Context) -> Result<Id, Deferred> {
        let mut parts = Vec::new();
        let body = item.body.iter().map(|body| (body, item.reading()));
        let others = item.settings.iter().map(|it| &it.1).chain(item.repetition.iter().map(|it| &it.1));
        for (value, reading) in body.chain(others.map(|it| (it, Reading::Shape))) {
            parts.push(self.try_value(value, Context { reading, ..context })?);
        }
        if let Some(provider) = self.side(context.when).provider_of(item) {
            parts.push(self.try_item(provider, context)?);
        }
        Ok(self.intern(Head::Named(kind_of(&item.subject)), parts))
    }

    fn try_value(&mut self, value: &Value, context: Context) -> Result<Id, Deferred> {
        let id = self.try_unmarked(value, context)?;
        Ok(if value.has(Flags::SENSITIVE) { self.intern(Head::Sensitive, [id]) } else { id })
    }

    fn try_unmarked(&mut self, value: &Value, context: Context) -> Result<Id, Deferred> {
        let head = match value.view() {
            View::Null => {
                let null = self.intern(Head::Null, []);
                return Ok(self.typed(null, value, context));
            }
            View::Bool(truth) => Head::Bool(truth),
            View::Number(number) => {
                number.to_i64().map_or_else(|| Head::Number(digits(number)), Head::Integer)
            }
            View::String(text) => Head::Text(text.clone()),
            _ if let Some(term) = value.term() => {
                let made = self.try_term(term, Context { depth: context.depth + 1, ..context })?;
                // What an operand shows of an instance is that instance's to answer for.
                if !value.is_known() || context.depth > 0 {
                    return Ok(made);
                }
                let shown = self.try_collection(value, context)?;
                return Ok(self.intern(Head::Growing, [shown, made]));
            }
            View::Unknown if value.has(Flags::ERROR) => Head::Apply(Operation::Failure),
            _ if !value.is_known() || value.may_grow() => Head::Doubt,
            _ => return self.try_collection(value, context),
        };
        Ok(self.intern(head, []))
    }

    fn try_collection(&mut self, value: &Value, context: Context) -> Result<Id, Deferred> {
        let storage = value.storage().filter(|_| value.size() >= WORTH_REMEMBERING);
        let key = storage.map(|storage| ((storage, context.when, context.reading), context.depth > 0));
        if let Some((id, _)) = key.and_then(|key| self.collections.get(&key)) {
            return Ok(*id);
        }
        let mut parts = self.try_each(value.elements().unwrap_or_default(), |_| context)?;
        let head = match value.view() {
            View::Map(entries) | View::Object(entries) => Head::Mapping(entries.keys.clone()),
            View::Set(_) if !value.is_wholly_known() => {
                parts.sort();
                Head::Set
            }
            _ => Head::Sequence,
        };
        let mut id = self.intern(head, parts);
        if !matches!(value.view(), View::Tuple(_) | View::Object(_)) {
            id = self.typed(id, value, context);
        }
        self.collections.extend(key.map(|key| (key, (id, value.clone()))));
        Ok(id)
    }

    fn typed(&mut self, id: Id, value: &Value, context: Context) -> Id {
        if context.reading == Reading::Exact {
            self.intern(Head::Typed(value.written_type()), [id])
        } else {
            id
        }
    }

    fn try_each(
        &mut self,
        values: &[Value],
        context: impl Fn(usize) -> Context,
    ) -> Result<Vec<Id>, Deferred> {
        let mut ids = Vec::with_capacity(values.len());
        for (at, value) in values.iter().enumerate() {
            ids.push(self.try_value(value, context(at))?);
        }
        Ok(ids)
    }

    fn try_term(&mut self, term: &Term, context: Context) -> Result<Id, Deferred> {
        let key = (term.identity(), context.when, context.reading);
        if let Some((id, _)) = self.terms.get(&key) {
            return Ok(*id);
        }
        if context.depth > DEEPEST {
            return Err(Deferred(term.clone(), context.reading));
        }
        let context = Context { depth: context.depth.max(1), ..context };
        let id = match term.making() {
            Making::Origin(origin) => match subject_of(origin) {
                Some(subject) => self.try_origin(subject, context)?,
                None => self.intern(Head::Doubt, []),
            },
            Making::Apply(operation, operands) => self.try_operation(operation, operands, context)?,
        };
        self.terms.insert(key, (id, term.clone()));
        Ok(id)
    }

    fn try_origin(&mut self, subject: Subject, context: Context) -> Result<Id, Deferred> {
        let head = match self.identities[context.when as usize].get(&subject) {
            None => Head::Origin(subject),
            Some(Identity::Moved(later)) => Head::Origin(later.clone()),
            Some(Identity::Anonymous) => Head::Named(kind_of(&subject)),
            Some(&Identity::Reads(item)) => {
                return self.try_item(item, Context { depth: context.depth.max(1), ..context });
            }
        };
        Ok(self.intern(head, []))
    }
}

impl Item {
    pub(super) fn reading(&self) -> Reading {
        if self.open_blocks.is_some() { Reading::Converting } else { Reading::Exact }
    }
}

fn digits(number: &Number) -> String {
    if number.is_infinite() {
        return number.to_string();
    }
    let Decimal { negative, digits, point } = number.decimal(Rounding::Shortest);
    format!("{negative} {digits} {point}")
}

fn kind_of(subject: &Subject) -> String {
    match subject {
        Subject::Instance(address) => format!("{:?} {}", address.mode(), address.type_name()),
        _ => String::new(),
    }
}

pub(super) fn subject_of(origin: &Provenance) -> Option<Subject> {
    let instance = origin.as_origin::<ResourceAddress>().cloned().map(Subject::Instance);
    instance.or_else(|| origin.as_origin::<ModuleAddress>().cloned().map(Subject::Call))
}

/// A missing module is read as a whole, whichever of its instances is meant.
pub(super) fn whole_call(subject: &Subject) -> Subject {
    match subject {
        Subject::Call(address)
            if let Some((parent, (name, _))) = address.parent().zip(address.steps().next_back()) =>
        {
            Subject::Call(parent.child(name, InstanceKey::None))
        }
        _ => subject.clone(),
    }
}
