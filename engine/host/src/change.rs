use std::fmt;
use std::sync::Arc;

use nigari_changes::{
    Action, ActionReason, Decision, Deferral, Object, OutputDecision, Particulars, hidden_alike,
    with_blanks_respelt,
};
use nigari_model::{ResourceAddress, ResourceMode, Sources, Span};
use nigari_values::{self as values, Flags, PathStep};

use crate::location::locate;
use crate::{Location, Outcome, ResourceInstance, StateObject, Value};

/// What a plan does with one resource instance, or with one object that only the state has. A clone is O(1).
#[derive(Clone)]
pub struct Change(pub(crate) Subject);

#[derive(Clone)]
pub(crate) enum Subject {
    Instance(ResourceInstance),
    Stored(Arc<StoredRecord>),
}

/// A change that no instance makes: an object goes, is deferred, or has drifted.
#[derive(Clone)]
pub struct StoredRecord {
    /// After all moves.
    pub address: ResourceAddress,
    pub stored: Arc<Object>,
    pub decision: Decision,
    pub after: Option<values::Value>,
    /// `None` with no schema.
    pub schema_version: Option<u32>,
    pub has_failed: bool,
    pub span: Option<Span>,
    pub sources: Arc<Sources>,
}

impl ResourceInstance {
    /// What the plan does with it. `None` for a data source that is read at once.
    ///
    /// Only in a [`Plan`](crate::Plan), and in a workspace's changes, has `create_before_destroy` spread to it from
    /// the blocks that depend on it.
    pub fn change(&self) -> Option<Change> {
        let was_read = self.address().mode() == ResourceMode::Data && self.outcome() == Outcome::Resolved;
        (!was_read || self.address().is_placeholder()).then(|| Change(Subject::Instance(self.clone())))
    }

    pub(crate) fn action(&self) -> Action {
        match (&self.0.decision, self.address().mode()) {
            (Some(decision), _) => decision.action,
            (None, ResourceMode::Data) => Action::Read,
            (None, ResourceMode::Ephemeral) => Action::Open,
            (None, _) => Action::Create,
        }
    }
}

impl Change {
    pub(crate) fn decision(&self) -> Option<&Decision> {
        match &self.0 {
            Subject::Instance(instance) => instance.0.decision.as_deref(),
            Subject::Stored(record) => Some(&record.decision),
        }
    }

    pub(crate) fn particulars(&self) -> Option<&Particulars> {
        self.decision()?.particulars()
    }

    /// The instance's address, or the object's after all moves.
    pub fn address(&self) -> &ResourceAddress {
        match &self.0 {
            Subject::Instance(instance) => instance.address(),
            Subject::Stored(record) => &record.address,
        }
    }

    /// Where the state has the object, if it moves.
    pub fn previous_address(&self) -> Option<&ResourceAddress> {
        self.particulars()?.previous_address.as_ref()
    }

    /// The object's key, if an earlier replacement pushed it aside.
    pub fn deposed(&self) -> Option<&str> {
        if let Subject::Stored(record) = &self.0 { record.stored.deposed.as_deref() } else { None }
    }

    /// Its provider's full address: `HOST/NAMESPACE/TYPE`.
    pub fn provider_source(&self) -> &str {
        match &self.0 {
            Subject::Instance(instance) => instance.provider().provider().source(),
            Subject::Stored(record) => record.stored.provider.source.as_str(),
        }
    }

    /// The header of its block, or of the `removed` block for it.
    pub fn location(&self) -> Option<Location> {
        match &self.0 {
            Subject::Instance(instance) => instance.location(),
            Subject::Stored(record) => locate(&record.sources, record.span?),
        }
    }

    /// What is done.
    pub fn action(&self) -> Action {
        match &self.0 {
            Subject::Instance(instance) => instance.action(),
            Subject::Stored(record) => record.decision.action,
        }
    }

    /// Why, where the action alone does not tell.
    pub fn reason(&self) -> Option<ActionReason> {
        match &self.0 {
            Subject::Instance(instance) => instance.0.reason,
            Subject::Stored(record) => record.decision.reason,
        }
    }

    /// The object as it is before the change. With no schema its secrets may have no mark: see [`shown`](Change::shown).
    pub fn before(&self) -> Option<Value> {
        self.decision()?.before().cloned().map(Value)
    }

    /// What the plan shows for it afterwards. `None` if it goes.
    pub fn after(&self) -> Option<Value> {
        match &self.0 {
            Subject::Instance(instance) => Some(instance.planned().clone()),
            Subject::Stored(record) => record.after.clone().map(Value),
        }
    }

    /// What to show people of it before and after. What is secret on either side is hidden on both, and with no
    /// schema nothing stored is there but what the configuration writes. In drift, a null that is now empty, or
    /// the reverse, is the same on both sides.
    pub fn shown(&self) -> (Option<Value>, Option<Value>) {
        let written = self.particulars().and_then(|it| it.written_before.clone()).map(Value);
        let nothing = |_| Value(values::Value::object([]));
        let (before, after) = match &self.0 {
            Subject::Instance(instance) => (written.or_else(|| self.before()), instance.shown()),
            Subject::Stored(_) if self.is_open() => (self.before().map(nothing), self.after().map(nothing)),
            Subject::Stored(_) => (written.or_else(|| self.before()), self.after()),
        };
        let (Some(before), Some(after)) = (&before, &after) else { return (before, after) };
        let (before, after) = hidden_alike(&before.0, &after.0);
        (Some(Value(before)), Some(Value(after)))
    }

    /// The attributes that cannot change in place, sorted.
    pub fn replace_paths(&self) -> &[Vec<PathStep>] {
        self.particulars().map_or(&[], |it| &it.replace_paths)
    }

    /// The entry of its `replace_triggered_by` that replaces it.
    pub fn triggered_by(&self) -> Option<&ResourceAddress> {
        self.particulars()?.triggered_by.as_ref()
    }

    /// The `id`, which is a string, or the `identity` by which the object is imported.
    pub fn importing(&self) -> Option<Value> {
        self.particulars()?.importing.clone().map(Value)
    }

    /// Whether only a provider could tell what happens: an update may then turn out to be nothing, or a
    /// replacement, and a placeholder may stand for objects that exist.
    pub fn is_undecided(&self) -> bool {
        self.decision().is_some_and(|decision| decision.is_undecided)
    }

    /// If it is undecided, the written arguments that differ from the state.
    pub fn differences(&self) -> &[Vec<PathStep>] {
        self.particulars().map_or(&[], |it| &it.differences)
    }

    /// Why it is among [`Plan::deferred`](crate::Plan::deferred).
    pub fn deferral(&self) -> Option<Deferral> {
        self.particulars()?.deferral
    }

    /// The object that it starts from: upgraded, moved, and refreshed or imported.
    pub fn prior(&self) -> Option<StateObject> {
        self.decision()?.prior.clone().map(StateObject)
    }

    /// The instance that makes it, unless only the state has the object.
    pub fn instance(&self) -> Option<&ResourceInstance> {
        if let Subject::Instance(instance) = &self.0 { Some(instance) } else { None }
    }

    /// Whether it has no schema.
    pub fn is_open(&self) -> bool {
        match &self.0 {
            Subject::Instance(instance) => instance.is_open(),
            Subject::Stored(record) => record.schema_version.is_none(),
        }
    }

    /// Whether it has an error.
    pub fn has_failed(&self) -> bool {
        match &self.0 {
            Subject::Instance(instance) => instance.outcome() == Outcome::Failed,
            Subject::Stored(record) => record.has_failed,
        }
    }

    /// What a refresh found, as a change of its own.
    pub(crate) fn drift(&self) -> Option<Change> {
        let stored = self.particulars()?.drifted_from.clone()?;
        let after = self.decision()?.before().cloned();
        let (schema_version, span, sources) = match &self.0 {
            Subject::Instance(it) => (it.0.schema_version, Some(it.0.span), &it.provider().0.sources),
            Subject::Stored(it) => (it.schema_version, it.span, &it.sources),
        };
        let action = if after.is_some() { Action::Update } else { Action::Delete };
        let mut decision = Decision::new(action, Some(stored.clone()));
        decision.note().previous_address = self.previous_address().cloned();
        let sides = stored.decoded().zip(after.as_ref());
        decision.note().written_before = sides.map(|(stored, fresh)| with_blanks_respelt(stored, fresh));
        let (address, sources) = (self.address().clone(), sources.clone());
        Some(
            StoredRecord {
                address,
                stored,
                decision,
                after,
                schema_version,
                has_failed: false,
                span,
                sources,
            }
            .into(),
        )
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Change");
        fields.field("address", self.address()).field("action", &self.action()).finish_non_exhaustive()
    }
}

#[doc(hidden)]
impl From<StoredRecord> for Change {
    fn from(record: StoredRecord) -> Change {
        Change(Subject::Stored(Arc::new(record)))
    }
}

pub fn decision(instance: &ResourceInstance) -> Option<&Decision> {
    instance.0.decision.as_deref()
}

/// What a plan does with one output of the root module.
#[derive(Clone)]
pub struct OutputChange(pub(crate) OutputDecision);

impl OutputChange {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// [`Action::NoOp`], [`Action::Create`], [`Action::Update`] or [`Action::Delete`].
    pub fn action(&self) -> Action {
        self.0.action
    }

    /// Its value in the state. It is hidden as a whole if any of the new value is.
    pub fn before(&self) -> Option<Value> {
        let is_hidden = self.0.after.as_ref().is_some_and(|after| after.deep_flags().has(Flags::HIDDEN));
        let before = self.marked(&self.0.before)?;
        Some(if is_hidden { Value(nigari_model::hidden(before.0)) } else { before })
    }

    /// Its new value. `None` if no block declares it.
    pub fn after(&self) -> Option<Value> {
        self.marked(&self.0.after)
    }

    fn marked(&self, value: &Option<values::Value>) -> Option<Value> {
        value.clone().map(|value| if self.is_sensitive() { Value(value).sensitive() } else { Value(value) })
    }

    /// Whether it is sensitive before or after. Both values are then marked.
    pub fn is_sensitive(&self) -> bool {
        self.0.is_sensitive()
    }

    /// Whether an update may turn out to be none, since the value rests on what is undecided.
    pub fn is_undecided(&self) -> bool {
        self.0.is_undecided
    }
}

impl fmt::Debug for OutputChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("OutputChange");
        fields.field("name", &self.name()).field("action", &self.action()).finish_non_exhaustive()
    }
}
