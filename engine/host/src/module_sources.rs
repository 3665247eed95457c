use std::path::{Path, PathBuf};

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

    /// The top of the package that holds a directory that `find` gave, where a source stands for only a part of
    /// one, as a registry's may. Relative sources and file functions reach all of it.
    fn package_of(&self, directory: &Path) -> PathBuf {
        directory.into()
    }
}

pub trait DynModuleSources: Send + Sync {
    fn find(&self, request: SourceRequest) -> BoxFuture<'_, Result<Option<PathBuf>, HostError>>;
    fn package_of(&self, directory: &Path) -> PathBuf;
}

impl<S: ModuleSources> DynModuleSources for S {
    fn find(&self, request: SourceRequest) -> BoxFuture<'_, Result<Option<PathBuf>, HostError>> {
        Box::pin(ModuleSources::find(self, request))
    }

    fn package_of(&self, directory: &Path) -> PathBuf {
        ModuleSources::package_of(self, directory)
    }
}

/// A module that a call needs.
#[derive(Clone, Debug)]
pub struct SourceRequest {
    source: String,
    version: Option<String>,
    call: Vec<String>,
    is_installed: bool,
}

pub fn source_request(
    source: String,
    version: Option<String>,
    call: Vec<String>,
    is_installed: bool,
) -> SourceRequest {
    SourceRequest { source, version, call, is_installed }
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

    /// Whether `tofu init` has installed a copy that fits this call, which the answer `None` would choose.
    pub fn is_installed(&self) -> bool {
        self.is_installed
    }
}
