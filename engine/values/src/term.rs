//! How an unknown is made.
//!
//! Only an evaluation for a diff makes terms. There, each unknown and each collection that may grow has one, and
//! two that are made alike are the same value. Whatever makes a new unknown leaves it without a term unless it
//! says otherwise, and one without a term equals nothing: so to forget a term is never to miss a difference.

use std::sync::Arc;

use arcstr::ArcStr;

use crate::collection::Holds;
use crate::value::Data;
use crate::{Provenance, Type, Value};

/// A clone is O(1). Operands are values, so what is known in them is computed already.
#[derive(Clone)]
pub struct Term(Arc<Making>);

pub enum Making {
    /// A resource instance or a call to a missing module: the one member of this set is its address.
    Origin(Provenance),
    Apply(Operation, Vec<Value>),
}

/// With its operands, each determines a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// What the evaluation was not given, by the name that it is read under.
    Input(ArcStr),
    /// The key or the value of the loop with this level.
    Bound {
        level: u32,
        is_key: bool,
    },
    /// `each.key`, `each.value` or `count.index` of the placeholder that so many others stand around.
    Each {
        depth: u32,
        name: &'static str,
    },
    /// What is sure to fail, if it is ever evaluated.
    Failure,
    /// Its one operand, of which less is known.
    Same,
    /// A collection and a key. An attribute is one with a string.
    Index,
    /// A collection, and what is made of the value that is bound at this level.
    Splat(u32),
    Template,
    /// With one operand or two.
    Operator(&'static str),
    Conditional,
    /// Each key, and then its value.
    Object,
    /// A collection; the condition and the key, where it has them; and the value.
    For {
        level: u32,
        has_condition: bool,
        has_key: bool,
        groups: bool,
    },
    Convert(Type),
    Call(Called),
    /// What has no syntax of its own, and is shown as a call.
    Other(&'static str),
}

/// A function, with what a comparison needs to know of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Called {
    pub name: ArcStr,
    pub expands_last: bool,
    /// It gives another result in each run.
    pub is_volatile: bool,
    pub gives_text: bool,
    /// A bit for each position at which it makes a string, or strings, of what it is given.
    pub takes_text: u32,
}

impl Term {
    pub fn new(operation: Operation, operands: impl Into<Vec<Value>>) -> Term {
        Term(Arc::new(Making::Apply(operation, operands.into())))
    }

    pub fn origin(origin: Provenance) -> Term {
        Term(Arc::new(Making::Origin(origin)))
    }

    pub fn input(name: impl Into<ArcStr>) -> Term {
        Term::new(Operation::Input(name.into()), [])
    }

    pub fn other(name: &'static str, operands: impl Into<Vec<Value>>) -> Term {
        Term::new(Operation::Other(name), operands)
    }

    pub fn failure() -> Term {
        Term::new(Operation::Failure, [])
    }

    pub fn same(value: Value) -> Term {
        Term::new(Operation::Same, [value])
    }

    /// That of a value which gives way to `default` if it is null.
    pub fn or_else(value: &Value, default: Value) -> Term {
        Term::other("or_default", [value.clone(), default])
    }

    pub fn index(collection: &Value, key: Value) -> Term {
        let whole = match collection.term().map(Term::making) {
            Some(Making::Apply(Operation::Same, whole)) => whole.first().filter(|it| !it.may_grow()),
            _ => None,
        };
        let part = whole.and_then(|whole| match (key.as_str(), key.as_number()) {
            _ if key.is_provisional() || matches!(whole.view(), crate::View::Set(_)) => None,
            (Some(name), _) => whole.as_entries()?.get(name),
            (_, position) => whole.as_sequence()?.get(position?.to_usize()?),
        });
        match whole.zip(part) {
            Some((whole, part)) => {
                Term::same(part.clone().marked(whole.marks()).marked(collection.marks()).marked(key.marks()))
            }
            None => Term::new(Operation::Index, [collection.clone(), key]),
        }
    }

    pub fn making(&self) -> &Making {
        &self.0
    }

    /// A number that it shares only with its clones, for as long as one of them lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl PartialEq for Term {
    /// Whether one is a clone of the other. To tell whether two are made alike takes a diff.
    fn eq(&self, other: &Term) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Value {
    /// That of an unknown, or of a collection that may grow.
    pub fn term(&self) -> Option<&Term> {
        match &self.data {
            Data::Unknown(Some(unknown)) => unknown.2.as_ref(),
            Data::Collection(collection) => collection.term.as_ref().filter(|_| self.may_grow()),
            _ => None,
        }
    }

    /// Whether it, or any part of it, has a term. O(1).
    pub fn has_terms(&self) -> bool {
        self.holds().contains(Holds::TERM)
    }

    /// Whether all in it that needs a term has one. O(1).
    pub fn is_traced(&self) -> bool {
        !self.holds().contains(Holds::UNTRACED)
    }

    /// Says how the value is made. Its parts that have no term become those parts of `term`.
    pub fn traced(self, term: impl FnOnce() -> Term) -> Value {
        if self.is_traced() { self } else { self.stamped(term(), Holds::UNTRACED) }
    }

    /// The same, in place of any terms that it has.
    pub fn retraced(self, term: impl FnOnce() -> Term) -> Value {
        let vague = Holds::UNTRACED | Holds::TERM;
        if self.holds().intersects(vague) { self.stamped(term(), vague) } else { self }
    }

    fn stamped(self, term: Term, wanted: Holds) -> Value {
        let data = match &self.data {
            Data::Unknown(Some(unknown)) => {
                Data::Unknown(Some(Arc::new((unknown.0.clone(), unknown.1.clone(), Some(term)))))
            }
            Data::Unknown(None) => {
                Data::Unknown(Some(Arc::new((Type::Dynamic, Default::default(), Some(term)))))
            }
            Data::Collection(collection) => {
                let own = self.term().filter(|_| !wanted.contains(Holds::TERM)).cloned().unwrap_or(term);
                let (whole, keys) = (Value::from(own.clone()), self.as_entries().map(|it| it.keys));
                let part = |(at, part): (usize, &Value)| {
                    if !part.holds().intersects(wanted) {
                        return part.clone();
                    }
                    let key = keys.map_or(Value::number(at), |keys| Value::string(keys[at].clone()));
                    part.clone().stamped(Term::new(Operation::Index, [whole.clone(), key]), wanted)
                };
                let mut collection =
                    collection.refilled(collection.elements.iter().enumerate().map(part).collect());
                collection.term = self.may_grow().then_some(own);
                Data::Collection(Arc::new(collection))
            }
            _ => return self,
        };
        Value { data, marks: self.marks }
    }

    /// A number that a collection shares only with its clones, for as long as one of them lives.
    pub fn storage(&self) -> Option<usize> {
        self.as_collection().map(|collection| std::ptr::from_ref(collection).addr())
    }
}

/// An unknown of any type that is made in this way.
impl From<Term> for Value {
    fn from(term: Term) -> Value {
        Value::UNKNOWN.stamped(term, Holds::UNTRACED)
    }
}

// A term is as deep as the chain of locals behind it, too deep to drop by recursion.
impl Drop for Making {
    fn drop(&mut self) {
        let Making::Apply(_, orphans) = self else { return };
        while let Some(orphan) = orphans.pop() {
            let term = match orphan.data {
                Data::Unknown(Some(unknown)) => Arc::into_inner(unknown).and_then(|unknown| unknown.2),
                Data::Collection(collection) => Arc::into_inner(collection).and_then(|collection| {
                    orphans.extend(collection.elements);
                    collection.term
                }),
                _ => None,
            };
            if let Some(Making::Apply(_, operands)) = &mut term.and_then(|term| Arc::into_inner(term.0)) {
                orphans.append(operands);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Refinement, convert};

    fn input(name: &str) -> Value {
        Term::input(name).into()
    }

    #[test]
    fn tracing_fills_only_the_gaps_and_retracing_replaces_all() {
        let first = input("first");
        let pair = Value::tuple(vec![first.clone(), Value::UNKNOWN, Value::number(1)]);
        assert!(pair.has_terms() && !pair.is_traced());
        let filled = pair.clone().traced(Term::failure);
        assert!(filled.is_traced() && filled.elements().unwrap()[0].term() == first.term());
        assert!(pair.retraced(Term::failure).elements().unwrap()[0].term() != first.term());
    }

    #[test]
    fn a_collection_needs_a_term_only_if_it_may_grow() {
        let exact = Value::tuple(vec![Value::number(1)]);
        assert!(
            exact.is_traced() && !Value::tuple(vec![exact.clone().flagged(Flags::AS_WRITTEN)]).is_traced()
        );
        assert!(exact.flagged(Flags::AS_WRITTEN).traced(Term::failure).term().is_some());
    }

    #[test]
    fn a_term_changes_nothing_that_is_known_of_an_unknown() {
        assert!(input("any").not_null().refinement().is_none());
        let text = Value::unknown(Type::String).traced(Term::failure);
        assert!(text.clone().not_null().term() == text.term());
        let pair = Refinement { min_length: 2, max_length: Some(2), ..Refinement::NOT_NULL };
        let list = Value::unknown(Type::list(Type::String)).traced(Term::failure).refined(pair);
        assert!(list.is_known() && list.is_traced());
    }

    #[test]
    fn a_conversion_makes_a_term_only_of_what_has_one() {
        assert!(convert(&input("any"), &Type::String).unwrap().is_traced());
        assert!(!convert(&Value::UNKNOWN, &Type::String).unwrap().is_traced());
    }

    #[test]
    fn terms_that_are_made_alike_are_identical_unless_that_takes_long_to_tell() {
        let doubled = |name, times| {
            (0..times).fold(input(name), |it, _| Term::new(Operation::Template, [it.clone(), it]).into())
        };
        assert!(doubled("a", 3).is_identical(&doubled("a", 3)));
        assert!(!doubled("a", 3).is_identical(&doubled("b", 3)));
        assert!(!doubled("a", 100).is_identical(&doubled("a", 100)));
    }

    #[test]
    fn a_long_chain_is_dropped_without_recursion() {
        let wrap = |inner, _| Value::from(Term::same(Value::tuple(vec![inner])));
        assert!((0..200_000).fold(input("end"), wrap).is_traced());
    }
}
