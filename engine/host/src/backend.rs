use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_model::{
    Excerpt, HostExpression, InstanceKey, ModuleAddress, ResourceAddress, Sources, Touched, When,
};

use crate::{
    Diagnostic, Evaluated, Event, Explanation, Location, Pending, Plan, Progress, ProviderInstance,
    Provisioner, Refactoring, ResourceInstance, Samples, Stream, Value, Waiting,
};

/// What answers the questions of [`Evaluation`](crate::Evaluation) and [`ModuleInstance`](crate::ModuleInstance).
pub trait Backend: Send + Sync {
    fn plan(&self) -> Pending<Plan>;
    fn plan_with_needs(&self) -> Pending<Plan>;
    fn loading_errors(&self) -> Pending<Vec<Diagnostic>>;
    fn outputs(&self, module: &ModuleAddress) -> Pending<BTreeMap<String, Value>>;
    /// The instances of one call or all; with a key, only the one that has or covers it.
    fn children(
        &self,
        module: &ModuleAddress,
        call: Option<&str>,
        key: Option<InstanceKey>,
    ) -> Pending<Vec<ModuleAddress>>;
    /// The instances of one resource (`data.a.b`) or all.
    fn resources(&self, module: &ModuleAddress, resource: Option<&str>) -> Pending<Vec<ResourceAddress>>;
    fn names(&self, module: &ModuleAddress) -> Pending<Vec<String>>;
    /// Fails if the module may declare more than it has names for.
    fn completeness(&self, module: &ModuleAddress) -> Pending<()>;
    fn resource(&self, address: &ResourceAddress) -> Pending<ResourceInstance>;
    fn provider(&self, module: &ModuleAddress, name: &str, key: InstanceKey) -> Pending<ProviderInstance>;
    fn evaluate(&self, module: &ModuleAddress, expression: &str) -> Pending<Evaluated<Value>>;
    /// `sources` hold the expression's file.
    fn evaluate_parsed(
        &self,
        module: &ModuleAddress,
        expression: HostExpression,
        sources: Arc<Sources>,
    ) -> Pending<Evaluated<Value>>;
    fn downstream(&self, declaration: &str) -> Pending<Vec<String>>;
    fn inputs(&self) -> Pending<BTreeMap<String, Value>>;
    fn decisions(&self) -> Pending<Vec<(Location, bool)>>;
    fn prevent_destroy(&self, address: &ResourceAddress) -> Pending<Evaluated<Option<bool>>>;
    fn provisioners(
        &self,
        address: &ResourceAddress,
        when: When,
        this: Value,
    ) -> Pending<Evaluated<Vec<Provisioner>>>;
    fn refactoring(&self, module: &ModuleAddress) -> Pending<Evaluated<Refactoring>>;
    fn why(&self, address: &str) -> Pending<Explanation>;
    fn sample(&self, module: &ModuleAddress, excerpt: Arc<Excerpt>, limit: usize) -> Pending<Samples>;
    fn explain_sample(
        &self,
        module: &ModuleAddress,
        excerpt: Arc<Excerpt>,
        position: usize,
    ) -> Pending<Explanation>;
    fn module_directories(&self) -> Pending<BTreeMap<ModuleAddress, String>>;
    fn waiting(&self) -> Pending<Vec<Waiting>>;
    fn events(&self) -> Stream<Event>;
    fn progress(&self) -> Progress;
    fn touched(&self) -> Touched;
    fn cancel(&self);
}
