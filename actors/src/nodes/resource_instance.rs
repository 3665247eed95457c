//! One instance of a resource, or one placeholder for many.

use std::sync::Arc;

use nigari_host::internal::{
    InstanceRecord, LifecycleRecord, ProviderRecord, RequestRecord, TriggerRecord, built_in_schema,
    default_result, schema_request, validation_request,
};
use nigari_host::{Diagnostic, Event, Lifecycle, Outcome, ResourceInstance};
use nigari_model::{
    self as model, Config, Decoding, Owner, Phase, Problem, ResourceAddress, ResourceConfig, ResourceMode,
    Severity, Symbol,
};
use nigari_values::{Flags, Marks, Provenance, Referent, Value};

use super::host_reply::Whereabouts;
use super::schema::{self, Lookup};
use super::{Member, dependencies, provider, resource_result};
use crate::family::{Family, FamilyKind, instance_key};
use crate::host::{HostCall, HostReply};
use crate::lock;
use crate::pass::Pass;
use crate::protocol::Answer;
use crate::questions::Asking;

/// An instance that has all that it needs.
struct Ready<'a> {
    member: &'a Member,
    address: ResourceAddress,
    lookup: Lookup,
    body: Config,
    lifecycle: Lifecycle,
    provider: Arc<ProviderRecord>,
    depends_on: Provenance,
    /// What it requires apart from `depends_on`, whose sets are too large to walk for each instance.
    reads: Provenance,
    requires: Marks,
}

/// Evaluates an instance's body, by its schema if it has one.
pub fn body(member: &Member, wants_places: bool, pass: &mut Pass<'_>) -> Option<(Lookup, ResourceConfig)> {
    let lookup = schema::of_resource(&member.frame.tree, member.index, pass)?;
    let decoding = Decoding { schema: lookup.schema(), wants_places };
    let mut scope = member.scope(Owner::Resource(member.index), pass);
    let config = member.frame.module().resource(member.index, decoding, &mut scope);
    Some((lookup, config))
}

pub fn answer(member: &Member, pass: &mut Pass<'_>) -> Option<Answer> {
    let (frame, owner) = (&member.frame, Owner::Resource(member.index));
    let family = member.resource_family()?;
    let ready = prepare(member, family, pass)?;
    let declared = &frame.outline().resources[member.index as usize];

    let upstream_failed = ready.requires.flags.has(Flags::ERROR);
    let is_apply = pass.run.environment.phase == Phase::Apply;
    let is_held_back = is_apply && (upstream_failed || requires_failure(&ready, pass));
    let can_resolve = !(pass.has_failed() || ready.lookup.has_failed() || is_held_back);
    let resolved = if can_resolve { resolve(&ready, pass)? } else { None };
    if let (Some((value, _)), true) = (&resolved, declared.has_conditions) {
        frame.module().postconditions(member.index, value, &mut member.scope(owner, pass));
        pass.ready()?;
    }

    let is_open = ready.lookup.schema().is_none();
    let (value, outcome) = resolved.filter(|_| !pass.has_failed()).unwrap_or((Value::ERROR, Outcome::Failed));
    if is_apply && outcome == Outcome::Failed {
        lock(&pass.run.failures).insert(ready.address.clone());
    }
    let is_value_shown = outcome != Outcome::Failed && (!is_open || !value.is_open_collection());
    let value = if upstream_failed { resource_result::after_failure(&value) } else { value };
    let mut waits_for = frame.waits_for.clone();
    if family.is_unknown() {
        waits_for.add(&family.marks.provenance);
    }
    let instance = ResourceInstance::from(InstanceRecord {
        value: value.marked(&family.origin(member.position as usize).into()).into(),
        written: (!is_value_shown)
            .then(|| resource_result::shown(&ready.body.value, ready.lookup.schema()).into()),
        address: ready.address,
        is_open,
        outcome,
        provider: ready.provider.into(),
        requires: ready.requires.provenance,
        waits_for,
        lifecycle: ready.lifecycle,
        span: declared.span,
    });
    pass.shard.log.borrow_mut().add_instance(instance.clone());
    pass.run.host.announce(|| Event::Finished(instance.clone()));
    Some(Answer::Instance(instance))
}

fn prepare<'a>(member: &'a Member, family: &Family, pass: &mut Pass<'_>) -> Option<Ready<'a>> {
    let frame = &member.frame;
    let barrier = dependencies::holding(frame, Owner::Resource(member.index), pass);
    let is_managed = frame.outline().resources[member.index as usize].mode == ResourceMode::Managed;
    let depends_on = match pass.run.host.glue.is_some() && !is_managed {
        true => dependencies::before_reading(frame, Owner::Resource(member.index), pass),
        false => barrier.provenance.clone(),
    };
    let (config, provider) = (body(member, pass.run.host.is_present(), pass), provider::of(member, pass));
    pass.ready()?;
    let ((lookup, config), (provider, provider_marks)) = (config?, provider?);
    let mut requires = config.body.value.deep_marks();
    for marks in [&config.other_reads, &family.marks, &frame.marks, &provider_marks] {
        requires.add(marks);
    }
    let reads = requires.provenance.clone();
    requires.add(&barrier);
    let FamilyKind::Resource { address, .. } = &family.kind else { return None };
    Some(Ready {
        member,
        address: address.with_key(member.key()),
        lookup,
        body: config.body,
        lifecycle: config.lifecycle.map(|lifecycle| for_host(member, *lifecycle)).unwrap_or_default(),
        provider,
        depends_on,
        reads,
        requires,
    })
}

/// A value can be whole though it read a failed instance: in an arm not taken, say, or only in a provisioner.
fn requires_failure(ready: &Ready<'_>, pass: &Pass<'_>) -> bool {
    let failures = lock(&pass.run.failures);
    !failures.is_empty() && ready.reads.origins().any(|required| failures.contains(required))
}

fn for_host(member: &Member, lifecycle: model::Lifecycle) -> Lifecycle {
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
        ignore_changes: lifecycle.ignore_changes,
        replace_triggered_by: lifecycle.replace_triggered_by.into_iter().map(trigger).collect(),
    }))
}

/// The instance's result, from the host if there is one. The inner `None` is a failure.
fn resolve(ready: &Ready<'_>, pass: &mut Pass<'_>) -> Option<Option<(Value, Outcome)>> {
    let Ready { address, body, provider, .. } = ready;
    let declared = &ready.member.frame.outline().resources[ready.member.index as usize];
    let (schema, is_built_in) = (ready.lookup.schema(), matches!(ready.lookup, Lookup::BuiltIn(_)));
    let mut response = None;
    if pass.run.host.glue.is_some() || pass.run.host.providers.is_some() && !is_built_in {
        let reads = direct_reads(ready, pass)?;
        let Some(reply) = pass.host("resolve", |pass| call(ready, reads, pass))? else { return Some(None) };
        let config = resource_result::shown(&body.value, schema);
        let at = Whereabouts {
            span: Some(declared.span),
            places: &body.places,
            config: &config,
            provider: Some(provider),
            provider_span: pass
                .loaded
                .provider_span(&ready.member.frame.tree.routes[ready.member.index as usize].source),
        };
        let mut problems = at.problems(&reply);
        if declared.check.is_some() {
            problems.iter_mut().for_each(|problem| problem.severity = Severity::Warning);
        }
        pass.effects.problems.extend(problems);
        if let HostReply::Checked(_, Some(given)) = &*reply {
            response = Some((given.value.untracked(), given.is_put_off));
        }
    } else {
        pass.run.host.announce(|| Event::Started(address.clone()));
    }
    if pass.has_failed() {
        return Some(None);
    }
    let (value, is_put_off) = match response {
        Some((value, is_put_off)) => match resource_result::accepted(&value, &body.value, schema) {
            Ok(value) => (value, is_put_off),
            Err(reason) => {
                pass.report(Problem::error("Invalid result from the host", reason).at(declared.span));
                return Some(None);
            }
        },
        None => {
            let (phase, config) = (pass.run.environment.phase, body.value.untracked());
            (default_result(address, phase, &config, &body.block_names, schema, is_built_in), true)
        }
    };
    let value = match schema {
        Some(schema) if !is_built_in => resource_result::marked_by_schema(&value, schema, true),
        _ => value,
    };
    Some(Some(match address.mode() {
        ResourceMode::Managed => (value, Outcome::Resolved),
        mode => {
            let flags = if mode == ResourceMode::Ephemeral { Flags::EPHEMERAL } else { Flags::NONE };
            (value.flagged(flags), if is_put_off { Outcome::PutOff } else { Outcome::Resolved })
        }
    }))
}

/// The resources that the block names, and a set that holds the instances of them that count as read.
fn direct_reads(ready: &Ready<'_>, pass: &mut Pass<'_>) -> Option<(Vec<ResourceAddress>, Provenance)> {
    let frame = &ready.member.frame;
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

/// Validation and `Glue`, in one trip to the host's runtime.
fn call(ready: &Ready<'_>, (named, reads): (Vec<ResourceAddress>, Provenance), pass: &Pass<'_>) -> HostCall {
    let (host, address) = (&pass.run.host, &ready.address);
    let declared = &ready.member.frame.outline().resources[ready.member.index as usize];
    let config = nigari_host::Value::from(resource_result::shown(&ready.body.value, ready.lookup.schema()));
    let provider = ready.provider.provider.clone();
    let validator = host.providers.clone().filter(|_| !provider.is_built_in());
    let validation = validation_request(
        schema_request(provider, Some((address.mode(), address.type_name()))),
        config.clone(),
    );
    let (glue, asking) = (host.glue.clone(), Asking::on_behalf_of(pass.run.clone(), pass.id));
    let request = RequestRecord {
        address: address.clone(),
        phase: pass.run.environment.phase,
        config,
        block_names: ready.body.block_names.clone(),
        schema: match &ready.lookup {
            Lookup::Found(schema) => Some(schema.clone()),
            Lookup::BuiltIn(_) => built_in_schema(address.mode(), address.type_name()).cloned(),
            _ => None,
        },
        provider: ready.provider.clone().into(),
        requires: ready.requires.provenance.clone(),
        depends_on: ready.depends_on.clone(),
        reads,
        named,
        lifecycle: ready.lifecycle.clone(),
        has_conditions: declared.has_conditions,
        is_in_check: declared.check.is_some(),
        span: declared.span,
        places: ready.body.places.clone(),
        sources: pass.loaded.sources.clone(),
        evaluation: asking.evaluation(),
    };
    host.announce(|| Event::Started(address.clone()));
    Box::pin(async move {
        let found = match validator {
            Some(providers) => providers.validate(validation).await,
            None => Vec::new(),
        };
        let Some(glue) = glue.filter(|_| !found.iter().any(Diagnostic::is_error)) else {
            return HostReply::Checked(found, None);
        };
        match asking.run_call(async { glue.resolve(request.into()).await }).await {
            Ok(response) => HostReply::Checked(found, Some(response.into())),
            Err(error) => match error.downcast::<Diagnostic>() {
                Ok(diagnostic) => HostReply::Checked([found, vec![*diagnostic]].concat(), None),
                Err(error) => HostReply::Failed(error.to_string()),
            },
        }
    })
}
