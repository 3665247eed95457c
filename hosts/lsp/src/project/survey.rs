//! Which stacks a file belongs to, by one search of a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_api::{ConfinedFiles, Diagnostic};
use nigari_stacks::{Found, Stack};

use super::Link;
use crate::client::{file_path, real_path, work_tree};
use crate::disk::Disk;
use crate::file::{File, MANIFEST, Role};
use crate::settings::Settings;

/// One way to evaluate a root module. Its paths are absolute, and its stack is named as the user would.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub stack: Stack,
    pub mocks: Vec<PathBuf>,
    /// Where a `nigari.hcl` could change it.
    pub manifests: Vec<PathBuf>,
}

pub struct Survey {
    pub top: PathBuf,
    pub diagnostics: Vec<Diagnostic>,
    stacks: Vec<Stack>,
    /// By the folder that is called.
    callers: BTreeMap<PathBuf, Vec<Link>>,
}

/// Whether OpenTofu reads it unasked, if it is beside the root module.
fn is_automatic(variables: &File) -> bool {
    let name = variables.name().trim_end_matches(".json");
    name == "terraform.tfvars" || name.ends_with(".auto.tfvars")
}

/// A module as a stack of its own.
pub fn alone(folder: &Path) -> Stack {
    Stack { was_found: true, ..Stack::of(folder) }
}

impl Survey {
    pub fn of(top: PathBuf, disk: &Disk, drafts: &[Arc<File>]) -> Survey {
        // A new folder has nothing in it to find.
        let found = ConfinedFiles::new(work_tree(&top).unwrap_or(&top))
            .map(|files| nigari_stacks::find(&files.over(disk.under(drafts)), disk.part_of(&top)));
        let Found { stacks, diagnostics, calls, .. } = found.unwrap_or_default();
        let mut survey = Survey { top, diagnostics, stacks: Vec::new(), callers: BTreeMap::new() };
        survey.stacks = stacks.into_iter().map(|stack| survey.named(stack)).collect();
        for (caller, call, callee) in calls {
            survey.callers.entry(callee.clone()).or_default().push(Link { caller, call, callee });
        }
        survey
    }

    fn named(&self, stack: Stack) -> Stack {
        let name = match Path::new(&stack.name).strip_prefix(&self.top).map(Path::to_string_lossy) {
            Ok(relative) if relative.is_empty() => ".".into(),
            Ok(relative) => relative.into(),
            Err(_) => stack.name.clone(),
        };
        Stack { name, ..stack }
    }

    pub fn callers(&self, folder: &Path) -> &[Link] {
        self.callers.get(folder).map_or(&[], Vec::as_slice)
    }

    pub fn knows(&self, name: &str) -> bool {
        !self.called(name).is_empty()
    }

    /// The stack of that name, or else those of that folder, or else the folder alone.
    fn called(&self, name: &str) -> Vec<Stack> {
        if let Some(stack) = self.stacks.iter().find(|stack| stack.name == name) {
            return vec![stack.clone()];
        }
        let folder = real_path(&self.top.join(name));
        let stacks = Vec::from_iter(self.stacks.iter().filter(|stack| stack.directory == folder).cloned());
        if stacks.is_empty() && folder.is_dir() { vec![self.named(alone(&folder))] } else { stacks }
    }

    /// A folder, and all that lead to it by calls.
    fn above<'a>(&'a self, folder: &'a Path) -> BTreeSet<&'a Path> {
        // What `tofu init` has installed belongs to the root module that it was installed for.
        let owner = folder.ancestors().find(|it| it.ends_with(".terraform")).and_then(Path::parent);
        let (mut found, mut unvisited) = (BTreeSet::new(), vec![owner.unwrap_or(folder)]);
        while let Some(next) = unvisited.pop() {
            if found.insert(next) {
                unvisited.extend(self.callers(next).iter().map(|link| link.caller.as_path()));
            }
        }
        found
    }

    fn recipe(&self, stack: &Stack, settings: &Settings) -> Recipe {
        let path = |path: &PathBuf| file_path(&self.top.join(path));
        let var_files = stack.var_files.iter().cloned().chain(settings.var_files.iter().map(path)).collect();
        let above = stack.directory.ancestors().take_while(|folder| folder.starts_with(&self.top));
        Recipe {
            stack: Stack { var_files, ..stack.clone() },
            mocks: settings.mocks.iter().map(path).collect(),
            manifests: above.map(|folder| folder.join(MANIFEST)).collect(),
        }
    }

    /// `suits` says whether a variable file that no stack reads is meant for the module in a folder.
    pub fn recipes(&self, file: &File, settings: &Settings, suits: impl Fn(&Path) -> bool) -> Vec<Recipe> {
        // With a stack chosen, the variable files and mocks are meant for that one.
        let for_others = if settings.stack.is_some() { &Settings::default() } else { settings };
        let other = |stack: &Stack| self.recipe(stack, for_others);
        let (role, folder) = (file.role(), file.folder());
        let above = self.above(folder);
        let reads = |stack: &Stack| match role {
            Role::Configuration => above.contains(&*stack.directory),
            Role::Variables => {
                stack.var_files.contains(&file.path) || stack.directory == folder && is_automatic(file)
            }
            Role::Test | Role::Manifest | Role::Other => false,
        };
        let chosen = settings
            .stack
            .iter()
            .flat_map(|name| self.called(name))
            .map(|stack| self.recipe(&stack, settings));
        let mut recipes = Vec::from_iter(chosen.filter(|recipe| reads(&recipe.stack)));
        if recipes.is_empty() {
            recipes.extend(self.stacks.iter().filter(|stack| reads(stack)).map(other));
            recipes.sort_by_key(|recipe| recipe.stack.directory != folder);
        }
        let roots = folder.ancestors().filter(|it| self.stacks.iter().any(|stack| stack.directory == *it));
        match role {
            _ if !recipes.is_empty() => recipes,
            Role::Configuration => vec![other(&self.named(alone(folder)))],
            Role::Variables
                if let Some(root) = roots.into_iter().find(|root| *root == folder || suits(root)) =>
            {
                let mut recipe = other(&self.named(alone(root)));
                if !recipe.stack.var_files.contains(&file.path) {
                    recipe.stack.name += &format!(" with {}", file.name());
                    recipe.stack.var_files.push(file.path.clone());
                }
                vec![recipe]
            }
            _ => recipes,
        }
    }
}
