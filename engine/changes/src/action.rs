//! What a plan does with one object, and why.

use std::fmt;
use std::sync::Arc;

use nigari_model::ResourceAddress;
use nigari_values::{PathStep, Value};

use crate::Object;

/// What is done with an object or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// It stays as it is, though it may move or be imported.
    NoOp,
    /// It is made.
    Create,
    /// A data source is read in apply.
    Read,
    /// An ephemeral resource is opened.
    Open,
    /// It is changed in place.
    Update,
    /// It is replaced, and the old object goes first.
    DeleteThenCreate,
    /// It is replaced, and the old object goes last.
    CreateThenDelete,
    /// It is replaced, and the old object only leaves the state.
    ForgetThenCreate,
    /// It is destroyed.
    Delete,
    /// It leaves the state, and is not destroyed.
    Forget,
}

impl Action {
    /// Its `actions` in a plan's JSON.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Action::NoOp => &["no-op"],
            Action::Create => &["create"],
            Action::Read => &["read"],
            Action::Open => &["open"],
            Action::Update => &["update"],
            Action::DeleteThenCreate => &["delete", "create"],
            Action::CreateThenDelete => &["create", "delete"],
            Action::ForgetThenCreate => &["forget", "create"],
            Action::Delete => &["delete"],
            Action::Forget => &["forget"],
        }
    }

    /// Whether a new object takes the place of an old one.
    pub fn is_replacement(self) -> bool {
        matches!(self, Action::DeleteThenCreate | Action::CreateThenDelete | Action::ForgetThenCreate)
    }
}

/// Why an object is replaced, deleted or read late. It prints as a clause that can follow "because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionReason {
    /// The state marks it as tainted.
    Tainted,
    /// The host asked for its replacement.
    Requested,
    /// Something in its `replace_triggered_by` changes.
    Triggered,
    /// Its provider cannot make the change in place.
    CannotUpdate,
    /// Its block is gone.
    NoResourceConfig,
    /// Its module instance is gone.
    NoModule,
    /// Its key is not of the kind that its block has.
    WrongRepetition,
    /// Its index is past the `count`.
    CountIndex,
    /// Its key is not in the `for_each`.
    EachKey,
    /// Its block's `enabled` is false.
    EnabledFalse,
    /// It was moved to an address that has no block.
    NoMoveTarget,
    /// A data source has an argument that is not known yet.
    ConfigurationUnknown,
    /// A data source depends on something that changes.
    DependencyPending,
    /// A data source is in a `check` block.
    InCheck,
}

impl ActionReason {
    /// Its `action_reason` in a plan's JSON.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        use ActionReason::*;
        match self {
            Tainted => ("replace_because_tainted", "the state marks it as tainted"),
            Requested => ("replace_by_request", "its replacement was asked for"),
            Triggered => ("replace_by_triggers", "something in its replace_triggered_by changes"),
            CannotUpdate => ("replace_because_cannot_update", "its provider cannot make the change in place"),
            NoResourceConfig => ("delete_because_no_resource_config", "no block declares it"),
            NoModule => ("delete_because_no_module", "its module instance is gone"),
            WrongRepetition => ("delete_because_wrong_repetition", "its block has another kind of key now"),
            CountIndex => ("delete_because_count_index", "its index is past the count"),
            EachKey => ("delete_because_each_key", "its key has left the for_each"),
            EnabledFalse => ("delete_because_enabled_false", "its block is not enabled"),
            NoMoveTarget => {
                ("delete_because_no_move_target", "it moves to an address that no block declares")
            }
            ConfigurationUnknown => ("read_because_config_unknown", "an argument is not known yet"),
            DependencyPending => ("read_because_dependency_pending", "it depends on something that changes"),
            InCheck => ("read_because_check_nested", "it is in a check block"),
        }
    }
}

impl fmt::Display for ActionReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.words().1)
    }
}

/// Why the fate of a stored object is not known. It prints as a clause that can follow "because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Deferral {
    /// A placeholder may cover it.
    UnknownInstances,
    /// It lies in a module that could not be read.
    UnreadModule,
    /// An error may hide its block, its key, or a block that moves it.
    Errors,
}

impl Deferral {
    /// Its `reason` in a plan's JSON.
    pub fn name(self) -> &'static str {
        match self {
            Deferral::UnknownInstances => "instance_count_unknown",
            Deferral::UnreadModule => "module_not_read",
            Deferral::Errors => "configuration_has_errors",
        }
    }
}

impl fmt::Display for Deferral {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Deferral::UnknownInstances => "the keys of its block, or of a module above it, are not known yet",
            Deferral::UnreadModule => "its module could not be read",
            Deferral::Errors => "the configuration has errors that may hide where it belongs",
        })
    }
}

/// The decision on one address. What it becomes is the value of its instance, and is not repeated here.
#[derive(Clone)]
pub struct Decision {
    pub action: Action,
    pub reason: Option<ActionReason>,
    /// Only a provider can tell whether, or how, it changes.
    pub is_undecided: bool,
    /// Decoded, and at the address that it has after all moves.
    pub prior: Option<Arc<Object>>,
    pub(crate) particulars: Option<Box<Particulars>>,
}

/// What few decisions have.
#[derive(Clone, Default)]
pub struct Particulars {
    pub previous_address: Option<ResourceAddress>,
    pub replace_paths: Vec<Vec<PathStep>>,
    pub triggered_by: Option<ResourceAddress>,
    /// An id or an identity.
    pub importing: Option<Value>,
    pub deferral: Option<Deferral>,
    /// Of the written arguments, where no provider has planned.
    pub differences: Vec<Vec<PathStep>>,
    /// What people are shown of the prior value. With no schema to trust, that is the part that the
    /// configuration writes.
    pub written_before: Option<Value>,
    /// The object as it was stored, if a refresh found it changed or gone.
    pub drifted_from: Option<Arc<Object>>,
    /// What the host gave with the new value.
    pub private: Option<Arc<[u8]>>,
    pub identity: Option<Arc<Value>>,
    /// What was applied, if a postcondition then failed the instance.
    pub applied: Option<Value>,
}

impl Decision {
    pub fn new(action: Action, prior: Option<Arc<Object>>) -> Decision {
        Decision { action, reason: None, is_undecided: false, prior, particulars: None }
    }

    pub fn undecided(prior: Option<Arc<Object>>) -> Decision {
        Decision { is_undecided: true, ..Decision::new(Action::Update, prior) }
    }

    pub fn before(&self) -> Option<&Value> {
        self.prior.as_ref()?.decoded()
    }

    pub fn particulars(&self) -> Option<&Particulars> {
        self.particulars.as_deref()
    }

    pub fn note(&mut self) -> &mut Particulars {
        self.particulars.get_or_insert_default()
    }
}
