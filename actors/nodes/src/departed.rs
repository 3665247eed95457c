//! The code of an instance that may have left the configuration.

use std::sync::Arc;

use nigari_model::{BoundCall, InstanceKey, InstanceKeys, Owner, ResourceAddress, Span};
use nigari_values::{Keys, Value};

use crate::navigate::{self, Attempt, Halt, declared, resource_name};
use crate::{Frame, NodeScope, Pass, hypothetical_frame};

/// `None` if it is not known.
pub fn prevent_destroy(address: &ResourceAddress, pass: &mut Pass<'_>) -> Attempt<Option<bool>> {
    in_block(address, pass, |block, scope| match block {
        Owner::Resource(index) => scope.frame.module().prevent_destroy(index, scope).as_bool(),
        _ => Some(false),
    })
}

/// Evaluates something in the resource or `removed` block of an instance, with the instance's key.
pub fn in_block<T>(
    address: &ResourceAddress,
    pass: &mut Pass<'_>,
    evaluate: impl FnOnce(Owner, &mut NodeScope<'_, '_>) -> T,
) -> Attempt<T> {
    let (frame, block) = find_block(address, pass)?;
    let mut current = None;
    if matches!(block, Owner::Resource(_)) && !frame.is_hypothetical() {
        let family = pass.instances(&frame, block, Span::default())?;
        // A placeholder covers the instance, but does not know its key.
        let position = family.position(address.key()).filter(|_| !family.is_unknown());
        current = position.map(|position| (family.keys.clone(), position));
    }
    let (keys, position) = current.unwrap_or_else(|| match address.key() {
        InstanceKey::Index(index) => (Arc::new(InstanceKeys::Count(1)), *index),
        InstanceKey::Name(name) => {
            (Arc::new(InstanceKeys::Each(Keys::from_iter([(**name).into()]), vec![Value::UNKNOWN])), 0)
        }
        _ => (Arc::new(InstanceKeys::One), 0),
    });
    Ok(evaluate(block, &mut pass.scope(&frame, block).of_instance(&keys, position)))
}

/// Where a module instance is gone, the way goes on through the module's code.
fn find_block(address: &ResourceAddress, pass: &mut Pass<'_>) -> Attempt<(Arc<Frame>, Owner)> {
    let calls: Vec<_> = address.module().steps().collect();
    let mut frame = pass.loaded.root.clone();
    for depth in 0..=calls.len() {
        let modules: String = calls[depth..].iter().map(|(call, _)| format!("module.{call}.")).collect();
        let relative = modules + &resource_name(address);
        if let Some(removed) =
            frame.outline().removals.iter().position(|removal| removal.from.to_string() == relative)
        {
            return Ok((frame, Owner::Removed(removed as u32)));
        }
        let Some((call, key)) = calls.get(depth) else { break };
        let current = (!frame.is_hypothetical()).then(|| navigate::child(&frame, call, key, pass));
        frame = match (current, declared(&frame.tree, &format!("module.{call}"), pass)?) {
            (Some(found @ (Ok(_) | Err(Halt::Waiting(_)))), _) => found?,
            (_, Owner::Call(index))
                if let BoundCall::Loaded { child, .. } = &frame.tree.calls[index as usize] =>
            {
                hypothetical_frame(child, pass)
            }
            _ => return Err(navigate::incomplete(format!("module.{call} is not loaded."))),
        };
    }
    match declared(&frame.tree, &resource_name(address), pass)? {
        block @ Owner::Resource(_) => Ok((frame, block)),
        _ => Err(navigate::not_found(format!("{address} is not a resource."))),
    }
}
