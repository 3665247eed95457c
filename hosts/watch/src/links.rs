//! Where a path leads, even if nothing is there.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

/// No system follows a longer chain.
const LONGEST_CHAIN: usize = 40;

/// Looks at each name on the way once.
#[derive(Default)]
pub struct Links {
    /// By its name in its real folder: where a link leads, or `None` for anything else that exists.
    known: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl Links {
    /// Of an absolute path.
    pub fn real_path(&mut self, path: &Path) -> PathBuf {
        self.resolve(path, 0)
    }

    /// The links that were on the way to any of those.
    pub fn passed(self) -> impl Iterator<Item = PathBuf> {
        self.known.into_iter().filter_map(|(link, target)| target.map(|_| link))
    }

    fn resolve(&mut self, path: &Path, depth: usize) -> PathBuf {
        let (mut real, mut exists) = (PathBuf::new(), true);
        for step in path.components() {
            match step {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                Component::Normal(name) if exists => {
                    real.push(name);
                    match self.look(&real, depth) {
                        Some(target) => real = target.unwrap_or(real),
                        None => exists = false,
                    }
                }
                _ => real.push(step),
            }
        }
        real
    }

    /// `None` if nothing is there.
    fn look(&mut self, path: &Path, depth: usize) -> Option<Option<PathBuf>> {
        if let Some(known) = self.known.get(path) {
            return Some(known.clone());
        }
        let is_link = path.symlink_metadata().ok()?.is_symlink();
        // A loop of links ends where it comes back.
        self.known.insert(path.into(), is_link.then(|| path.into()));
        if is_link && depth < LONGEST_CHAIN {
            let target = self.resolve(&path.parent()?.join(path.read_link().ok()?), depth + 1);
            self.known.insert(path.into(), Some(target));
        }
        self.known.get(path).cloned()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_followed_to_what_is_missing_and_not_round_a_loop() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        std::fs::create_dir_all(top.join("a/b")).unwrap();
        for (link, target) in [("one", "a/b"), ("a/b/two", "../gone"), ("loop", "loop")] {
            std::os::unix::fs::symlink(target, top.join(link)).unwrap();
        }
        let mut links = Links::default();
        assert_eq!(links.real_path(&top.join("one/two/f")), top.join("a/gone/f"));
        assert_eq!(links.real_path(&top.join("loop/f")), top.join("loop/f"));
        assert_eq!(Vec::from_iter(links.passed()), ["a/b/two", "loop", "one"].map(|it| top.join(it)));
    }
}
