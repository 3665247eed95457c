use crate::{Location, Value};

/// Why a value is what it is: the references that lead from it back to their origins.
///
/// For a sensitive value it follows only what is sensitive, for an unknown one only what is unknown,
/// and otherwise all that decided it.
#[derive(Clone, Debug)]
pub struct Explanation(Vec<Reason>);

pub fn explanation(reasons: Vec<Reason>) -> Explanation {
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
