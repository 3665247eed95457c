//! A workspace for each stack of `plan` and `validate`, updated only when something that it has read changes.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use nigari::plugins::Plugins;
use nigari::{Engine, Evaluation, Options, Plan, Update, Workspace};
use nigari_model::Code;
use nigari_watch::{Change, Followed};

use super::{Edit, Watch};
use crate::cli::failure::Failure;
use crate::cli::stacks::Stack;

#[derive(Default)]
pub struct Watched {
    /// `None` until its options could be had.
    workspace: Option<Workspace>,
    /// The stack that the workspace's options were made for, while they hold.
    options_for: Option<Stack>,
    update: Option<Update>,
    /// What its evaluation has read, and what its options were made from.
    reads: Arc<Followed>,
    settings: Arc<Followed>,
    news: News,
    /// Its update is from before that news.
    is_stale: bool,
    shown: Option<Plan>,
    /// The last plan whose changes were told.
    told: Option<Plan>,
}

/// What has happened to a stack since its plan was last taken.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    #[default]
    None,
    /// Perhaps nothing that it depends on: an editor's scratch file in its folder, say.
    Names,
    Files,
}

impl Watched {
    pub fn followed(&self) -> [Arc<Followed>; 2] {
        [self.reads.clone(), self.settings.clone()]
    }

    pub fn take_changes(&mut self, changes: &BTreeSet<Change>) {
        let news = |followed: &Followed| match changes
            .iter()
            .filter_map(Change::path)
            .any(|path| followed.reads(path))
        {
            true => News::Files,
            false if changes.iter().any(|change| followed.is_touched_by(change)) => News::Names,
            false => News::None,
        };
        let of_settings = news(&self.settings);
        if of_settings != News::None {
            self.options_for = None;
        }
        self.hear(of_settings.max(news(&self.reads)));
    }

    pub fn drop_options(&mut self, is_edited: bool) {
        self.options_for = None;
        self.hear(if is_edited { News::Files } else { News::Names });
    }

    pub fn show_again(&mut self) {
        self.hear(News::Files);
    }

    /// After a round that was cut short it may have news still, and an update that will never end.
    fn hear(&mut self, news: News) {
        self.news = self.news.max(news);
        self.is_stale = self.news != News::None;
    }
}

fn key(stack: &Stack) -> (String, PathBuf) {
    (stack.name.clone(), stack.directory.clone())
}

impl Watch {
    /// A stack's evaluation for this round, with its plugins if they are new. `own_files` are those that
    /// `options` reads.
    pub fn start(
        &mut self,
        engine: &Engine,
        stack: &Stack,
        own_files: Vec<PathBuf>,
        options: impl FnOnce() -> Result<(Options, Option<Plugins>), Failure>,
    ) -> Result<(Evaluation, Option<Plugins>), Failure> {
        let mut it =
            self.earlier.remove(&key(stack)).or_else(|| self.stacks.remove(&key(stack))).unwrap_or_default();
        if it.options_for.as_ref().is_some_and(|known| known != stack) {
            it.drop_options(true);
        }
        it.settings = self.followed(own_files, Vec::new());
        let it = self.stacks.entry(key(stack)).insert_entry(it).into_mut();
        if let (Some(update), false) = (&it.update, std::mem::take(&mut it.is_stale)) {
            return Ok((update.evaluation().clone(), None));
        }
        it.news = it.news.max(News::Names);
        it.update = None;
        let (workspace, plugins) = match (&mut it.workspace, &it.options_for) {
            (Some(workspace), Some(_)) => (workspace, None),
            (workspace, _) => {
                let (options, plugins) = options()?;
                // All the stacks of a repository would keep too many processes.
                let plugins = plugins.map(|it| it.keep_running(!stack.was_found));
                let options = plugins
                    .iter()
                    .fold(options, |options, it| options.glue(it.clone()).providers(it.clone()));
                let workspace = workspace.get_or_insert_with(|| Workspace::new(engine, options.clone()));
                workspace.set_options(options);
                it.options_for = Some(stack.clone());
                (workspace, plugins)
            }
        };
        Ok((it.update.insert(workspace.update()).evaluation().clone(), plugins))
    }

    /// Takes a stack's plan, and tells whether it is to be shown.
    pub fn finish(&mut self, stack: &Stack, plan: &Plan) -> bool {
        let updated = self.stacks.get(&key(stack)).filter(|it| it.news != News::None);
        let evaluation = updated.and_then(|it| it.update.as_ref()).map(Update::evaluation);
        let reads = evaluation.map(|it| self.followed(it.files_read(), it.directories_read()));
        let Some(it) = self.stacks.get_mut(&key(stack)) else { return true };
        if let Some(reads) = reads {
            it.reads = reads;
        }
        let document = |plan: &Plan| {
            let mut json = Vec::new();
            plan.write_json(&mut json).ok().map(|()| json)
        };
        match (std::mem::take(&mut it.news), it.shown.replace(plan.clone())) {
            (News::None, Some(_)) => false,
            (News::Names, Some(shown)) => document(&shown) != document(plan),
            _ => true,
        }
    }

    /// What has changed in a stack's plan. `None` the first time.
    ///
    /// A syntax error takes away what it hides, so the changes are held back until the text is whole again.
    pub fn edit(&mut self, stack: &Stack, plan: &Plan) -> Option<Edit> {
        let it = self.stacks.get_mut(&key(stack))?;
        let is_broken = plan.diagnostics().iter().any(|it| it.code() == Code::SyntaxError.name());
        let Some(update) = it.update.as_ref().filter(|_| !is_broken) else {
            return it.told.as_ref().map(|_| Edit::HeldBack);
        };
        let changes = update.changes().wait().ok()?;
        it.told.replace(plan.clone()).map(|before| Edit::Made(before, changes))
    }
}
