//! The stacks of two versions of a repository, side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use nigari_api::{Diagnostic, Files};

use crate::calls::configuration_files;
use crate::{Found, Stack, VariableFiles, find};

/// A search parses modules, as deeply as they may be nested.
const SEARCH_STACK_SIZE: usize = 16 << 20;

/// One stack before and after a change. It is on at least one side, and has the same path on both.
#[derive(Clone)]
pub struct Pair {
    stack: Stack,
    sides: [Option<Stack>; 2],
}

impl Pair {
    /// One folder. It is absent from a side that has no configuration there; if neither has any, it is on both,
    /// and their evaluations say what is wrong.
    pub fn of(before: &impl Files, after: &impl Files, directory: &Path) -> Pair {
        let stack = Stack::of(directory);
        let has = [may_hold_module(before, directory), may_hold_module(after, directory)];
        Pair { sides: has.map(|is_there| (is_there || has == [false; 2]).then(|| stack.clone())), stack }
    }

    /// As it is after the change, unless that deletes it.
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    pub fn before(&self) -> Option<&Stack> {
        self.sides[0].as_ref()
    }

    pub fn after(&self) -> Option<&Stack> {
        self.sides[1].as_ref()
    }

    /// Whether only a file that it reads can make it differ.
    pub fn has_same_settings(&self) -> bool {
        self.before() == self.after()
    }
}

#[derive(Default)]
pub struct Pairs {
    /// Sorted by folder.
    pub pairs: Vec<Pair>,
    /// Of both searches.
    pub diagnostics: Vec<Diagnostic>,
    pub variable_files: VariableFiles,
}

/// Searches `top` on both sides, as [`find`] does. It may be missing from one.
pub fn pairs(before: &(impl Files + Clone), after: &(impl Files + Clone), top: &Path) -> Pairs {
    let (earlier, later) = match both(|| find_if_there(before, top), || find_if_there(after, top)) {
        (None, None) => (None, Some(find(after, top))),
        found => found,
    };
    let (mut sides, mut diagnostics) = (BTreeMap::<(PathBuf, String), [Option<Stack>; 2]>::new(), Vec::new());
    let (mut is_whole, mut variable_files) = ([true; 2], BTreeSet::new());
    for (side, found) in [earlier, later].into_iter().enumerate() {
        let Some(found) = found else { continue };
        variable_files.extend(found.variable_files);
        is_whole[side] = !found.diagnostics.iter().any(Diagnostic::is_error);
        for stack in found.stacks {
            let key = (stack.directory.clone(), stack.name.clone());
            sides.entry(key).or_default()[side] = Some(stack);
        }
        let known = diagnostics.clone();
        diagnostics.extend(found.diagnostics.into_iter().filter(|it| !known.contains(it)));
    }
    let named = [0, 1].map(|side| {
        let stacks = sides.values().filter_map(|sides| sides[side].as_ref());
        BTreeSet::from_iter(stacks.filter(|it| has_own_name(it)).map(|it| it.directory.clone()))
    });
    let complete = |mut sides: [Option<Stack>; 2]| {
        let stack = sides.iter().flatten().last()?.clone();
        if let Some(missing) = sides.iter().position(Option::is_none) {
            // A search that failed does not show that a stack is absent.
            is_whole[missing].then_some(())?;
            // A folder is not new or deleted because a module starts to call it, or nigari.hcl to name it.
            match named[missing].contains(&stack.directory) {
                true => has_own_name(&stack).then_some(())?,
                false if missing == 0 => sides[0] = could_run(before, &stack).then(|| stack.clone()),
                false => sides[1] = could_run(after, &stack).then(|| stack.clone()),
            }
        }
        Some(Pair { stack, sides })
    };
    let variable_files = VariableFiles::edited(before, after, variable_files);
    Pairs { pairs: sides.into_values().filter_map(complete).collect(), diagnostics, variable_files }
}

fn has_own_name(stack: &Stack) -> bool {
    Path::new(&stack.name) != stack.directory
}

fn could_run(files: &impl Files, stack: &Stack) -> bool {
    may_hold_module(files, &stack.directory) && stack.var_files.iter().all(|file| files.kind(file).is_ok())
}

/// Runs the two at once, or in turn if no thread can be started.
fn both<T: Send>(first: impl Fn() -> T + Sync, second: impl FnOnce() -> T) -> (T, T) {
    thread::scope(|scope| {
        let running = thread::Builder::new().stack_size(SEARCH_STACK_SIZE).spawn_scoped(scope, &first);
        let second = second();
        (
            running.map_or_else(|_| first(), |it| it.join().unwrap_or_else(|panic| resume_unwind(panic))),
            second,
        )
    })
}

fn find_if_there(files: &(impl Files + Clone), top: &Path) -> Option<Found> {
    let is_absent = files.kind(top).is_err_and(|error| error.kind() == ErrorKind::NotFound);
    (!is_absent).then(|| find(files, top))
}

/// A folder that cannot be read may.
fn may_hold_module(files: &impl Files, folder: &Path) -> bool {
    match files.list(folder) {
        Ok(mut names) => {
            names.sort();
            !configuration_files(files, folder, &names).is_empty()
        }
        Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    }
}

#[cfg(test)]
mod tests {
    use nigari_api::MemoryFiles;

    use super::*;

    fn side(files: &[(&str, &str)]) -> MemoryFiles {
        files.iter().fold(MemoryFiles::new(), |all, (name, text)| all.with(format!("/r/{name}"), text))
    }

    fn shown(pair: &Pair) -> String {
        let sign = match (pair.before(), pair.after()) {
            (None, _) => '+',
            (_, None) => '-',
            _ if pair.has_same_settings() => '=',
            _ => '~',
        };
        format!("{sign}{}", pair.stack().name.replace("/r/", ""))
    }

    fn paired(top: &str, before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<String> {
        let found = pairs(&side(before), &side(after), &Path::new("/r").join(top));
        found.pairs.iter().map(shown).chain(found.diagnostics.iter().map(|it| it.code().into())).collect()
    }

    #[test]
    fn a_stack_is_new_or_deleted_only_with_its_configuration() {
        let before = [("a/main.tf", ""), ("m/main.tf", ""), ("old/main.tf", ""), ("new/README", "")];
        let call = "module \"m\" { source = \"../m\" }";
        let after = [("a/main.tf", call), ("m/main.tf", ""), ("old/README", ""), ("new/x/main.tf", "")];
        assert_eq!(paired("", &before, &after), ["=a", "=m", "+new/x", "-old"]);
        assert_eq!(paired("new/x", &before, &after), ["+new/x"]);
        assert_eq!(paired("none", &before, &after), ["unreadable_directory"]);
        let one = |name| shown(&Pair::of(&side(&before), &side(&after), &Path::new("/r").join(name)));
        assert_eq!(["a", "old", "new/x", "none"].map(one), ["=a", "-old", "+new/x", "=none"]);
    }

    #[test]
    fn each_side_has_its_own_manifest() {
        let manifest = |each| {
            format!(
                "version = 1\nstack \"s\" {{\n for_each = {each}\n directory = \"a\"\n variables = {{ n = each.value }}\n}}"
            )
        };
        let with = |before: &str, after: &str| {
            paired(
                "",
                &[("a/main.tf", ""), ("nigari.hcl", before)],
                &[("a/main.tf", ""), ("nigari.hcl", after)],
            )
        };
        let (before, after) = (manifest("{ a = 1, b = 1, c = 1 }"), manifest("{ a = 1, b = 2, d = 1 }"));
        assert_eq!(with(&before, &after), [r#"=s["a"]"#, r#"~s["b"]"#, r#"-s["c"]"#, r#"+s["d"]"#]);
        assert_eq!(with(&before, "version = ("), ["syntax_error"]);
    }

    #[test]
    fn a_first_manifest_names_the_stacks_of_both_sides() {
        let manifest = r#"version = 1
            stack "s" {
              for_each  = toset(["old", "new"])
              directory = "a"
              var_files = ["${each.key}.tfvars"]
            }"#;
        let before = [("a/main.tf", ""), ("old.tfvars", "")];
        let after = [before, [("new.tfvars", ""), ("nigari.hcl", manifest)]].concat();
        assert_eq!(paired("", &before, &after), [r#"+s["new"]"#, r#"=s["old"]"#]);
        assert_eq!(paired("", &after, &before), [r#"-s["new"]"#, r#"=s["old"]"#]);
    }
}
