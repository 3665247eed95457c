//! One instance of a resource, or one placeholder for many.

use std::cell::Cell;
use std::sync::Arc;

use nigari_changes::{ActionReason, after_failure, overlaid, shown, unseen};
use nigari_host::internal::{InstanceRecord, LifecycleRecord, Notes, ProviderRecord, TriggerRecord};
use nigari_host::{Lifecycle, Outcome, ResourceInstance};
use nigari_model::{
    self as model, CheckStatus, Config, Decoding, Owner, Phase, Problem, ResourceAddress, ResourceConfig,
    ResourceMode, Severity, Symbol, outline,
};
use nigari_runtime::Waiting;
use nigari_values::{Flags, Marks, Provenance, Referent, Value};
use smallvec::SmallVec;

use super::host_reply::Whereabouts;
use super::overriding::{self, Overridden};
use super::resolution::{self, Asked, Resolved, needs_host};
use super::schema::{self, Lookup};
use super::state::{self, Decided};
use super::{dependencies, provider, reading, traced};
use crate::family::instance_key;
use crate::{Answer, Finding, HostReply, Member, Pass, Question};

/// An instance that has all that it needs.
pub struct Ready<'a> {
    pub member: Member<'a>,
    pub address: ResourceAddress,
    pub lookup: Lookup,
    pub body: Config,
    pub lifecycle: Lifecycle,
    /// The same as it was evaluated. Only against a state, and in a diff.
    pub policy: Option<Box<model::Lifecycle>>,
    pub provider: Arc<ProviderRecord>,
    pub depends_on: Provenance,
    pub requires: Marks,
    pub has_called_host: Cell<bool>,
}

impl<'a> Ready<'a> {
    pub fn declared(&self) -> &'a outline::Resource {
        &self.member.frame.outline().resources[self.member.index as usize]
    }

    /// Reports what the host said of the instance.
    pub fn report(&self, reply: &HostReply, pass: &mut Pass<'_>) {
        let (Ready { body, provider, .. }, declared) = (self, self.declared());
        let config = shown(&body.value, self.lookup.schema());
        let at = Whereabouts {
            span: Some(declared.span),
            places: &body.places,
            config: &config,
            provider: Some(provider),
            provider_span: pass
                .loaded
                .provider_span(&self.member.frame.tree.routes[self.member.index as usize].source),
        };
        for (problem, is_mistake) in at.problems(reply) {
            match (declared.check, is_mistake) {
                (Some(_), _) => {
                    let failure =
                        problem.is_error().then(|| format!("{}: {}", problem.summary, problem.detail));
                    pass.effects
                        .checks
                        .extend(failure.map(|it| pass.doubt.check(CheckStatus::Fail, Some(it))));
                    pass.report(Problem { severity: Severity::Warning, ..problem });
                }
                (None, true) => pass.report_mistake(problem),
                (None, false) => pass.report(problem),
            }
        }
    }
}

/// Evaluates an instance's body, by its schema if it has one.
pub fn body(
    member: Member<'_>,
    wants_places: bool,
    pass: &mut Pass<'_>,
) -> Result<(Lookup, ResourceConfig), Waiting> {
    let lookup = schema::of_resource(&member.frame.tree, member.index, pass)?;
    let decoding = Decoding { schema: lookup.schema(), wants_places };
    let mut scope = member.scope(Owner::Resource(member.index), pass);
    let config = member.frame.module().resource(member.index, decoding, &mut scope);
    Ok((lookup, config))
}

pub fn answer(member: Member<'_>, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let (frame, family, owner) = (member.frame, member.family, Owner::Resource(member.index));
    let ready = prepare(member, pass)?;
    let (declared, baseline) = (ready.declared(), pass.loaded.baseline.as_ref());

    let upstream_failed = ready.requires.flags.has(Flags::ERROR);
    let is_apply = pass.environment().phase == Phase::Apply;
    // A value can be whole though it read a failed instance: in an arm not taken, say, or only in a provisioner.
    let requires_failure = upstream_failed || ready.requires.provenance.has_failure();
    let is_held_back = is_apply && (requires_failure || !pass.loaded.is_whole);
    let can_resolve = !(pass.has_failed() || ready.lookup.has_failed() || is_held_back);
    let (resolved, mut decision, config) = match baseline.filter(|_| declared.mode == ResourceMode::Managed) {
        Some(baseline) => {
            let Decided { resolved, decision, config } = state::decide(&ready, baseline, can_resolve, pass)?;
            (resolved, Some(Box::new(decision)), config)
        }
        None if can_resolve => {
            (resolution::resolve(&ready, Asked::anew(&ready, pass.environment().phase), pass)?, None, None)
        }
        None => (Resolved::default(), None, None),
    };
    let Resolved { response, overridden: Overridden { attributes, document } } = resolved;
    let resolved = response.map(|it| (resolution::outcome(&it, declared.mode), it.provided.value));
    let is_destroyed = baseline.is_some_and(|it| it.basis.destroys) && decision.is_some();
    if let (Some((_, value)), true) = (&resolved, declared.has_conditions && !is_destroyed) {
        frame.module().postconditions(member.index, value, &mut member.scope(owner, pass));
        if let Some(decision) = decision.as_mut().filter(|_| is_apply && pass.has_failed()) {
            decision.note().applied = Some(value.clone());
        }
    }

    let is_open = ready.lookup.schema().is_none();
    let (outcome, value) = resolved.filter(|_| !pass.has_failed()).unwrap_or((Outcome::Failed, Value::ERROR));
    let mut origin = family.origin(member.position);
    if is_apply && outcome == Outcome::Failed {
        origin.add(&Provenance::failure());
    }
    let is_start_unannounced = can_resolve && !ready.has_called_host.get();
    let written = || {
        let config = shown(config.as_ref().unwrap_or(&ready.body.value), ready.lookup.schema());
        attributes.iter().fold(config, |it, more| overlaid(&it, more))
    };
    let is_value_shown = outcome != Outcome::Failed && (!is_open || !value.is_open_collection());
    let value = if upstream_failed { after_failure(&value) } else { value };
    let reason = decision.as_ref().map_or_else(|| reason_for_reading(&ready, outcome, pass), |it| it.reason);
    // OpenTofu would have read it, so what is unknown in it proves no change.
    let is_unread = outcome == Outcome::PutOff && reason.is_none();
    let value = if is_unread && baseline.is_some() { unseen(&value) } else { value };
    let is_traced = pass.environment().is_traced;
    let value = if is_traced { traced::result(value, &ready) } else { value };
    let item = is_traced.then(|| Box::new(traced::instance(&ready, &value, outcome, pass)));
    let mut waits_for = frame.waits_for.clone();
    if family.is_unknown() {
        waits_for.add(&family.marks.provenance);
    }
    let instance = ResourceInstance::from(InstanceRecord {
        value: value.marked(&origin.into()).into(),
        written: (!is_value_shown).then(|| written().into()),
        notes: (document.is_some() || item.is_some())
            .then(|| Box::new(Notes { document: document.map(Into::into), item, ..Notes::default() })),
        address: ready.address,
        is_open,
        schema_version: ready.lookup.schema().map(|schema| schema.version),
        outcome,
        reason,
        decision,
        provider: ready.provider.into(),
        requires: ready.requires.provenance,
        waits_for,
        lifecycle: ready.lifecycle,
        span: declared.span,
    });
    pass.effects.finding = Some(Finding::Instance { instance: instance.clone(), is_start_unannounced });
    Ok(Answer::Instance(instance))
}

fn prepare<'a>(member: Member<'a>, pass: &mut Pass<'_>) -> Result<Ready<'a>, Waiting> {
    let (frame, family) = (member.frame, member.family);
    let is_first_pass = !pass.reads.has_asked();
    let barrier = dependencies::holding(frame, Owner::Resource(member.index), pass);
    let is_managed = frame.outline().resources[member.index as usize].mode == ResourceMode::Managed;
    let depends_on = match pass.loaded.hosts.has_glue && !is_managed {
        true => dependencies::before_reading(frame, Owner::Resource(member.index), pass),
        false => barrier.provenance.clone(),
    };
    let wants_places = pass.loaded.hosts.has_any() || overriding::is_served(member, pass.loaded);
    let ahead = if is_first_pass { ask_ahead(member, pass) } else { Ok(()) };
    let config = ahead.and_then(|()| body(member, wants_places, pass));
    let provider = provider::of(member, pass);
    pass.ready()?;
    let ((lookup, config), (provider, provider_marks)) = (config?, provider?);
    let mut requires = config.body.value.deep_marks();
    for marks in [&config.other_reads, &family.marks, &frame.marks, &provider_marks, &barrier] {
        requires.add(marks);
    }
    let is_compared = pass.loaded.baseline.is_some() || pass.environment().is_traced;
    Ok(Ready {
        member,
        address: member.resource_address(),
        lookup,
        body: config.body,
        policy: config.lifecycle.as_ref().filter(|_| is_compared).cloned(),
        lifecycle: config.lifecycle.map(|lifecycle| for_host(member, *lifecycle)).unwrap_or_default(),
        provider,
        depends_on,
        requires,
        has_called_host: Cell::new(false),
    })
}

/// Spares the first pass over a body where it is plain what that would ask for: every reference in it.
fn ask_ahead(member: Member<'_>, pass: &mut Pass<'_>) -> Result<(), Waiting> {
    let (frame, mut certain) = (member.frame, SmallVec::<[_; 16]>::new());
    let references = frame.module().references(Owner::Resource(member.index));
    // Siblings share expressions, and a schema is awaited first.
    if member.family.count() > 1 || pass.loaded.hosts.has_providers || references.is_empty() {
        return Ok(());
    }
    frame.module().certain_reads(member.index, &mut |symbol, span| certain.push((symbol, span)));
    if certain.is_empty() || certain.len() < references.iter().filter(|it| !it.is_depends_on).count() {
        return Ok(());
    }
    for (symbol, span) in certain {
        let node = if let Symbol::Resource(index) = symbol {
            frame.single_node(index)
        } else {
            frame.node(symbol.into())
        };
        _ = pass.ask(node, Question::Value, span);
    }
    pass.ready()
}

/// Why a data source is read only in apply. With no host to read it, only its own arguments can tell.
fn reason_for_reading(ready: &Ready<'_>, outcome: Outcome, pass: &mut Pass<'_>) -> Option<ActionReason> {
    let declared = ready.declared();
    match (declared.mode, outcome) {
        (ResourceMode::Data, Outcome::PutOff) if !ready.body.value.is_wholly_known() => {
            Some(ActionReason::ConfigurationUnknown)
        }
        (ResourceMode::Data, Outcome::PutOff) if needs_host(ready, pass) => {
            let waits =
                reading::waits_for_apply(ready.member, &ready.body.value, &ready.requires.provenance, pass);
            waits
                .ok()?
                .then_some(ActionReason::DependencyPending)
                .or(declared.check.map(|_| ActionReason::InCheck))
        }
        _ => None,
    }
}

fn for_host(member: Member<'_>, lifecycle: model::Lifecycle) -> Lifecycle {
    let trigger = |trigger: model::Trigger| {
        let key = trigger.key.as_ref().map(instance_key).unwrap_or_default();
        TriggerRecord {
            address: member.frame.resource_address(trigger.resource).with_key(key),
            path: trigger.path,
        }
        .into()
    };
    Lifecycle::from(Arc::new(LifecycleRecord {
        create_before_destroy: lifecycle.create_before_destroy.as_bool(),
        prevent_destroy: lifecycle.prevent_destroy.as_bool(),
        destroy: lifecycle.destroy,
        ignore_changes: lifecycle.ignore_changes,
        replace_triggered_by: lifecycle.replace_triggered_by.into_iter().map(trigger).collect(),
    }))
}
