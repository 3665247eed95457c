//! How a resource instance finds its way to a provider instance.

use std::sync::Arc;

use nigari_changes::ProviderAddress;
use nigari_host::Error;
use nigari_host::internal::ProviderRecord;
use nigari_model::{Code, InstanceKey, KeyChoice, Owner, Places, Problem, RouteTarget, Span};
use nigari_runtime::{NodeId, Waiting};
use nigari_values::{Flags, Marks, Value};

use super::provider_instance;
use crate::name::local_name;
use crate::navigate::{self, Halt};
use crate::{Answer, Family, Frame, Member, Name, Origin, Pass, Question};

/// The module instance that is so many calls nearer to the root.
fn above(frame: &Frame, distance: u32) -> &Frame {
    (0..distance).fold(frame, |frame, _| frame.caller().map_or(frame, |caller| caller))
}

/// The tracking marks of every provider instance that a resource could use.
pub fn of_any_instance(frame: &Frame, resource: u32, pass: &mut Pass<'_>) -> Result<Marks, Waiting> {
    let RouteTarget::Block { distance, provider, .. } = frame.tree.routes[resource as usize].target else {
        return Ok(Marks::NONE);
    };
    let span = frame.outline().resources[resource as usize].provider.span;
    let family = pass.instances(above(frame, distance), Owner::Provider(provider), span)?;
    Ok(choose(&family, Some((Value::UNKNOWN, span)), span, pass)?.1)
}

/// A resource instance's provider instance, with the tracking marks of its configuration and its choice.
pub fn of(member: Member<'_>, pass: &mut Pass<'_>) -> Result<(Arc<ProviderRecord>, Marks), Waiting> {
    let route = &member.frame.tree.routes[member.index as usize];
    let span = member.frame.outline().resources[member.index as usize].provider.span;
    let (found, name) = match route.target {
        RouteTarget::Implied(index) => {
            let implied = &pass.loaded.implied[index as usize];
            let Some(node) = provider_instance::implied(&route.source, implied, pass) else {
                return Ok((implied.clone(), Marks::NONE));
            };
            (instance(node, Marks::NONE, span, pass)?, None)
        }
        RouteTarget::Block { distance, provider, key } => {
            let (called, frame) =
                (above(member.frame, distance.saturating_sub(1)), above(member.frame, distance));
            let family = pass.instances(frame, Owner::Provider(provider), span);
            let key = key_of(member, called, key, pass);
            (choose(&*family?, key, span, pass)?, Some((frame, provider)))
        }
        RouteTarget::Broken => ((None, Value::ERROR.marks().clone()), None),
    };
    let unknown = |requires| {
        let address = name.map_or(format!("provider.{}", route.source.type_name()), |(frame, provider)| {
            let local = local_name(frame.outline(), Owner::Provider(provider));
            let key = frame
                .repeat(Owner::Provider(provider))
                .argument()
                .map_or(InstanceKey::None, |_| InstanceKey::Unknown);
            Name { module: frame.address.clone(), local, key }.to_string()
        });
        let span = name.map(|(frame, provider)| frame.outline().providers[provider as usize].span);
        let (provider, sources) = (pass.loaded.provider(&route.source), pass.loaded.sources.clone());
        Arc::new(ProviderRecord {
            address,
            provider,
            config: None,
            requires,
            span,
            places: Places::default(),
            sources,
        })
    };
    let (record, marks) = found;
    Ok((record.unwrap_or_else(|| unknown(marks.provenance.clone())), marks))
}

/// The key by which a resource instance chooses among the instances of a provider block, if it does.
pub fn key(member: Member<'_>, pass: &mut Pass<'_>) -> Option<Value> {
    let RouteTarget::Block { distance, key, .. } = member.frame.tree.routes[member.index as usize].target
    else {
        return None;
    };
    Some(key_of(member, above(member.frame, distance.saturating_sub(1)), key, pass)?.0)
}

/// What has become of the provider instance that a state names.
pub enum Stored {
    /// With no record if it cannot be told which instance that is.
    Found(Option<Arc<ProviderRecord>>),
    Gone,
}

/// The root module has a default configuration of every provider, if only an empty one.
pub fn at(address: &ProviderAddress, pass: &mut Pass<'_>) -> Result<Stored, Waiting> {
    let frame = match navigate::frame(&address.module, pass) {
        Ok(frame) => frame,
        Err(Halt::Waiting(waiting)) => return Err(waiting),
        Err(Halt::Error(Error::NotFound(_))) => return Ok(Stored::Gone),
        Err(Halt::Error(_)) => return Ok(Stored::Found(None)),
    };
    let outline = frame.outline();
    let block = outline.providers.iter().position(|it| {
        it.name.alias.as_deref() == address.alias.as_deref()
            && outline.provider_source(&it.name.local_name) == address.source
    });
    let node = match block {
        Some(index) => {
            let family = pass.instances(&frame, Owner::Provider(index as u32), Span::default())?;
            match family.position(&address.key) {
                _ if family.is_unknown() => return Ok(Stored::Found(None)),
                Some(position) => family.nodes.at(position),
                None => return Ok(Stored::Gone),
            }
        }
        None if address.alias.is_some() || !address.module.is_root() => return Ok(Stored::Gone),
        None => {
            let implied = pass.loaded.implied_for(&address.source);
            match provider_instance::implied(&address.source, &implied, pass) {
                Some(node) => node,
                None => return Ok(Stored::Found(Some(implied))),
            }
        }
    };
    let (record, marks) = instance(node, Marks::NONE, Span::default(), pass)?;
    Ok(Stored::Found(record.filter(|_| !marks.flags.has(Flags::ERROR))))
}

/// The key that chooses among a block's instances, with its place. `called` is the module just below the block's.
fn key_of(
    member: Member<'_>,
    called: &Frame,
    choice: KeyChoice,
    pass: &mut Pass<'_>,
) -> Option<(Value, Span)> {
    let owner = Owner::Resource(member.index);
    match (choice, &called.origin) {
        (KeyChoice::Resource, _) => {
            let key = member.frame.module().provider_key(owner, 0, &mut member.scope(owner, pass));
            Some((key, member.frame.outline().resources[member.index as usize].provider.span))
        }
        (KeyChoice::Call { entry }, Origin::Call { caller, call, .. }) => {
            let span = caller.outline().calls[*call as usize].providers[entry as usize].1.span;
            Some((pass.value(called.id(), Question::ProviderKey(entry), span), span))
        }
        _ => None,
    }
}

/// No record means that it is not known which instance it is.
type Found = (Option<Arc<ProviderRecord>>, Marks);

fn choose(
    family: &Family,
    key: Option<(Value, Span)>,
    span: Span,
    pass: &mut Pass<'_>,
) -> Result<Found, Waiting> {
    let mut marks = family.marks.clone();
    let Some((key, key_span)) = key else {
        let only = family.nodes.iter().next();
        return only.map_or(Ok((None, marks.clone())), |only| instance(only, marks, span, pass));
    };
    if key.has(Flags::PENDING) {
        pass.ready()?;
    }
    marks.add(&key.marks().tracking());
    if !key.is_known() || family.is_unknown() {
        for node in family.nodes.iter() {
            marks = instance(node, marks.clone(), span, pass).map_or(marks, |(_, marks)| marks);
        }
        return pass.ready().map(|()| (None, marks));
    }
    let Some(position) = family.position(&family.key_of(&key)) else {
        let detail = format!("The provider block's for_each has no key {}.", key.describe());
        pass.report_mistake(Problem::error(Code::NoSuchProviderInstance, detail).at(key_span));
        return Ok((None, marks));
    };
    instance(family.nodes.at(position), marks, span, pass)
}

fn instance(node: NodeId, mut marks: Marks, span: Span, pass: &mut Pass<'_>) -> Result<Found, Waiting> {
    let answer = pass.ask(node, Question::Value, span)?;
    let Answer::Provider(record) = answer else {
        marks.add(answer.value().marks());
        return Ok((None, marks));
    };
    let flags = record.config.clone().map_or(Flags::NONE, |config| Value::from(config).deep_flags());
    marks.add(&Marks { flags, provenance: record.requires.clone() }.tracking());
    Ok((Some(record.clone()), marks))
}
