//! A `module` block in one module instance.

use std::sync::{Arc, OnceLock};

use nigari_model::{BoundCall, InstanceKeys, Instances, Owner};
use nigari_values::{Flags, Referent};

use super::block;
use crate::family::{Family, FamilyKind, key_at};
use crate::frame::{Frame, Origin};
use crate::pass::Pass;
use crate::protocol::{Answer, Question};

pub fn expand(caller: &Arc<Frame>, call: u32, instances: Instances, pass: &Pass<'_>) -> Option<Arc<Family>> {
    let Instances { keys, mut marks, .. } = instances;
    let child = match &caller.tree.calls[call as usize] {
        BoundCall::Loaded { child, .. } => child,
        BoundCall::Missing { is_error } => {
            marks.flags |= if *is_error { Flags::ERROR } else { Flags::NONE };
            return Some(Arc::new(Family::failed(pass.id, marks)));
        }
    };
    let (declared, size) = (&caller.outline().calls[call as usize], Frame::size(child.module.outline()));
    let count = block::reserve(caller, Owner::Call(call), &keys, size, pass)?;
    let (keys, mut all_marks, mut waits_for) =
        (Arc::new(keys), caller.marks.clone(), caller.waits_for.clone());
    all_marks.add(&marks);
    if let InstanceKeys::Unknown(_) = *keys {
        waits_for.add(&marks.provenance);
    }
    let frame = |position| {
        let origin = Origin::Call { caller: caller.clone(), call, keys: keys.clone(), position };
        let mut frame =
            Frame::new(child.clone(), caller.address.child(&declared.name, key_at(&keys, position)), origin);
        (frame.marks, frame.waits_for) = (all_marks.clone(), waits_for.clone());
        frame.held_by = if declared.has_depends_on { Some(pass.id) } else { caller.held_by };
        frame
    };
    let mut frames = Vec::with_capacity(count);
    for (thread, run) in pass.run.placement().runs(count, size.0, pass.id.thread) {
        pass.run.registry.add(thread, |add| frames.extend(run.map(|position| frame(position).populate(add))));
    }
    let nodes = OnceLock::from(frames.iter().map(|frame| frame.id()).collect::<smallvec::SmallVec<_>>());
    let kind = FamilyKind::Module { frames, outputs: child.module.outline().output_names.clone() };
    Some(Arc::new(Family { block: pass.id, keys, marks, kind, nodes }))
}

/// One output of every instance, or nothing if the module has no such output.
pub fn column(family: &Family, name: &str, pass: &mut Pass<'_>) -> Option<Answer> {
    let Some(output) = family.outputs().and_then(|outputs| outputs.position(name)) else {
        return Some(Answer::Nothing);
    };
    let nodes = family.frames().iter().map(|frame| frame.node(Owner::Output(output as u32)));
    Some(Answer::Value(family.assemble(pass.gather(nodes, Question::Value)?)))
}
