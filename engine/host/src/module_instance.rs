use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_model::{HostExpression, InstanceKey, ModuleAddress, ResourceAddress, Sources};

use crate::pending::pending;
use crate::{Diagnostic, Evaluation, Pending, ProviderInstance, Refactoring, Value};

/// A handle through which to ask about one module instance, or one placeholder.
///
/// A listing is sorted, and has a placeholder for each block whose instances are not known. So an
/// instance has left the configuration if no address in the listing covers it. A listing that might leave
/// one out is [`Error::Incomplete`](crate::Error::Incomplete) instead.
#[derive(Clone, Debug)]
pub struct ModuleInstance {
    pub(crate) evaluation: Evaluation,
    pub(crate) address: ModuleAddress,
}

/// A result, with the diagnostics that working it out gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluated<T> {
    /// The result. What failed in it is unknown.
    pub value: T,
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
}

pub fn evaluated<T>(value: T, diagnostics: Vec<Diagnostic>) -> Evaluated<T> {
    Evaluated { value, diagnostics }
}

pub fn evaluate_parsed(
    module: &ModuleInstance,
    expression: HostExpression,
    sources: Arc<Sources>,
) -> Pending<Evaluated<Value>> {
    module.evaluation.0.evaluate_parsed(&module.address, expression, sources)
}

impl ModuleInstance {
    /// Its address, which also tells whether it is a placeholder.
    pub fn address(&self) -> &ModuleAddress {
        &self.address
    }

    /// Its outputs. One that failed is unknown.
    pub fn outputs(&self) -> Pending<BTreeMap<String, Value>> {
        self.evaluation.0.outputs(&self.address)
    }

    /// The instances of all its module calls.
    pub fn children(&self) -> Pending<Vec<ModuleInstance>> {
        self.list_children(None, None)
    }

    /// The instances of one of its module calls.
    pub fn children_of(&self, call: &str) -> Pending<Vec<ModuleInstance>> {
        self.list_children(Some(call), None)
    }

    /// One instance of a call, or the placeholder that covers it; `None` if the call has no such key.
    pub fn child(&self, call: &str, key: impl Into<InstanceKey>) -> Pending<Option<ModuleInstance>> {
        let found = self.list_children(Some(call), Some(key.into()));
        pending(async move { Ok(found.await?.pop()) })
    }

    /// The instances of all its resources. None of them is evaluated.
    pub fn resources(&self) -> Pending<Vec<ResourceAddress>> {
        self.evaluation.0.resources(&self.address, None)
    }

    /// The instances of one of its resources, named as in an expression: `aws_vpc.main`, `data.aws_ami.base`.
    pub fn resources_of(&self, resource: &str) -> Pending<Vec<ResourceAddress>> {
        self.evaluation.0.resources(&self.address, Some(resource))
    }

    /// An instance of one of its own `provider` blocks (`aws`, `aws.by_region`), or in the root module
    /// an implied empty configuration.
    pub fn provider(&self, name: &str, key: impl Into<InstanceKey>) -> Pending<ProviderInstance> {
        self.evaluation.0.provider(&self.address, name, key.into())
    }

    /// Evaluates an expression as if it were one of the module's locals. If it reads something that
    /// failed, the diagnostics also hold the errors that the evaluation has found so far.
    pub fn evaluate(&self, expression: &str) -> Pending<Evaluated<Value>> {
        self.evaluation.0.evaluate(&self.address, expression)
    }

    /// What an expression can refer to here, sorted: `var.x`, `local.y`, `module.m`, `aws_vpc.main`.
    pub fn names(&self) -> Pending<Vec<String>> {
        self.evaluation.0.names(&self.address)
    }

    /// Its `moved`, `removed` and `import` blocks.
    pub fn refactoring(&self) -> Pending<Evaluated<Refactoring>> {
        self.evaluation.0.refactoring(&self.address)
    }

    fn list_children(&self, call: Option<&str>, key: Option<InstanceKey>) -> Pending<Vec<ModuleInstance>> {
        let addresses = self.evaluation.0.children(&self.address, call, key);
        // A question that waits must not keep the evaluation from being cancelled by a drop.
        let backend = Arc::downgrade(&self.evaluation.0);
        pending(async move {
            let addresses = addresses.await?;
            let evaluation = Evaluation(backend.upgrade().ok_or(crate::Error::Cancelled)?);
            Ok(addresses.into_iter().map(|address| evaluation.module(address)).collect())
        })
    }
}
