//! Which stacks are evaluated for the open files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Inputs;
use super::session::Session;
use super::survey::{Recipe, Survey};
use crate::client::Client;
use crate::file::{Buffers, File, Role};

/// No more are evaluated for one file.
pub const MOST_STACKS: usize = 8;

#[derive(Default)]
pub struct Choice {
    /// Each with the files that need it.
    pub wanted: Vec<(Recipe, BTreeSet<PathBuf>)>,
    /// The files that need too many, and how many.
    pub crowded: BTreeMap<PathBuf, usize>,
}

impl Choice {
    pub fn new(
        inputs: &Inputs,
        surveys: &BTreeMap<PathBuf, Arc<Survey>>,
        sessions: &[Session],
        client: &Client,
    ) -> Choice {
        let surveyed = |file: &File| {
            let suits =
                |root: &Path| sets_variables_of(file, &File::of_module(root, &inputs.buffers, client));
            let survey = surveys.get(client.top_of(file.folder()));
            survey.map(|survey| survey.recipes(file, &inputs.settings, suits)).unwrap_or_default()
        };
        // No survey sees who calls a module in the cache, or reads a variable file that the settings name.
        let is_guest =
            |file: &&Arc<File>| file.role() == Role::Variables || !client.has_in_folders(&file.path);
        let (guests, others): (Vec<_>, Vec<_>) = inputs.buffers.values().partition(is_guest);
        let mut choice = Choice::default();
        others.into_iter().for_each(|file| choice.add(file, surveyed(file), &inputs.buffers));
        for file in guests {
            let reads = |recipe: &&Recipe| match file.role() {
                Role::Configuration => {
                    sessions.iter().any(|it| it.recipe == **recipe && it.followed().lists(file.folder()))
                }
                _ => recipe.stack.var_files.contains(&file.path),
            };
            let hosts = Vec::from_iter(choice.wanted.iter().map(|(recipe, _)| recipe).filter(reads).cloned());
            choice.add(file, if hosts.is_empty() { surveyed(file) } else { hosts }, &inputs.buffers);
        }
        choice
    }

    /// Of too many, those with a file open come first.
    fn add(&mut self, file: &File, mut recipes: Vec<Recipe>, buffers: &Buffers) {
        if recipes.len() > MOST_STACKS {
            self.crowded.insert(file.path.clone(), recipes.len());
            recipes.sort_by_cached_key(|Recipe { stack, .. }| {
                let has_own = stack.var_files.iter().any(|path| buffers.contains_key(path));
                (!has_own, !buffers.values().any(|open| open.folder() == stack.directory))
            });
        }
        for recipe in recipes.into_iter().take(MOST_STACKS) {
            match self.wanted.iter_mut().find(|(known, _)| *known == recipe) {
                Some((_, files)) => _ = files.insert(file.path.clone()),
                None => self.wanted.push((recipe, [file.path.clone()].into())),
            }
        }
    }
}

/// Whether a module declares at least half of what a variable file sets.
fn sets_variables_of(variables: &File, module: &[Arc<File>]) -> bool {
    let declared =
        BTreeSet::from_iter(module.iter().flat_map(|it| it.document().declarations()).map(|it| it.address()));
    let set = variables.document().mentions();
    2 * set.iter().filter(|it| it.address().is_some_and(|address| declared.contains(address))).count()
        >= set.len()
}
