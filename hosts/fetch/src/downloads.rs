//! Follows a source to its package, and leaves that in the cache.

use std::fs;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use url::Url;

use crate::archive::{self, Format};
use crate::cache::{Cache, plain_path};
use crate::checksum::{Checksum, digest};
use crate::hosts::Hosts;
use crate::http::Http;
use crate::registry::{self, Registry};
use crate::source::{Source, shown};
use crate::{Memo, Network, git, pointer};

/// How many pages may each name the next.
const MOST_POINTERS: usize = 5;

/// Its methods block. Each request to a server is made once, whichever sources lead to it.
pub(crate) struct Downloads {
    cache: Cache,
    network: Network,
    /// Made when first needed, so that a run with nothing to download reads no credentials.
    client: OnceLock<Result<(Hosts, Http), String>>,
    registries: Memo<Registry>,
    versions: Memo<Vec<String>>,
    releases: Memo<PathBuf>,
    packages: Memo<PathBuf>,
}

impl Downloads {
    pub fn new(cache: Cache, network: Network) -> Downloads {
        let (client, registries, versions, releases, packages) = Default::default();
        Downloads { cache, network, client, registries, versions, releases, packages }
    }

    /// `None` for a directory on this machine.
    pub fn fetch(&self, address: &str, constraint: Option<&str>) -> Result<Option<PathBuf>, String> {
        match Source::parse(address, None)? {
            (Source::Directory, _) => Ok(None),
            (Source::Registry(host, module), _) => self.release(&host, &module, constraint).map(Some),
            _ => self.follow(address, None, MOST_POINTERS).map(Some),
        }
    }

    fn release(&self, host: &str, module: &str, constraint: Option<&str>) -> Result<PathBuf, String> {
        let address = format!("{host}/{module}");
        let cached = |version: &str| self.cache.recall(&["release", &address, version]);
        if let Some(directory) = constraint.and_then(registry::exact).and_then(|it| cached(&it.to_string())) {
            return Ok(directory);
        }
        let (hosts, http) = self.client()?;
        let registry = self.registries.get(host, || Registry::of(host, hosts, http))?;
        let offered = self.versions.get(&address, || registry.versions(module, http))?;
        let version = registry::choose(&offered, constraint)?;
        let normal = registry::exact(version).map_or_else(|| version.into(), |it| it.to_string());
        self.releases.get(&format!("{address} {version}"), || {
            if let Some(directory) = cached(&normal) {
                return Ok(directory);
            }
            let (location, answered) = registry.location(module, version, http)?;
            let directory = self.follow(&location, Some(&answered), MOST_POINTERS)?;
            self.cache.note(&["release", &address, &normal], &directory).map(|()| directory)
        })
    }

    fn follow(&self, address: &str, answered: Option<&Url>, pointers: usize) -> Result<PathBuf, String> {
        let named_by = |reason| match answered {
            Some(url) => format!("{} names a source that is not fetched. {reason}", shown(url)),
            None => reason,
        };
        let (source, inside) = Source::parse(address, answered).map_err(named_by)?;
        let key = format!("{source:?}");
        let top = match source {
            Source::Git(it) => self.packages.get(&key, || git::fetch(&it, &self.cache, &self.network))?,
            Source::Archive(url, format, sum) => {
                self.packages.get(&key, || self.archive(&url, format, sum))?
            }
            Source::Pointer(url) if pointers > 0 => {
                let (address, answered) = pointer::follow(&self.client()?.1, url)?;
                self.follow(&address, Some(&answered), pointers - 1)?
            }
            Source::Pointer(_) => return Err(named_by("Too many pages each name another.".into())),
            Source::Registry(..) | Source::Directory => {
                return Err(named_by("It must be a git repository or an archive.".into()));
            }
        };
        descend(&top, &inside).ok_or_else(|| format!("{} has no directory {inside:?}.", shown(address)))
    }

    fn archive(&self, url: &Url, format: Format, checksum: Option<Checksum>) -> Result<PathBuf, String> {
        let scratch = self.cache.scratch()?;
        let mut file = self.client()?.1.file(url, scratch.path())?;
        let unpack = || {
            if checksum.map(|it| it.matches(&file)).transpose()? == Some(false) {
                return Err(io::Error::other("it does not have the `checksum` that the source gives"));
            }
            file.rewind()?;
            let hash = base16ct::lower::encode_string(&digest::<sha2::Sha256>(&file)?);
            file.rewind()?;
            archive::unpack(file, format, scratch.path(), self.network.size_limit).map(|()| hash)
        };
        let hash = unpack().map_err(|error| format!("{} cannot be unpacked: {error}.", shown(url)))?;
        // One file can be a valid archive of two formats, with other contents in each.
        self.cache.keep(&["archive", &format!("{format:?}"), &hash], scratch)
    }

    fn client(&self) -> Result<&(Hosts, Http), String> {
        let make = || {
            let hosts = Hosts::of(&self.network)?;
            let http = Http::new(&self.network, hosts.registries().map(Url::origin).collect());
            Ok((hosts, http))
        };
        self.client.get_or_init(make).as_ref().map_err(String::clone)
    }
}

/// A step `*` stands for the only folder there, as a forge's archive has one whose name cannot be foretold.
fn descend(top: &Path, inside: &str) -> Option<PathBuf> {
    let step = |folder: PathBuf, name| {
        if name != "*" {
            return Some(folder.join(name));
        }
        let mut folders = fs::read_dir(folder).ok()?.flatten().map(|it| it.path()).filter(|it| it.is_dir());
        folders.next().filter(|_| folders.next().is_none())
    };
    plain_path(inside)?.iter().try_fold(top.to_owned(), step).filter(|directory| directory.is_dir())
}
