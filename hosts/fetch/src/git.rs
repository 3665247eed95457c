//! Gets the files of one commit, through the user's own `git`, so that its settings and credentials apply.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use nigari_model::without_url_credentials;

use crate::cache::Cache;
use crate::retry::{Failure, with_retries};
use crate::source::{Repository, decoded, shown};
use crate::{Network, process};

/// In a hook these point at the user's own repository, which git would then write to.
const REPOSITORY_VARIABLES: [&str; 12] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A relative `hooksPath` or `fsmonitor` of the user's would name a program in the stranger's files.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "protocol.ext.allow=never",
    "gc.auto=0",
    "maintenance.auto=false",
    "advice.detachedHead=false",
    "http.lowSpeedLimit=1",
];

const LINES_SHOWN: usize = 6;

pub(crate) fn fetch(repository: &Repository, cache: &Cache, network: &Network) -> Result<PathBuf, String> {
    if repository.url.scheme() == "file" && !network.has_local_repositories {
        return Err("The repository is on this machine, where this evaluation may not read it.".into());
    }
    let (url, revision) = (repository.url.as_str(), repository.revision.as_deref().unwrap_or("HEAD"));
    let is_hash = revision.bytes().all(|it| it.is_ascii_hexdigit());
    let is_whole_hash = is_hash && matches!(revision.len(), 40 | 64);
    if let Some(package) = cache.package(&["git", url, revision]).filter(|_| is_whole_hash) {
        return Ok(package);
    }
    let mut scratch = cache.scratch()?;
    Git::start(repository, scratch.path(), network, "sha1")?;
    let git = Git { repository, folder: scratch.path(), network };
    let named = if is_whole_hash { None } else { git.look_up(revision)? };
    let hash = named.as_ref().map(|(hash, _)| hash.as_str()).or(is_hash.then_some(revision));
    if let Some(package) = hash.and_then(|hash| cache.package(&["git", url, hash])) {
        return Ok(package);
    }
    // Ours must have the same kind of hash as theirs, which only a whole one shows.
    let whole = if named.is_some() || is_whole_hash {
        hash.map(String::from)
    } else {
        git.look_up("HEAD")?.map(|(hash, _)| hash)
    };
    if whole.is_some_and(|hash| hash.len() == 64) {
        scratch = cache.scratch()?;
        Git::start(repository, scratch.path(), network, "sha256")?;
    }
    let git = Git { repository, folder: scratch.path(), network };
    let name = named.as_ref().map(|(_, name)| name.as_str());
    let commit = git.download(name.or(is_whole_hash.then_some(revision)), name.is_some(), revision)?;
    git.check_out(&commit)?;
    // A name may have moved since it was looked up.
    cache.keep(&["git", url, if is_hash && named.is_none() { revision } else { &commit }], scratch)
}

/// A new repository whose `origin` is the stranger's.
struct Git<'a> {
    repository: &'a Repository,
    folder: &'a Path,
    network: &'a Network,
}

impl Git<'_> {
    fn start(repository: &Repository, folder: &Path, network: &Network, hashes: &str) -> Result<(), String> {
        let git = Git { repository, folder, network };
        git.run(&["init", "--quiet", "--template=", &format!("--object-format={hashes}")])?;
        git.run(&["config", "--", "remote.origin.url", repository.url.as_str()])?;
        Ok(())
    }

    /// The commit and the full name of a tag or branch.
    fn look_up(&self, revision: &str) -> Result<Option<(String, String)>, String> {
        let branch = |name| format!("refs/heads/{name}");
        let (names, kinds) = match revision == "HEAD" || revision.starts_with("refs/") {
            true => (vec![revision.to_owned()], &[][..]),
            false => {
                let short = revision.strip_prefix("origin/").unwrap_or(revision);
                (
                    vec![format!("refs/tags/{revision}"), branch(revision), branch(short)],
                    &["--heads", "--tags"][..],
                )
            }
        };
        // An annotated tag is listed twice, and the line with the suffix has its commit.
        let patterns: Vec<_> = names.iter().flat_map(|name| [format!("{name}^{{}}"), name.clone()]).collect();
        let mut arguments = [&["ls-remote"], kinds, &["origin"]].concat();
        arguments.extend(patterns.iter().map(String::as_str));
        let listed = with_retries(|| self.run(&arguments))?;
        Ok(patterns.iter().find_map(|pattern| {
            let mut lines = listed.lines().filter_map(|line| line.split_once('\t'));
            let (hash, name) = lines.find(|(_, name)| name == pattern)?;
            Some((hash.into(), name.trim_end_matches("^{}").into()))
        }))
    }

    /// Gets `wanted` alone where the server can give it, and otherwise all history. The answer is the commit.
    fn download(&self, wanted: Option<&str>, is_name: bool, revision: &str) -> Result<String, String> {
        let fetch = |flags: &[&str], what: &[&str]| {
            self.run(
                &[&["fetch", "--progress", "--no-recurse-submodules"], flags, &["origin"], what].concat(),
            )
        };
        let resolve = |name: &str| {
            let commit = self.run(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]);
            commit
                .ok()
                .map(|hash| hash.trim().to_owned())
                .filter(|it| it.bytes().all(|it| it.is_ascii_hexdigit()))
        };
        let commit = match (wanted, wanted.map(|it| fetch(&["--no-tags", "--depth=1"], &[it]))) {
            (_, Some(Ok(_))) => resolve("FETCH_HEAD"),
            (_, Some(Err(Failure::Lasting(reason)))) => return Err(reason),
            (Some(name), _) if is_name => {
                with_retries(|| fetch(&["--no-tags"], &[name]))?;
                resolve("FETCH_HEAD")
            }
            _ => {
                with_retries(|| fetch(&["--tags"], &["+refs/heads/*:refs/remotes/origin/*"]))?;
                resolve(revision).or_else(|| resolve(&format!("origin/{revision}")))
            }
        };
        let place = shown(&self.repository.url);
        commit.ok_or_else(|| format!("{place} has no branch, tag or commit {revision:?}."))
    }

    fn check_out(&self, commit: &str) -> Result<(), String> {
        self.run(&["checkout", "--progress", "--detach", commit])?;
        if self.folder.join(".gitmodules").exists() {
            with_retries(|| self.run(&["submodule", "update", "--init", "--recursive", "--progress"]))?;
        }
        Ok(())
    }

    /// Its output. Only its words would tell why it failed, so any failure of git's own may pass.
    fn run(&self, arguments: &[&str]) -> Result<String, Failure> {
        let (network, mut command) = (self.network, Command::new("git"));
        let is_kept = |name: &_| !REPOSITORY_VARIABLES.iter().any(|it| name == it);
        command.env_clear().envs(network.environment.iter().filter(|(name, _)| is_kept(name)).cloned());
        // A relative entry would find programs among the stranger's files.
        let path = network.environment.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        let folders =
            path.into_iter().flat_map(|(_, path)| env::split_paths(path)).filter(|it| it.is_absolute());
        let path = env::join_paths(folders).ok().filter(|path| !path.is_empty());
        command
            .env("PATH", path.ok_or_else(|| "The program git cannot be run: PATH is not set.".to_owned())?);
        command.env("GIT_TERMINAL_PROMPT", "0").current_dir(self.folder);
        // So that git's own helper ends too, which would outlive it.
        let silence = format!("http.lowSpeedTime={}", network.patience.as_secs() + 1);
        command.args(SETTINGS.iter().chain([&&*silence]).flat_map(|setting| ["-c", setting])).args(arguments);
        let place = shown(&self.repository.url);
        match process::run(&mut command, network.patience, network.longest_transfer()) {
            Ok(ended) if ended.has_succeeded => Ok(ended.output),
            Ok(ended) => {
                Err(Failure::Passing(format!("Git failed on {place}:\n{}", self.told(&ended.errors)), None))
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                Err(format!("Git took too long on {place}.").into())
            }
            Err(error) => Err(format!("The program git cannot be run: {error}.").into()),
        }
    }

    /// The last things that git said, without its progress and without credentials.
    fn told(&self, errors: &str) -> String {
        let lines = errors.lines().filter(|line| !line.contains('\r') && !line.trim().is_empty());
        let lines: Vec<_> = lines.collect();
        let mut text = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
        let url = &self.repository.url;
        // A user with no password is a token.
        let user = Some(url.username()).filter(|_| url.scheme().starts_with("http"));
        for secret in url.password().or(user).into_iter().chain(url.query()).filter(|it| !it.is_empty()) {
            text = text.replace(secret, "***").replace(&decoded(secret), "***");
        }
        without_url_credentials(&text)
    }
}
