//! Chooses a package in a mirror.
//!
//! Under `HOST/NAMESPACE/TYPE`, one is the folder `VERSION/OS_ARCH` or the archive
//! `terraform-provider-TYPE_VERSION_OS_ARCH.zip`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nigari_host::Provider;
use nigari_model::version::{Constraint, Version};

use super::{Package, archive, lock_file, names_in, platform, stands_for, stem, wanted};

/// The locked version, or else the newest that the constraints allow.
pub(super) fn find(
    mirror: &Path,
    provider: &Provider,
    constraints: &[Constraint],
    locked: Option<&Version>,
    cache: Option<&Path>,
) -> Result<Package, String> {
    let source = provider.source();
    let Some(directory) = directory_of(mirror, source) else {
        return Err(format!("Provider {source} is not in the mirror {}.", mirror.display()));
    };
    let packages = packages_in(&directory, source);
    let is_allowed = |version: &Version| match (locked, constraints) {
        (Some(locked), _) => version == locked,
        (None, []) => !version.is_prerelease(),
        (None, _) => constraints.iter().all(|constraint| constraint.allows(version)),
    };
    match packages.iter().rfind(|(version, _)| is_allowed(version)) {
        Some((_, package)) if package.is_dir() => Ok(package.clone().into()),
        Some((_, package)) => archive::unpack(package, cache)
            .map_err(|error| format!("The archive {} cannot be unpacked: {error}.", package.display())),
        None if packages.is_empty() => Err(format!(
            "The mirror {} has no {} package of provider {source}.",
            mirror.display(),
            platform()
        )),
        None => {
            let versions = packages.keys().map(Version::to_string).collect::<Vec<_>>().join(", ");
            let wanted =
                locked.map_or_else(|| wanted(provider), |it| format!("{} asks for {it}", lock_file::NAME));
            let advice =
                locked.map_or("", |_| " Add that version, or lock another with `tofu init -upgrade`.");
            Err(format!("The mirror has provider {source} at {versions}, but {wanted}.{advice}"))
        }
    }
}

pub(super) fn has(mirror: &Path, provider: &Provider, version: &Version) -> bool {
    let source = provider.source();
    directory_of(mirror, source)
        .is_some_and(|directory| packages_in(&directory, source).contains_key(version))
}

fn directory_of(mirror: &Path, source: &str) -> Option<PathBuf> {
    let after_host = source.split_once('/').map_or(source, |(_, rest)| rest);
    let elsewhere = names_in(mirror).into_iter().map(|host| format!("{host}/{after_host}"));
    let sources =
        std::iter::once(source.to_owned()).chain(elsewhere.filter(|other| stands_for(other, source)));
    sources.map(|source| mirror.join(source)).find(|directory| directory.is_dir())
}

/// A version that is there in both forms is taken unpacked.
fn packages_in(directory: &Path, source: &str) -> BTreeMap<Version, PathBuf> {
    let (names, platform) = (names_in(directory), platform());
    let (prefix, suffix) = (stem(source) + "_", format!("_{platform}.zip"));
    let zipped = names.iter().filter_map(|name| {
        let version = Version::parse(name.strip_prefix(&prefix)?.strip_suffix(&suffix)?)?;
        Some((version, directory.join(name)))
    });
    let unpacked =
        names.iter().filter_map(|name| Some((Version::parse(name)?, directory.join(name).join(&platform))));
    zipped.chain(unpacked.filter(|(_, package)| package.is_dir())).collect()
}
