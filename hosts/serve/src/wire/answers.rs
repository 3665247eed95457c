//! The answers to the smaller questions.

use nigari_api as api;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cause, Diagnostic, Range, Value, all, texts};

/// A result, with the diagnostics that working it out gave.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Evaluated_{T}")]
pub struct Evaluated<T> {
    value: T,
    diagnostics: Vec<Diagnostic>,
}

impl<T> Evaluated<T> {
    pub fn new<U>(answer: api::Evaluated<U>, shape: impl FnOnce(U) -> T) -> Evaluated<T> {
        Evaluated { diagnostics: all(&answer.diagnostics), value: shape(answer.value) }
    }
}

/// One node, or one part of its value, in an explanation. The first is what was asked about.
#[derive(Serialize, JsonSchema)]
pub struct Reason {
    address: String,
    value: Value,
    cause: Cause,
    range: Option<Range>,
    reads: Vec<Read>,
}

#[derive(Serialize, JsonSchema)]
struct Read {
    /// The position of what is read among the reasons.
    reason: usize,
    range: Option<Range>,
}

impl From<&api::Reason> for Reason {
    fn from(it: &api::Reason) -> Reason {
        Reason {
            address: it.address().into(),
            value: Value::kept(it.value()),
            cause: it.cause().into(),
            range: Range::of(it.location()),
            reads: it.reads().map(|(location, reason)| Read { reason, range: Range::of(location) }).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Progress {
    instances: usize,
    finished: usize,
    messages: usize,
    passes: usize,
}

impl From<api::Progress> for Progress {
    fn from(api::Progress { instances, finished, messages, passes, .. }: api::Progress) -> Progress {
        Progress { instances, finished, messages, passes }
    }
}

/// A request among the nodes that has not been answered yet.
#[derive(Serialize, JsonSchema)]
pub struct Waiting {
    name: String,
    range: Option<Range>,
    waits_for: Vec<String>,
    waits_for_host: bool,
}

impl From<&api::Waiting> for Waiting {
    fn from(it: &api::Waiting) -> Waiting {
        Waiting {
            name: it.name().into(),
            range: Range::of(it.location()),
            waits_for: texts(it.waits_for()),
            waits_for_host: it.waits_for_host(),
        }
    }
}

/// A provisioner, for the host to run.
#[derive(Serialize, JsonSchema)]
pub struct Provisioner {
    r#type: String,
    config: Value,
    connection: Value,
    continues_on_failure: bool,
    range: Option<Range>,
}

impl From<&api::Provisioner> for Provisioner {
    fn from(it: &api::Provisioner) -> Provisioner {
        Provisioner {
            r#type: it.type_name().into(),
            config: Value::of(it.config()),
            connection: Value::of(it.connection()),
            continues_on_failure: it.continues_on_failure(),
            range: Range::of(it.location()),
        }
    }
}

/// A module's `moved`, `removed` and `import` blocks.
#[derive(Serialize, JsonSchema)]
pub struct Refactoring {
    moved: Vec<Moved>,
    removed: Vec<Removed>,
    imports: Vec<Import>,
}

#[derive(Serialize, JsonSchema)]
struct Moved {
    from: String,
    to: String,
    range: Option<Range>,
}

#[derive(Serialize, JsonSchema)]
struct Removed {
    from: String,
    destroy: bool,
    range: Option<Range>,
}

#[derive(Serialize, JsonSchema)]
struct Import {
    to: String,
    id: Value,
    identity: Value,
    range: Option<Range>,
}

impl From<api::Refactoring> for Refactoring {
    fn from(api::Refactoring { moved, removed, imports, .. }: api::Refactoring) -> Refactoring {
        let one_move = |it: api::Moved| Moved { from: it.from, to: it.to, range: Range::of(it.location) };
        let removal =
            |it: api::Removed| Removed { from: it.from, destroy: it.destroy, range: Range::of(it.location) };
        let import = |it: api::Import| Import {
            to: it.to.to_string(),
            id: it.id.into(),
            identity: it.identity.into(),
            range: Range::of(it.location),
        };
        Refactoring {
            moved: moved.into_iter().map(one_move).collect(),
            removed: removed.into_iter().map(removal).collect(),
            imports: imports.into_iter().map(import).collect(),
        }
    }
}
