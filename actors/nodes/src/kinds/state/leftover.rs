//! An object that only the state has: its instance is gone, it is deposed, or all is to be destroyed.

use std::sync::Arc;

use nigari_changes::{
    Action, ActionReason, Baseline, Decision, Declaration, Deferral, Object, ProviderAddress, child_named,
    declaration, removal,
};
use nigari_host::internal::{ProviderRecord, StoredRecord};
use nigari_model::{
    Code, InstanceKey, KeyChoice, ModuleTree, Phase, Problem, ResourceAddress, RouteTarget, Span,
};
use nigari_runtime::{Nodes, Waiting};
use nigari_values::Value;

use super::fate::{Fate, Home};
use super::prior::Holder;
use crate::kinds::provider;
use crate::kinds::schema::{self, Lookup};
use crate::navigate::{Halt, resource_name};
use crate::{Answer, Finding, Loaded, Name, Pass, Question, Revision, Standalone, departed};

/// Has every leftover found and planned.
pub fn check_all(pass: &mut Pass<'_>) {
    if pass.loaded.baseline.as_ref().is_some_and(|baseline| baseline.resources().len() > 0) {
        let search = pass.standalone(String::new(), || Search);
        pass.effects.to_check.push(search);
    }
}

/// Asks for those that the evaluation's targets name.
pub fn request_targeted(pass: &mut Pass<'_>) {
    for nodes in find(pass).unwrap_or_default() {
        _ = pass.ask(nodes.at(0), Question::Value, Span::default());
    }
}

/// The value of the current object at an address, when all is to be destroyed.
pub fn value_of(
    address: &ResourceAddress,
    baseline: &Baseline,
    pass: &mut Pass<'_>,
) -> Result<Option<Value>, Waiting> {
    let Some(object) = baseline.current(address) else { return Ok(None) };
    let node = node(address, object, pass).at(0);
    Ok(Some(pass.ask(node, Question::Value, Span::default())?.value()).filter(|value| !value.is_null()))
}

fn node(address: &ResourceAddress, stored: &Arc<Object>, pass: &Pass<'_>) -> Nodes {
    let mut name = format!("{address} {}", stored.deposed.as_deref().unwrap_or_default());
    // After an edit, a move may bring another object to the same address.
    name.extend((stored.address != *address).then(|| format!(" from {}", stored.address)));
    pass.standalone(name, || Leftover { address: address.clone(), stored: stored.clone() })
}

fn find(pass: &mut Pass<'_>) -> Result<Vec<Nodes>, Waiting> {
    let Some(baseline) = &pass.loaded.baseline else { return Ok(Vec::new()) };
    let targets = &pass.environment().targets;
    let is_targeted =
        |address: &ResourceAddress| targets.is_empty() || targets.iter().any(|it| names(it, address));
    if baseline.basis.destroys && !targets.is_empty() {
        let going = baseline.with_dependents(is_targeted).into_iter();
        return Ok(going.map(|(address, object)| node(address, object, pass)).collect());
    }
    let mut found = Vec::new();
    for objects in baseline.resources() {
        if !objects.iter().any(|(address, _)| is_targeted(address)) {
            continue;
        }
        if baseline.basis.destroys {
            found.extend(objects);
        } else if let Ok(home) = Home::of(&objects[0].0, pass) {
            let is_left = |(address, object): &&(ResourceAddress, Arc<Object>)| {
                object.deposed.is_some() || home.fate(address.key(), pass) != Fate::Claimed
            };
            found.extend(objects.iter().filter(is_left));
        }
    }
    pass.ready()?;
    let targeted = found.into_iter().filter(|(address, _)| is_targeted(address));
    Ok(targeted.map(|(address, object)| node(address, object, pass)).collect())
}

/// Whether a target names an address, or something that holds it.
fn names(target: &[(String, InstanceKey)], address: &ResourceAddress) -> bool {
    let calls = address.module().steps().map(|(call, key)| (format!("module.{call}"), key));
    let mut steps = calls.chain([(resource_name(address), address.key())]);
    target.iter().all(|(wanted, wanted_key)| {
        let takes_all = matches!(wanted_key, InstanceKey::None | InstanceKey::Unknown);
        steps.next().is_some_and(|(name, key)| name == *wanted && (takes_all || key == wanted_key))
    })
}

/// Gives a node to each object that no instance claims, so that the others cost none.
struct Search;

impl Standalone for Search {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let nodes = find(pass)?;
        pass.effects.to_check.extend(nodes);
        Ok(Answer::Nothing)
    }

    fn is_outdated(&self, revision: &Revision) -> bool {
        revision.has_other_addresses()
    }

    fn name(&self) -> Name {
        Name { local: "the objects in the state".into(), ..Name::default() }
    }
}

struct Leftover {
    /// After all moves.
    address: ResourceAddress,
    stored: Arc<Object>,
}

impl Standalone for Leftover {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let (Leftover { address, stored }, loaded) = (self, pass.loaded);
        // In a workspace it may run before the search finds that it is left no more. No host is to hear of it then.
        let is_there = |baseline: &&Baseline| !loaded.is_revised || baseline.has(address, stored);
        let Some(basis) = loaded.baseline.as_ref().filter(is_there).map(|baseline| &baseline.basis) else {
            return Ok(Answer::Nothing);
        };
        let found = declaration(&loaded.root.tree, address);
        let block = if let Declaration::At(tree, index) = found { Some((tree, index)) } else { None };
        let declared = block.map(|(tree, index)| &tree.module.outline().resources[index as usize]);
        let removal = removal(&loaded.root.tree, address).filter(|_| block.is_none() && !basis.destroys);
        let fate = match found {
            // Its block may forbid it.
            Declaration::InUnreadModule => Fate::Deferred(Deferral::UnreadModule),
            _ if basis.destroys && loaded.has_errors => Fate::Deferred(Deferral::Errors),
            _ if basis.destroys => Fate::Claimed,
            _ => Home::of(address, pass)?.fate(address.key(), pass),
        };
        if fate == Fate::Claimed && stored.deposed.is_none() && !basis.destroys {
            return Ok(Answer::Nothing);
        }
        let forgets = match (declared, removal) {
            (Some(declared), _) => declared.policy.forgets,
            (None, Some(removal)) => !removal.destroy,
            (None, None) => stored.is_never_destroyed,
        };
        let action = match fate {
            Fate::Deferred(_) => Action::NoOp,
            _ if forgets => Action::Forget,
            _ => Action::Delete,
        };
        let span = declared.map(|it| it.span).or(removal.map(|it| it.span));

        let route = block.and_then(|(tree, index)| routed(tree, index, loaded));
        // With no block to say which provider knows its new type, an object that has moved keeps its old one.
        let is_convertible = route.is_some() || stored.address.type_name() == address.type_name();
        let origin = if is_convertible { address } else { &stored.address };
        let route = route.as_ref().unwrap_or(&stored.provider);
        let (mut lookup, mut provider) = (Lookup::Open, None);
        if action != Action::NoOp || route.source.is_built_in() {
            lookup = schema::of_type(&route.source, origin.mode(), origin.type_name(), pass)?;
            provider = self.provider(route, &lookup, action, span, pass)?;
        }
        let holder = Holder {
            address: origin,
            source: &route.source,
            provider: provider.as_ref(),
            lookup: &lookup,
            span,
        };
        let is_plan = pass.environment().phase == Phase::Plan;
        let prior = holder.prior(stored, basis.refreshes && is_plan && action == Action::Delete, pass)?;
        if let Some(object) = prior.object.as_ref().filter(|_| action == Action::Delete) {
            if is_plan && !prior.is_stand_in {
                holder.plan_deletion(object, pass)?;
            }
            if let Some(declared) =
                declared.filter(|it| it.policy.has_prevent_destroy && stored.deposed.is_none())
            {
                match departed::prevent_destroy(address, pass) {
                    Err(Halt::Waiting(waiting)) => return Err(waiting),
                    setting => pass.ready().map(|()| {
                        refuse_if_prevented(setting.ok().flatten(), address, declared.span, pass)
                    })?,
                }
            }
        }

        let object = prior
            .object
            .map(|it| if origin == address { it } else { Arc::new(it.with(address, it.value())) });
        let mut decision = Decision::new(action, object);
        let has_moved = stored.address != *address;
        match fate {
            Fate::Deferred(deferral) => decision.note().deferral = Some(deferral),
            _ if stored.deposed.is_some() => {}
            Fate::Goes(ActionReason::NoResourceConfig) if has_moved => {
                decision.reason = Some(ActionReason::NoMoveTarget)
            }
            Fate::Goes(reason) => decision.reason = Some(reason),
            Fate::Claimed => {}
        }
        if has_moved || prior.drifted_from.is_some() {
            decision.note().previous_address = has_moved.then(|| stored.address.clone());
            decision.note().drifted_from = prior.drifted_from;
        }
        let is_typed = !prior.is_stand_in && lookup.schema().is_some();
        let value =
            decision.before().map_or(Value::NULL, |it| if is_typed { it.clone() } else { Value::UNSEEN });
        let record = StoredRecord {
            address: address.clone(),
            stored: stored.clone(),
            decision,
            after: None,
            schema_version: lookup.schema().filter(|_| is_typed).map(|schema| schema.version),
            has_failed: pass.has_failed() || lookup.has_failed(),
            span,
            sources: loaded.sources.clone(),
        };
        pass.effects.finding = Some(Finding::Leftover(record.into()));
        Ok(Answer::Value(value))
    }

    fn is_outdated(&self, revision: &Revision) -> bool {
        revision.reaches_object(&self.address)
    }

    fn name(&self) -> Name {
        Name {
            module: self.address.module().clone(),
            local: resource_name(&self.address),
            key: self.address.key().clone(),
        }
    }
}

impl Leftover {
    /// The provider instance to ask about the object. It is an error if there is none to delete it.
    fn provider(
        &self,
        route: &ProviderAddress,
        lookup: &Lookup,
        action: Action,
        span: Option<Span>,
        pass: &mut Pass<'_>,
    ) -> Result<Option<Arc<ProviderRecord>>, Waiting> {
        let (code, detail) = match lookup {
            Lookup::BuiltIn(_) | Lookup::Failed => return Ok(None),
            Lookup::Refused(reason) => (
                Code::UnreadableObject,
                format!("The state's {} cannot be used: {reason}", self.stored.address),
            ),
            _ => match provider::at(route, pass)? {
                provider::Stored::Found(record) => return Ok(record),
                provider::Stored::Gone => {
                    let detail = format!(
                        "{} can be deleted only through {route}, which made it. Keep that until the object is gone.",
                        self.address
                    );
                    (Code::ProviderConfigurationGone, detail)
                }
            },
        };
        if action == Action::Delete {
            pass.report(Problem { span, ..Problem::error(code, detail) });
        }
        Ok(None)
    }
}

/// The provider configuration of a block, unless each instance chooses its own. Then only the state knows.
fn routed(tree: &ModuleTree, index: u32, loaded: &Loaded) -> Option<ProviderAddress> {
    let route = &tree.routes[index as usize];
    let default = ProviderAddress::of(route.source.clone());
    match route.target {
        RouteTarget::Implied(_) => Some(default),
        RouteTarget::Block { distance, provider, key: KeyChoice::None } => {
            let own = &loaded.modules[&tree.id].address;
            let module = (0..distance).try_fold(own, |module, _| module.parent())?.clone();
            let holder =
                module.steps().try_fold(&*loaded.root.tree, |tree, (name, _)| child_named(tree, name))?;
            let alias = holder.module.outline().providers.get(provider as usize)?.name.alias.as_ref();
            Some(ProviderAddress { module, alias: alias.map(ToString::to_string), ..default })
        }
        _ => None,
    }
}

/// `setting` is `None` if it is not known, and what may be forbidden is not planned.
pub fn refuse_if_prevented(
    setting: Option<bool>,
    address: &ResourceAddress,
    span: Span,
    pass: &mut Pass<'_>,
) {
    let why = match setting {
        Some(false) => return,
        Some(true) => "its block sets prevent_destroy. Turn that off, or undo what destroys it",
        None => {
            "the prevent_destroy of its block is not known. Derive that from values that are known while planning"
        }
    };
    let detail = format!("The plan destroys {address}, but {why}.");
    pass.report(Problem::error(Code::DestructionPrevented, detail).at(span));
}
