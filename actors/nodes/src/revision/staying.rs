//! The instances that keep their nodes when their block is expanded again.

use std::sync::Arc;

use nigari_model::{BoundCall, InstanceKeys, Owner};
use nigari_runtime::{NodeId, NodeList, Nodes, Regrouping, Seating, Shape, Waiting};
use nigari_values::{Provenance, Value};

use crate::{Answer, Family, Frame, Group, Origin, Pass, family};

/// What the block that is being expanded had after an earlier edit, if that was any instance.
pub struct Earlier(Arc<Family>);

impl Earlier {
    pub fn of(pass: &Pass<'_>) -> Option<Earlier> {
        let Answer::Family(family) = pass.reads.last_answer()? else { return None };
        (!family.nodes.is_empty()).then_some(Earlier(family))
    }

    /// Where one of today's keys was.
    fn position(&self, keys: &InstanceKeys, position: usize) -> Option<usize> {
        match (&*self.0.keys, keys) {
            (InstanceKeys::One, InstanceKeys::One) | (InstanceKeys::Unknown(_), InstanceKeys::Unknown(_)) => {
                Some(0)
            }
            (InstanceKeys::Count(count), InstanceKeys::Count(_)) => (position < *count).then_some(position),
            (InstanceKeys::Each(known, _), InstanceKeys::Each(keys, _)) => known.position(&keys[position]),
            _ => None,
        }
    }

    /// Origins are told apart by identity, so an instance that stays has to keep its own.
    pub fn origin(&self, keys: &InstanceKeys, position: usize) -> Option<Provenance> {
        Some(self.0.origin(self.position(keys, position)?))
    }

    /// Keeps the group of a resource's or a provider's instances, unless none of them stays.
    pub fn regroup(
        &self,
        keys: &InstanceKeys,
        describe: &mut impl FnMut(Seating) -> Group,
        pass: &Pass<'_>,
    ) -> Option<()> {
        let (known, member) = (&self.0, self.0.nodes.at(0));
        let earlier = Vec::from_iter((0..family::count(keys)).map(|position| self.position(keys, position)));
        let group = pass.group(member).filter(|_| earlier.iter().any(Option::is_some))?;
        let Group::Instances { seating, .. } = &*group else { return None };
        let (seating, renewed) = seating.after(&earlier);
        let (nodes, group) = (seating.all(), Arc::new(describe(seating)));
        let family = group.family()?;

        let is_decided_alike = family.doubt == known.doubt && family.marks.is_identical(&known.marks);
        let is_outdated = |position, was_at| {
            !(is_decided_alike && is_same_element((keys, position), (&known.keys, was_at)))
        };
        let outdated =
            earlier.iter().enumerate().filter(|(at, was)| was.is_some_and(|was| is_outdated(*at, was)));
        let outdated = outdated.map(|(position, _)| family.nodes.at(position)).collect();
        pass.reads.keep(member, Some(Regrouping { nodes, group, renewed, outdated }));
        Some(())
    }

    /// Keeps the group of a module instance, if it was there and was decided in the same way.
    fn keep(&self, wanted: &Frame, keys: &InstanceKeys, position: usize, pass: &Pass<'_>) -> Option<NodeId> {
        let known =
            pass.child(&self.0, self.position(keys, position)?).filter(|it| it.is_decided_like(wanted))?;
        let ((before, was_at), (after, at)) = (known.repetition()?, wanted.repetition()?);
        let is_same = is_same_element((before, was_at), (after, at));
        // In a diff, every instance below a placeholder tells what decides its keys.
        (is_same || !self.0.is_unknown()).then_some(())?;
        let change = (!is_same || family::count(before).min(2) != family::count(after).min(2)).then(|| {
            let (frame, _) = known.revised(known.tree.clone(), wanted.origin.clone(), None);
            let outdated = if is_same { Vec::new() } else { readers_of_each(&frame) };
            Regrouping {
                nodes: frame.all(),
                group: Arc::new(Group::Modules([Arc::new(frame)].into())),
                renewed: Vec::new(),
                outdated,
            }
        });
        pass.reads.keep(known.id(), change);
        Some(known.id())
    }
}

/// Gives each instance of a module a group of its own, so that it can stay when its siblings do not. `frame` makes
/// the one at a position, with the keys that it is to have and its position among those.
pub fn module_instances(
    keys: &Arc<InstanceKeys>,
    shape: Shape,
    frame: impl Fn((Arc<InstanceKeys>, usize), Nodes) -> Frame,
    pass: &mut Pass<'_>,
) -> Result<NodeList, Waiting> {
    let earlier = Earlier::of(pass);
    let instance = |position| {
        let mut frame = frame(excerpt(keys, position), Nodes::default());
        if let Some(kept) = earlier.as_ref().and_then(|earlier| earlier.keep(&frame, keys, position, pass)) {
            return Ok(kept);
        }
        let (nodes, _) = pass.reads.offspring_apart(shape, position, |nodes| {
            frame.set_nodes(nodes);
            Group::Modules([Arc::new(frame)].into())
        })?;
        pass.effects.to_check.push(nodes);
        Ok(nodes.at(0))
    };
    (0..shape.units).map(instance).collect()
}

/// The keys around one, and its position there. So a frame that stays holds no old values of its siblings, but
/// still tells that it has some.
fn excerpt(keys: &Arc<InstanceKeys>, position: usize) -> (Arc<InstanceKeys>, usize) {
    match &**keys {
        InstanceKeys::Each(names, values) if names.len() > 2 => {
            let start = position.min(names.len() - 2);
            let mut pair = vec![Value::NULL; 2];
            pair[position - start] = values[position].clone();
            (
                Arc::new(InstanceKeys::Each(names[start..start + 2].iter().cloned().collect(), pair)),
                position - start,
            )
        }
        _ => (keys.clone(), position),
    }
}

/// Whether two instances have the same `each.value`.
fn is_same_element((one, at): (&InstanceKeys, usize), (other, other_at): (&InstanceKeys, usize)) -> bool {
    match (one, other) {
        (InstanceKeys::Each(_, one), InstanceKeys::Each(_, other)) => one[at].is_identical(&other[other_at]),
        (InstanceKeys::Unknown(one), InstanceKeys::Unknown(other)) => one.is_identical(other),
        _ => true,
    }
}

/// The nodes of a module instance that evaluate a part of its call which may read `each`.
fn readers_of_each(frame: &Frame) -> Vec<NodeId> {
    let Origin::Call { caller, call, .. } = &frame.origin else { return Vec::new() };
    let BoundCall::Loaded { arguments, .. } = &caller.tree.calls[*call as usize] else { return Vec::new() };
    let declared = &caller.outline().calls[*call as usize];
    let variables = (0..)
        .zip(arguments)
        .filter(|(_, at)| at.is_some_and(|at| declared.arguments[at as usize].reads_repetition));
    let chooses_provider = declared.providers.iter().any(|(_, passed)| passed.has_key);
    variables
        .map(|(at, _)| frame.node(Owner::Variable(at)))
        .chain(chooses_provider.then(|| frame.id()))
        .collect()
}
