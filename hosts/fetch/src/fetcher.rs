use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use nigari_host::{HostError, ModuleSources, SourceRequest};
use tokio::sync::{OnceCell, Semaphore, oneshot};

use crate::cache::Cache;
use crate::downloads::Downloads;
use crate::source::shown;
use crate::{Network, lock};

const DOWNLOADS_AT_ONCE: usize = 8;

/// Gives remote modules from a cache, and with a [`Network`] fills it: from registries, git and archives.
///
/// A call that `tofu init` has installed keeps that copy. Any number of processes may share a cache, or be
/// killed in it. Clones share their work, and give a source the same answer for as long as they live, a failure
/// too: make a new one to see what has been released since.
#[derive(Clone)]
pub struct Fetcher(Arc<Shared>);

struct Shared {
    cache: Cache,
    downloads: Option<Downloads>,
    answers: Mutex<HashMap<Wanted, Arc<OnceCell<Answer>>>>,
    under_way: Mutex<BTreeMap<Wanted, String>>,
    places: Arc<Semaphore>,
}

/// A source, and a version constraint.
type Wanted = (String, Option<String>);
type Answer = Result<Option<PathBuf>, String>;

impl Fetcher {
    /// Gives what the same source and version constraint last fetched into `cache`.
    /// It opens no connection, starts no program and writes nothing.
    pub fn offline(cache: impl AsRef<Path>) -> Fetcher {
        Fetcher::with(Cache::new(cache.as_ref()), None)
    }

    /// Fetches what `cache` lacks. Only for an exact version or a commit's hash does it trust the cache without
    /// asking whether the source has moved on.
    pub fn online(cache: impl AsRef<Path>, network: Network) -> Fetcher {
        let cache = Cache::new(cache.as_ref());
        Fetcher::with(cache.clone(), Some(Downloads::new(cache, network)))
    }

    /// The folder that holds every package, which the evaluation's files must be able to read.
    pub fn packages(&self) -> PathBuf {
        self.0.cache.packages()
    }

    fn with(cache: Cache, downloads: Option<Downloads>) -> Fetcher {
        let (answers, under_way) = Default::default();
        let places = Arc::new(Semaphore::new(DOWNLOADS_AT_ONCE));
        Fetcher(Arc::new(Shared { cache, downloads, answers, under_way, places }))
    }

    async fn answer(&self, wanted: Wanted) -> Answer {
        if self.0.downloads.is_none() {
            return self.0.look_up(wanted);
        }
        let (shared, place) = (self.0.clone(), self.0.places.clone().acquire_owned().await);
        let (sender, answer) = oneshot::channel();
        // On tokio's blocking pool, a download would hold up the host's own work there, and its shutdown.
        let thread = std::thread::Builder::new().name("nigari-fetch".into()).spawn(move || {
            let _place = place;
            _ = sender.send(shared.look_up(wanted));
        });
        thread.map_err(|error| format!("No thread can be started: {error}."))?;
        answer.await.unwrap_or_else(|_| Err("The download was cut short.".into()))
    }
}

impl Shared {
    fn look_up(&self, wanted: Wanted) -> Answer {
        let (source, version) = (wanted.0.as_str(), wanted.1.as_deref());
        let key = ["call", source, version.unwrap_or_default()];
        let Some(downloads) = &self.downloads else { return Ok(self.cache.recall(&key)) };
        tracing::info!(source = shown(source), version, "fetching");
        lock(&self.under_way).insert(wanted.clone(), shown(source));
        let found = downloads.fetch(source, version);
        lock(&self.under_way).remove(&wanted);
        found?.map(|directory| self.cache.note(&key, &directory).map(|()| directory)).transpose()
    }
}

impl ModuleSources for Fetcher {
    async fn find(&self, request: SourceRequest) -> Result<Option<PathBuf>, HostError> {
        if request.is_installed() {
            return Ok(None);
        }
        let wanted = (request.source().to_owned(), request.version().map(String::from));
        let answer = lock(&self.0.answers).entry(wanted.clone()).or_default().clone();
        Ok(answer.get_or_init(|| self.answer(wanted)).await.clone()?)
    }

    fn package_of(&self, directory: &Path) -> PathBuf {
        let packages = self.packages();
        directory.ancestors().find(|it| it.parent() == Some(&packages)).unwrap_or(directory).into()
    }
}

/// The sources that are being fetched now, without their credentials.
pub fn under_way(fetcher: &Fetcher) -> Vec<String> {
    lock(&fetcher.0.under_way).values().cloned().collect()
}

impl fmt::Debug for Fetcher {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Fetcher").field("packages", &self.packages()).finish_non_exhaustive()
    }
}
