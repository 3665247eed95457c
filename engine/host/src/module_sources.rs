use std::path::PathBuf;

use futures_util::future::BoxFuture;

use crate::HostError;

/// Finds the modules whose source is not a local path.
///
/// Without it, they are found through the `.terraform/modules/modules.json` that `tofu init` leaves.
///
/// # Concurrency
///
/// Each call runs as its own task on the host's runtime, and several may run at once. There is one for
/// each module call, not one for each instance, and all end before any node is evaluated.
pub trait ModuleSources: Send + Sync + 'static {
    /// The directory of the package, absolute or relative to the root module, to be read through the
    /// evaluation's [`Files`](nigari_model::Files). `None` leaves it to `modules.json`.
    fn find(&self, request: SourceRequest)
    -> impl Future<Output = Result<Option<PathBuf>, HostError>> + Send;
}

pub trait DynModuleSources: Send + Sync {
    fn find(&self, request: SourceRequest) -> BoxFuture<'_, Result<Option<PathBuf>, HostError>>;
}

impl<S: ModuleSources> DynModuleSources for S {
    fn find(&self, request: SourceRequest) -> BoxFuture<'_, Result<Option<PathBuf>, HostError>> {
        Box::pin(ModuleSources::find(self, request))
    }
}

/// A module that a call needs.
#[derive(Clone, Debug)]
pub struct SourceRequest {
    source: String,
    version: Option<String>,
    call: Vec<String>,
}

pub fn source_request(source: String, version: Option<String>, call: Vec<String>) -> SourceRequest {
    SourceRequest { source, version, call }
}

impl SourceRequest {
    /// The source address, normalised.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The version constraint, as written.
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The name of each call on the way from the root module to this one.
    pub fn call(&self) -> impl Iterator<Item = &str> {
        self.call.iter().map(String::as_str)
    }
}
