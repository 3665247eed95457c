//! Finds the program of a provider.

mod archive;
mod checksum;
pub mod cli_configuration;
mod lock_file;
mod mirror;

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use nigari_host::Provider;
use nigari_model::version::Constraint;
use nigari_model::{DEFAULT_HOST, without_default_host};
use tempfile::TempDir;

use lock_file::Locked;

#[derive(Clone, Debug)]
pub enum Origin {
    Mirror(PathBuf),
    /// The root module, in which `tofu init` has been run.
    Installed(PathBuf),
}

/// Where programs are looked for, and what they are held to.
#[derive(Clone, Debug)]
pub struct Finder {
    pub origin: Origin,
    /// The root module, whose lock file a mirror is held to.
    pub working_directory: Option<PathBuf>,
    /// Where `tofu init` installs, from the root module.
    pub data_directory: PathBuf,
    pub cli_configurations: Vec<PathBuf>,
    pub cache_directory: Option<PathBuf>,
    /// A mirror that lacks the locked version may give another.
    pub allows_other_versions: bool,
    /// The cache also has the configurations that a program has accepted.
    pub keeps_verdicts: bool,
}

pub struct Program {
    /// Absolute.
    pub path: PathBuf,
    /// It comes from `dev_overrides`, and is held to no version or checksum.
    pub is_override: bool,
    /// The locked version, if this is another.
    pub in_place_of: Option<String>,
    _unpacked: Option<TempDir>,
}

/// The files of one version of a provider, for this platform.
struct Package {
    directory: PathBuf,
    /// The `zh:` checksum of the archive that it was unpacked from.
    archive_checksum: Option<String>,
    /// Holds `directory`, if that is ours to remove.
    scratch: Option<TempDir>,
}

impl From<PathBuf> for Package {
    fn from(directory: PathBuf) -> Package {
        Package { directory, archive_checksum: None, scratch: None }
    }
}

impl Finder {
    pub fn find(&self, provider: &Provider) -> Result<Program, String> {
        let overridden = cli_configuration::override_of(&self.cli_configurations, provider.source())?;
        let is_override = overridden.is_some();
        let (package, in_place_of) = match (overridden, &self.working_directory) {
            (Some(directory), Some(root)) => (root.join(directory).into(), None),
            (Some(directory), None) => (directory.into(), None),
            (None, _) => self.released(provider)?,
        };
        let path = program_in(&package.directory, provider.source())?;
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        Ok(Program { path, is_override, in_place_of, _unpacked: package.scratch })
    }

    /// With the locked version, if the package is of another.
    fn released(&self, provider: &Provider) -> Result<(Package, Option<String>), String> {
        let (source, cache) = (provider.source(), self.cache_directory.as_deref());
        let parse = |text| Constraint::parse(text).ok_or(format!("{text:?} is not a version constraint."));
        let constraints = provider.version_constraints().map(parse).collect::<Result<Vec<_>, _>>()?;
        let root = match &self.origin {
            Origin::Mirror(_) => self.working_directory.as_ref(),
            Origin::Installed(root) => Some(root),
        };
        let locked = root.map_or(Ok(None), |root| lock_file::find(root, source))?;
        if let Some(Locked { version, .. }) = &locked
            && !constraints.iter().all(|constraint| constraint.allows(version))
        {
            let wanted = wanted(provider);
            return Err(format!(
                "Provider {source} is locked at {version}, but {wanted}. Run `tofu init -upgrade`."
            ));
        }
        let package = match (&self.origin, &locked) {
            (Origin::Mirror(mirror), Some(Locked { version, .. }))
                if self.allows_other_versions && !mirror::has(mirror, provider, version) =>
            {
                return Ok((
                    mirror::find(mirror, provider, &constraints, None, cache)?,
                    Some(version.to_string()),
                ));
            }
            (Origin::Mirror(mirror), _) => {
                mirror::find(mirror, provider, &constraints, locked.as_ref().map(|it| &it.version), cache)?
            }
            (Origin::Installed(root), Some(locked)) => installed(&root.join(&self.data_directory), locked)?,
            (Origin::Installed(_), None) => {
                let name = lock_file::NAME;
                return Err(format!(
                    "Provider {source} is not installed: no {name} lists it. Run `tofu init`."
                ));
            }
        };
        locked.map_or(Ok(()), |locked| package.check(&locked, cache))?;
        Ok((package, None))
    }
}

impl Package {
    fn check(&self, Locked { source, hashes, .. }: &Locked, cache: Option<&Path>) -> Result<(), String> {
        if hashes.is_empty() || self.archive_checksum.as_ref().is_some_and(|it| hashes.contains(it)) {
            return Ok(());
        }
        let hash = checksum::of_package(&self.directory, cache)
            .map_err(|error| format!("The package of provider {source} cannot be read: {error}."))?;
        hashes.contains(&hash).then_some(()).ok_or_else(|| {
            format!(
                "The package of provider {source} matches no checksum in the lock file, so it was not started. \
                 Install it again, or add this platform with `tofu providers lock`."
            )
        })
    }
}

/// Whether `available` will do for `wanted`, which is missing: an address that names no host of its own is
/// met by the same namespace and type from any, and each default registry stands for the other.
pub fn stands_for(available: &str, wanted: &str) -> bool {
    let after_host = available.split_once('/').map(|(_, rest)| rest);
    wanted.split_once('/').is_some_and(|(host, rest)| host == DEFAULT_HOST && after_host == Some(rest))
        || without_default_host(wanted).is_some_and(|rest| without_default_host(available) == Some(rest))
}

fn installed(data_directory: &Path, Locked { source, version, .. }: &Locked) -> Result<Package, String> {
    let package = data_directory.join("providers").join(source).join(version.to_string()).join(platform());
    if !package.is_dir() {
        return Err(format!("Version {version} of provider {source} is not installed. Run `tofu init`."));
    }
    Ok(package.into())
}

/// How the names of a provider's program and archives begin.
fn stem(source: &str) -> String {
    format!("terraform-provider-{}", source.rsplit('/').next().unwrap_or_default())
}

fn wanted(provider: &Provider) -> String {
    match provider.version_constraints().collect::<Vec<_>>().join(", ").as_str() {
        "" => "a prerelease must be asked for by its version".to_owned(),
        constraints => format!("the configuration asks for {constraints}"),
    }
}

fn program_in(package: &Path, source: &str) -> Result<PathBuf, String> {
    let stem = stem(source);
    let is_program = |name: &String| {
        name.strip_prefix(&stem).is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
    };
    let mut candidates = names_in(package).into_iter().filter(is_program).map(|name| package.join(name));
    let missing =
        || format!("The package of provider {source} in {} has no file named {stem}.", package.display());
    candidates.find(|path| path.is_file()).ok_or_else(missing)
}

/// In order, and none if the directory cannot be read.
fn names_in(directory: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// This machine's `OS_ARCH`, in Go's words.
fn platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{os}_{arch}")
}
