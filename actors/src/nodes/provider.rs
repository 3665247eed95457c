//! A `provider` block in one module instance, and how a resource instance finds its way to one.

use std::sync::{Arc, OnceLock};

use nigari_host::internal::ProviderRecord;
use nigari_model::{InstanceKey, Instances, KeyChoice, Owner, Places, Problem, RouteTarget, Span};
use nigari_values::{Flags, Marks, Value};

use super::{Member, Node, block, resource};
use crate::family::{Family, FamilyKind};
use crate::frame::{Frame, Origin};
use crate::name::{Name, local_name};
use crate::pass::Pass;
use crate::protocol::{Answer, Question};
use crate::registry::NodeId;

pub fn expand(frame: &Arc<Frame>, index: u32, instances: Instances, pass: &Pass<'_>) -> Option<Arc<Family>> {
    let Instances { keys, marks, .. } = instances;
    let count = block::reserve(frame, Owner::Provider(index), &keys, (1, 0), pass)?;
    let family = Family {
        block: pass.id,
        keys: Arc::new(keys),
        marks,
        kind: FamilyKind::Other,
        nodes: OnceLock::new(),
    };
    Some(resource::spawn(frame, index, family, count, Node::ProviderInstance, pass))
}

/// A resource instance's provider instance, with the tracking marks of its configuration and its choice.
pub fn of(member: &Member, pass: &mut Pass<'_>) -> Option<(Arc<ProviderRecord>, Marks)> {
    let route = &member.frame.tree.routes[member.index as usize];
    let span = member.frame.outline().resources[member.index as usize].provider.span;
    let (found, name) = match route.target {
        RouteTarget::Implied(index) => {
            let implied = &pass.loaded.implied[index as usize];
            if pass.run.host.providers.is_none() || route.source.is_built_in() {
                return Some((implied.record.clone(), Marks::NONE));
            }
            (instance(implied.node, Marks::NONE, span, pass)?, None)
        }
        RouteTarget::Block { distance, provider, key } => {
            let mut above = std::iter::successors(Some(&member.frame), |frame| frame.caller());
            let (called, frame) =
                (above.clone().nth(distance.saturating_sub(1) as usize)?, above.nth(distance as usize)?);
            let family = pass.family(frame.node(Owner::Provider(provider)), span);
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
    Some((record.unwrap_or_else(|| unknown(marks.provenance.clone())), marks))
}

/// The key that chooses among a block's instances, with its place. `called` is the module just below the block's.
fn key_of(member: &Member, called: &Frame, choice: KeyChoice, pass: &mut Pass<'_>) -> Option<(Value, Span)> {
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

fn choose(family: &Family, key: Option<(Value, Span)>, span: Span, pass: &mut Pass<'_>) -> Option<Found> {
    let mut marks = family.marks.clone();
    let Some((key, key_span)) = key else {
        return family
            .nodes()
            .first()
            .map_or(Some((None, marks.clone())), |only| instance(*only, marks, span, pass));
    };
    if key.has(Flags::PENDING) {
        return None;
    }
    marks.add(&key.marks().tracking());
    if !key.is_known() || family.is_unknown() {
        for node in family.nodes() {
            marks = instance(*node, marks.clone(), span, pass).map_or(marks, |(_, marks)| marks);
        }
        return pass.ready().map(|()| (None, marks));
    }
    let Some(position) = family.position(&family.key_of(&key)) else {
        let detail = format!("The provider block's for_each has no key {}.", key.describe());
        pass.report(Problem::error("No such provider instance", detail).at(key_span));
        return Some((None, marks));
    };
    instance(family.nodes()[position], marks, span, pass)
}

fn instance(node: NodeId, mut marks: Marks, span: Span, pass: &mut Pass<'_>) -> Option<Found> {
    let answer = pass.ask(node, Question::Value, span)?;
    let Answer::Provider(record) = answer else {
        marks.add(answer.value().marks());
        return Some((None, marks));
    };
    let flags = record.config.clone().map_or(Flags::NONE, |config| Value::from(config).deep_flags());
    marks.add(&Marks { flags, provenance: record.requires.clone() }.tracking());
    Some((Some(record.clone()), marks))
}
