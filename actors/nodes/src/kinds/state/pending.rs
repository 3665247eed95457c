//! The changes of other instances: what `replace_triggered_by` follows, and what a read waits for.

use nigari_changes::{Action, Decision, Likeness, likeness_at, miswritten_step};
use nigari_host::internal::decision;
use nigari_model::{Owner, ResourceAddress, ResourceMode, Span, Trigger};
use nigari_runtime::Waiting;
use nigari_values::{PathStep, Value};

use crate::kinds::resource_instance::Ready;
use crate::{Answer, Family, Frame, Pass, Question};

pub enum Triggered {
    No,
    Undecided,
    By(ResourceAddress),
}

pub fn triggered(ready: &Ready<'_>, pass: &mut Pass<'_>) -> Result<Triggered, Waiting> {
    let (frame, span, mut found) = (ready.member.frame, ready.declared().span, Triggered::No);
    let triggers = ready.policy.iter().flat_map(|policy| &policy.replace_triggered_by);
    for trigger in
        triggers.filter(|it| frame.outline().resources[it.resource as usize].mode == ResourceMode::Managed)
    {
        let family = pass.instances(frame, Owner::Resource(trigger.resource), span)?;
        let key = trigger.key.as_ref().map(|key| family.key_of(key)).unwrap_or_default();
        let fires = match family.position(&key) {
            _ if family.is_unknown() => None,
            Some(position) => {
                let answer = pass.ask(family.nodes.at(position), Question::Value, span)?;
                if names_nothing(trigger, answer) { Some(false) } else { fires(answer, &trigger.path) }
            }
            None if trigger.key.is_none() => summary(frame, trigger.resource, span, pass)?.0,
            None => None,
        };
        match fires {
            Some(true) => return Ok(Triggered::By(frame.resource_address(trigger.resource).with_key(key))),
            Some(false) => {}
            None => found = Triggered::Undecided,
        }
    }
    Ok(found)
}

fn decision_in(answer: &Answer) -> Option<&Decision> {
    if let Answer::Instance(instance) = answer { decision(instance) } else { None }
}

/// OpenTofu passes over a path that it can follow on neither side.
fn names_nothing(trigger: &Trigger, answer: &Answer) -> bool {
    let is_miswritten = |value: &Value| miswritten_step(value, &trigger.path, &trigger.bracketed).is_some();
    matches!(answer, Answer::Instance(instance) if !instance.is_open())
        && decision_in(answer).is_some_and(|it| !it.is_undecided && it.before().is_some_and(is_miswritten))
        && is_miswritten(&answer.value())
}

/// Whether an instance is updated or replaced, in the part at `path` if there is one. A creation is neither.
fn fires(answer: &Answer, path: &[PathStep]) -> Option<bool> {
    let decision = decision_in(answer)?;
    if matches!(decision.action, Action::NoOp | Action::Create) {
        return Some(false);
    }
    if path.is_empty() {
        return (!decision.is_undecided).then_some(true);
    }
    let after = answer.value();
    let is_unwritten = after.may_grow() && after.part(&path[0]).is_none();
    match likeness_at(decision.before()?, &after, path) {
        _ if is_unwritten => None,
        Likeness::Same => Some(false),
        Likeness::Differs if !decision.is_undecided => Some(true),
        _ => None,
    }
}

/// Whether any instance of a managed resource may change, or any of its objects go.
pub fn has_pending_change(frame: &Frame, resource: u32, span: Span, pass: &mut Pass<'_>) -> bool {
    summary(frame, resource, span, pass).is_ok_and(|(_, is_pending)| is_pending)
}

fn summary(
    frame: &Frame,
    resource: u32,
    span: Span,
    pass: &mut Pass<'_>,
) -> Result<(Option<bool>, bool), Waiting> {
    Ok(match pass.ask(frame.node(Owner::Resource(resource)), Question::Changes, span)?.value().elements() {
        Some([fires, is_pending]) => (fires.as_bool(), is_pending.as_bool() != Some(false)),
        _ => (None, true),
    })
}

/// A block's answer to [`Question::Changes`].
pub fn sum_up(family: &Family, frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let (Some(baseline), Owner::Resource(resource), false) =
        (&pass.loaded.baseline, block, family.is_unknown())
    else {
        return Ok(Answer::Nothing);
    };
    let stored = baseline.of_resource(&frame.resource_address(resource));
    let mut is_pending = stored.iter().any(|(address, _)| family.position(address.key()).is_none());
    let mut any_fires = Some(false);
    for answer in pass.reads.gather(&family.nodes, Question::Value)? {
        is_pending |= decision_in(answer).is_none_or(|it| it.action != Action::NoOp);
        any_fires = match (any_fires, fires(answer, &[])) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (so_far, this) => so_far.and(this),
        };
    }
    Ok(Answer::Value(Value::tuple(vec![
        any_fires.map_or(Value::UNKNOWN, Value::bool),
        Value::bool(is_pending),
    ])))
}
