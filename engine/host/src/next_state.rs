//! From a plan to its apply, and from that to the next state. No object that may exist is ever left out.

use std::sync::Arc;

use nigari_changes::{
    self as changes, Action, Basis, CreatingFirst, Decision, Object, ProviderAddress, Slot, kept,
};
use nigari_model::{ProviderSource, ResourceMode};
use rustc_hash::FxHashMap;

use crate::change::Subject;
use crate::plan_changes::AgainstRecord;
use crate::{Change, Outcome, Plan, ResourceInstance, Stage, State};

fn slot_of(change: &Change) -> Slot {
    (change.address().clone(), change.deposed().map(Into::into))
}

/// The basis of an evaluation that carries out a plan.
pub fn basis_for_applying(plan: &Plan) -> Basis {
    let against = plan.record().against.as_ref();
    let sure = plan.resources().iter().filter(|it| it.outcome() != Outcome::Failed && !plan.destroys());
    let decided =
        sure.filter_map(|it| Some((it.address().clone(), Decision::clone(it.0.decision.as_ref()?))));
    let going = if plan.has_errors() { Vec::new() } else { plan.deletions() };
    let gone = plan.drift().iter().filter(|it| it.action() == Action::Delete);
    Basis {
        decided: Arc::new(decided.filter(|(_, it)| !it.is_undecided).collect()),
        deleted: Some(Arc::new(going.iter().map(|(_, _, change)| change).chain(gone).map(slot_of).collect())),
        ..against.map(|against| against.basis.clone()).unwrap_or_default()
    }
}

impl Plan {
    /// The state after an apply, once the host has made the deletions among the [`steps`](Plan::steps): those
    /// of the plan that was applied, or with none, its own.
    ///
    /// What failed or was deferred stays, as tainted if it was to be deleted first. After any error, so does what
    /// was to be deleted last. Of a plan that is not applied, it is the state that the plan starts from, moved
    /// and refreshed.
    pub fn next_state(&self) -> State {
        let (record, against) = (self.record(), self.record().against.as_ref());
        let mut next = match against {
            // An evaluation that was abandoned has seen none of the objects.
            Some(against) if record.configuration.is_none() => return State(against.basis.state.clone()),
            Some(against) if against.is_targeted => self.untargeted(against),
            _ => changes::State::default(),
        };
        let mut providers = FxHashMap::default();
        let own = self.resources().iter().filter(|it| it.lifecycle().create_before_destroy() == Some(true));
        let root = record.configuration.as_ref().map(|configuration| &configuration.root);
        let spread = root.map(|root| CreatingFirst::new(root, own.map(ResourceInstance::address)));
        for instance in
            self.resources().iter().filter(|it| !self.destroys() && !it.address().is_placeholder())
        {
            let provider =
                providers.entry(instance.provider().address()).or_insert_with(|| provider_of(instance));
            let goes_last = || spread.as_ref().is_some_and(|spread| spread.holds(instance.address()));
            let made = record.is_applied.then(|| made(instance, provider, goes_last())).flatten();
            let prior = || instance.0.decision.as_ref()?.prior.clone();
            made.map(Arc::new).or_else(prior).into_iter().for_each(|object| next.insert(object));
        }
        against.into_iter().for_each(|against| self.keep_undeleted(against, &mut next));
        for output in self.output_decisions() {
            let is_known = output.after.as_ref().map_or(!output.is_undecided, |it| it.is_wholly_known());
            match if record.is_applied && is_known { output.after } else { output.before } {
                Some(value) if !value.is_null() => next.outputs.insert(output.name, kept(&value)),
                _ => next.outputs.remove(&output.name),
            };
        }
        next.into()
    }

    /// The stored state, without the objects that the plan has looked at.
    fn untargeted(&self, against: &AgainstRecord) -> changes::State {
        let mut rest = changes::State::clone(&against.basis.state);
        let instances =
            self.resources().iter().filter(|_| !self.destroys()).filter_map(ResourceInstance::change);
        for change in instances.chain(against.leftovers.iter().cloned()) {
            let (address, deposed) = slot_of(&change);
            rest.objects.remove(&(change.previous_address().cloned().unwrap_or(address), deposed));
        }
        rest
    }

    fn keep_undeleted(&self, against: &AgainstRecord, next: &mut changes::State) {
        let (is_applied, has_errors) = (self.record().is_applied, self.has_errors());
        let had_step = |change: &Change| match &against.basis.deleted {
            Some(deleted) => deleted.contains(&slot_of(change)),
            None => is_applied && (change.instance().is_some() || !change.has_failed()),
        };
        let mut replaced = Vec::new();
        for change in self.deferred() {
            if let Subject::Stored(record) = &change.0 {
                next.insert(record.stored.clone());
            }
        }
        for (stage, _, change) in self.deletions() {
            let Some(prior) = change.decision().and_then(|it| it.prior.clone()) else { continue };
            let is_deleted = had_step(&change) && !(stage == Stage::DeleteLast && has_errors);
            match change.instance().map(|instance| is_applied && result_of(instance).is_some()) {
                None if !is_deleted => next.insert(prior),
                Some(true) if !is_deleted => replaced.push(prior),
                Some(false) if is_deleted => {
                    next.insert(Arc::new(Object { is_tainted: true, ..Object::clone(&prior) }))
                }
                _ => {}
            }
        }
        for prior in replaced {
            let mut keys = (0..u32::MAX).map(|number| Some(Arc::from(format!("{number:08x}"))));
            let deposed =
                keys.find(|key| !next.objects.contains_key(&(prior.address.clone(), key.clone()))).flatten();
            next.insert(Arc::new(Object { deposed, ..Object::clone(&prior) }));
        }
    }
}

fn provider_of(instance: &ResourceInstance) -> Arc<ProviderAddress> {
    let provider = instance.provider();
    let source = ProviderSource::parse(provider.provider().source());
    let source = source.unwrap_or_else(|| ProviderSource::implied(instance.address().type_name()));
    let parsed =
        ProviderAddress::parse(provider.address()).unwrap_or_else(|| ProviderAddress::of(source.clone()));
    Arc::new(ProviderAddress { source, ..parsed })
}

fn result_of(instance: &ResourceInstance) -> Option<&nigari_values::Value> {
    match (instance.address().mode(), instance.outcome()) {
        (ResourceMode::Ephemeral, _) => None,
        (_, Outcome::Resolved) => Some(&instance.value().0),
        _ => instance.0.decision.as_ref()?.particulars()?.applied.as_ref(),
    }
}

fn made(
    instance: &ResourceInstance,
    provider: &Arc<ProviderAddress>,
    create_before_destroy: bool,
) -> Option<Object> {
    let decision = instance.0.decision.as_deref();
    let given = decision.and_then(Decision::particulars);
    let earlier = decision.filter(|it| !it.action.is_replacement()).and_then(|it| it.prior.as_deref());
    Some(Object {
        schema_version: instance.0.schema_version.or(earlier.map(|it| it.schema_version)).unwrap_or_default(),
        dependencies: instance.0.requires.clone(),
        private: given.and_then(|it| it.private.clone()).or_else(|| earlier?.private.clone()),
        identity: given.and_then(|it| it.identity.clone()).or_else(|| earlier?.identity.clone()),
        create_before_destroy,
        is_never_destroyed: !instance.lifecycle().destroy(),
        ..Object::of_provider(instance.address().clone(), provider.clone(), kept(result_of(instance)?))
    })
}
