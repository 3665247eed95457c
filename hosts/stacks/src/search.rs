//! Walks a folder for its stacks.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use nigari_api::{Diagnostic, FileKind, Files};
use nigari_host::internal::coded_error;
use nigari_model::{Code, clean_path};

use super::calls::{Module, module_in};
use super::manifest::{self, Manifest};
use super::variable_files::is_variable_file;
use super::{Found, Stack};

/// A folder that holds this file is some program's cache.
const CACHE_TAG: &str = "CACHEDIR.TAG";

struct Search<'a, F> {
    files: &'a F,
    /// By their real paths, with the paths that are shown.
    modules: BTreeMap<PathBuf, (PathBuf, Module)>,
    manifests: Vec<PathBuf>,
    variable_files: Vec<PathBuf>,
    diagnostics: Vec<Diagnostic>,
}

/// Sorted by folder. A `nigari.hcl` counts if it is in, below or above `top`, as far as `files` reach.
/// Their real paths must be absolute.
pub fn stacks(files: &(impl Files + Clone), top: &Path) -> Found {
    let (modules, manifests, variable_files, diagnostics) = Default::default();
    let mut search = Search { files, modules, manifests, variable_files, diagnostics };
    let Some(real_top) = search.walk(top) else {
        return Found { diagnostics: search.diagnostics, ..Found::default() };
    };
    let real = |path: &Path| files.real_path(path).unwrap_or_else(|_| path.into());
    let above = (1..real_top.ancestors().count()).map(|steps| tidy(files, &top.join("../".repeat(steps))));
    let above: Vec<_> = above.filter(|folder| files.kind(&folder.join(manifest::NAME)).is_ok()).collect();

    let (mut stacks, mut excluded, mut named) = (Vec::new(), Vec::new(), BTreeSet::new());
    for folder in above.iter().chain(&search.manifests) {
        let Manifest { stacks: own, exclude, diagnostics } = manifest::read(files, folder);
        let is_whole = !diagnostics.iter().any(Diagnostic::is_error);
        search.diagnostics.extend(diagnostics);
        // After a mistake, its other folders might be run with the wrong inputs.
        excluded.extend(exclude.iter().chain((!is_whole).then_some(folder)).map(|path| real(path)));
        for stack in own {
            let directory = real(&stack.directory);
            if let Some((shown, _)) = search.modules.get(&directory) {
                stacks.push(Stack { directory: shown.clone(), ..stack });
            } else if directory.starts_with(&real_top) || !above.contains(folder) {
                stacks.push(stack);
            }
            named.insert(directory);
        }
    }
    let is_left = |path: &PathBuf| !named.contains(path) && !excluded.iter().any(|it| path.starts_with(it));
    stacks.extend(
        search.roots().into_iter().filter(|it| is_left(it)).map(|it| Stack::of(&search.modules[it].0)),
    );
    stacks.sort_by(|a, b| (&a.directory, &a.name).cmp(&(&b.directory, &b.name)));
    stacks.iter_mut().for_each(|stack| stack.was_found = true);
    let mut names = BTreeSet::new();
    for stack in stacks.iter().filter(|stack| !names.insert(&stack.name)) {
        let detail = format!("Two stacks are called {}. Rename one in {}.", stack.name, manifest::NAME);
        search.diagnostics.push(coded_error(Code::DuplicateStack, detail));
    }
    let calls = search.modules.iter().flat_map(|(caller, module)| {
        search.calls_of(module).map(|(name, callee)| (caller.clone(), name.to_owned(), callee))
    });
    Found {
        stacks,
        calls: calls.collect(),
        variable_files: search.variable_files,
        diagnostics: search.diagnostics,
    }
}

/// A path without its `.` and `..`, unless a link makes that another.
pub fn tidy(files: &impl Files, path: &Path) -> PathBuf {
    let clean = clean_path(path);
    if files.real_path(&clean).ok() == files.real_path(path).ok() { clean } else { path.into() }
}

pub fn unreadable(folder: &Path, error: io::Error) -> Diagnostic {
    coded_error(
        Code::UnreadableDirectory,
        format!("{} cannot be searched for stacks: {error}.", folder.display()),
    )
}

impl<F: Files> Search<'_, F> {
    /// Gives the real path of `top`. It follows no link to a folder, and so meets none twice.
    fn walk(&mut self, top: &Path) -> Option<PathBuf> {
        let real_top = self.files.real_path(top).map_err(|error| self.unreadable(top, error)).ok()?;
        let start = top.components().filter(|step| step.as_os_str() != ".").collect::<PathBuf>();
        let mut folders = vec![(start, real_top.clone())];
        while let Some((prefix, real)) = folders.pop() {
            let folder = if prefix.as_os_str().is_empty() { ".".into() } else { prefix.clone() };
            let Ok(mut names) = self.files.list(&folder).map_err(|error| self.unreadable(&folder, error))
            else {
                continue;
            };
            names.sort();
            if real != real_top && names.iter().any(|name| name == CACHE_TAG) {
                continue;
            }
            for name in names.iter().rev().filter(|name| !name.starts_with('.') && *name != "node_modules") {
                let (path, real) = (prefix.join(name), real.join(name));
                if name == manifest::NAME {
                    self.manifests.push(folder.clone());
                } else if self.files.kind(&path).is_ok_and(|kind| kind == FileKind::Directory)
                    && self.files.real_path(&path).is_ok_and(|it| it == real)
                {
                    folders.push((path, real));
                } else if is_variable_file(name) {
                    self.variable_files.push(path);
                }
            }
            self.modules
                .extend(module_in(self.files, &folder, &names).map(|module| (real, (folder, module))));
        }
        Some(real_top)
    }

    fn unreadable(&mut self, folder: &Path, error: io::Error) {
        self.diagnostics.push(unreadable(folder, error));
    }

    /// The name of each local call, with its real folder.
    fn calls_of<'m>(
        &self,
        (folder, module): &'m (PathBuf, Module),
    ) -> impl Iterator<Item = (&'m str, PathBuf)> {
        module
            .local_calls()
            .filter_map(|(name, path)| Some((name, self.files.real_path(&folder.join(path)).ok()?)))
    }

    /// Every module is one of these, or is reached from one.
    fn roots(&self) -> Vec<&PathBuf> {
        let callees_of = |module: &(PathBuf, Module)| -> Vec<&PathBuf> {
            self.calls_of(module).filter_map(|(_, path)| Some(self.modules.get_key_value(&path)?.0)).collect()
        };
        let calls: BTreeMap<_, _> = self.modules.iter().map(|(path, it)| (path, callees_of(it))).collect();
        let called: BTreeSet<_> = calls.values().flatten().collect();
        let is_root = |path: &&PathBuf| self.modules[*path].1.has_backend || !called.contains(path);
        let (mut roots, others): (Vec<_>, Vec<_>) = self.modules.keys().partition(is_root);
        let (mut reached, mut unvisited) = (BTreeSet::new(), roots.clone());
        // Modules that only call each other have no root, and their mistake would go unseen.
        for other in others {
            while let Some(path) = unvisited.pop() {
                if reached.insert(path) {
                    unvisited.extend(&calls[path]);
                }
            }
            if !reached.contains(other) {
                roots.push(other);
                unvisited.push(other);
            }
        }
        roots
    }
}

#[cfg(test)]
mod tests {
    use nigari_api::MemoryFiles;

    use super::*;

    fn found(top: &str, files: &[(&str, &str)]) -> Vec<String> {
        let files =
            files.iter().fold(MemoryFiles::new(), |all, (name, text)| all.with(format!("/r/{name}"), text));
        let Found { stacks, diagnostics, .. } = stacks(&files, &Path::new("/r").join(top));
        let mistakes = diagnostics.iter().map(|it| it.summary().to_owned());
        stacks.iter().map(|it| it.name.replace("/r/", "")).chain(mistakes).collect()
    }

    #[test]
    fn a_root_has_a_backend_or_no_caller() {
        let files = [
            ("a/main.tf", "module \"m\" { source = \"../m\" }\nmodule \"b\" { source = \"..\\\\b\" }"),
            ("b/main.tf", "\u{feff}terraform {\r\n  backend \"s3\" {}\r\n}"),
            ("c/main.tf.json", r#"{"terraform": {"cloud": {}}, "module": {"n": {"source": "../n"}}}"#),
            ("m/main.tf", "module \"c\" { source = \"../c\" }\nmodule \"r\" { source = \"unused\" }"),
            ("m/unused/main.tf", "# module \"a\" { source = \"../../a\" }"),
            ("n/main.tofu", ""),
            ("a/.terraform/modules/x/main.tf", ""),
            ("cache/CACHEDIR.TAG", ""),
            ("cache/x/main.tf", ""),
            ("docs/.hidden.tf", ""),
        ];
        assert_eq!(found("", &files), ["a", "b", "c", "m/unused"]);
    }

    #[test]
    fn only_the_source_that_counts_is_a_call() {
        let files = [
            ("a/main.tf", "module \"m\" { source = \"../hidden\" }"),
            ("a/main.tofu", "module \"n\" { source = \"../overridden\" }"),
            ("a/a_override.tf", "module \"n\" { source = \"../used\" }"),
        ];
        let modules = [("hidden/main.tf", ""), ("overridden/main.tf", ""), ("used/main.tf", "")];
        assert_eq!(found("", &[files, modules].concat()), ["a", "hidden", "overridden"]);
    }

    #[test]
    fn no_module_goes_unseen() {
        let files = [
            ("a/main.tf", "module \"m\" { source = \"../b\" }"),
            ("b/main.tf", "module \"m\" { source = \"../a\" }"),
            ("broken/main.tf", "module \"m\" {"),
            ("own/main.tf", "module \"m\" { source = \"./\" }"),
        ];
        assert_eq!(found("", &files), ["a", "broken", "own"]);
    }

    #[test]
    fn a_manifest_counts_from_above_and_from_below() {
        let files = [
            ("nigari.hcl", "version = 1\nexclude = [\"x/old\"]\nstack \"one\" { directory = \"x/a\" }"),
            ("y/nigari.hcl", "version = 1\nstack \"two\" { directory = \".\" }"),
            ("x/a/main.tf", ""),
            ("x/b/main.tf", ""),
            ("x/old/c/main.tf", ""),
            ("y/main.tf", ""),
        ];
        assert_eq!(found("", &files), ["one", "x/b", "two"]);
        assert_eq!(found("x", &files), ["one", "x/b"]);
        assert_eq!(found("y", &files), ["two"]);
        let with = |manifest| found("", &[&files[..], &[("y/nigari.hcl", manifest)]].concat());
        assert_eq!(with("version = 2"), ["one", "x/b", "Unsupported version of nigari.hcl"]);
        assert_eq!(
            with("version = 1\nstack \"one\" { directory = \".\" }"),
            ["one", "x/b", "one", "Duplicate stack"]
        );
    }
}
