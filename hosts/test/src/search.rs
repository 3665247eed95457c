//! Finds test files, and the modules that have some.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use nigari_api::internal::{Code, coded_error};
use nigari_api::{Diagnostic, FileKind, Files};

/// Each ending, with the one that hides it.
const ENDINGS: [(&str, &str); 2] = [(".tftest.hcl", ".tofutest.hcl"), (".tftest.json", ".tofutest.json")];

/// Paths that start at the module, with `/` between their steps.
#[derive(Default)]
pub struct Found {
    /// Sorted.
    pub tests: Vec<String>,
    /// Those of the test directory, in the order in which they apply.
    pub variable_files: Vec<String>,
}

pub fn in_module(files: &dyn Files, module: &Path, test_directory: &str) -> Result<Found, Diagnostic> {
    let mut found = Found::default();
    for folder in BTreeSet::from([".", test_directory]) {
        let path = if folder == "." { module.into() } else { module.join(folder) };
        let names = match files.list(&path) {
            Err(error)
                if folder != "."
                    && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                continue;
            }
            listing => BTreeSet::from_iter(listing.map_err(|error| unreadable(&path, &error))?),
        };
        let in_folder = |name: &String| clean(&format!("{folder}/{name}"));
        let is_file = |name: &&String| !matches!(files.kind(&path.join(name)), Ok(FileKind::Directory));
        found.tests.extend(names.iter().filter(|name| is_test(name, &names)).filter(is_file).map(in_folder));
        if folder != "." {
            let defaults = names
                .iter()
                .filter(|name| matches!(name.as_str(), "terraform.tfvars" | "terraform.tfvars.json"));
            let automatic = names
                .iter()
                .filter(|name| name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
            found.variable_files.extend(defaults.chain(automatic).map(in_folder));
        }
    }
    found.tests.sort();
    Ok(found)
}

fn is_test(name: &str, beside: &BTreeSet<String>) -> bool {
    let is_shown = |(older, own): &(&str, &str)| {
        name.ends_with(own)
            || name.strip_suffix(older).is_some_and(|stem| !beside.contains(&format!("{stem}{own}")))
    };
    !name.starts_with('.') && ENDINGS.iter().any(is_shown)
}

/// The folders in and below `top` that have test files, in themselves or in their test directory, sorted. Hidden
/// folders, caches and links to folders are passed over.
pub fn modules_with_tests(
    files: &dyn Files,
    top: &Path,
    test_directory: &str,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let (mut modules, mut unvisited, inside) =
        (BTreeSet::new(), vec![PathBuf::new()], PathBuf::from(clean(test_directory)));
    while let Some(below) = unvisited.pop() {
        let folder = top.join(&below);
        let failed = |error| unreadable(&folder, &error);
        let (names, real) = (
            BTreeSet::from_iter(files.list(&folder).map_err(failed)?),
            files.real_path(&folder).map_err(failed)?,
        );
        if names.contains("CACHEDIR.TAG") {
            continue;
        }
        if names.iter().any(|name| is_test(name, &names)) {
            let steps = if below.ends_with(&inside) { inside.iter().count() } else { 0 };
            modules.extend(
                below.ancestors().nth(steps).map(|module| clean(&top.join(module).to_string_lossy())),
            );
        }
        let is_folder = |name: &&String| {
            let path = folder.join(name);
            files.kind(&path).is_ok_and(|kind| kind == FileKind::Directory)
                && files.real_path(&path).is_ok_and(|it| clean_of(&it) == clean_of(&real.join(name)))
        };
        let shown = names.iter().filter(|name| !name.starts_with('.') && *name != "node_modules");
        unvisited.extend(shown.filter(is_folder).map(|name| below.join(name)));
    }
    Ok(modules.into_iter().map(PathBuf::from).collect())
}

fn clean_of(path: &Path) -> String {
    clean(&path.to_string_lossy())
}

/// A path with no `.` step, no empty one, and no `..` after a name.
pub fn clean(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', std::path::MAIN_SEPARATOR]).filter(|step| !matches!(*step, "" | ".")) {
        match steps.last() {
            Some(last) if step == ".." && *last != ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    match (path.starts_with('/'), steps.join("/")) {
        (true, joined) => format!("/{joined}"),
        (false, joined) if joined.is_empty() => ".".into(),
        (false, joined) => joined,
    }
}

fn unreadable(folder: &Path, error: &io::Error) -> Diagnostic {
    coded_error(
        Code::UnreadableDirectory,
        format!("{} cannot be searched for tests: {error}.", folder.display()),
    )
}

#[cfg(test)]
mod tests {
    use nigari_api::MemoryFiles;

    use super::*;

    fn files(names: &[&str]) -> MemoryFiles {
        names.iter().fold(MemoryFiles::new(), |files, name| files.with(name, ""))
    }

    #[test]
    fn tests_are_beside_the_module_and_in_its_test_directory() {
        let files = files(&[
            "a.tftest.hcl",
            "a.tofutest.hcl",
            "a.tftest.json",
            "t/b.tftest.hcl",
            "t/.c.tftest.hcl",
            "t/deep/d.tftest.hcl",
            "t/e.tftest.hcl/x",
            "t/z.auto.tfvars",
            "t/terraform.tfvars",
        ]);
        let found = in_module(&files, Path::new("."), "t").unwrap();
        assert_eq!(found.tests, ["a.tftest.json", "a.tofutest.hcl", "t/b.tftest.hcl"]);
        assert_eq!(found.variable_files, ["t/terraform.tfvars", "t/z.auto.tfvars"]);
    }

    #[test]
    fn a_test_directory_counts_for_the_module_above_it() {
        let files = files(&[
            "tests/a.tftest.hcl",
            "m/a.tftest.hcl",
            "m/tests/b.tftest.hcl",
            "n/main.tf",
            "n/o/tests/c.tofutest.json",
            ".terraform/x/a.tftest.hcl",
        ]);
        assert_eq!(
            modules_with_tests(&files, Path::new("."), "./tests/").unwrap(),
            [".", "m", "n/o"].map(PathBuf::from)
        );
    }
}
