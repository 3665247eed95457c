use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::InstanceKey;

/// The address of a module instance, such as `module.net["eu"].module.subnets[*]`.
///
/// The root module's prints as the empty string. A parent sorts before its children.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ModuleAddress(Option<Arc<Step>>);

#[derive(PartialEq, Eq, Hash)]
struct Step {
    parent: ModuleAddress,
    call: Box<str>,
    key: InstanceKey,
}

impl ModuleAddress {
    /// The root module.
    pub fn root() -> ModuleAddress {
        ModuleAddress(None)
    }

    /// The instance `key` of this module's call named `call`.
    pub fn child(&self, call: &str, key: impl Into<InstanceKey>) -> ModuleAddress {
        ModuleAddress(Some(Arc::new(Step { parent: self.clone(), call: call.into(), key: key.into() })))
    }

    /// Whether this is the root module.
    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// The module instance that calls this one.
    pub fn parent(&self) -> Option<&ModuleAddress> {
        self.0.as_ref().map(|step| &step.parent)
    }

    /// The name and key of each call, from the root down.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (&str, &InstanceKey)> + ExactSizeIterator {
        let upwards = std::iter::successors(self.0.as_deref(), |step| step.parent.0.as_deref());
        upwards.map(|step| (&*step.call, &step.key)).collect::<SmallVec<[_; 4]>>().into_iter().rev()
    }

    /// Whether any key on the way is unknown.
    pub fn is_placeholder(&self) -> bool {
        self.0.as_ref().is_some_and(|step| step.key == InstanceKey::Unknown || step.parent.is_placeholder())
    }

    /// Whether `other` is this instance, or one of those that this placeholder stands for.
    pub fn covers(&self, other: &ModuleAddress) -> bool {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => a.call == b.call && a.key.covers(&b.key) && a.parent.covers(&b.parent),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

impl Ord for ModuleAddress {
    fn cmp(&self, other: &ModuleAddress) -> Ordering {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
            (Some(_), Some(_)) => self.steps().cmp(other.steps()),
            (a, b) => a.is_some().cmp(&b.is_some()),
        }
    }
}

impl PartialOrd for ModuleAddress {
    fn partial_cmp(&self, other: &ModuleAddress) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for ModuleAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.as_deref() {
            None => Ok(()),
            Some(Step { parent, call, key }) if parent.is_root() => write!(out, "module.{call}{key}"),
            Some(Step { parent, call, key }) => write!(out, "{parent}.module.{call}{key}"),
        }
    }
}

impl fmt::Debug for ModuleAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() { out.write_str("(root)") } else { write!(out, "{self}") }
    }
}
