//! What the host's `Overrides` say of resource instances and module outputs.

use nigari_changes::{shown, supplied};
use nigari_host::OverrideRequest;
use nigari_host::internal::{OverrideRecord, OverrideRequestRecord, schema_request, validation_request};
use nigari_model::{
    Code, Cost, InstanceKeys, Limit, ModuleAddress, Problem, RouteTarget, with_named_parts_hidden,
};
use nigari_runtime::Waiting;
use nigari_values::{Flags, Term, Value};

use super::block::Expansion;
use super::resolution::Asked;
use super::resource_instance::Ready;
use crate::{FamilyKind, Frame, HostCall, HostReply, Loaded, Member, Pass, family, key_at};

/// An override, checked against the instance's schema.
#[derive(Default)]
pub struct Overridden {
    pub attributes: Option<Value>,
    pub document: Option<Value>,
}

pub fn is_served(member: Member<'_>, loaded: &Loaded) -> bool {
    let declared = &member.frame.outline().resources[member.index as usize];
    loaded.overrides.iter().any(|it| it.serves(declared.mode, &declared.type_name))
}

/// The first answer for an instance. One that is refused is reported, and gives nothing.
pub fn of_instance(
    ready: &Ready<'_>,
    asked: Asked<'_>,
    pass: &mut Pass<'_>,
) -> Result<Option<Overridden>, Waiting> {
    let (address, loaded) = (&ready.address, pass.loaded);
    let request = OverrideRequest::from(OverrideRequestRecord {
        address,
        phase: asked.phase,
        config: shown(asked.config, ready.lookup.schema()).untracked().into(),
        prior: asked.prior.map(|object| object.value().into()),
        schema: ready.lookup.shared().cloned(),
        provider: loaded.placer().provider(ready.provider.clone().into()),
        provider_name: provider_name(ready.member, loaded),
    });
    let serving = loaded.overrides.iter().filter(|it| it.serves(address.mode(), address.type_name()));
    let Some(answer) = serving.filter_map(|it| it.resolve(&request).transpose()).next() else {
        return Ok(None);
    };
    if loaded.hosts.knows(&ready.provider.provider) {
        let block =
            schema_request(ready.provider.provider.clone(), Some((address.mode(), address.type_name())));
        let call = || HostCall::Validate(validation_request(block, request.config().clone()));
        pass.host("validate", call)?.iter().for_each(|reply| ready.report(reply, pass));
    }
    match answer.map(|given| checked(given.into(), ready, loaded)) {
        _ if pass.has_failed() => {}
        Ok(Ok(overridden)) => return Ok(Some(overridden)),
        Ok(Err(problem)) => {
            pass.report(problem.at(ready.member.frame.outline().resources[ready.member.index as usize].span))
        }
        Err(refusal) => ready.report(&HostReply::Checked(vec![refusal], None), pass),
    }
    Ok(Some(Overridden::default()))
}

fn checked(given: OverrideRecord, ready: &Ready<'_>, loaded: &Loaded) -> Result<Overridden, Problem> {
    let OverrideRecord { attributes, document, location } = given;
    let [attributes, document] = [attributes, document].map(|it| it.map(|it| Value::from(it).untracked()));
    let limits = &loaded.environment.limits;
    let sizes = attributes.iter().chain(&document).map(Value::size);
    let made = sizes.fold(0, u64::saturating_add);
    loaded.environment.spend(Cost::of(ready.body.value.size(), made));
    if made > limits.get(Limit::ValueSize) {
        return Err(limits.exceeded(Limit::ValueSize, "The result of this block"));
    }
    let fitted = attributes.map(|it| supplied(&it, ready.address.type_name(), ready.lookup.schema()));
    let attributes = fitted.transpose().map_err(|reason| {
        let place = location.map(|location| format!(" at {location}")).unwrap_or_default();
        Problem::error(
            Code::InvalidOverride,
            format!("The values that are supplied{place} cannot be used. {reason}"),
        )
    })?;
    Ok(Overridden { attributes, document })
}

fn provider_name(member: Member<'_>, loaded: &Loaded) -> Option<String> {
    let (route, root) = (&member.frame.tree.routes[member.index as usize], loaded.root.outline());
    match route.target {
        RouteTarget::Implied(at) => {
            if let Some(name) = root.unconfigured(&loaded.environment.supplied_providers).nth(at as usize) {
                return Some(name.to_string());
            }
            let required = root.required_providers.iter().find(|it| it.source == route.source);
            Some(required.map_or(route.source.type_name(), |it| &it.local_name).into())
        }
        RouteTarget::Block { distance, provider, .. }
            if member.frame.address.steps().len() == distance as usize =>
        {
            Some(root.providers.get(provider as usize)?.name.to_string())
        }
        _ => None,
    }
}

fn outputs(module: &ModuleAddress, loaded: &Loaded) -> Option<Value> {
    let given = loaded.overrides.iter().find_map(|it| it.outputs(module))?;
    Some(with_named_parts_hidden(&Value::from(given).untracked()))
}

/// What stands in place of an output's expression.
pub fn of_output(frame: &Frame, index: u32, loaded: &Loaded) -> Option<Value> {
    let (all, outline) =
        (outputs(&frame.address, loaded).filter(|_| !frame.is_hypothetical()), frame.outline());
    let given = |all: Value| {
        Some(all.as_entries()?.get(&outline.output_names[index as usize])?.clone().marked(all.marks()))
    };
    let value = all.and_then(given).or(frame.is_replaced.then_some(Value::NULL))?;
    let term = || Term::input(format!("{}.{}", frame.address, outline.output_names[index as usize]));
    let value = if loaded.environment.is_traced { value.retraced(term) } else { value };
    Some(value.flagged(if outline.outputs[index as usize].sensitive {
        Flags::SENSITIVE
    } else {
        Flags::NONE
    }))
}

/// The value of a call whose module is missing, if any of its outputs is supplied.
pub fn of_missing_call(call: &str, expansion: &Expansion<'_>, loaded: &Loaded) -> Option<Value> {
    let (keys, count) = (&*expansion.keys, family::count(&expansion.keys));
    if matches!(keys, InstanceKeys::Unknown(_)) || count as u64 > loaded.environment.limits.get(Limit::Nodes)
    {
        return None;
    }
    let given = |at| outputs(&expansion.frame.address.child(call, key_at(keys, at)), loaded);
    (0..count).any(|at| given(at).is_some()).then(|| {
        let values = (0..count).map(|at| given(at).map_or(Value::UNKNOWN, Value::incomplete));
        expansion.family(FamilyKind::Other, Default::default()).assemble(values.collect())
    })
}
