//! The methods that hand a result to `nigari_report`, which writes the JSON.

use std::io::{self, Write};

use nigari_model::ResourceMode;
use nigari_report as report;

use crate::change::Subject;
use crate::plan_changes::sort;
use crate::{Change, Outcome, Plan, ResourceInstance, Value};

/// A plan's JSON, to be written with [`write`](PlanDocument::write).
#[derive(Clone, Debug)]
#[must_use]
pub struct PlanDocument<'a> {
    plan: &'a Plan,
    directory: Option<&'a str>,
    stack: Option<&'a str>,
    is_summary: bool,
    threads: usize,
}

impl Plan {
    /// Writes it as one line of JSON, in the format of `tofu show -json` for a plan.
    ///
    /// As in that format, **sensitive values stand beside their flags**. Ephemeral ones are null.
    /// The text is handed to `out` in large pieces as it is made, so `out` needs no buffer.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        PlanDocument::new(self).write(out)
    }

    /// Writes the same with only its outputs, checks, diagnostics and counts.
    pub fn write_summary_json(&self, out: impl Write) -> io::Result<()> {
        PlanDocument::new(self).summary(true).write(out)
    }
}

impl<'a> PlanDocument<'a> {
    /// All that [`Plan::write_json`] writes.
    pub fn new(plan: &'a Plan) -> PlanDocument<'a> {
        PlanDocument { plan, directory: None, stack: None, is_summary: false, threads: 1 }
    }

    /// Adds the key `directory`, which tells the lines of several plans apart.
    pub fn directory(self, name: &'a str) -> PlanDocument<'a> {
        PlanDocument { directory: Some(name), ..self }
    }

    /// Adds the key `stack`, which tells apart the plans of one directory.
    pub fn stack(self, name: &'a str) -> PlanDocument<'a> {
        PlanDocument { stack: Some(name), ..self }
    }

    /// Whether to leave out what [`Plan::write_summary_json`] does.
    pub fn summary(self, is_summary: bool) -> PlanDocument<'a> {
        PlanDocument { is_summary, ..self }
    }

    /// How many threads may write a large plan; 1 by default. The bytes do not depend on it.
    pub fn threads(self, threads: usize) -> PlanDocument<'a> {
        PlanDocument { threads, ..self }
    }

    /// Writes it as [`Plan::write_json`] does.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        let plan = self.plan;
        if !plan.has_state() || self.is_summary {
            return self.write_listing(|| plan.resources(), None, &mut out);
        }
        let read = plan.resources().iter().filter(|instance| instance.change().is_none());
        let mut all: Vec<_> = read.map(|instance| Change(Subject::Instance(instance.clone()))).collect();
        all.extend(plan.changes().iter().chain(plan.deferred()).cloned());
        sort(&mut all);
        self.write_listing(|| &all, Some(plan.drift()), &mut out)
    }

    fn write_listing<'r, R: report::Listed>(
        &self,
        resources: impl FnOnce() -> &'r [R],
        drift: Option<&'r [R]>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let plan = self.plan;
        let view = report::Plan {
            directory: self.directory,
            stack: self.stack,
            resources: (!self.is_summary).then(resources),
            drift,
            configuration: plan.configuration(),
            outputs: plan.output_decisions(),
            checks: plan.checks().iter().map(|check| &check.0).collect(),
            diagnostics: plan.diagnostics(),
            instance_count: plan.instance_count(),
            placeholder_count: plan.placeholder_count(),
            has_errors: plan.has_errors(),
            is_complete: plan.is_complete(),
        };
        view.write(self.threads, out)
    }
}

#[doc(hidden)]
impl report::Listed for Change {
    fn view(&self) -> report::Instance<'_> {
        let record = match &self.0 {
            Subject::Instance(instance) => return instance.view(),
            Subject::Stored(record) => record,
        };
        report::Instance {
            address: &record.address,
            provider: self.provider_source(),
            planned: record.after.as_ref().unwrap_or(const { &nigari_values::Value::NULL }),
            sources: &record.sources,
            span: record.span,
            is_open: self.is_open(),
            was_read: false,
            schema_version: record.schema_version,
            reason: record.decision.reason,
            action: record.decision.action,
            decision: Some(&record.decision),
            prior: None,
            has_failed: record.has_failed,
            document: None,
            needs: Vec::new(),
        }
    }
}

#[doc(hidden)]
impl report::Listed for ResourceInstance {
    #[inline]
    fn view(&self) -> report::Instance<'_> {
        report::Instance {
            address: self.address(),
            provider: self.provider().provider().source(),
            planned: &self.planned().0,
            sources: &self.provider().0.sources,
            span: Some(self.0.span),
            is_open: self.is_open() || self.planned().0.deep_flags().has(nigari_values::Flags::UNSETTLED),
            was_read: self.address().mode() == ResourceMode::Data && self.outcome() == Outcome::Resolved,
            schema_version: self.0.schema_version,
            reason: self.0.reason,
            action: self.action(),
            decision: self.0.decision.as_deref(),
            prior: None,
            has_failed: self.outcome() == Outcome::Failed,
            document: self.document().map(|document| &document.0),
            needs: self.needs().iter().map(crate::Need::address).collect(),
        }
    }
}

impl Value {
    /// Writes one JSON object with `after`, `after_unknown` and `after_sensitive`, as in a plan's change,
    /// but with null for each sensitive or ephemeral part. A hidden part counts as sensitive.
    ///
    /// It has `type` if the value is wholly known and hides nothing, or `open` if a provider may change it.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        report::write_value(&self.0, &mut out)
    }
}
