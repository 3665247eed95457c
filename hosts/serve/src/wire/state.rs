//! A state that the host keeps, and the changes to it.

use std::collections::BTreeMap;

use nigari_api as api;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, Bytes, Range, Step, Value, address, all, texts};
use crate::rpc::{Fault, Kind};

const VERSION: u32 = 1;

written_by_name!(Action = api::Action: NoOp, Create, Read, Open, Update, DeleteThenCreate, CreateThenDelete, ForgetThenCreate, Delete, Forget);
written_by_name!(Stage = api::Stage: DeleteFirst, Apply, DeleteLast);

/// What there is after an apply, in a form that the host can keep and send back. Guard it as a state file.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    /// 1.
    version: u32,
    objects: Vec<StateObject>,
    #[serde(default)]
    outputs: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StateObject {
    address: String,
    value: Value,
    /// The attributes as a state file had them, until a plan has read them. They win over `value`.
    json: Option<String>,
    #[serde(default)]
    private: Bytes,
    #[serde(default)]
    dependencies: Vec<String>,
    #[serde(default)]
    schema_version: u32,
    identity: Option<Value>,
    /// That of the identity's schema, which only an object with `json` has.
    identity_version: Option<u32>,
    #[serde(default)]
    tainted: bool,
    deposed: Option<String>,
    #[serde(default)]
    create_before_destroy: bool,
    /// Its block said `destroy = false`, so it is forgotten once that block has gone.
    #[serde(default)]
    skip_destroy: bool,
    /// `provider["HOST/NAMESPACE/TYPE"]`, with any alias and key.
    provider: Option<String>,
}

impl From<api::State> for State {
    fn from(state: api::State) -> State {
        State {
            version: VERSION,
            objects: state.objects().map(|object| (&object).into()).collect(),
            outputs: state.outputs().map(|(name, value)| (name.into(), Value::kept(&value))).collect(),
        }
    }
}

impl From<&api::StateObject> for StateObject {
    fn from(it: &api::StateObject) -> StateObject {
        StateObject {
            address: it.address().to_string(),
            value: Value::kept(&it.value()),
            json: it.json().map(Into::into),
            private: Bytes(it.private().into()),
            dependencies: texts(it.dependencies()),
            schema_version: it.schema_version(),
            identity: it.identity().as_ref().map(Value::kept),
            identity_version: it.identity_version(),
            tainted: it.is_tainted(),
            deposed: it.deposed().map(Into::into),
            create_before_destroy: it.create_before_destroy(),
            skip_destroy: !it.destroy(),
            provider: Some(it.provider()),
        }
    }
}

impl State {
    pub fn read(self) -> Result<api::State, Fault> {
        if self.version != VERSION {
            let message = format!("The state has version {}, but only {VERSION} is known.", self.version);
            return Err(Kind::InvalidInput.because(message));
        }
        let mut state = api::State::new();
        for object in self.objects {
            state.insert(object.read()?);
        }
        self.outputs.into_iter().for_each(|(name, value)| state.set_output(&name, value.into()));
        Ok(state)
    }
}

impl StateObject {
    fn read(self) -> Result<api::StateObject, Fault> {
        let dependencies: Result<Vec<_>, _> = self.dependencies.iter().map(|it| address(it)).collect();
        let mut object = api::StateObject::new(address(&self.address)?, self.value.into())
            .with_private(self.private.0)
            .with_dependencies(dependencies?)
            .with_schema_version(self.schema_version)
            .with_tainted(self.tainted)
            .with_create_before_destroy(self.create_before_destroy)
            .with_destroy(!self.skip_destroy);
        object = self.json.as_deref().into_iter().fold(object, api::StateObject::with_json);
        object = self.identity.map(Into::into).into_iter().fold(object, api::StateObject::with_identity);
        object = self.identity_version.into_iter().fold(object, api::StateObject::with_identity_version);
        object = self.deposed.as_deref().into_iter().fold(object, api::StateObject::with_deposed);
        let object = self.provider.as_deref().into_iter().try_fold(object, api::StateObject::with_provider);
        object.map_err(|error| Kind::InvalidInput.because(error))
    }
}

/// What is to be done to one object.
#[derive(Serialize, JsonSchema)]
pub struct Change {
    #[serde(flatten)]
    address: Address,
    previous_address: Option<String>,
    deposed: Option<String>,
    provider_source: String,
    action: Action,
    /// As `action_reason` in OpenTofu's plans.
    reason: Option<&'static str>,
    /// Without a schema it may hold secrets that nothing marks.
    before: Option<Value>,
    after: Option<Value>,
    /// What people may be shown of the two.
    shown_before: Option<Value>,
    shown_after: Option<Value>,
    replace_paths: Vec<Vec<Option<Step>>>,
    triggered_by: Option<String>,
    /// The id, or the identity.
    importing: Option<Value>,
    /// Whether it changes is up to a provider that was not asked.
    undecided: bool,
    /// If so, the written arguments that differ from the state.
    differences: Vec<Vec<Option<Step>>>,
    /// Why the fate of a stored object is not known.
    deferral: Option<&'static str>,
    failed: bool,
    range: Option<Range>,
}

fn kept(value: Option<api::Value>) -> Option<Value> {
    value.as_ref().map(Value::kept)
}

impl From<&api::Change> for Change {
    fn from(it: &api::Change) -> Change {
        let paths = |paths: &[Vec<api::PathStep>]| paths.iter().map(|path| Step::path(path)).collect();
        let (shown_before, shown_after) = it.shown();
        Change {
            address: it.address().into(),
            previous_address: it.previous_address().map(ToString::to_string),
            deposed: it.deposed().map(Into::into),
            provider_source: it.provider_source().into(),
            action: it.action().into(),
            reason: it.reason().map(|reason| reason.name()),
            before: kept(it.before()),
            after: kept(it.after()),
            shown_before: kept(shown_before),
            shown_after: kept(shown_after),
            replace_paths: paths(it.replace_paths()),
            triggered_by: it.triggered_by().map(ToString::to_string),
            importing: kept(it.importing()),
            undecided: it.is_undecided(),
            differences: paths(it.differences()),
            deferral: it.deferral().map(|deferral| deferral.name()),
            failed: it.has_failed(),
            range: Range::of(it.location()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct OutputChange {
    name: String,
    action: Action,
    before: Option<Value>,
    after: Option<Value>,
    sensitive: bool,
    undecided: bool,
}

/// The part `changes` of a plan.
#[derive(Serialize, JsonSchema)]
pub struct PlanChanges {
    has_changes: bool,
    /// No-ops too.
    changes: Vec<Change>,
    /// Stored objects whose fate is not known.
    deferred: Vec<Change>,
    /// What a refresh found.
    drift: Vec<Change>,
    output_changes: Vec<OutputChange>,
}

impl From<&api::Plan> for PlanChanges {
    fn from(plan: &api::Plan) -> PlanChanges {
        let output = |it: api::OutputChange| {
            let marked = |value: Option<api::Value>| {
                kept(value.map(|all| if it.is_sensitive() { all.sensitive() } else { all }))
            };
            OutputChange {
                name: it.name().into(),
                action: it.action().into(),
                before: marked(it.before()),
                after: marked(it.after()),
                sensitive: it.is_sensitive(),
                undecided: it.is_undecided(),
            }
        };
        PlanChanges {
            has_changes: plan.has_changes(),
            changes: all(plan.changes()),
            deferred: all(plan.deferred()),
            drift: all(plan.drift()),
            output_changes: plan.output_changes().into_iter().map(output).collect(),
        }
    }
}

/// The host makes the deletions of the first stage, applies, and makes those of the last.
#[derive(Serialize, JsonSchema)]
pub struct ApplyStep {
    stage: Stage,
    change: Change,
    /// The stored object, as a deletion needs it.
    prior: Option<StateObject>,
}

impl From<&api::Step> for ApplyStep {
    fn from(step: &api::Step) -> ApplyStep {
        let prior = step.change().prior().as_ref().map(Into::into);
        ApplyStep { stage: step.stage().into(), change: step.change().into(), prior }
    }
}
