//! Finds the program of a provider.

mod checksum;
mod lock_file;

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use nigari_host::Provider;
use nigari_model::DEFAULT_HOST;
use nigari_model::version::{Constraint, Version};

use lock_file::Locked;

/// Both keep a package, unpacked, in `HOST/NAMESPACE/TYPE/VERSION/OS_ARCH`.
#[derive(Clone, Debug)]
pub enum Origin {
    Mirror(PathBuf),
    /// The root module, in which `tofu init` has been run.
    Installed(PathBuf),
}

impl Origin {
    /// The absolute path of the provider's program.
    pub fn find(&self, provider: &Provider, cache: Option<&Path>) -> Result<PathBuf, String> {
        let parse = |text| Constraint::parse(text).ok_or(format!("{text:?} is not a version constraint."));
        let constraints = provider.version_constraints().map(parse).collect::<Result<Vec<_>, _>>()?;
        let package = match self {
            Origin::Mirror(mirror) => in_mirror(mirror, provider, &constraints)?,
            Origin::Installed(root) => as_locked(root, provider, &constraints, cache)?,
        };
        let program = program_in(&package, provider.source())?;
        std::path::absolute(program).map_err(|error| error.to_string())
    }
}

/// Whether `available` will do for `wanted`, which is missing: an address that names no host of its own is
/// met by the same namespace and type from any.
pub fn stands_for(available: &str, wanted: &str) -> bool {
    let after_host = available.split_once('/').map(|(_, rest)| rest);
    wanted.split_once('/').is_some_and(|(host, rest)| host == DEFAULT_HOST && after_host == Some(rest))
}

fn in_mirror(mirror: &Path, provider: &Provider, constraints: &[Constraint]) -> Result<PathBuf, String> {
    let (source, platform) = (provider.source(), platform());
    let after_host = source.split_once('/').map_or(source, |(_, rest)| rest);
    let elsewhere = names_in(mirror).into_iter().map(|host| format!("{host}/{after_host}"));
    let sources =
        std::iter::once(source.to_owned()).chain(elsewhere.filter(|other| stands_for(other, source)));
    let Some(directory) = sources.map(|source| mirror.join(source)).find(|directory| directory.is_dir())
    else {
        return Err(format!("Provider {source} is not in the mirror {}.", mirror.display()));
    };
    let package = |name: String| Some((Version::parse(&name)?, directory.join(name).join(&platform)));
    let mut packages: Vec<_> = names_in(&directory).into_iter().filter_map(package).collect();
    packages.retain(|(_, package)| package.is_dir());
    packages.sort();
    let is_allowed = |version: &Version| match constraints {
        [] => !version.is_prerelease(),
        _ => constraints.iter().all(|constraint| constraint.allows(version)),
    };
    if let Some((_, package)) = packages.iter().rfind(|(version, _)| is_allowed(version)) {
        return Ok(package.clone());
    }
    let versions: Vec<_> = packages.iter().map(|(version, _)| version.to_string()).collect();
    Err(match versions.join(", ").as_str() {
        "" => format!(
            "The mirror {} has no unpacked {platform} package of provider {source}.",
            mirror.display()
        ),
        versions => format!("The mirror has provider {source} at {versions}, but {}.", wanted(provider)),
    })
}

fn as_locked(
    root: &Path,
    provider: &Provider,
    constraints: &[Constraint],
    cache: Option<&Path>,
) -> Result<PathBuf, String> {
    let Locked { source, version, hashes } = lock_file::find(root, provider.source())?;
    if !constraints.iter().all(|constraint| constraint.allows(&version)) {
        let wanted = wanted(provider);
        return Err(format!(
            "Provider {source} is locked at {version}, but {wanted}. Run `tofu init -upgrade`."
        ));
    }
    let package = root.join(".terraform/providers").join(&source).join(version.to_string()).join(platform());
    if !package.is_dir() {
        return Err(format!("Version {version} of provider {source} is not installed. Run `tofu init`."));
    }
    if !hashes.is_empty() {
        let hash = checksum::of_package(&package, cache)
            .map_err(|error| format!("The package of provider {source} cannot be read: {error}."))?;
        if !hashes.contains(&hash) {
            return Err(format!(
                "The installed package of provider {source} matches no checksum in the lock file, so it was \
                 not started. Run `tofu init`."
            ));
        }
    }
    Ok(package)
}

fn wanted(provider: &Provider) -> String {
    match provider.version_constraints().collect::<Vec<_>>().join(", ").as_str() {
        "" => "a prerelease must be asked for by its version".to_owned(),
        constraints => format!("the configuration asks for {constraints}"),
    }
}

fn program_in(package: &Path, source: &str) -> Result<PathBuf, String> {
    let stem = format!("terraform-provider-{}", source.rsplit('/').next().unwrap_or_default());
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
