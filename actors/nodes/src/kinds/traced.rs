//! What one side of a diff has besides a plan: terms for what comes from outside, and the items to compare.

use std::sync::Arc;

use nigari_changes::diff::{Facts, Item, Subject, provider_versions, source_settings};
use nigari_changes::{call_named, doubtful_step, miswritten_step, shown};
use nigari_host::{Outcome, ProviderInstance};
use nigari_model::module_source::SourceAddress;
use nigari_model::outline::ProviderName;
use nigari_model::{
    InstanceKey, InstanceKeys, Limit, ModuleAddress, Owner, Repeat, Repetition, ResourceMode,
};
use nigari_runtime::Waiting;
use nigari_values::{ArcStr, Operation, PathStep, Provenance, Term, Value};

use super::resource_instance::Ready;
use super::schema::Lookup;
use super::{provider, read_files};
use crate::navigate::{self, Halt};
use crate::{Answer, Finding, Frame, Loaded, Name, Origin, Pass, Revision, Standalone, family, key_at};

/// The result of an instance, with what is unknown in it as a part of that instance.
pub fn result(value: Value, ready: &Ready<'_>) -> Value {
    let term = || Term::origin(ready.member.family.origin(ready.member.position));
    // Only the built-in provider is sure to give back an unknown argument as it gets it.
    let keeps_arguments =
        matches!(ready.lookup, Lookup::BuiltIn(_)) && ready.lifecycle.ignore_changes().next().is_none();
    if keeps_arguments { value.traced(term) } else { value.retraced(term) }
}

/// Without those that may have no effect. A last key in brackets always has one.
fn ignored_paths(ready: &Ready<'_>) -> Vec<Vec<PathStep>> {
    let find = if ready.lookup.schema().is_some() { miswritten_step } else { doubtful_step };
    let has_effect = |(path, bracketed): &(&Vec<PathStep>, &Vec<bool>)| {
        let miswritten = find(&ready.body.value, path, bracketed);
        miswritten.is_none_or(|at| bracketed[at] && matches!(path[at..], [PathStep::Name(_)]))
    };
    let paths = ready.policy.iter().flat_map(|policy| policy.ignore_changes.iter().zip(&policy.bracketed));
    paths.filter(has_effect).map(|(path, _)| path.clone()).collect()
}

pub fn instance(ready: &Ready<'_>, result: &Value, outcome: Outcome, pass: &mut Pass<'_>) -> Item {
    let (member, lifecycle) = (ready.member, &ready.lifecycle);
    let (frame, schema) = (member.frame, ready.lookup.schema());
    let is_provider_known = ready.provider.config.is_some();
    let key = (!is_provider_known).then(|| provider::key(member, pass)).flatten();
    let choice =
        key.map(|key| ("(provider)", Value::tuple(vec![Value::string(&*ready.provider.address), key])));
    let files = read_files::of(&ready.address, &ready.body.value, pass.environment());
    let facts = Facts {
        provider: is_provider_known.then(|| ready.provider.address.clone()),
        result: result.clone(),
        was_read: ready.address.mode() == ResourceMode::Data && outcome == Outcome::Resolved,
        ignore_changes: ignored_paths(ready),
        triggers: lifecycle
            .replace_triggered_by()
            .iter()
            .map(|it| (it.address().clone(), it.path().to_vec()))
            .collect(),
        prevent_destroy: lifecycle.prevent_destroy() == Some(true),
        destroy: lifecycle.destroy(),
    };
    Item {
        subject: Subject::Instance(ready.address.clone()),
        body: Some(shown(&ready.body.value, schema)),
        open_blocks: schema.is_none().then(|| ready.body.block_names.clone()),
        settings: choice.into_iter().chain(files.map(|files| ("(files)", files))).collect(),
        repetition: repetition(frame, frame.repeat(Owner::Resource(member.index)), &member.family.keys),
        span: Some(frame.outline().resources[member.index as usize].span),
        facts: Some(Box::new(facts)),
    }
}

/// What decides each unknown key of a block and of the calls above it, the outermost first.
fn repetition(mut frame: &Frame, repeat: Repeat, keys: &InstanceKeys) -> Vec<(String, Value)> {
    let named =
        |call: &dyn Fn() -> String, repeat: Repeat, keys: &InstanceKeys| match (repeat.argument(), keys) {
            (Some((name, _)), InstanceKeys::Unknown(each)) => {
                Some((format!("({}{name})", call()), decider(each)))
            }
            _ => None,
        };
    let mut all = Vec::from_iter(named(&String::new, repeat, keys));
    while let Origin::Call { caller, call, keys, .. } = &frame.origin {
        let name = || format!("module.{}.", caller.outline().calls[*call as usize].name);
        all.extend(named(&name, caller.repeat(Owner::Call(*call)), keys));
        frame = caller;
    }
    all.reverse();
    all
}

/// What decides the keys of a placeholder with this `each.value`.
pub fn decider(each: &Value) -> Value {
    each.term().cloned().unwrap_or_else(Term::failure).into()
}

/// What `count.index`, `each.key` or `each.value` is in a placeholder. What decides the keys is compared once,
/// not in each argument; but a provider has no such place.
pub fn of_repetition(part: Repetition, frame: &Frame, owner: Option<Owner>, each: &Value) -> Term {
    let name = match part {
        Repetition::CountIndex => "count.index",
        Repetition::EachKey => "each.key",
        Repetition::EachValue => "each.value",
    };
    let depth = frame.address.steps().filter(|(_, key)| **key == InstanceKey::Unknown).count() as u32;
    match owner {
        Some(Owner::Provider(_)) => Term::other(name, [decider(each)]),
        _ => Term::new(Operation::Each { depth, name }, []),
    }
}

pub fn of_missing_call(frame: &Frame, call: u32) -> Term {
    let address = frame.address.child(&frame.outline().calls[call as usize].name, InstanceKey::None);
    Term::origin(Provenance::of(address))
}

/// Evaluates the arguments of a call whose module is missing. Nothing reads it, so it closes no cycle.
struct MissingCall {
    caller: ModuleAddress,
    name: ArcStr,
}

pub fn check_missing_call(frame: &Frame, call: u32, pass: &mut Pass<'_>) {
    let node = MissingCall {
        caller: frame.address.clone(),
        name: frame.outline().calls[call as usize].name.clone(),
    };
    let nodes = pass.standalone(node.name().to_string(), || node);
    pass.effects.to_check.push(nodes);
}

impl Standalone for MissingCall {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let frame = &match navigate::frame(&self.caller, pass) {
            Ok(frame) => frame,
            Err(Halt::Waiting(waiting)) => return Err(waiting),
            Err(Halt::Error(_)) => return Ok(Answer::Nothing),
        };
        let Some(call) = call_named(&frame.tree, &self.name) else { return Ok(Answer::Nothing) };
        let owner = Owner::Call(call);
        let (declared, module) = (&frame.outline().calls[call as usize], frame.module());
        let mut keys = module.instances(owner, &mut pass.scope(frame, owner)).keys;
        pass.ready()?;
        if family::count(&keys) as u64 > pass.environment().limits.get(Limit::Nodes) {
            keys = InstanceKeys::Unknown(Term::same(Value::number(family::count(&keys))).into());
        }
        let name = |it: &ProviderName| {
            it.alias.iter().fold(it.local_name.to_string(), |name, alias| format!("{name}.{alias}"))
        };
        let mut items = Vec::new();
        for position in 0..family::count(&keys) {
            let mut scope = pass.scope(frame, owner).of_instance(&keys, position);
            let arguments = (0..)
                .zip(&declared.arguments)
                .map(|(at, it)| (it.name.clone(), module.argument(call, at, &mut scope)));
            let body = Value::object(arguments.collect::<Vec<_>>());
            let passed = (0..).zip(&declared.providers).map(|(at, (inner, outer))| {
                let key = outer.has_key.then(|| module.provider_key(owner, at, &mut scope));
                let outer = Value::string(name(&outer.name));
                (
                    name(&inner.name).into(),
                    key.into_iter().fold(outer, |outer, key| Value::tuple(vec![outer, key])),
                )
            });
            let mut settings = source_settings(&frame.tree, call);
            settings.extend((!declared.providers.is_empty()).then(|| ("(providers)", Value::object(passed))));
            let subject = Subject::Call(frame.address.child(&declared.name, key_at(&keys, position)));
            let repetition = repetition(frame, declared.repeat, &keys);
            items.push(Item { settings, repetition, ..Item::new(subject, Some(body), Some(declared.span)) });
            if pass.environment().exhausted().is_some() {
                break;
            }
        }
        finish(items, pass)
    }

    fn is_outdated(&self, revision: &Revision) -> bool {
        revision.reaches_call(&self.caller, &self.name)
    }

    fn name(&self) -> Name {
        Name { module: self.caller.clone(), local: format!("module.{}", self.name), ..Name::default() }
    }
}

/// The backend, the versions of the providers, and the imports.
struct Settings;

pub fn check_settings(pass: &mut Pass<'_>) {
    let nodes = pass.standalone(String::new(), || Settings);
    pass.effects.to_check.push(nodes);
}

impl Standalone for Settings {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let loaded = pass.loaded;
        let (root, module) = (&*loaded.root, loaded.root.module());
        let backend = module.backend(&mut pass.bare_scope(root));
        let blocks = 0..root.outline().imports.len() as u32;
        let imports: Vec<_> =
            blocks.flat_map(|at| module.import(at, &mut pass.scope(root, Owner::Import(at)))).collect();
        pass.ready()?;
        let mut items = provider_versions(loaded.modules.values().map(|it| &*it.tree), &loaded.environment);
        items.extend(imports.into_iter().map(|it| {
            Item::new(Subject::Import(it.to), Some(if it.id.is_null() { it.identity } else { it.id }), None)
        }));
        items.extend(backend.map(|(kind, config)| Item {
            settings: vec![("(type)", Value::string(kind))],
            open_blocks: Some(config.block_names),
            ..Item::new(
                Subject::Backend,
                Some(config.value),
                loaded.root.outline().backend.as_ref().map(|it| it.span),
            )
        }));
        finish(items, pass)
    }

    fn name(&self) -> Name {
        Name { local: "terraform".into(), ..Name::default() }
    }
}

/// The nodes of a plan report the mistakes in this code, so that a diff has the same diagnostics.
fn finish(items: Vec<Item>, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    pass.ready()?;
    pass.effects.problems.clear();
    pass.effects.finding = Some(Finding::Items(items));
    Ok(Answer::Nothing)
}

/// The items that need no node of their own.
pub fn other_items<'a>(
    loaded: &Loaded,
    frames: impl Iterator<Item = &'a Arc<Frame>>,
    providers: &[ProviderInstance],
    outputs: &[(u32, Value)],
) -> Vec<Item> {
    let remote = |frame: &Arc<Frame>| {
        let Origin::Call { caller, call, .. } = &frame.origin else { return None };
        let (source, _) = caller.tree.evaluated_sources.get(call)?;
        let span = caller.outline().calls[*call as usize].span;
        matches!(SourceAddress::parse(source), Ok(SourceAddress::Remote(_))).then(|| Item {
            settings: source_settings(&caller.tree, *call),
            ..Item::new(Subject::Call(frame.address.clone()), None, Some(span))
        })
    };
    let provider = |it: &ProviderInstance| {
        let (config, source) = (it.config().cloned().map(Value::from), it.provider().source());
        let span = nigari_host::internal::provider_span(it);
        Item {
            settings: vec![(
                "(source)",
                Value::string(nigari_model::without_default_host(source).unwrap_or(source)),
            )],
            open_blocks: Some(Vec::new()),
            ..Item::new(Subject::Provider(it.address().into()), config, span)
        }
    };
    let outline = loaded.root.outline();
    // An output that is null is not stored, so it is one that does not exist.
    let outputs = outputs.iter().filter(|(_, value)| !value.is_null()).map(|(at, value)| {
        let (name, span) =
            (outline.output_names[*at as usize].to_string(), outline.outputs[*at as usize].span);
        Item::new(Subject::Output(name), Some(value.clone()), Some(span))
    });
    frames.filter_map(remote).chain(providers.iter().map(provider)).chain(outputs).collect()
}
