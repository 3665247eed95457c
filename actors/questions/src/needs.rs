//! Finds the unknowns at the far end of `why`, for each placeholder and each unfinished document of a plan.

use std::sync::Arc;

use nigari_host::internal::{NeedRecord, locate, waiting_instances, with_needs};
use nigari_host::{Cause, Error, Need, Plan, ResourceInstance, Target};
use nigari_model::{InstanceKey, InstanceKeys, Owner, Span};
use nigari_nodes::navigate::{self, Attempt, Halt, resource_name};
use nigari_nodes::{Answer, FamilyKind, Node, Origin, Pass, Question};
use nigari_runtime::NodeId;
use nigari_values::{PathStep, Value, View};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::asking::Asking;
use crate::labels::{Read, Subject};
use crate::why::{self, Interest, Memory};

/// Each step is a question, and each instance may walk all the steps so far. Past this bound, which keeps the
/// cost from growing with the plan, the instances that are left get no needs.
const MOST_STEPS: usize = 5_000;

/// A value, and the names that the reference to it goes on with.
type Wanted = (Subject, Vec<String>);

enum Step {
    /// It is unknown because these are.
    Reads(Vec<Wanted>),
    Origin(Need),
}

struct Search {
    asking: Asking,
    steps: FxHashMap<Wanted, Step>,
    memory: Arc<Memory>,
}

/// Only cancellation is an error: the plan is whole even if the search passes a limit of the evaluation.
pub async fn with_needs_found(asking: Asking, plan: Plan) -> Result<Plan, Error> {
    let mut search = Search { asking, steps: FxHashMap::default(), memory: Arc::default() };
    let mut found = Vec::new();
    for (position, instance) in waiting_instances(&plan).take(MOST_STEPS) {
        match search.needs_of(instance).await {
            Ok(Some(needs)) => found.push((position, needs)),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            _ => break,
        }
    }
    Ok(with_needs(plan, found))
}

/// What cannot be explained is left out.
fn or_nothing<T: Default>(answer: Result<T, Error>) -> Result<T, Error> {
    match answer {
        Err(Error::NotFound(_) | Error::Incomplete(_) | Error::Cycle) => Ok(T::default()),
        answer => answer,
    }
}

impl Search {
    /// Sorted by address. `None` once the bound is passed.
    async fn needs_of(&mut self, instance: ResourceInstance) -> Result<Option<Vec<Need>>, Error> {
        let starts = or_nothing(self.asking.ask(move |pass| starts(&instance, pass)).await)?;
        let mut unvisited = Vec::from_iter(starts.into_iter().map(|subject| (subject, Vec::new())));
        let (mut seen, mut needs) = (FxHashSet::default(), Vec::new());
        while let Some(read) = unvisited.pop() {
            if !seen.insert(read.clone()) {
                continue;
            }
            if !self.steps.contains_key(&read) {
                if self.steps.len() >= MOST_STEPS {
                    return Ok(None);
                }
                let (asked, memory) = (read.clone(), self.memory.clone());
                let answer = self.asking.ask(move |pass| step(&asked, &memory, pass).map(Some)).await;
                self.steps.insert(read.clone(), or_nothing(answer)?.unwrap_or(Step::Reads(Vec::new())));
            }
            match &self.steps[&read] {
                Step::Reads(reads) => unvisited.extend(reads.iter().cloned()),
                Step::Origin(need) => needs.push(need.clone()),
            }
        }
        needs.sort_by(|a, b| a.address().cmp(b.address()));
        needs.dedup_by(|a, b| a.address() == b.address());
        Ok(Some(needs))
    }
}

/// The blocks on the way to an instance whose keys are unknown; or else the arguments that its document lacks.
fn starts(instance: &ResourceInstance, pass: &mut Pass<'_>) -> Attempt<Vec<Subject>> {
    let (address, mut blocks) = (instance.address(), Vec::new());
    let frame = navigate::frame(address.module(), pass)?;
    let name = resource_name(address);
    let (block, family) = navigate::instances(&frame, &name, pass)?;
    if !address.is_placeholder() {
        let node = family.nodes.at(navigate::position(&family, &name, address.key())?);
        return Ok(unknown_arguments(instance, node));
    }
    blocks.extend(family.is_unknown().then(|| frame.node(block)));
    for frame in std::iter::successors(Some(&frame), |frame| frame.caller()) {
        if let Origin::Call { caller, call, keys, .. } = &frame.origin
            && matches!(**keys, InstanceKeys::Unknown(_))
        {
            blocks.push(caller.node(Owner::Call(*call)));
        }
    }
    Ok(blocks.into_iter().map(|node| Subject { node, path: Vec::new() }).collect())
}

/// Each unknown in an instance's body. The members of a set have no place, so one that holds any counts whole.
fn unknown_arguments(instance: &ResourceInstance, node: NodeId) -> Vec<Subject> {
    let (mut unvisited, mut found) =
        (vec![(Value::from(instance.planned().clone()), Vec::new())], Vec::new());
    while let Some((value, path)) = unvisited.pop() {
        match value.elements().filter(|_| !matches!(value.view(), View::Set(_))) {
            Some(parts) => {
                let unknown = parts.iter().enumerate().filter(|(_, part)| !part.is_wholly_known());
                unvisited.extend(
                    unknown.map(|(at, part)| (part.clone(), [&path[..], &[value.step_to(at)]].concat())),
                );
            }
            None => found.push(Subject { node, path }),
        }
    }
    found
}

fn step((subject, further): &Wanted, memory: &Memory, pass: &mut Pass<'_>) -> Attempt<Step> {
    let (reason, reads, _) = why::step(subject, Some(Interest::Unknown), memory, pass)?;
    if !reads.is_empty() {
        let wanted = reads.iter().map(|read| (read.subject.clone(), names_after(read, pass)));
        return Ok(Step::Reads(wanted.collect()));
    }
    let group = pass.group(subject.node).ok_or(Halt::Error(Error::Cancelled))?;
    // The text of an unfinished document needs what the document does.
    if let Node::ResourceInstance(_) = group.node(subject.node)
        && let Answer::Instance(instance) = pass.ask(subject.node, Question::Value, Span::default())?
        && instance.document().is_some_and(|document| !document.is_wholly_known())
    {
        let wanted = unknown_arguments(instance, subject.node).into_iter().map(|it| (it, Vec::new()));
        return Ok(Step::Reads(wanted.collect()));
    }
    let named =
        subject.path.iter().map_while(|step| if let PathStep::Name(name) = step { Some(name) } else { None });
    let path = Vec::from_iter(named.chain(further).cloned());
    let need = match (group.node(subject.node), reason.cause) {
        (Node::ResourceInstance(member), Cause::Provider) => {
            Some(NeedRecord::of((&member.resource_address()).into(), path, reason.cause))
        }
        (Node::Declared(frame, block @ Owner::Call(call)), Cause::MissingModule) => {
            let module = frame.address.child(&frame.outline().calls[call as usize].name, InstanceKey::None);
            let is_supplied = match &pass.instances(frame, block, Span::default())?.kind {
                FamilyKind::Supplied(value) => has_known(value, &path),
                _ => false,
            };
            (!is_supplied).then(|| NeedRecord::of(Target::from(&module), path, reason.cause))
        }
        (_, cause @ (Cause::Unset | Cause::Expression)) if !reason.value.is_wholly_known() => {
            Some(NeedRecord { address: reason.address, cause, target: None, path: Vec::new() })
        }
        _ => None,
    };
    Ok(need.map_or(Step::Reads(Vec::new()), |need| Step::Origin(need.into())))
}

/// Whether the one instance of a call, or each of several, has this output.
fn has_known(call: &Value, path: &[String]) -> bool {
    let has =
        |instance: &Value| path.first().is_some_and(|name| instance.part(&name.as_str().into()).is_some());
    if call.is_opaque() { has(call) } else { call.elements().is_some_and(|all| all.iter().all(has)) }
}

/// An unknown has no parts to label, so which part of one is read shows only in the text of the reference.
fn names_after(read: &Read, pass: &Pass<'_>) -> Vec<String> {
    let written = || {
        let group = pass.group(read.subject.node).filter(|_| !read.value.is_known())?;
        let (line, range) = locate(&pass.loaded.sources, read.span)?.lines();
        // An instance is read at its first attribute, and a missing module at its name.
        let rest = match group.node(read.subject.node) {
            Node::ResourceInstance(_) if !read.subject.path.is_empty() => {
                let path: String = read.subject.path.iter().map(ToString::to_string).collect();
                line.get(range.start..)?.strip_prefix(&path)?
            }
            Node::Declared(_, Owner::Call(_)) => after_key(line.get(range.end..)?),
            _ => return None,
        };
        Some(leading_names(rest))
    };
    written().unwrap_or_default()
}

fn after_key(text: &str) -> &str {
    let mut depth = 0_isize;
    let closes = |it: char| {
        depth += isize::from(it == '[') - isize::from(it == ']');
        depth == 0
    };
    if text.starts_with('[') { text.split_once(closes).map_or("", |(_, rest)| rest) } else { text }
}

/// Those of `.a["b"].c`, up to anything else.
fn leading_names(mut text: &str) -> Vec<String> {
    let is_in_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let mut names = Vec::new();
    loop {
        let (rest, closer) = match (text.strip_prefix('.'), text.strip_prefix("[\"")) {
            (Some(rest), _) if !rest.starts_with(|first: char| first.is_ascii_digit()) => (rest, ""),
            (_, Some(rest)) => (rest, "\"]"),
            _ => return names,
        };
        let (name, rest) = rest.split_at(rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()));
        let Some(rest) = rest.strip_prefix(closer).filter(|_| !name.is_empty()) else { return names };
        names.push(name.to_owned());
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_taken_up_to_the_first_step_that_is_not_one() {
        for (text, expected) in [
            (".a[\"b-c\"].d[0].e", "a b-c d"),
            ("[var.k[0]].a) + x.y", "a"),
            (".a.0.b", "a"),
            (".a.*.b", "a"),
            (".a[\"${x}\"]", "a"),
            ("[", ""),
        ] {
            assert_eq!(leading_names(after_key(text)).join(" "), expected, "{text}");
        }
    }
}
