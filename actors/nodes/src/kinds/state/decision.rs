//! What becomes of a managed instance, given what the state has at its address.

use std::sync::Arc;

use nigari_changes::{
    Action, ActionReason, Baseline, Decision, Object, Planned, Verdict, differences, hidden_alike, ignoring,
    ignoring_paths, unseen, with_stored_gzip, with_stored_secrets, written_part,
};
use nigari_model::{Code, Phase, Problem};
use nigari_runtime::Waiting;
use nigari_values::{Flags, Value};

use super::pending::{self, Triggered};
use super::prior::{Holder, Prior};
use super::{imports, leftover};
use crate::Pass;
use crate::kinds::resolution::{Asked, Resolved, by_default, resolve};
use crate::kinds::resource_instance::Ready;

pub struct Decided {
    pub resolved: Resolved,
    pub decision: Decision,
    /// The configuration of an object that stays, with what is ignored as it is stored.
    pub config: Option<Value>,
}

/// If not `can_resolve`, the instance has failed already, and no host is asked.
pub fn decide(
    ready: &Ready<'_>,
    baseline: &Baseline,
    can_resolve: bool,
    pass: &mut Pass<'_>,
) -> Result<Decided, Waiting> {
    let is_apply = pass.environment().phase == Phase::Apply;
    let mut decided = match baseline.basis.decided.get(&ready.address) {
        _ if baseline.basis.destroys => return as_it_is(ready, baseline, can_resolve, pass),
        Some(decision) => Decided { resolved: Resolved::default(), decision: decision.clone(), config: None },
        None => plan(ready, baseline, can_resolve, pass)?,
    };
    if is_apply {
        decided.resolved = match can_resolve && !pass.has_failed() {
            true => apply(ready, &decided, pass)?,
            false => Resolved::default(),
        };
    }
    let Decided { resolved, decision, .. } = &mut decided;
    if let Some(response) =
        resolved.response.as_ref().filter(|it| it.private.is_some() || it.identity.is_some())
    {
        let given = decision.note();
        given.private = response.private.clone().or(given.private.take());
        given.identity = response.identity.clone().or(given.identity.take());
    }
    Ok(decided)
}

/// When all is destroyed, an instance is only read, and is held to no condition. The node of its object decides on that.
fn as_it_is(
    ready: &Ready<'_>,
    baseline: &Baseline,
    can_resolve: bool,
    pass: &mut Pass<'_>,
) -> Result<Decided, Waiting> {
    if pass.effects.problems.extract_if(.., |it| it.topic.code == Code::PreconditionFailed).count() > 0 {
        pass.effects.checks.clear();
    }
    let stored = match baseline.current(&ready.address) {
        // What a target only reads stays, and to ask the node of its object would delete it.
        Some(object) if !pass.environment().targets.is_empty() => {
            let prior = holder(ready, can_resolve).prior(object, false, pass)?;
            let is_typed = !prior.is_stand_in && ready.lookup.schema().is_some();
            prior.object.map(|object| if is_typed { object.value() } else { Value::UNSEEN })
        }
        _ => leftover::value_of(&ready.address, baseline, pass)?,
    };
    let unmade = || by_default(ready, Asked::anew(ready, Phase::Plan), None).provided.value;
    let resolved = Resolved::of(stored.unwrap_or_else(unmade));
    Ok(Decided { resolved, decision: Decision::new(Action::NoOp, None), config: None })
}

fn holder<'a>(ready: &'a Ready<'_>, can_resolve: bool) -> Holder<'a> {
    Holder {
        address: &ready.address,
        source: &ready.member.frame.tree.routes[ready.member.index as usize].source,
        provider: Some(&ready.provider).filter(|_| can_resolve),
        lookup: &ready.lookup,
        span: Some(ready.declared().span),
    }
}

fn plan(
    ready: &Ready<'_>,
    baseline: &Baseline,
    can_resolve: bool,
    pass: &mut Pass<'_>,
) -> Result<Decided, Waiting> {
    let holder = holder(ready, can_resolve);
    let stored = baseline.current(&ready.address);
    let import = if stored.is_none() { imports::of(&ready.address, pass)? } else { None };
    let prior = match (stored, &import) {
        (Some(stored), _) => holder.prior(stored, baseline.basis.refreshes, pass)?,
        (None, Some((import, span))) if import.is_wholly_known() => holder.imported(import, *span, pass)?,
        (None, Some(_)) => Prior { is_stand_in: true, ..Prior::default() },
        (None, None) => Prior::default(),
    };
    let is_unimported = prior.object.is_none() && prior.is_stand_in;
    let is_applied_by_host = pass.environment().phase == Phase::Apply && pass.loaded.hosts.has_glue;
    if let Some((_, span)) =
        import.as_ref().filter(|_| is_unimported && is_applied_by_host && can_resolve && !pass.has_failed())
    {
        let detail = format!("The host imports nothing into {}, so it would be made twice.", ready.address);
        pass.report(Problem::error(Code::ImportFoundNothing, detail).at(*span));
    }
    let mut decided = match (&prior.object, can_resolve && !pass.has_failed()) {
        (Some(object), true) => change(ready, baseline, object, prior.is_stand_in, pass)?,
        (None, true) if is_unimported => undecided(ready, None, None),
        (None, true) => creation(ready, Decision::new(Action::Create, None), None, pass)?,
        (object, false) => {
            let is_new = object.is_none() && !is_unimported;
            let decision = if is_new {
                Decision::new(Action::Create, None)
            } else {
                Decision::undecided(object.clone())
            };
            Decided { resolved: Resolved::default(), decision, config: None }
        }
    };
    if let Some(before) = prior.object.as_ref().and_then(|object| object.decoded()) {
        let (written, blocks) =
            (decided.config.as_ref().unwrap_or(&ready.body.value), &ready.body.block_names);
        if decided.decision.is_undecided {
            decided.decision.note().differences = differences(written, before, blocks);
        }
        if prior.is_stand_in || ready.lookup.schema().is_none() {
            decided.decision.note().written_before = Some(written_part(before, written, blocks));
        }
    }
    if let Some(stored) = stored.filter(|stored| stored.address != ready.address) {
        decided.decision.note().previous_address = Some(stored.address.clone());
    }
    if let Some((import, _)) = import {
        decided.decision.note().importing = Some(import.untracked());
    }
    if let Some(stored) = prior.drifted_from {
        decided.decision.note().drifted_from = Some(stored);
    }
    Ok(decided)
}

/// The configuration for an object that stays.
fn staying(ready: &Ready<'_>, prior: &Value, pass: &Pass<'_>) -> Value {
    let config = match ready.policy.as_ref().filter(|policy| !policy.ignore_changes.is_empty()) {
        Some(policy) => {
            let (written, schema) = (&ready.body.value, ready.lookup.schema());
            // With no schema, a stored block may hold secrets beside what is written in it.
            let visible = schema
                .map_or_else(|| written_part(prior, written, &ready.body.block_names), |_| prior.clone());
            hidden_alike(&ignoring(written, &visible, policy, schema), written).0
        }
        None => ready.body.value.clone(),
    };
    with_stored_gzip(&config, prior, pass.environment().phase == Phase::Apply)
}

fn change(
    ready: &Ready<'_>,
    baseline: &Baseline,
    object: &Arc<Object>,
    is_stand_in: bool,
    pass: &mut Pass<'_>,
) -> Result<Decided, Waiting> {
    if object.is_tainted {
        return replacement(
            ready,
            Decision::new(Action::Update, Some(object.clone())),
            ActionReason::Tainted,
            None,
            pass,
        );
    }
    let (prior, schema) = (&object.value(), ready.lookup.schema());
    let triggered = pending::triggered(ready, pass)?;
    let config =
        if is_stand_in && schema.is_some() { ready.body.value.clone() } else { staying(ready, prior, pass) };
    let mut resolved = Resolved::default();
    if !is_stand_in {
        let (prior, private) = (Some(object), object.private.as_ref());
        resolved = resolve(
            ready,
            Asked { config: &config, prior, private, ..Asked::anew(ready, Phase::Plan) },
            pass,
        )?;
    }
    let verdict = match &mut resolved.response {
        None if !is_stand_in => {
            return Ok(Decided {
                resolved,
                decision: Decision::undecided(Some(object.clone())),
                config: None,
            });
        }
        Some(response) if !response.provided.is_stand_in => {
            let provided = &mut response.provided;
            if let Some(policy) = ready.policy.as_ref().filter(|_| response.has_legacy_types) {
                provided.value = ignoring_paths(&provided.value, prior, policy, true);
            }
            provided.value = with_stored_secrets(&provided.value, prior, &config, schema);
            let (planned, requires_replace) = (&provided.value, &provided.requires_replace[..]);
            Planned { prior, config: &config, planned, requires_replace, schema }.verdict()
        }
        _ => Verdict::Undecided { may_replace: true },
    };

    let mut decision = Decision::new(Action::Update, Some(object.clone()));
    let mut reason = None;
    if let Verdict::Replace(paths) = &verdict {
        (decision.note().replace_paths, reason) = (paths.clone(), Some(ActionReason::CannotUpdate));
    }
    if let Triggered::By(trigger) = &triggered {
        (decision.note().triggered_by, reason) = (Some(trigger.clone()), Some(ActionReason::Triggered));
    } else if baseline.basis.replacements.contains(&ready.address) {
        reason = Some(ActionReason::Requested);
    }
    if let Some(reason) = reason {
        let private = resolved.response.and_then(|it| it.private).or_else(|| object.private.clone());
        return replacement(ready, decision, reason, private, pass);
    }
    let (Some(response), Triggered::No) = (&mut resolved.response, triggered) else {
        return Ok(undecided(ready, Some(object), Some(config)));
    };
    let value = &mut response.provided.value;
    match verdict {
        Verdict::Undecided { may_replace: true } if !response.provided.is_stand_in => {
            return Ok(undecided(ready, Some(object), Some(config)));
        }
        Verdict::Undecided { .. } => (*value, decision.is_undecided) = (unseen(value), true),
        Verdict::Unchanged if value.deep_flags().has(Flags::HIDDEN) => decision.action = Action::NoOp,
        // One copy of the value serves for both sides.
        Verdict::Unchanged => (*value, decision.action) = (prior.clone(), Action::NoOp),
        Verdict::Update | Verdict::Replace(_) => {}
    }
    Ok(Decided { resolved, decision, config: Some(config) })
}

/// It may be replaced, so its readers see no more of it than of a new object, and know that OpenTofu would.
fn undecided(ready: &Ready<'_>, object: Option<&Arc<Object>>, config: Option<Value>) -> Decided {
    let anew = Asked::anew(ready, Phase::Plan);
    let value = by_default(ready, Asked { config: config.as_ref().unwrap_or(anew.config), ..anew }, None)
        .provided
        .value;
    let value = ready.lookup.schema().map_or(value.clone(), |schema| nigari_changes::stored(&value, schema));
    Decided { resolved: Resolved::of(unseen(&value)), decision: Decision::undecided(object.cloned()), config }
}

fn replacement(
    ready: &Ready<'_>,
    mut decision: Decision,
    reason: ActionReason,
    private: Option<Arc<[u8]>>,
    pass: &mut Pass<'_>,
) -> Result<Decided, Waiting> {
    let lifecycle = &ready.lifecycle;
    decision.reason = Some(reason);
    decision.action = match (lifecycle.destroy(), lifecycle.create_before_destroy()) {
        (false, _) => Action::ForgetThenCreate,
        (true, Some(true)) => Action::CreateThenDelete,
        (true, _) => Action::DeleteThenCreate,
    };
    let decided = creation(ready, decision, private, pass)?;
    if lifecycle.destroy() {
        leftover::refuse_if_prevented(
            lifecycle.prevent_destroy(),
            &ready.address,
            ready.declared().span,
            pass,
        );
    }
    Ok(decided)
}

/// In apply, the new object is not planned first.
fn creation(
    ready: &Ready<'_>,
    decision: Decision,
    private: Option<Arc<[u8]>>,
    pass: &mut Pass<'_>,
) -> Result<Decided, Waiting> {
    let (replaces, private) = (decision.prior.as_ref(), private.as_ref());
    let resolved = match pass.environment().phase {
        Phase::Apply => Resolved::default(),
        phase => {
            resolve(ready, Asked { key: "create", replaces, private, ..Asked::anew(ready, phase) }, pass)?
        }
    };
    Ok(Decided { resolved, decision, config: None })
}

fn apply(ready: &Ready<'_>, decided: &Decided, pass: &mut Pass<'_>) -> Result<Resolved, Waiting> {
    let decision = &decided.decision;
    let planned = decided.resolved.response.as_ref().and_then(|it| it.private.as_ref());
    let private = planned.or(decision.particulars().and_then(|it| it.private.as_ref()));
    let anew = Asked { key: "apply", private, ..Asked::anew(ready, Phase::Apply) };
    match (decision.action, &decision.prior) {
        (Action::NoOp, Some(object)) => Ok(Resolved::of(object.value())),
        (Action::Update, Some(object)) => {
            let (prior, private) = (object.value(), private.or(object.private.as_ref()));
            let config = &staying(ready, &prior, pass);
            let mut resolved = resolve(ready, Asked { config, prior: Some(object), private, ..anew }, pass)?;
            for value in resolved.response.iter_mut().map(|it| &mut it.provided.value) {
                *value = with_stored_secrets(value, &prior, config, ready.lookup.schema());
            }
            Ok(resolved)
        }
        (_, replaces) => resolve(ready, Asked { replaces: replaces.as_ref(), ..anew }, pass),
    }
}
