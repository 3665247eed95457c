//! Compiled modules that evaluations share.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use lru::LruCache;
use nigari_config::{Crew, Options, compile, recompile};
use nigari_model::{Compiled, Series, SourceFile};
use nigari_values::ArcStr;
use rustc_hash::{FxBuildHasher, FxHashMap};

const MAX_ENTRIES: usize = 512;
const MAX_TEXT_BYTES: usize = 16 << 20;

/// Where compiled modules come from.
pub struct ModuleCache(Kind);

enum Kind {
    /// The modules that were compiled last, by their content. It forgets the one unused for longest.
    Shared(Mutex<Entries>),
    /// A workspace's: the latest version of each directory, which the next is made from, and where the first is from.
    Latest(Mutex<FxHashMap<ArcStr, Arc<Compiled>>>, Arc<ModuleCache>),
}

impl Default for ModuleCache {
    fn default() -> ModuleCache {
        ModuleCache(Kind::Shared(Mutex::default()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Entries {
    by_content: LruCache<Content, Slot, FxBuildHasher>,
    text_bytes: usize,
}

/// Whoever finds it empty compiles, outside the cache's lock, and the others wait.
type Slot = Arc<OnceLock<Arc<Compiled>>>;

impl Default for Entries {
    fn default() -> Entries {
        Entries { by_content: LruCache::unbounded_with_hasher(FxBuildHasher), text_bytes: 0 }
    }
}

struct Content {
    /// Of the files, taken before the lock is.
    digest: u64,
    /// A file has one name in diagnostics, so two copies of a module cannot share a compilation.
    directory: ArcStr,
    options: Options,
    files: Vec<(ArcStr, Arc<SourceFile>)>,
}

impl ModuleCache {
    /// A cache for one configuration that is being edited, whose versions then crowd nothing out of this one.
    pub fn for_workspace(self: &Arc<ModuleCache>) -> ModuleCache {
        ModuleCache(Kind::Latest(Mutex::default(), self.clone()))
    }

    pub(crate) fn compile(
        &self,
        directory: &ArcStr,
        files: Vec<(ArcStr, Arc<SourceFile>)>,
        options: Options,
        crew: Crew<'_>,
    ) -> Arc<Compiled> {
        let entries = match &self.0 {
            Kind::Shared(entries) => entries,
            Kind::Latest(latest, shared) => {
                let earlier = lock(latest).get(directory).cloned();
                let compiled = match earlier {
                    Some(earlier) => {
                        let compiled = recompile(&earlier, files, &options, crew);
                        if !Arc::ptr_eq(&compiled, &earlier) {
                            shared.forget(earlier.layout.series());
                        }
                        compiled
                    }
                    None => shared.compile(directory, files, options, crew),
                };
                lock(latest).insert(directory.clone(), compiled.clone());
                return compiled;
            }
        };
        let digest = FxBuildHasher.hash_one(texts(&files).collect::<Vec<_>>());
        let content =
            Content { digest, directory: directory.clone(), options: options.clone(), files: files.clone() };
        let slot = lock(entries).slot(content);
        slot.get_or_init(|| Arc::new(compile(files, Series::fresh(), &options, crew))).clone()
    }

    /// Drops a module that has been edited, which would otherwise be kept beside the later versions.
    fn forget(&self, series: Series) {
        let Kind::Shared(entries) = &self.0 else { return };
        let entries = &mut *lock(entries);
        entries.by_content.retain(|content, slot| {
            let is_edited = slot.get().is_some_and(|it| it.layout.series() == series);
            entries.text_bytes -= if is_edited { content.text_bytes() } else { 0 };
            !is_edited
        });
    }
}

impl Entries {
    fn slot(&mut self, content: Content) -> Slot {
        let bytes = content.text_bytes();
        let add = || {
            self.text_bytes += bytes;
            Slot::default()
        };
        let slot = self.by_content.get_or_insert(content, add).clone();
        // The newest stays whatever its size, so that concurrent evaluations still compile it once.
        while (self.by_content.len() > MAX_ENTRIES || self.text_bytes > MAX_TEXT_BYTES)
            && self.by_content.len() > 1
            && let Some((oldest, _)) = self.by_content.pop_lru()
        {
            self.text_bytes -= oldest.text_bytes();
        }
        slot
    }
}

fn texts(files: &[(ArcStr, Arc<SourceFile>)]) -> impl Iterator<Item = (&str, &str)> {
    files.iter().map(|(name, file)| (name.as_str(), file.text.as_str()))
}

impl Content {
    fn text_bytes(&self) -> usize {
        texts(&self.files).map(|(_, text)| text.len()).sum()
    }
}

impl Hash for Content {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.digest, &self.directory).hash(state);
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Content) -> bool {
        (self.digest, &self.directory, &self.options) == (other.digest, &other.directory, &other.options)
            && texts(&self.files).eq(texts(&other.files))
    }
}

impl Eq for Content {}

#[cfg(test)]
mod tests {
    use super::*;

    fn content(text: String) -> Content {
        let digest = FxBuildHasher.hash_one(&text);
        let files = vec![("main.tf".into(), Arc::new(SourceFile::new(text)))];
        Content { digest, directory: ".".into(), options: Options::default(), files }
    }

    #[test]
    fn what_is_in_use_outlasts_any_number_of_other_modules() {
        let mut entries = Entries::default();
        let favourite = entries.slot(content("favourite".into()));
        for number in 0..3 * MAX_ENTRIES {
            entries.slot(content(number.to_string()));
            assert!(Arc::ptr_eq(&favourite, &entries.slot(content("favourite".into()))));
        }
        assert_eq!(entries.by_content.len(), MAX_ENTRIES);
    }

    #[test]
    fn a_workspace_leaves_no_version_behind_that_it_has_edited() {
        let shared = Arc::new(ModuleCache::default());
        let workspace = shared.for_workspace();
        let compile = |text: &str| {
            let Content { directory, files, options, .. } = content(text.into());
            Arc::downgrade(&workspace.compile(&directory, files, options, Crew::ALONE))
        };
        let first = compile("locals { a = 1 }");
        assert_eq!(compile("locals { a = 1 }").strong_count(), 2);
        compile("locals { b = 1 }");
        assert_eq!(first.strong_count(), 0);
    }

    #[test]
    fn large_modules_push_each_other_out() {
        let mut entries = Entries::default();
        for letter in ["a", "b"] {
            entries.slot(content(letter.repeat(MAX_TEXT_BYTES + 1)));
        }
        assert_eq!((entries.by_content.len(), entries.text_bytes), (1, MAX_TEXT_BYTES + 1));
    }
}
