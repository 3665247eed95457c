//! From an address to the nodes that it names, expanding only the calls on the way.

use std::sync::Arc;

use nigari_host::Error;
use nigari_model::{InstanceKey, ModuleAddress, ModuleTree, Owner, ResourceAddress, Span, suggestion};
use nigari_runtime::Waiting;

use crate::{Family, Frame, Pass};

/// Why a search stopped short.
pub enum Halt {
    Waiting(Waiting),
    Error(Error),
}

impl From<Waiting> for Halt {
    fn from(waiting: Waiting) -> Halt {
        Halt::Waiting(waiting)
    }
}

pub type Attempt<T> = Result<T, Halt>;

pub fn not_found(text: String) -> Halt {
    Halt::Error(Error::NotFound(text))
}

pub fn incomplete(text: String) -> Halt {
    Halt::Error(Error::Incomplete(text))
}

fn place(module: &ModuleAddress) -> String {
    if module.is_root() { "The root module".into() } else { module.to_string() }
}

/// A listing that left out a block would tell the host that its instances are gone.
pub fn completeness(frame: &Frame) -> Attempt<()> {
    match frame.outline().skipped.is_empty() {
        true => Ok(()),
        false => Err(incomplete(format!("{} has a mistake that may hide a block.", place(&frame.address)))),
    }
}

/// Whether the block has not even a placeholder: its module is missing, or it is too large.
pub fn is_unexpanded(family: &Family) -> bool {
    family.is_unknown() && family.nodes.is_empty()
}

/// The declaration that is called `name` inside its module.
pub fn declared(tree: &ModuleTree, name: &str, pass: &Pass<'_>) -> Attempt<Owner> {
    let module = &pass.loaded.modules[&tree.id];
    module.names().get(name).copied().ok_or_else(|| {
        let place = place(&module.address);
        if tree.module.outline().may_have_skipped(name.rsplit('.').next().unwrap_or(name)) {
            return incomplete(format!("{place} has a mistake that may hide {}.", name.escape_debug()));
        }
        let nearest = suggestion(name, module.names().keys().map(String::as_str));
        not_found(format!("{place} declares no {}.{nearest}", name.escape_debug()))
    })
}

pub fn instances(frame: &Frame, name: &str, pass: &mut Pass<'_>) -> Attempt<(Owner, Arc<Family>)> {
    match declared(&frame.tree, name, pass)? {
        block @ (Owner::Resource(_) | Owner::Call(_) | Owner::Provider(_)) => {
            Ok((block, pass.instances(frame, block, Span::default())?))
        }
        _ => Err(not_found(format!("{name} has no instances."))),
    }
}

/// The position of the instance with `key`, or of the placeholder that covers it.
pub fn position(family: &Family, name: &str, key: &InstanceKey) -> Attempt<usize> {
    if is_unexpanded(family) {
        return Err(incomplete(format!("{name} could not be loaded or expanded.")));
    }
    family.position(key).ok_or_else(|| {
        not_found(match (family.nodes.is_empty(), key) {
            (true, _) => format!("{name} has no instances."),
            (_, InstanceKey::None) => {
                format!(
                    "{name} needs an instance key, as in {name}{}.",
                    crate::family::key_at(&family.keys, 0)
                )
            }
            _ => format!("{name} has no instance {key}."),
        })
    })
}

pub fn frame(address: &ModuleAddress, pass: &mut Pass<'_>) -> Attempt<Arc<Frame>> {
    address.steps().try_fold(pass.loaded.root.clone(), |frame, (call, key)| child(&frame, call, key, pass))
}

pub fn child(frame: &Frame, call: &str, key: &InstanceKey, pass: &mut Pass<'_>) -> Attempt<Arc<Frame>> {
    let name = format!("module.{call}");
    let (_, family) = instances(frame, &name, pass)?;
    let child = pass.child(&family, position(&family, &name, key)?);
    Ok(child.ok_or(Halt::Error(Error::Cancelled))?.into_owned())
}

/// What a resource is called inside its module.
pub fn resource_name(address: &ResourceAddress) -> String {
    ResourceAddress::new(ModuleAddress::root(), address.mode(), address.type_name(), address.name())
        .to_string()
}
