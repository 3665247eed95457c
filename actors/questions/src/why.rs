//! Explains a value by running each node's expression again, with labels on what it reads.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use nigari_host::internal::{ReasonRecord, explanation, locate};
use nigari_host::{Cause, Error, Explanation, Pending};
use nigari_model::{
    BoundCall, Decoding, Given, InstanceKey, InstanceKeys, Owner, Places, Repeat, Scope, Secrets, Span,
    parse_steps, with_named_parts_hidden,
};
use nigari_nodes::navigate::{self, Attempt, Halt, declared, not_found};
use nigari_nodes::{self as nodes, Answer, Frame, Member, Node, Origin, Pass, Question};
use nigari_runtime::{NodeId, lock};
use nigari_values::{Flags, PathStep, Value};
use rustc_hash::FxHashMap;

use crate::asking::Asking;
use crate::labels::{Copies, Labeller, Legend, Read, Subject, unwritten};

/// An explanation follows no new reference once it has this many reasons.
const MAX_REASONS: usize = 10_000;

/// What is to be explained about a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    Sensitive,
    Unknown,
    Anything,
}

impl Interest {
    pub fn of(value: &Value) -> Interest {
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

/// A reason, what it reads, and what is to be explained about those.
pub type Step = (ReasonRecord, Vec<Read>, Interest);

pub async fn explain(asking: Asking, address: String) -> Result<Explanation, Error> {
    let (subject, memory) = (asking.ask(move |pass| find(&address, pass)).await?, Arc::<Memory>::default());
    let first = ask_step(&asking, &memory, subject.clone(), None).await?;
    follow(asking, memory, Some(subject), first).await
}

fn ask_step(
    asking: &Asking,
    memory: &Arc<Memory>,
    subject: Subject,
    interest: Option<Interest>,
) -> Pending<Step> {
    let memory = memory.clone();
    asking.ask(move |pass| step(&subject, interest, &memory, pass))
}

/// One question for each further reason, since a single one would start from the top again at every step.
pub async fn follow(
    asking: Asking,
    memory: Arc<Memory>,
    subject: Option<Subject>,
    mut found: Step,
) -> Result<Explanation, Error> {
    let mut positions = FxHashMap::from_iter(subject.map(|first| (first, 0)));
    // The subjects of the reasons after the first.
    let (mut subjects, mut reasons) = (Vec::new(), Vec::new());
    loop {
        let (mut reason, reads, interest) = found;
        for Read { subject, span, .. } in reads {
            if subjects.len() + 1 < MAX_REASONS && !positions.contains_key(&subject) {
                subjects.push((subject.clone(), interest));
                positions.insert(subject.clone(), subjects.len());
            }
            let location = locate(&asking.run.loaded().sources, span);
            reason.reads.extend(positions.get(&subject).map(|position| (location, *position)));
        }
        reasons.push(reason.into());
        let Some((subject, interest)) = subjects.get(reasons.len() - 1).cloned() else {
            return Ok(explanation(reasons));
        };
        found = ask_step(&asking, &memory, subject, Some(interest)).await?;
    }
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
    /// Of the parts of a body.
    places: Places,
    /// Where the value comes from if not from what it reads.
    cause: Cause,
}

/// What one explanation keeps, so that a node is run again only once, however many of its parts are reasons.
#[derive(Default)]
pub struct Memory {
    reruns: Mutex<FxHashMap<NodeId, Arc<(Rerun, Legend)>>>,
    copies: Copies,
}

impl Memory {
    /// Has all that the pass reads from now on labelled.
    pub fn label(&self, pass: &mut Pass<'_>) -> Rc<RefCell<Legend>> {
        let (labeller, legend) = Labeller::new(self.copies.clone());
        pass.lens = Some(Box::new(labeller));
        legend
    }

    fn rerun(&self, node: Node<'_>, id: NodeId, pass: &mut Pass<'_>) -> Attempt<Arc<(Rerun, Legend)>> {
        if let Some(known) = lock(&self.reruns).get(&id) {
            return Ok(known.clone());
        }
        let legend = self.label(pass);
        let mut rerun = rerun(node, id, pass)?;
        pass.ready()?;
        if rerun.value.is_open_collection() || matches!(node, Node::ProviderInstance(_)) {
            rerun.value = with_named_parts_hidden(&rerun.value);
        }
        Ok(lock(&self.reruns).entry(id).or_insert(Arc::new((rerun, legend.take()))).clone())
    }
}

pub fn step(
    subject: &Subject,
    interest: Option<Interest>,
    memory: &Memory,
    pass: &mut Pass<'_>,
) -> Attempt<Step> {
    let group = pass.group(subject.node).ok_or(Halt::Error(Error::Cancelled))?;
    let node = group.node(subject.node);
    let (rerun, legend) = &*memory.rerun(node, subject.node, pass)?;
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
    let mut interest = interest.unwrap_or_else(|| Interest::of(&value));
    let written = part(&rerun.labelled, &subject.path);
    // A resource's own arguments explain it only as far as they show what is to be explained.
    let is_resource = rerun.cause == Cause::Provider;
    let explains = |written: &Value| interest.holds(written) && !written.is_null();
    let written =
        if is_resource { written.filter(explains) } else { written.or(Some(rerun.labelled.clone())) };
    let is_left_to_provider = is_resource && interest == Interest::Unknown && value.is_open_collection();
    let mut reads =
        written.as_ref().map(|written| legend.used(&written.deep_provenance())).unwrap_or_default();
    cut_at_secret_keys(&mut reads);
    // Keys that were refused are unknown, though nothing that they are made from is.
    let is_read = |interest: Interest| reads.iter().any(|read| interest.holds(&read.value));
    if is_instances && value.has(Flags::ERROR) && !is_read(interest) {
        interest = if is_read(Interest::Sensitive) { Interest::Sensitive } else { Interest::Anything };
    }
    keep_relevant(&mut reads, interest);
    let cause = match node.declaration() {
        Some((frame, owner))
            if interest == Interest::Sensitive && is_declared_sensitive(frame, owner, &reads) =>
        {
            reads.clear();
            Cause::DeclaredSensitive
        }
        _ if is_instances && subject.path.is_empty() || is_left_to_provider => rerun.cause,
        _ if !reads.is_empty() => Cause::Reads,
        _ if value.has(Flags::ERROR) && !value.is_known() => Cause::Error,
        _ if is_instances || is_resource && written.is_some() => Cause::Expression,
        _ => rerun.cause,
    };
    let span = rerun.places.find(&subject.path).or(rerun.span).filter(|_| cause != Cause::DeclaredSensitive);
    let span = span.or(node.span());
    let location = span.and_then(|span| locate(&pass.loaded.sources, span));
    Ok((ReasonRecord { address, value: value.into(), location, cause, reads: Vec::new() }, reads, interest))
}

pub fn keep_relevant(reads: &mut Vec<Read>, interest: Interest) {
    reads.retain(|read| interest.holds(&read.value));
    // What is only marked as written is the reason where nothing that was read is unknown.
    let is_unknown = |read: &Read| !read.value.is_wholly_known() || read.value.is_opaque();
    if interest == Interest::Unknown && reads.iter().any(is_unknown) {
        reads.retain(is_unknown);
    }
}

/// A part that a secret picked has that secret in its address, so what it is in stands for it.
pub fn cut_at_secret_keys(reads: &mut [Read]) {
    let mut secrets = Secrets::default();
    reads
        .iter()
        .filter(|read| read.value.has(Flags::LANGUAGE))
        .for_each(|read| secrets.add_marked(&read.value));
    for Read { subject, .. } in reads {
        let is_secret = |step: &PathStep| matches!(step, PathStep::Name(name) if secrets.holds(name));
        subject.path.truncate(subject.path.iter().position(is_secret).unwrap_or(usize::MAX));
    }
}

fn is_declared_sensitive(frame: &Frame, owner: Owner, sensitive_reads: &[Read]) -> bool {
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
        let label = match step {
            PathStep::Name(name) if value.part(step).is_none() => unwritten(&value, name),
            _ => Default::default(),
        };
        Some(part.read_from(value.marks()).marked(&label.into()))
    })
}

fn rerun(node: Node<'_>, id: NodeId, pass: &mut Pass<'_>) -> Attempt<Rerun> {
    let (frame, owner) =
        node.declaration().ok_or_else(|| not_found(format!("{} has no expression.", node.name())))?;
    let (module, mut span, mut places, mut cause) =
        (frame.module(), None, Places::default(), Cause::Expression);
    let labelled = match (node, owner) {
        (Node::ResourceInstance(member), _) => {
            let config = nodes::body(member, true, pass)?.1.body;
            (places, cause) = (config.places, Cause::Provider);
            config.value
        }
        (Node::ProviderInstance(member), _) => {
            return Ok(provider(member, id, pass));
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
        (_, Owner::Output(index))
            if let Some(value) = nodes::overridden_output(frame, index, pass.loaded) =>
        {
            cause = Cause::Supplied;
            value
        }
        (_, Owner::Output(index)) => module.output(index, &mut pass.scope(frame, owner)),
        _ => return Ok(instances(frame, owner, pass)),
    };
    Ok(Rerun { value: pass.value(id, Question::Value, Span::default()), labelled, span, places, cause })
}

/// No node remembers what decided the instances, and labels add to open objects, so it takes a run of its own.
fn instances(frame: &Frame, block: Owner, pass: &mut Pass<'_>) -> Rerun {
    let lens = pass.lens.take();
    let value = repetition(frame, block, pass).value;
    pass.lens = lens;
    Rerun { value, ..repetition(frame, block, pass) }
}

fn provider(member: Member<'_>, id: NodeId, pass: &mut Pass<'_>) -> Rerun {
    let value = match pass.ask(id, Question::Value, Span::default()) {
        Ok(Answer::Provider(record)) => record.config.clone().map_or(Value::UNKNOWN, Value::from),
        _ => Value::ERROR,
    };
    let decoding = Decoding { schema: None, wants_places: true };
    let mut scope = member.scope(Owner::Provider(member.index), pass);
    let config = member.frame.module().provider(member.index, decoding, &mut scope);
    Rerun { value, labelled: config.value, span: None, places: config.places, cause: Cause::Expression }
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
            places: Places::default(),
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
        places: Places::default(),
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
