//! A plan.

use std::collections::BTreeMap;

use nigari_api as api;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state::{ApplyStep, PlanChanges};
use super::{Diagnostic, Instance, ProviderInstance, State, Value, all, texts};

written_by_name!(CheckStatus = api::CheckStatus: Pass, Unknown, Fail, Error);

/// A part of a plan that is sent only on request.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// `resources` and `providers`.
    Resources,
    /// The `details` of each resource instance. Their lists can be as long as the square of the number of instances.
    Details,
    /// What each placeholder waits for, which takes a bounded search.
    Needs,
    /// `changes`, `deferred`, `drift`, `output_changes` and `has_changes`.
    Changes,
    Steps,
    NextState,
    Document,
    SuggestedMocks,
}

#[derive(Serialize, JsonSchema)]
pub struct Plan {
    diagnostics: Vec<Diagnostic>,
    has_errors: bool,
    /// There is no placeholder, no missing module and no error.
    complete: bool,
    instance_count: usize,
    placeholder_count: usize,
    outputs: BTreeMap<String, Value>,
    checks: Vec<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resources: Option<Vec<Instance>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    providers: Option<Vec<ProviderInstance>>,
    #[serde(flatten)]
    changes: Option<PlanChanges>,
    /// The changes in an order in which they can be applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<ApplyStep>>,
    /// Of an apply: what there is once the host has made its deletions.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_state: Option<State>,
    /// The text that `nigari plan --json` prints.
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<String>,
    /// What `nigari plan --suggest-mocks` prints, given `needs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    suggested_mocks: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Check {
    address: String,
    status: CheckStatus,
    messages: Vec<String>,
}

impl Plan {
    pub fn new(plan: &api::Plan, parts: &[Part]) -> Plan {
        let has = |part| parts.contains(&part);
        let instance = |instance| Instance::new(instance, has(Part::Details));
        let provider = |provider| ProviderInstance::new(provider, Value::kept);
        let check = |it: &api::Check| Check {
            address: it.address().into(),
            status: it.status().into(),
            messages: texts(it.messages()),
        };
        Plan {
            diagnostics: all(plan.diagnostics()),
            has_errors: plan.has_errors(),
            complete: plan.is_complete(),
            instance_count: plan.instance_count(),
            placeholder_count: plan.placeholder_count(),
            outputs: plan.outputs().iter().map(|(name, value)| (name.clone(), Value::kept(value))).collect(),
            checks: plan.checks().iter().map(check).collect(),
            resources: has(Part::Resources).then(|| plan.resources().iter().map(instance).collect()),
            providers: has(Part::Resources).then(|| plan.providers().iter().map(provider).collect()),
            changes: has(Part::Changes).then(|| plan.into()),
            steps: has(Part::Steps).then(|| all(&plan.steps())),
            next_state: has(Part::NextState).then(|| plan.next_state().into()),
            document: has(Part::Document).then(|| document(|out| plan.write_json(out))).flatten(),
            suggested_mocks: has(Part::SuggestedMocks).then(|| nigari_mocks::suggest_mocks(plan)),
        }
    }
}

/// JSON that the library writes. It travels as a string, so that no host's reader rounds its numbers unasked.
pub fn document(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Option<String> {
    let mut bytes = Vec::new();
    write(&mut bytes).ok()?;
    String::from_utf8(bytes).ok()
}
