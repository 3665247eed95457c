//! Whether a stored object still has an instance, and if not, why. No deletion is ever guessed.

use std::sync::Arc;

use nigari_changes::{ActionReason, Declaration, Deferral, call_named, declaration};
use nigari_model::{InstanceKey, InstanceKeys, Owner, ResourceAddress, Span};
use nigari_runtime::Waiting;
use nigari_values::Flags;

use crate::doubt::Doubt;
use crate::{Family, Pass};

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// An instance has its address.
    Claimed,
    Goes(ActionReason),
    Deferred(Deferral),
}

/// What the configuration has in the place of a resource. It is the same for all its objects.
pub enum Home {
    Instances(Arc<Family>),
    None(Fate),
}

impl Home {
    /// Asks only for the keys of the calls on the way, and of the block.
    pub fn of(address: &ResourceAddress, pass: &mut Pass<'_>) -> Result<Home, Waiting> {
        let loaded = pass.loaded;
        let resource = match declaration(&loaded.root.tree, address) {
            Declaration::At(_, resource) => resource,
            Declaration::InUnreadModule => return Ok(Home::None(Fate::Deferred(Deferral::UnreadModule))),
            Declaration::Nowhere => return Ok(Home::None(Fate::Goes(ActionReason::NoResourceConfig))),
        };
        let mut frame = loaded.root.clone();
        for (name, key) in address.module().steps() {
            let Some(call) = call_named(&frame.tree, name) else { break };
            let family = pass.instances(&frame, Owner::Call(call), Span::default())?;
            match family.position(key).and_then(|position| pass.child(&family, position)) {
                _ if family.is_unknown() => return Ok(Home::None(unknown(&family))),
                Some(child) if child.is_replaced => {
                    return Ok(Home::None(Fate::Deferred(Deferral::UnreadModule)));
                }
                Some(child) => frame = child.into_owned(),
                None => return Ok(Home::None(Fate::Goes(ActionReason::NoModule))),
            }
        }
        pass.instances(&frame, Owner::Resource(resource), Span::default()).map(Home::Instances)
    }

    /// An error in loading may have taken away a block, an input, or a move to another address.
    pub fn fate(&self, key: &InstanceKey, pass: &Pass<'_>) -> Fate {
        let fate = match self {
            Home::None(fate) => *fate,
            Home::Instances(family) if family.is_unknown() => unknown(family),
            Home::Instances(family) if family.position(key).is_some() => Fate::Claimed,
            Home::Instances(family) => Fate::Goes(match (&*family.keys, key) {
                (InstanceKeys::Count(_), InstanceKey::Index(_)) => ActionReason::CountIndex,
                (InstanceKeys::Each(..), InstanceKey::Name(_)) => ActionReason::EachKey,
                (InstanceKeys::Disabled, InstanceKey::None) => ActionReason::EnabledFalse,
                _ => ActionReason::WrongRepetition,
            }),
        };
        match fate {
            Fate::Goes(_) if pass.loaded.has_errors => Fate::Deferred(Deferral::Errors),
            fate => fate,
        }
    }
}

fn unknown(family: &Family) -> Fate {
    let has_failed = family.doubt == Doubt::Undecided || family.marks.flags.has(Flags::ERROR);
    Fate::Deferred(if has_failed { Deferral::Errors } else { Deferral::UnknownInstances })
}
