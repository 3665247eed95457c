//! Explains a value by running each node's expression again, with labels on what it reads.

use std::sync::Arc;

use nigari_host::internal::{ReasonRecord, explanation, locate};
use nigari_host::{Cause, Error, Explanation};
use nigari_model::{
    BoundCall, Decoding, Given, InstanceKey, InstanceKeys, Owner, Repeat, Scope, Span, parse_steps,
};
use nigari_nodes::navigate::{self, Attempt, Halt, declared, not_found};
use nigari_nodes::{self as nodes, Answer, Frame, Member, Node, Origin, Pass, Question};
use nigari_runtime::NodeId;
use nigari_values::{Flags, PathStep, Value};
use rustc_hash::FxHashMap;

use crate::asking::Asking;
use crate::labels::{Label, Labeller, Subject, used};

/// An explanation follows no new reference once it has this many reasons.
const MAX_REASONS: usize = 10_000;

/// What is to be explained about a value.
#[derive(Clone, Copy, PartialEq)]
enum Interest {
    Sensitive,
    Unknown,
    Anything,
}

impl Interest {
    fn of(value: &Value) -> Interest {
        let all = [Interest::Sensitive, Interest::Unknown];
        let is_plain = |interest: &Interest| *interest == Interest::Unknown && value.is_wholly_known();
        all.into_iter()
            .find(|interest| interest.holds(value) && !is_plain(interest))
            .unwrap_or(Interest::Anything)
    }

    fn holds(self, value: &Value) -> bool {
        match self {
            Interest::Sensitive => value.deep_flags().has(Flags::SENSITIVE),
            Interest::Unknown => !value.is_wholly_known() || value.is_provisional(),
            Interest::Anything => true,
        }
    }
}

/// One question for each reason, since a single one would start from the top again at every step.
pub async fn explain(asking: Asking, address: String) -> Result<Explanation, Error> {
    let first = asking.ask(move |pass| find(&address, pass)).await?;
    let (mut subjects, mut positions) = (vec![first.clone()], FxHashMap::from_iter([(first, 0)]));
    let (mut reasons, mut interest) = (Vec::new(), None);
    while let Some(subject) = subjects.get(reasons.len()).cloned() {
        let (mut reason, reads, found) = asking.ask(move |pass| step(&subject, interest, pass)).await?;
        interest = Some(found);
        for Label { subject, span, .. } in reads {
            if subjects.len() < MAX_REASONS && !positions.contains_key(&subject) {
                positions.insert(subject.clone(), subjects.len());
                subjects.push(subject.clone());
            }
            let location = locate(&asking.run.loaded().sources, span);
            reason.reads.extend(positions.get(&subject).map(|position| (location, *position)));
        }
        reasons.push(reason.into());
    }
    Ok(explanation(reasons))
}

fn find(address: &str, pass: &mut Pass<'_>) -> Attempt<Subject> {
    let unreadable =
        || not_found(format!("{address:?} is not an address like local.name or module.m.aws_vpc.v.id."));
    let (module, names) = parse_steps(address).ok_or_else(unreadable)?;
    let whole = |node| Subject { node, path: Vec::new() };
    if names.is_empty() {
        let ((call, _), caller) = module.steps().next_back().zip(module.parent()).ok_or_else(unreadable)?;
        let caller = navigate::frame(caller, pass)?;
        return Ok(whole(caller.node(declared(&caller.tree, &format!("module.{call}"), pass)?)));
    }
    let frame = navigate::frame(&module, pass)?;
    let joined =
        |count: usize| names.iter().take(count).map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(".");
    let length = match names[0].0.as_str() {
        "data" | "ephemeral" => 3,
        "provider" if names.len() > 2 && declared(&frame.tree, &joined(3), pass).is_ok() => 3,
        _ => 2,
    };
    // A caller reads an output by its bare name.
    let (owner, length) = match declared(&frame.tree, &joined(length), pass) {
        Ok(owner) if names.len() >= length => (owner, length),
        Ok(_) => return Err(unreadable()),
        Err(halt) => (declared(&frame.tree, &format!("output.{}", joined(1)), pass).map_err(|_| halt)?, 1),
    };
    let key = &names[length - 1].1;
    let rest = names[length..]
        .iter()
        .flat_map(|(name, key)| [(!name.is_empty()).then(|| name.as_str().into()), step_of(key)]);
    let path: Vec<PathStep> = rest.flatten().collect();
    if !matches!(owner, Owner::Resource(_) | Owner::Provider(_)) {
        return Ok(Subject { node: frame.node(owner), path: step_of(key).into_iter().chain(path).collect() });
    }
    let family = pass.instances(&frame, owner, Span::default())?;
    let is_whole_block = *key == InstanceKey::None && !matches!(*family.keys, InstanceKeys::One);
    match (path.is_empty(), unknown_call(&frame)) {
        (true, _) if family.is_unknown() || is_whole_block => Ok(whole(frame.node(owner))),
        (true, Some(call)) => Ok(whole(call)),
        _ => Ok(Subject { node: family.nodes.at(navigate::position(&family, &joined(length), key)?), path }),
    }
}

fn step_of(key: &InstanceKey) -> Option<PathStep> {
    match key {
        InstanceKey::None => None,
        InstanceKey::Index(index) => Some((*index).into()),
        InstanceKey::Name(name) => Some((**name).into()),
        _ => Some(PathStep::Unknown),
    }
}

/// The outermost call above a frame whose instances are not known.
fn unknown_call(frame: &Arc<Frame>) -> Option<NodeId> {
    let unknown =
        std::iter::successors(Some(frame), |frame| frame.caller()).filter_map(|frame| match &frame.origin {
            Origin::Call { caller, call, keys, .. } if matches!(**keys, InstanceKeys::Unknown(_)) => {
                Some(caller.node(Owner::Call(*call)))
            }
            _ => None,
        });
    unknown.last()
}

/// A node's expression, run again.
struct Rerun {
    /// The node's value, and the same with labels in place of its provenance.
    value: Value,
    labelled: Value,
    span: Option<Span>,
    /// Where the value comes from if not from what it reads.
    cause: Cause,
}

fn step(
    subject: &Subject,
    interest: Option<Interest>,
    pass: &mut Pass<'_>,
) -> Attempt<(ReasonRecord, Vec<Label>, Interest)> {
    let group = pass.group(subject.node).ok_or(Halt::Error(Error::Cancelled))?;
    let node = group.node(subject.node);
    pass.lens = Some(Box::new(Labeller::new(pass.loaded.sources.clone(), subject.path.clone())));
    let mut rerun = rerun(node, subject, pass)?;
    if rerun.value.is_open_collection() || matches!(node, Node::ProviderInstance(_)) {
        rerun.value = nigari_model::with_named_parts_hidden(&rerun.value);
    }
    pass.ready()?;
    let path: String = subject.path.iter().map(ToString::to_string).collect();
    let is_instances = rerun.cause == Cause::Instances || rerun.cause == Cause::MissingModule;
    let address = match node.declaration().and_then(|(frame, owner)| frame.repeat(owner).argument()) {
        Some((argument, _)) if is_instances => format!("{}.{argument}{path}", node.name()),
        _ => format!("{}{path}", node.name()),
    };
    let value = match (part(&rerun.value, &subject.path), interest) {
        (Some(value), _) => value,
        (None, Some(_)) => rerun.value.clone(),
        (None, None) => return Err(not_found(format!("{} has no {path}.", node.name()))),
    };
    let interest = interest.unwrap_or_else(|| Interest::of(&value));
    let written = part(&rerun.labelled, &subject.path);
    // A resource's own arguments explain it only as far as they show what is to be explained.
    let is_resource = rerun.cause == Cause::Provider;
    let explains = |written: &Value| {
        let is_left_to_provider =
            written.is_null() || interest == Interest::Unknown && value.is_open_collection();
        !is_resource || interest.holds(written) && !is_left_to_provider
    };
    let written = if is_resource { written.filter(explains) } else { written.or(Some(rerun.labelled)) };
    let mut reads = written.as_ref().map(|written| used(&written.deep_provenance())).unwrap_or_default();
    reads.retain(|label| interest.holds(&label.value));
    // What is only marked as written is the reason where nothing that was read is unknown.
    let is_unknown = |label: &Label| !label.value.is_wholly_known() || label.value.is_opaque();
    if interest == Interest::Unknown && reads.iter().any(is_unknown) {
        reads.retain(is_unknown);
    }
    let cause = match node.declaration() {
        Some((frame, owner))
            if interest == Interest::Sensitive && is_declared_sensitive(frame, owner, &reads) =>
        {
            reads.clear();
            Cause::DeclaredSensitive
        }
        _ if is_instances && subject.path.is_empty() => rerun.cause,
        _ if !reads.is_empty() => Cause::Reads,
        _ if value.has(Flags::ERROR) && !value.is_known() => Cause::Error,
        _ if is_instances || is_resource && written.is_some() => Cause::Expression,
        _ => rerun.cause,
    };
    let span = if cause == Cause::DeclaredSensitive { node.span() } else { rerun.span.or(node.span()) };
    let location = span.and_then(|span| locate(&pass.loaded.sources, span));
    Ok((ReasonRecord { address, value: value.into(), location, cause, reads: Vec::new() }, reads, interest))
}

fn is_declared_sensitive(frame: &Frame, owner: Owner, sensitive_reads: &[Label]) -> bool {
    match owner {
        // An output often has to be declared so because of what it reads, and that is the better answer.
        Owner::Output(index) => {
            frame.outline().outputs[index as usize].sensitive && sensitive_reads.is_empty()
        }
        Owner::Variable(index) => frame.outline().variables[index as usize].sensitive,
        _ => false,
    }
}

fn part(value: &Value, path: &[PathStep]) -> Option<Value> {
    path.iter().try_fold(value.clone(), |value, step| {
        let has_any = !value.is_known() || value.may_grow();
        let part = value.part(step).cloned().or(has_any.then_some(Value::UNKNOWN))?;
        Some(part.read_from(value.marks()))
    })
}

fn rerun(node: Node<'_>, subject: &Subject, pass: &mut Pass<'_>) -> Attempt<Rerun> {
    let (frame, owner) =
        node.declaration().ok_or_else(|| not_found(format!("{} has no expression.", node.name())))?;
    let (module, mut span, mut cause) = (frame.module(), None, Cause::Expression);
    let labelled = match (node, owner) {
        (Node::ResourceInstance(member), _) => {
            let config = nodes::body(member, true, pass)?.1.body;
            (span, cause) = (config.places.find(&subject.path), Cause::Provider);
            config.value
        }
        (Node::ProviderInstance(member), _) => {
            return Ok(provider(member, subject, pass));
        }
        (_, Owner::Variable(index)) => {
            let given = nodes::given(frame, index, pass);
            (span, cause) = match (&given, &frame.origin) {
                (Given::Nothing, _) => (None, Cause::Default),
                (Given::Anything, _) => (None, Cause::Unset),
                (Given::Value(_, span), Origin::Root) => (*span, Cause::Input),
                (Given::Value(_, span), _) => (*span, Cause::Expression),
            };
            module.variable(index, &given, &mut pass.scope(frame, owner))
        }
        (_, Owner::Local(index)) => module.local(index, &mut pass.scope(frame, owner)),
        (_, Owner::Output(index)) => module.output(index, &mut pass.scope(frame, owner)),
        _ => return Ok(instances(frame, owner, pass)),
    };
    Ok(Rerun { value: pass.value(subject.node, Question::Value, Span::default()), labelled, span, cause })
}

/// No node remembers what decided the instances, and labels add to open objects, so it takes a run of its own.
fn instances(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Rerun {
    let lens = pass.lens.take();
    let value = repetition(frame, block, pass).value;
    pass.lens = lens;
    Rerun { value, ..repetition(frame, block, pass) }
}

fn provider(member: Member<'_>, subject: &Subject, pass: &mut Pass<'_>) -> Rerun {
    let value = match pass.ask(subject.node, Question::Value, Span::default()) {
        Ok(Answer::Provider(record)) => record.config.clone().map_or(Value::UNKNOWN, Value::from),
        _ => Value::ERROR,
    };
    let decoding = Decoding { schema: None, wants_places: true };
    let mut scope = member.scope(Owner::Provider(member.index), pass);
    let config = member.frame.module().provider(member.index, decoding, &mut scope);
    Rerun { value, labelled: config.value, span: config.places.find(&subject.path), cause: Cause::Expression }
}

fn repetition(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Rerun {
    let repeat = frame.repeat(block);
    if let Owner::Call(call) = block
        && let BoundCall::Missing { .. } = frame.tree.calls[call as usize]
    {
        return Rerun {
            value: Value::UNKNOWN,
            labelled: Value::UNKNOWN,
            span: None,
            cause: Cause::MissingModule,
        };
    }
    let found =
        (repeat != Repeat::Once).then(|| frame.module().instances(block, &mut pass.scope(frame, block)));
    let labelled = found.map_or(Value::number(1), |instances| {
        let value = match instances.keys {
            InstanceKeys::One => Value::bool(true),
            InstanceKeys::Disabled => Value::bool(false),
            InstanceKeys::Count(count) => Value::number(count),
            InstanceKeys::Each(keys, values) => {
                let span = repeat.argument().map(|(_, span)| span).unwrap_or_default();
                without_handles(&Value::object_of(keys, values), span, &mut pass.scope(frame, block))
            }
            InstanceKeys::Unknown(_) => Value::UNKNOWN,
        };
        value.marked(&instances.marks)
    });
    Rerun {
        value: labelled.clone(),
        labelled,
        span: repeat.argument().map(|(_, span)| span),
        cause: Cause::Instances,
    }
}

/// An `each.value` may still hold handles, which mean nothing to a host.
fn without_handles(value: &Value, span: Span, scope: &mut dyn Scope) -> Value {
    match value.as_handle() {
        Some(handle) => scope.resolve(handle, span).unwrap_or(Value::UNKNOWN).marked(value.marks()),
        None if value.has_handle() => value.map_elements(|_, part| without_handles(part, span, scope)),
        None => value.clone(),
    }
}
