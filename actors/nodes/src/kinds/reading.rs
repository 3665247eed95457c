//! Whether a data source or an ephemeral resource has to wait for apply.

use std::sync::Arc;

use nigari_changes::{Awaited, Reads};
use nigari_model::{Owner, Phase, ResourceAddress, ResourceMode, Span};
use nigari_runtime::Waiting;
use nigari_values::{Provenance, Value};

use super::state;
use crate::{Frame, Member, Pass};

/// With no state every instance has a change pending, so it is enough that an awaited block has one. Then only
/// the blocks' keys are asked for, and no more of them than it takes.
pub fn waits_for_apply(
    member: Member<'_>,
    config: &Value,
    requires: &Provenance,
    pass: &mut Pass<'_>,
) -> Result<bool, Waiting> {
    let (frame, loaded) = (member.frame, pass.loaded);
    let declared = &frame.outline().resources[member.index as usize];
    if declared.mode == ResourceMode::Managed
        || pass.environment().phase != Phase::Plan
        || !loaded.hosts.has_glue
    {
        return Ok(false);
    }
    if !config.is_wholly_known() {
        return Ok(true);
    }
    let reads = loaded.reads.get_or_init(|| Reads::new(&loaded.root.tree));
    let waits = reads.awaited(frame.tree.id, member.index).any(|awaited| match awaited {
        Awaited::Beside(resource) => may_change(frame, &[], resource, declared.span, pass),
        Awaited::Elsewhere { calls, resource } => {
            may_change(&loaded.root, &calls, resource, declared.span, pass)
        }
        Awaited::Unseen => true,
        Awaited::InCycle => {
            requires.origins::<ResourceAddress>().any(|it| it.mode() == ResourceMode::Managed)
        }
    });
    pass.ready().map(|()| waits)
}

/// Whether a resource may have a change pending, in any of the module instances to which `calls` lead from `frame`.
fn may_change(frame: &Arc<Frame>, calls: &[u32], resource: u32, span: Span, pass: &mut Pass<'_>) -> bool {
    if frame.is_replaced {
        return false;
    }
    let is_managed = || frame.outline().resources[resource as usize].mode == ResourceMode::Managed;
    if calls.is_empty() && pass.loaded.baseline.is_some() && is_managed() {
        return state::has_pending_change(frame, resource, span, pass);
    }
    let block = calls.first().map_or(Owner::Resource(resource), |call| Owner::Call(*call));
    let Ok(family) = pass.instances(frame, block, span) else { return false };
    let mut may_change_at = |at| {
        pass.child(&family, at).is_none_or(|child| may_change(&child, &calls[1..], resource, span, pass))
    };
    (0..family.nodes.len()).any(&mut may_change_at) || family.nodes.is_empty() && family.is_unknown()
}
