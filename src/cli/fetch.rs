//! Remote modules, in the surroundings that OpenTofu would find.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use nigari::fetch::{Fetcher, Network};
use nigari::{ConfinedFiles, FileKind, Files, Options};
use nigari_model::Code;

use super::failure::{Failure, about, because};
use super::plugins::cli_configurations;
use super::settings::cache_directory;

/// One for all evaluations, so that stacks share their downloads.
pub struct RemoteModules {
    pub fetcher: Fetcher,
    files: Option<WithPackages>,
}

impl RemoteModules {
    /// `None` where the cache cannot be used: there is none, or it is outside the confinement.
    pub fn new(fetches: bool, confinement: Option<&ConfinedFiles>) -> Result<Option<RemoteModules>, Failure> {
        if !fetches {
            let fetcher = cache_directory().map(Fetcher::offline);
            let is_readable =
                |it: &Fetcher| confinement.is_none_or(|files| files.kind(&it.packages()).is_ok());
            return Ok(fetcher.filter(is_readable).map(|fetcher| RemoteModules { fetcher, files: None }));
        }
        let cache = cache_directory()
            .ok_or("`--fetch` needs one. Set HOME.")
            .map_err(because(Code::NoCacheFolder))?;
        let network = Network::new(env::vars_os()).local_repositories(confinement.is_none());
        let network = cli_configurations().into_iter().fold(network, Network::cli_configuration);
        let network =
            rustls_native_certs::load_native_certs().certs.iter().fold(network, Network::certificate);
        let fetcher = Fetcher::online(cache, network);
        let widened = |own: &ConfinedFiles| {
            let folder = fetcher.packages();
            let packages = fs::create_dir_all(&folder).and_then(|()| ConfinedFiles::new(&folder));
            packages
                .map(|packages| WithPackages { own: own.clone(), packages })
                .map_err(about(Code::NoCacheFolder, &folder))
        };
        let files = confinement.map(widened).transpose()?;
        Ok(Some(RemoteModules { fetcher, files }))
    }

    pub fn apply(&self, options: Options) -> Options {
        self.files.iter().cloned().fold(options.module_sources(self.fetcher.clone()), Options::files)
    }

    /// Has the folder of `--confine` read through other files, beside the same packages.
    pub fn confine(&self, options: Options, own: ConfinedFiles) -> Options {
        match self.files.clone() {
            Some(files) => options.files(WithPackages { own, ..files }),
            None => options.files(own),
        }
    }
}

/// The folder of `--confine`, and the packages that `--fetch` asks for.
#[derive(Clone)]
struct WithPackages {
    own: ConfinedFiles,
    packages: ConfinedFiles,
}

impl WithPackages {
    fn holding(&self, path: &Path) -> &ConfinedFiles {
        if self.packages.real_path(path).is_ok() { &self.packages } else { &self.own }
    }
}

impl Files for WithPackages {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.holding(path).kind(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        self.holding(path).open(path)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.holding(path).list(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.holding(path).real_path(path)
    }
}
