//! What resources, provider configurations and module calls have in common: they have instances.

use std::sync::Arc;

use nigari_model::{InstanceKeys, Instances, Limit, Owner, Phase, Problem, Repeat};
use nigari_values::{Flags, Value};

use super::{dependencies, hypothetical, module_call, provider, resource};
use crate::family::{self, Family};
use crate::frame::Frame;
use crate::name::declared_at;
use crate::pass::Pass;
use crate::protocol::{Answer, Question};
use crate::shard::Shard;

pub fn answer(frame: &Arc<Frame>, block: Owner, question: &Question, pass: &mut Pass<'_>) -> Option<Answer> {
    let own_family = |pass: &mut Pass<'_>| pass.family(pass.id, Default::default());
    Some(match question {
        Question::Instances => Answer::Family(expand(frame, block, pass)?),
        Question::Shared(slot) => {
            let shared = frame.module().shared(block, *slot, &mut pass.scope(frame, block));
            if pass.is_in_cycle() { Answer::Value(shared.value) } else { Answer::Shared(Arc::new(shared)) }
        }
        Question::Barrier => Answer::Value(Value::NULL.marked(&dependencies::barrier(frame, block, pass))),
        Question::Done => {
            let family = own_family(pass)?;
            Answer::Value(Value::NULL.marked(&dependencies::done(frame, block, &family, pass)?))
        }
        Question::Column(name) => match block {
            Owner::Call(_) => module_call::column(&*own_family(pass)?, name, pass)?,
            _ => resource::column(name, pass)?,
        },
        _ => {
            let family = own_family(pass)?;
            Answer::Value(family.assemble(pass.gather(family.nodes().iter().copied(), Question::Value)?))
        }
    })
}

fn expand(frame: &Arc<Frame>, block: Owner, pass: &mut Pass<'_>) -> Option<Arc<Family>> {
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
    if pass.has_failed() {
        instances.keys = InstanceKeys::Unknown(Value::ERROR);
        instances.marks.flags |= Flags::ERROR;
    }
    let family = match block {
        Owner::Resource(index) => resource::expand(frame, index, instances, pass),
        Owner::Call(index) => module_call::expand(frame, index, instances, pass),
        Owner::Provider(index) => provider::expand(frame, index, instances, pass),
        _ => None,
    };
    Some(family.unwrap_or_else(|| Arc::new(Family::failed(pass.id, Value::ERROR.marks().clone()))))
}

/// An unknown set of instances is an error only where a placeholder will not do.
fn refuse_unknown(frame: &Frame, repeat: Repeat, pass: &mut Pass<'_>) {
    let Some((argument, span)) = repeat.argument() else { return };
    let environment = &pass.run.environment;
    let detail = match environment.phase {
        // Under a placeholder, it is the call above that is at fault.
        _ if frame.address.is_placeholder() => return,
        Phase::Apply => "is still unknown, so the instances cannot be applied",
        Phase::Plan if environment.strict => {
            "is not known until apply, which OpenTofu refuses. Derive it from values that are known while planning"
        }
        _ => return,
    };
    pass.report(Problem::error(format!("Unknown {argument}"), format!("This {argument} {detail}.")).at(span));
}

/// Counts a block's new nodes against the limit. `None` if they do not fit.
pub fn reserve(
    frame: &Frame,
    block: Owner,
    keys: &InstanceKeys,
    each: (usize, usize),
    pass: &Pass<'_>,
) -> Option<usize> {
    let (count, limits) = (family::count(keys), &pass.run.environment.limits);
    let nodes = count.saturating_mul(each.0);
    if nodes as u64 > limits.get(Limit::Nodes) {
        let span =
            frame.repeat(block).argument().map_or(declared_at(frame.outline(), block), |(_, span)| span);
        let problem = limits.exceeded(Limit::Nodes, "This block has so many instances that it").at(span);
        pass.shard.log.borrow_mut().oversized.push(problem);
        return None;
    }
    pass.run.reserve(nodes, count * each.1).then_some(count)
}

pub fn check_below(frame: &Frame, block: Owner, family: &Family, shard: &Shard) {
    let question = if let Owner::Call(_) = block { Question::Instances } else { Question::Value };
    shard.check(family.nodes().iter().copied(), question);
    if family.nodes().is_empty() {
        hypothetical::check(&frame.tree, block, shard);
    }
}
