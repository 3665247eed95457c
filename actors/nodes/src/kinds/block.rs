//! What resources, provider configurations and module calls have in common: they have instances.

use std::sync::Arc;

use nigari_model::{Code, InstanceKeys, Instances, Limit, Owner, Phase, Problem, Repeat, Span};
use nigari_runtime::{NodeList, Seating, Shape, Waiting};
use nigari_values::{Flags, Marks, Value};

use super::{dependencies, done, hypothetical, module_call, resource, state};
use crate::doubt::Doubt;
use crate::revision::staying::Earlier;
use crate::{Answer, Family, FamilyKind, Finding, Frame, Group, Pass, Question, family};

pub fn answer(
    frame: &Arc<Frame>,
    block: Owner,
    question: &Question,
    pass: &mut Pass<'_>,
) -> Result<Answer, Waiting> {
    let own_family = |pass: &mut Pass<'_>| pass.instances(frame, block, Span::default());
    Ok(match question {
        Question::Instances => Answer::Family(expand(frame, block, pass)?),
        Question::Shared(slot) => {
            let shared = frame.module().shared(block, *slot, &mut pass.scope(frame, block));
            if pass.is_in_cycle() { Answer::Value(shared.value) } else { Answer::Shared(Arc::new(shared)) }
        }
        Question::Barrier => Answer::Value(Value::NULL.marked(&dependencies::barrier(frame, block, pass))),
        Question::Done => Answer::Done(Arc::new(done::of_block(frame, block, &*own_family(pass)?, pass)?)),
        Question::Changes => state::sum_up(&*own_family(pass)?, frame, block, pass)?,
        Question::Column(name) => match block {
            Owner::Call(_) => module_call::column(&*own_family(pass)?, name, pass)?,
            _ => resource::column(name, pass)?,
        },
        Question::Value | Question::ProviderKey(_) => {
            let family = own_family(pass)?;
            Answer::Value(family.assemble(pass.values(&family.nodes)?))
        }
    })
}

fn expand(frame: &Arc<Frame>, block: Owner, pass: &mut Pass<'_>) -> Result<Arc<Family>, Waiting> {
    let repeat = frame.repeat(block);
    let mut instances = match repeat {
        Repeat::Once => Instances::ONE,
        _ => frame.module().instances(block, &mut pass.scope(frame, block)),
    };
    pass.ready()?;
    if let InstanceKeys::Unknown(_) = instances.keys
        && !instances.marks.flags.has(Flags::ERROR)
    {
        refuse_unknown(frame, repeat, pass);
    }
    if pass.has_failed() || pass.has_mistake {
        instances.keys = InstanceKeys::Unknown(Value::ERROR);
        instances.marks.flags |= Flags::ERROR;
    }
    let expansion = Expansion {
        frame,
        block,
        doubt: Doubt::of(&instances),
        keys: Arc::new(instances.keys),
        marks: instances.marks,
    };
    let family = match block {
        Owner::Resource(index) => resource::expand(index, expansion, pass)?,
        Owner::Call(index) => module_call::expand(index, expansion, pass)?,
        _ => expansion.instances(0, pass, |_| FamilyKind::Other)?,
    };
    if family.nodes.is_empty() {
        hypothetical::check(&frame.tree, block, pass);
    }
    Ok(family)
}

/// An unknown set of instances is an error only where a placeholder will not do.
fn refuse_unknown(frame: &Frame, repeat: Repeat, pass: &mut Pass<'_>) {
    let Some((argument, span)) = repeat.argument() else { return };
    let environment = pass.environment();
    let detail = match environment.phase {
        // Under a placeholder, it is the call above that is at fault.
        _ if frame.address.is_placeholder() => return,
        Phase::Apply => "is still unknown, so the instances cannot be applied",
        Phase::Plan if environment.strict => {
            "is not known until apply, which OpenTofu refuses. Derive it from values that are known while planning"
        }
        _ => return,
    };
    pass.report(
        Problem::error(Code::UnknownInstances.about(argument), format!("This {argument} {detail}.")).at(span),
    );
}

/// A block whose keys have been decided, and whose nodes have yet to be named.
pub struct Expansion<'a> {
    pub frame: &'a Arc<Frame>,
    pub block: Owner,
    pub keys: Arc<InstanceKeys>,
    pub marks: Marks,
    pub doubt: Doubt,
}

impl Expansion<'_> {
    pub fn family(&self, kind: FamilyKind, nodes: NodeList) -> Arc<Family> {
        let (block, keys, marks) = (self.frame.node(self.block), self.keys.clone(), self.marks.clone());
        Arc::new(Family { block, keys, marks, kind, nodes, doubt: self.doubt })
    }

    /// One node for each key, each of which counts as so many resource instances.
    pub fn instances(
        &self,
        resources_each: usize,
        pass: &mut Pass<'_>,
        kind: impl Fn(Option<&Earlier>) -> FamilyKind,
    ) -> Result<Arc<Family>, Waiting> {
        self.add((1, resources_each), pass, |units, pass| {
            let (earlier, mut made) = (Earlier::of(pass), None);
            let mut describe = |seating: Seating| {
                let family = made.insert(self.family(kind(earlier.as_ref()), seating.list())).clone();
                Group::Instances { frame: self.frame.clone(), block: self.block, family, seating }
            };
            if units > 0
                && earlier.as_ref().and_then(|it| it.regroup(&self.keys, &mut describe, pass)).is_none()
            {
                let (nodes, _) =
                    pass.reads.offspring(Shape { units, each: 1 }, |nodes| describe(nodes.into()))?;
                pass.effects.to_check.push(nodes);
            }
            Ok(made.unwrap_or_else(|| self.family(kind(None), NodeList::default())))
        })
    }

    /// Has `make` name the nodes for so many keys, if the limit allows. `size` is as [`Frame::size`] gives it.
    pub fn add(
        &self,
        size: (usize, usize),
        pass: &mut Pass<'_>,
        make: impl FnOnce(usize, &mut Pass<'_>) -> Result<Arc<Family>, Waiting>,
    ) -> Result<Arc<Family>, Waiting> {
        let (units, limits) = (family::count(&self.keys), &pass.environment().limits);
        let nodes = units.saturating_mul(size.0);
        if nodes as u64 > limits.get(Limit::Nodes) {
            let argument = self.frame.repeat(self.block).argument();
            let span = argument.map_or(self.frame.outline().declared_at(self.block), |(_, span)| span);
            let problem = limits.exceeded(Limit::Nodes, "This block has so many instances that it").at(span);
            pass.effects.finding = Some(Finding::Oversized(Box::new(problem)));
            return Ok(Arc::new(Family::failed(pass.id(), Value::ERROR.marks().clone())));
        }
        let family = make(units, pass)?;
        let modules = matches!(self.block, Owner::Call(_)).then(|| family.clone());
        pass.effects.finding =
            (units > 0).then_some(Finding::Expansion { nodes, instances: units * size.1, modules });
        Ok(family)
    }
}
