//! One instance of a resource, or one placeholder for many.

use std::sync::Arc;

use nigari_changes::{accepted, after_failure, default_result, overlaid, shown, stored, with_derived_hidden};
use nigari_host::internal::{
    InstanceRecord, LifecycleRecord, Notes, ProviderRecord, Reason, RequestRecord, TriggerRecord,
    schema_request, validation_request,
};
use nigari_host::{Lifecycle, Outcome, ResourceInstance};
use nigari_model::{
    self as model, CheckStatus, Code, Config, Decoding, Owner, Phase, Problem, ResourceAddress,
    ResourceConfig, ResourceMode, Severity, Symbol,
};
use nigari_runtime::Waiting;
use nigari_values::{Flags, Marks, Provenance, Referent, Value};
use smallvec::SmallVec;

use super::host_reply::Whereabouts;
use super::overriding::{self, Overridden};
use super::schema::{self, Lookup};
use super::{dependencies, provider, reading, traced};
use crate::family::instance_key;
use crate::{Answer, Finding, HostCall, HostReply, Loaded, Member, Pass, Question, Resolution};

/// An instance that has all that it needs.
pub struct Ready<'a> {
    pub member: Member<'a>,
    pub address: ResourceAddress,
    pub lookup: Lookup,
    pub body: Config,
    pub lifecycle: Lifecycle,
    pub provider: Arc<ProviderRecord>,
    depends_on: Provenance,
    requires: Marks,
}

impl Ready<'_> {
    /// Reports what the host said of the instance.
    pub fn report(&self, reply: &HostReply, pass: &mut Pass<'_>) {
        let Ready { member, body, provider, .. } = self;
        let declared = &member.frame.outline().resources[member.index as usize];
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
    let declared = &frame.outline().resources[member.index as usize];

    let upstream_failed = ready.requires.flags.has(Flags::ERROR);
    let is_apply = pass.environment().phase == Phase::Apply;
    // A value can be whole though it read a failed instance: in an arm not taken, say, or only in a provisioner.
    let requires_failure = upstream_failed || ready.requires.provenance.has_failure();
    let is_held_back = is_apply && (requires_failure || !pass.loaded.is_whole);
    let can_resolve = !(pass.has_failed() || ready.lookup.has_failed() || is_held_back);
    let is_served = can_resolve && overriding::is_served(member, pass.loaded);
    let overridden = if is_served { overriding::of_instance(&ready, pass)? } else { None };
    let resolved = if can_resolve { resolve(&ready, overridden.as_ref(), pass)? } else { None };
    if let (Some((value, _)), true) = (&resolved, declared.has_conditions) {
        frame.module().postconditions(member.index, value, &mut member.scope(owner, pass));
    }

    let is_open = ready.lookup.schema().is_none();
    let (value, outcome) = resolved.filter(|_| !pass.has_failed()).unwrap_or((Value::ERROR, Outcome::Failed));
    let mut origin = family.origin(member.position);
    if is_apply && outcome == Outcome::Failed {
        origin.add(&Provenance::failure());
    }
    let is_start_unannounced = can_resolve && (overridden.is_some() || !needs_host(&ready, pass));
    let Overridden { attributes, document } = overridden.unwrap_or_default();
    let written = || {
        attributes
            .iter()
            .fold(shown(&ready.body.value, ready.lookup.schema()), |it, more| overlaid(&it, more))
    };
    let is_value_shown = outcome != Outcome::Failed && (!is_open || !value.is_open_collection());
    let value = if upstream_failed { after_failure(&value) } else { value };
    let reason = reason_for_reading(&ready, outcome, pass);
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
    Ok(Ready {
        member,
        address: member.resource_address(),
        lookup,
        body: config.body,
        lifecycle: config.lifecycle.map(|lifecycle| for_host(member, *lifecycle)).unwrap_or_default(),
        provider,
        depends_on,
        requires,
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
fn reason_for_reading(ready: &Ready<'_>, outcome: Outcome, pass: &mut Pass<'_>) -> Option<Reason> {
    let declared = &ready.member.frame.outline().resources[ready.member.index as usize];
    match (declared.mode, outcome) {
        (ResourceMode::Data, Outcome::PutOff) if !ready.body.value.is_wholly_known() => {
            Some(Reason::ConfigurationUnknown)
        }
        (ResourceMode::Data, Outcome::PutOff) if needs_host(ready, pass) => {
            let waits =
                reading::waits_for_apply(ready.member, &ready.body.value, &ready.requires.provenance, pass);
            waits.ok()?.then_some(Reason::DependencyPending).or(declared.check.map(|_| Reason::InCheck))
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

fn needs_host(ready: &Ready<'_>, pass: &Pass<'_>) -> bool {
    let hosts = pass.loaded.hosts;
    hosts.has_glue || hosts.has_providers && !matches!(ready.lookup, Lookup::BuiltIn(_))
}

/// The instance's result, from the host if there is one. `None` is a failure.
fn resolve(
    ready: &Ready<'_>,
    overridden: Option<&Overridden>,
    pass: &mut Pass<'_>,
) -> Result<Option<(Value, Outcome)>, Waiting> {
    let Ready { address, body, .. } = ready;
    let declared = &ready.member.frame.outline().resources[ready.member.index as usize];
    let (schema, is_built_in) = (ready.lookup.schema(), matches!(ready.lookup, Lookup::BuiltIn(_)));
    let mut response = None;
    if overridden.is_none() && needs_host(ready, pass) {
        let (reads, loaded) = (direct_reads(ready, pass)?, pass.loaded);
        let waits = reading::waits_for_apply(ready.member, &body.value, &ready.requires.provenance, pass)?;
        let Some(reply) = pass.host("resolve", || call(ready, reads, waits, loaded))? else {
            return Ok(None);
        };
        ready.report(&reply, pass);
        if let HostReply::Checked(_, Some(given)) = &*reply {
            response = Some((given.value.untracked(), given.is_put_off));
        }
    }
    if pass.has_failed() {
        return Ok(None);
    }
    let (value, is_put_off) = match response {
        Some((value, is_put_off)) => match accepted(&value, &body.value, schema) {
            Ok(value) if address.mode() == ResourceMode::Data => {
                (with_derived_hidden(&value, &body.value), is_put_off)
            }
            Ok(value) => (value, is_put_off),
            Err(reason) => {
                pass.report(Problem::error(Code::InvalidHostResult, reason).at(declared.span));
                return Ok(None);
            }
        },
        None => {
            let (phase, config) = (pass.environment().phase, body.value.untracked());
            let default = default_result(address, phase, &config, &body.block_names, schema, is_built_in);
            match overridden.and_then(|it| it.attributes.as_ref()) {
                Some(attributes) => (overlaid(&default, attributes), false),
                None => (default, true),
            }
        }
    };
    let value = match schema {
        Some(schema) if !is_built_in => stored(&value, schema),
        _ => value,
    };
    Ok(Some(match address.mode() {
        ResourceMode::Managed => (value, Outcome::Resolved),
        mode => {
            let flags = if mode == ResourceMode::Ephemeral { Flags::EPHEMERAL } else { Flags::NONE };
            (value.flagged(flags), if is_put_off { Outcome::PutOff } else { Outcome::Resolved })
        }
    }))
}

/// The resources that the block names, and a set that holds the instances of them that count as read.
fn direct_reads(
    ready: &Ready<'_>,
    pass: &mut Pass<'_>,
) -> Result<(Vec<ResourceAddress>, Provenance), Waiting> {
    let frame = ready.member.frame;
    let (mut named, mut reads) = (Vec::new(), ready.requires.provenance.clone());
    let owner = Owner::Resource(ready.member.index);
    for reference in frame.module().references(owner).iter().filter(|reference| !reference.is_depends_on) {
        let Symbol::Resource(index) = reference.symbol else { continue };
        named.push(frame.resource_address(index));
        if ready.address.mode() != ResourceMode::Managed
            && !frame.module().leads_back(owner, reference.symbol)
        {
            let family = pass.instances(frame, Owner::Resource(index), reference.span);
            reads.add(&family.map(|family| family.origins()).unwrap_or_default());
        }
    }
    pass.ready().map(|()| (named, reads))
}

fn call(
    ready: &Ready<'_>,
    (named, reads): (Vec<ResourceAddress>, Provenance),
    waits_for_apply: bool,
    loaded: &Loaded,
) -> HostCall {
    let address = &ready.address;
    let declared = &ready.member.frame.outline().resources[ready.member.index as usize];
    let config = nigari_host::Value::from(shown(&ready.body.value, ready.lookup.schema()));
    let block = schema_request(ready.provider.provider.clone(), Some((address.mode(), address.type_name())));
    let validation = loaded.hosts.knows(block.provider()).then(|| validation_request(block, config.clone()));
    let request = RequestRecord {
        address: address.clone(),
        phase: loaded.environment.phase,
        config,
        block_names: ready.body.block_names.clone(),
        schema: ready.lookup.shared().cloned(),
        provider: ready.provider.clone().into(),
        requires: ready.requires.provenance.clone(),
        depends_on: ready.depends_on.clone(),
        reads,
        named,
        lifecycle: ready.lifecycle.clone(),
        has_conditions: declared.has_conditions,
        waits_for_apply,
        is_in_check: declared.check.is_some(),
        span: declared.span,
        places: ready.body.places.clone(),
        sources: loaded.sources.clone(),
    };
    HostCall::Resolve(Box::new(Resolution { validation, request }))
}
