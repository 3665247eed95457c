use nigari_model::hidden;
use nigari_values::Flags;

use crate::{Location, Value};

/// Why a value is what it is: the references that lead from it back to their origins.
///
/// For a sensitive value it follows only what is sensitive, for an unknown one only what is unknown,
/// and otherwise all that decided it.
#[derive(Clone, Debug)]
pub struct Explanation(Vec<Reason>);

/// What a hidden value is made from is hidden too, since nothing need have marked that.
pub fn explanation(mut reasons: Vec<Reason>) -> Explanation {
    let sources = |reason: &Reason| Vec::from_iter(reason.reads().map(|(_, source)| source));
    let is_in_secret = |location: Option<&Location>| location.is_some_and(Location::is_in_secret);
    let mut unvisited = Vec::new();
    for reason in &reasons {
        // The nested blocks of an open resource are no part of its value.
        if reason.value().is_open() {
            unvisited.extend(reason.reads().filter(|(at, _)| is_in_secret(*at)).map(|(_, source)| source));
        }
        if reason.value().0.deep_flags().has(Flags::HIDDEN) {
            unvisited.extend(sources(reason));
        }
    }
    let mut is_visited = vec![false; reasons.len()];
    while let Some(position) = unvisited.pop() {
        if let Some(reason) = reasons.get_mut(position)
            && !std::mem::replace(&mut is_visited[position], true)
        {
            reason.0.value.0 = hidden(reason.0.value.0.clone());
            unvisited.extend(sources(reason));
        }
    }
    Explanation(reasons)
}

impl Explanation {
    /// The first is what was asked about. The others are reached through [`Reason::reads`]; each
    /// stands once, however many lead to it, so reads may loop where the configuration does.
    pub fn reasons(&self) -> &[Reason] {
        &self.0
    }
}

/// One node, or one part of its value, in an [`Explanation`].
#[derive(Clone, Debug)]
pub struct Reason(ReasonRecord);

#[derive(Clone, Debug)]
pub struct ReasonRecord {
    pub address: String,
    pub value: Value,
    pub location: Option<Location>,
    pub cause: Cause,
    pub reads: Vec<(Option<Location>, usize)>,
}

/// Where the value of a [`Reason`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// From what it reads.
    Reads,
    /// From its own expression: a literal, or a function such as `timestamp` or `sensitive`.
    Expression,
    /// A root variable was given it.
    Input,
    /// It is a variable's default.
    Default,
    /// A root variable has no value in this evaluation.
    Unset,
    /// The variable or output is declared sensitive.
    DeclaredSensitive,
    /// The provider decides it, or its schema makes it sensitive.
    Provider,
    /// It is the `count`, `for_each` or `enabled` of a block, whose reads decide the instances.
    Instances,
    /// The module that has it is not installed.
    MissingModule,
    /// It is an output that an override supplies.
    Supplied,
    /// An error, which has its own diagnostic.
    Error,
}

impl Reason {
    /// The node and the path inside it: `module.net["eu"].local.subnets[0].id`.
    pub fn address(&self) -> &str {
        &self.0.address
    }

    /// The value there.
    pub fn value(&self) -> &Value {
        &self.0.value
    }

    /// Where it is declared or set.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// Where its value comes from.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// Each reference that it follows: its place, and the position in [`Explanation::reasons`] of what it reads.
    pub fn reads(&self) -> impl ExactSizeIterator<Item = (Option<&Location>, usize)> {
        self.0.reads.iter().map(|(location, position)| (location.as_ref(), *position))
    }
}

wraps!(Reason, ReasonRecord);
