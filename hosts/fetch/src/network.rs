use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// How a [`Fetcher`](crate::Fetcher) reaches other machines. It knows nothing that it is not told here.
#[derive(Clone)]
#[must_use]
pub struct Network {
    pub(crate) environment: Vec<(OsString, OsString)>,
    pub(crate) cli_configurations: Vec<PathBuf>,
    pub(crate) certificates: Vec<Vec<u8>>,
    pub(crate) patience: Duration,
    pub(crate) size_limit: u64,
    pub(crate) has_local_repositories: bool,
}

impl Network {
    /// `environment` is all that `git` runs with, so it needs `PATH`. `TF_TOKEN_*`, `HTTPS_PROXY` and `NO_PROXY`
    /// are read from it too. To act as the user would, pass [`std::env::vars_os`].
    pub fn new(environment: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Network {
        Network {
            environment: environment.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            cli_configurations: Vec::new(),
            certificates: Vec::new(),
            patience: Duration::from_secs(30),
            size_limit: 512 << 20,
            has_local_repositories: true,
        }
    }

    /// Adds one of OpenTofu's own configuration files, for its `host` and `credentials` blocks.
    /// A later file wins, and one that is not there is passed over.
    pub fn cli_configuration(mut self, file: impl Into<PathBuf>) -> Network {
        self.cli_configurations.push(file.into());
        self
    }

    /// Trusts a root certificate, in DER. Mozilla's are trusted only if none is given.
    pub fn certificate(mut self, der: impl AsRef<[u8]>) -> Network {
        self.certificates.push(der.as_ref().into());
        self
    }

    /// Sets how long a server or `git` may be silent: by default 30 seconds, and at most an hour.
    /// A whole transfer may take 40 times as long.
    pub fn patience(self, patience: Duration) -> Network {
        Network { patience: patience.min(Duration::from_hours(1)), ..self }
    }

    /// Sets how many bytes an archive may have, packed or unpacked: by default 512 MiB.
    /// Each entry counts as 4 KiB more than its contents.
    pub fn size_limit(self, bytes: u64) -> Network {
        Network { size_limit: bytes, ..self }
    }

    /// Sets whether a source may name a git repository on this machine, as by default it may.
    pub fn local_repositories(self, are_allowed: bool) -> Network {
        Network { has_local_repositories: are_allowed, ..self }
    }

    pub(crate) fn longest_transfer(&self) -> Duration {
        self.patience * 40
    }

    /// The variables that are text and not empty.
    pub(crate) fn variables(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        let texts = self.environment.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
        texts.filter(|(_, value)| !value.is_empty())
    }
}

/// Leaves out the environment, which holds tokens.
impl fmt::Debug for Network {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Network").field("patience", &self.patience).finish_non_exhaustive()
    }
}
