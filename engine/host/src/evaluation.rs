use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use nigari_model::{ModuleAddress, ResourceAddress, When};

use crate::backend::Backend;
use crate::{
    Diagnostic, Error, Evaluated, Event, Explanation, Location, ModuleInstance, Pending, Plan, Progress,
    Provisioner, ResourceInstance, Stream, Value, Waiting, walk,
};

/// A configuration that is being evaluated, as far as it is asked about.
///
/// Each question waits only for what it needs and evaluates nothing else, and no node is evaluated twice.
/// Questions can be asked from any thread, at the same time. Dropping the last clone, and the last
/// [`ModuleInstance`] made from it, cancels the evaluation.
#[derive(Clone)]
pub struct Evaluation(pub(crate) Arc<dyn Backend>);

impl Evaluation {
    /// Evaluates and checks everything, and gathers the results and diagnostics.
    pub fn plan(&self) -> Pending<Plan> {
        self.0.plan()
    }

    /// The same plan, in which placeholders and unfinished documents say what they
    /// [need](ResourceInstance::needs). That takes a bounded search, so in a very large plan the last say nothing.
    pub fn plan_with_needs(&self) -> Pending<Plan> {
        self.0.plan_with_needs()
    }

    /// The errors that reading the files and the inputs gave, sorted by place. Any answer may be off because of
    /// them. A variable that is not set is not among them: only what reads it fails. Nothing is evaluated.
    pub fn loading_errors(&self) -> Pending<Vec<Diagnostic>> {
        self.0.loading_errors()
    }

    /// What each root variable was given, with the defaults of its optional attributes, or else its own default.
    /// Nothing is converted or validated, and a variable that has neither is left out.
    pub fn inputs(&self) -> Pending<BTreeMap<String, Value>> {
        self.0.inputs()
    }

    /// The declarations that OpenTofu evaluates only after one of the root module's, such as `var.x`. It goes by the
    /// text alone, and by whole blocks. They are sorted, and have no keys: `module.m.local.y`.
    pub fn downstream(&self, declaration: &str) -> Pending<Vec<String>> {
        self.0.downstream(declaration)
    }

    /// Each way that a condition has gone so far, sorted, if `Options::record_decisions` asked for that: the
    /// condition of a conditional or of a check rule, and the header of a module call, for whether it had an
    /// instance. An arm that is not taken decides nothing, nor does code that has no instances.
    pub fn decisions(&self) -> Pending<Vec<(Location, bool)>> {
        self.0.decisions()
    }

    /// The root module's outputs.
    pub fn outputs(&self) -> Pending<BTreeMap<String, Value>> {
        self.root().outputs()
    }

    /// The root module.
    pub fn root(&self) -> ModuleInstance {
        self.module(ModuleAddress::root())
    }

    /// Any module instance. If there is no such instance, its questions give [`Error::NotFound`].
    pub fn module(&self, address: ModuleAddress) -> ModuleInstance {
        ModuleInstance { evaluation: self.clone(), address }
    }

    /// Every module instance and placeholder, the root first, as each becomes known.
    /// The stream goes on after an [`Error::Incomplete`], and ends after any other error.
    pub fn modules(&self) -> Stream<Result<ModuleInstance, Error>> {
        walk::modules(self.root())
    }

    /// The `path.module` of each module that is loaded, under the calls that lead to it, which have no keys.
    /// Nothing is evaluated.
    pub fn module_directories(&self) -> Pending<BTreeMap<ModuleAddress, String>> {
        self.0.module_directories()
    }

    /// The address of every resource instance and placeholder, as each becomes known.
    /// The stream goes on after an [`Error::Incomplete`], and ends after any other error.
    pub fn resources(&self) -> Stream<Result<ResourceAddress, Error>> {
        walk::resources(self.root())
    }

    /// Evaluates one resource instance or placeholder.
    pub fn resource(&self, address: &ResourceAddress) -> Pending<ResourceInstance> {
        self.0.resource(address)
    }

    /// The `prevent_destroy` of an instance's block, or `None` if it is not known.
    /// The instance, and the module instances above it, may have left the configuration.
    pub fn prevent_destroy(&self, address: &ResourceAddress) -> Pending<Evaluated<Option<bool>>> {
        self.0.prevent_destroy(address)
    }

    /// The provisioners of an instance's block, or of the `removed` block for it, with `this` as `self`.
    /// The instance, and the module instances above it, may have left the configuration.
    pub fn provisioners(
        &self,
        address: &ResourceAddress,
        when: When,
        this: Value,
    ) -> Pending<Evaluated<Vec<Provisioner>>> {
        self.0.provisioners(address, when, this)
    }

    /// Explains a node, or any attribute inside one: `var.x`, `module.m["k"].local.y.z`, `output.o`,
    /// `aws_subnet.s[0].vpc_id`. For a placeholder (`aws_subnet.s[*]`) it explains the unknown keys.
    pub fn why(&self, address: &str) -> Pending<Explanation> {
        self.0.why(address)
    }

    /// What happens from now on. It ends when everything has been evaluated, or on cancellation.
    pub fn events(&self) -> Stream<Event> {
        self.0.events()
    }

    /// How much has been done so far.
    pub fn progress(&self) -> Progress {
        self.0.progress()
    }

    /// Every request that is open now, sorted by name.
    pub fn waiting(&self) -> Pending<Vec<Waiting>> {
        self.0.waiting()
    }

    /// The files that have been read or looked for so far, sorted.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.0.touched().files.into_iter().collect()
    }

    /// The directories that have been listed so far, sorted: each module's, and those of `fileset`.
    pub fn directories_read(&self) -> Vec<PathBuf> {
        self.0.touched().directories.into_iter().collect()
    }

    /// Drops the calls to the host, gives waiting questions [`Error::Cancelled`] and frees every actor.
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

impl fmt::Debug for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Evaluation").field(&self.progress()).finish()
    }
}

wraps!(Evaluation, Arc<dyn Backend>);
