use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub use nigari_changes::diff::Item;
use nigari_model::{CheckStatus, ResourceMode};
pub use nigari_report::{Check as CheckRecord, Configuration as ConfigurationRecord, Schemas};

use crate::deletion_order::deletion_cycle;
use crate::plan_changes::{AgainstRecord, Lists, settle};
use crate::{Diagnostic, Need, ProviderInstance, ResourceInstance, Value};

/// All that an evaluation found. It outlives the evaluation, and a clone is O(1).
///
/// It is the same for the same input, on any number of threads.
#[derive(Clone)]
pub struct Plan(pub(crate) Arc<Contents>);

/// A record, and what is worked out from it on request.
pub(crate) struct Contents {
    record: PlanRecord,
    sorted: OnceLock<Vec<ResourceInstance>>,
    pub lists: OnceLock<Lists>,
}

#[derive(Clone, Default)]
pub struct PlanRecord {
    /// In any order. They are sorted only if they are asked for.
    pub resources: Vec<ResourceInstance>,
    pub placeholders: usize,
    /// No module is missing, and no text was lost.
    pub is_loaded_whole: bool,
    pub configuration: Option<ConfigurationRecord>,
    pub providers: Vec<ProviderInstance>,
    pub outputs: BTreeMap<String, Value>,
    pub checks: Vec<Check>,
    pub diagnostics: Vec<Diagnostic>,
    pub traced: Option<TracedRecord>,
    pub is_applied: bool,
    pub against: Option<AgainstRecord>,
}

/// What one side of a diff has to compare, besides its resource instances.
#[derive(Clone)]
pub struct TracedRecord {
    pub items: Vec<Item>,
    pub sources: Arc<nigari_model::Sources>,
}

impl Plan {
    pub(crate) fn record(&self) -> &PlanRecord {
        &self.0.record
    }

    /// Every resource instance and placeholder, sorted by address.
    pub fn resources(&self) -> &[ResourceInstance] {
        self.0.sorted.get_or_init(|| {
            let mut sorted = self.0.record.resources.clone();
            sorted.sort_by(|a, b| a.address().cmp(b.address()));
            sorted
        })
    }

    /// How many resource instances there are, placeholders aside.
    pub fn instance_count(&self) -> usize {
        self.0.record.resources.len() - self.placeholder_count()
    }

    /// How many of those are of one mode.
    pub fn instance_count_of(&self, mode: ResourceMode) -> usize {
        let addresses = self.0.record.resources.iter().map(ResourceInstance::address);
        addresses.filter(|address| address.mode() == mode && !address.is_placeholder()).count()
    }

    /// Whether every instance is sure to be listed: there is no placeholder, no missing module and no error.
    pub fn is_complete(&self) -> bool {
        self.0.record.is_loaded_whole && self.placeholder_count() == 0 && !self.has_errors()
    }

    pub(crate) fn configuration(&self) -> Option<&ConfigurationRecord> {
        self.0.record.configuration.as_ref()
    }

    pub(crate) fn traced(&self) -> Option<&TracedRecord> {
        self.0.record.traced.as_ref()
    }

    pub(crate) fn unsorted_resources(&self) -> &[ResourceInstance] {
        &self.0.record.resources
    }

    /// How many placeholders there are.
    pub fn placeholder_count(&self) -> usize {
        self.0.record.placeholders
    }

    /// Every provider instance, sorted by address.
    pub fn providers(&self) -> &[ProviderInstance] {
        &self.0.record.providers
    }

    /// The root module's outputs. One that failed is unknown.
    pub fn outputs(&self) -> &BTreeMap<String, Value> {
        &self.0.record.outputs
    }

    /// Every instance that has check rules, sorted by address.
    pub fn checks(&self) -> &[Check] {
        &self.0.record.checks
    }

    /// The errors and warnings, sorted by place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.record.diagnostics
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics().iter().any(Diagnostic::is_error)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Plan");
        fields.field("resources", &self.resources()).field("outputs", self.outputs());
        fields.field("diagnostics", &self.diagnostics()).finish_non_exhaustive()
    }
}

#[doc(hidden)]
impl From<PlanRecord> for Plan {
    fn from(mut record: PlanRecord) -> Plan {
        let requirements = record.resources.iter().map(|instance| (instance.address(), &instance.0.requires));
        for (at, requires) in nigari_model::without_loops(requirements) {
            Arc::make_mut(&mut record.resources[at].0).requires = requires;
        }
        if let (Some(against), Some(configuration)) = (&record.against, &record.configuration) {
            settle(&configuration.root, &mut record.resources, &against.leftovers);
            if !record.is_applied {
                record.diagnostics.extend(deletion_cycle(
                    &against.basis,
                    &record.resources,
                    &against.leftovers,
                ));
            }
        }
        Plan(Arc::new(Contents { record, sorted: OnceLock::new(), lists: OnceLock::new() }))
    }
}

/// The placeholders and the instances with an unfinished document, each with its position in [`Plan::resources`].
pub fn waiting_instances(plan: &Plan) -> impl Iterator<Item = (usize, ResourceInstance)> + Send {
    let waits = |it: &ResourceInstance| it.address().is_placeholder() || it.document().is_some();
    plan.resources().iter().enumerate().filter(move |(_, it)| waits(it)).map(|(at, it)| (at, it.clone()))
}

/// The plan with needs for the instances at these positions.
pub fn with_needs(plan: Plan, found: Vec<(usize, Vec<Need>)>) -> Plan {
    if found.is_empty() {
        return plan;
    }
    let mut sorted = plan.resources().to_vec();
    for (position, needs) in found {
        Arc::make_mut(&mut sorted[position].0).notes.get_or_insert_default().needs = needs;
    }
    Plan(Arc::new(Contents { record: plan.0.record.clone(), sorted: sorted.into(), lists: OnceLock::new() }))
}

/// How the check rules of one variable, output, resource instance or `check` block ended.
#[derive(Clone, Debug)]
pub struct Check(pub(crate) CheckRecord);

impl Check {
    /// What has the rules: `var.x`, `module.m[0].output.y`, `aws_vpc.v["a"]`, `check.c`.
    pub fn address(&self) -> &str {
        &self.0.address
    }

    /// The worst ending among its rules.
    pub fn status(&self) -> CheckStatus {
        self.0.status
    }

    /// The message of each rule that failed.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.0.messages.iter().map(String::as_str)
    }
}

wraps!(Check, CheckRecord);
