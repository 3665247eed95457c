//! Keeps the searches for stacks up with the disk and the buffers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_watch::Change;
use tokio::task::{JoinSet, spawn_blocking};

use super::survey::Survey;
use crate::client::Client;
use crate::file::{Buffers, File, Role};

pub struct Surveys {
    /// By the folder that was searched.
    pub all: BTreeMap<PathBuf, Arc<Survey>>,
    client: Arc<Client>,
    /// The last version of each buffer that parsed, with its [`gist`]. So a half-typed line loses no call.
    drafts: BTreeMap<PathBuf, (Arc<File>, String)>,
    /// At most one search of all the folders runs at a time.
    running: JoinSet<Vec<Survey>>,
    is_stale: bool,
    is_behind_buffers: bool,
}

/// All that a search takes from a file, so that other edits start none. `None` if the file tells nothing.
fn gist(file: &File) -> Option<String> {
    let text = file.text.as_str();
    match file.role() {
        Role::Manifest => return Some(text.into()),
        Role::Configuration if ["module", "backend", "cloud"].iter().any(|word| text.contains(word)) => {}
        Role::Configuration => return Some(String::new()),
        _ => return None,
    }
    let document = Some(file.document()).filter(|it| it.errors().is_empty())?;
    let calls = document.declarations().iter().filter(|it| it.address().starts_with("module."));
    let sources = calls.filter_map(|call| {
        let (.., source) = call.arguments().find(|(name, ..)| *name == "source")?;
        Some([call.address(), file.text.slice(source.bytes())])
    });
    let backends = ["backend", "cloud"].into_iter().flat_map(|word| text.matches(word));
    Some(sources.flatten().chain(backends).collect())
}

impl Surveys {
    pub fn new(client: Arc<Client>) -> Surveys {
        let (all, drafts, running, is_stale, is_behind_buffers) = Default::default();
        Surveys { all, client, drafts, running, is_stale, is_behind_buffers }
    }

    /// Whether an edit may have changed who calls what, so that no request should be answered yet.
    pub fn is_behind_buffers(&self) -> bool {
        self.is_behind_buffers
    }

    /// It waits only for the first search of a folder.
    pub async fn take_buffers(&mut self, before: &Buffers, now: &Buffers) {
        if self.take_drafts(before, now) && !self.all.is_empty() {
            (self.is_stale, self.is_behind_buffers) = (true, true);
        }
        let has_stacks = |it: &&Arc<File>| !matches!(it.role(), Role::Test | Role::Other);
        for file in now.values().filter(|it| !before.contains_key(&it.path)).filter(has_stacks) {
            let top = self.client.top_of(file.folder()).to_owned();
            if self.all.contains_key(&top) {
                // Its callers may have changed while nothing followed them.
                self.is_stale = true;
            } else if let Ok(found) = spawn_blocking(self.search(vec![top])).await {
                self.keep(found);
            }
        }
    }

    /// Whether a search could now find something else.
    fn take_drafts(&mut self, before: &Buffers, now: &Buffers) -> bool {
        let stored = |path: &Path| gist(&*File::find(path, &Buffers::new(), &self.client)?);
        let mut differs = false;
        for (path, (_, last)) in self.drafts.extract_if(.., |path, _| !now.contains_key(path)) {
            differs |= stored(&path) != Some(last);
        }
        for file in now.values().filter(|it| before.get(&it.path).is_none_or(|old| !Arc::ptr_eq(old, it))) {
            let Some(new) = gist(file) else { continue };
            let old = self.drafts.insert(file.path.clone(), (file.clone(), new.clone()));
            differs |= old.map(|(_, old)| old).or_else(|| stored(&file.path)) != Some(new);
        }
        differs
    }

    pub fn take_change(&mut self, change: &Change) {
        self.is_stale |= change.path().is_none_or(|path| {
            // What has gone and had no ending was likely a folder.
            let is_folder = || path.is_dir() || path.extension().is_none() && !path.exists();
            let is_searched = matches!(Role::of(path), Role::Configuration | Role::Manifest)
                || matches!(change, Change::Name(_)) && is_folder();
            is_searched && self.all.keys().any(|top| path.starts_with(top))
        });
    }

    /// Starts a search, if one is due and none is running.
    pub fn refresh(&mut self) {
        if self.running.is_empty() && std::mem::take(&mut self.is_stale) {
            self.running.spawn_blocking(self.search(self.all.keys().cloned().collect()));
        }
    }

    /// Takes the result of the search that is running. `None` if there is none.
    pub async fn finish(&mut self) -> Option<()> {
        let found = self.running.join_next().await?;
        self.keep(found.unwrap_or_default());
        self.is_behind_buffers &= self.is_stale;
        Some(())
    }

    fn search(&self, tops: Vec<PathBuf>) -> impl FnOnce() -> Vec<Survey> + use<> {
        let (disk, drafts) =
            (self.client.disk.clone(), Vec::from_iter(self.drafts.values().map(|(file, _)| file.clone())));
        move || tops.into_iter().map(|top| Survey::of(top, &disk, &drafts)).collect()
    }

    fn keep(&mut self, found: Vec<Survey>) {
        self.all.extend(found.into_iter().map(|it| (it.top.clone(), Arc::new(it))));
    }
}
