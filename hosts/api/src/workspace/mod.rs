//! A configuration that is edited, and evaluated again after each edit.

mod changes;
mod overlay;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use nigari_host::internal::pending;
use nigari_model::clean_path;
use nigari_questions::Resumed;

use self::changes::Baseline;
pub use self::changes::Changes;
pub(crate) use self::overlay::{Overlay, Written};
use crate::engine::Lasting;
use crate::{Engine, Evaluation, Options, Pending, Value};

/// A configuration that is being edited. Change its files or variables, then [`update`](Workspace::update).
///
/// Each update gives what a fresh evaluation would, but runs only the nodes that the edits reach.
/// Dropping the workspace cancels its last update.
pub struct Workspace {
    engine: Engine,
    options: Options,
    written: Written,
    variables: BTreeMap<String, Setting>,
    baseline: Arc<Mutex<Baseline>>,
    lasting: Lasting,
    has_new_options: bool,
}

enum Setting {
    Value(Value),
    Text(String),
}

impl Workspace {
    /// It evaluates nothing before its first update.
    pub fn new(engine: &Engine, options: Options) -> Workspace {
        Workspace {
            engine: engine.clone(),
            options,
            written: Written::new(),
            variables: BTreeMap::new(),
            baseline: Arc::default(),
            lasting: engine.lasting(),
            has_new_options: false,
        }
    }

    /// Adds or replaces a file, in memory only. It lies over [`Options::files`], or over the disk.
    ///
    /// The path is absolute, or relative to the root module. Paths are matched by their text, and not through links.
    pub fn write(&mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) {
        self.written.insert(self.whole_path(path.as_ref()), Some(Arc::new(content.into())));
    }

    /// Hides a file, in memory only.
    pub fn remove(&mut self, path: impl AsRef<Path>) {
        self.written.insert(self.whole_path(path.as_ref()), None);
    }

    /// Undoes [`write`](Workspace::write) or [`remove`](Workspace::remove), so that the file below shows again.
    pub fn revert(&mut self, path: impl AsRef<Path>) {
        self.written.remove(&self.whole_path(path.as_ref()));
    }

    /// Sets a root variable, over all that the options give it.
    pub fn set_variable(&mut self, name: impl Into<String>, value: impl Into<Value>) {
        self.variables.insert(name.into(), Setting::Value(value.into()));
    }

    /// The same as [`Options::variable_text`] does it.
    pub fn set_variable_text(&mut self, name: impl Into<String>, text: impl Into<String>) {
        self.variables.insert(name.into(), Setting::Text(text.into()));
    }

    /// Undoes [`set_variable`](Workspace::set_variable), so that the options decide again.
    pub fn unset_variable(&mut self, name: &str) {
        self.variables.remove(name);
    }

    /// Changes anything else. The written files and the set variables stay, and the next update runs every node.
    pub fn set_options(&mut self, options: Options) {
        (self.options, self.has_new_options) = (options, true);
    }

    /// Starts to evaluate the configuration as it is now, and returns at once. It reads the files again, so it
    /// also sees what has changed on disk.
    ///
    /// It cancels the update before. The plans, values and diagnostics which that one has given stay valid.
    /// The host's futures run where they do for [`Engine::evaluate`].
    pub fn update(&mut self) -> Update {
        if std::mem::take(&mut self.has_new_options) {
            self.lasting = self.engine.lasting();
        }
        let mut options = self.options.clone();
        options.written.clone_from(&self.written);
        let options = self.variables.iter().fold(options, |options, (name, setting)| match setting {
            Setting::Value(value) => options.variable(name, value.clone()),
            Setting::Text(text) => options.variable_text(name, text),
        });
        Update {
            resumed: self.engine.resume(options, &mut self.lasting),
            baseline: self.baseline.clone(),
            changes: Arc::default(),
        }
    }

    fn whole_path(&self, path: &Path) -> PathBuf {
        clean_path(&self.options.root().join(path))
    }
}

/// Gives a workspace options that differ from its own in nothing but their files, and in a `Glue` and `Providers` that
/// answer as the earlier did. Its nodes stay.
pub fn renew_options(workspace: &mut Workspace, options: Options) {
    workspace.options = options;
}

/// Leaves out the variables and the files' contents, which may be sensitive.
impl fmt::Debug for Workspace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Workspace");
        fields.field("options", &self.options).field("written", &self.written.keys()).finish_non_exhaustive()
    }
}

/// A [`Workspace`] as it was at one moment. Like any evaluation, it does only what it is asked for.
#[derive(Clone)]
pub struct Update {
    resumed: Resumed,
    baseline: Arc<Mutex<Baseline>>,
    changes: Arc<OnceLock<Changes>>,
}

impl Update {
    /// It answers every question, until the next update cancels it.
    pub fn evaluation(&self) -> &Evaluation {
        &self.resumed.evaluation
    }

    /// Checks everything, and tells how it differs from the last update that answered this. So no change is
    /// lost with an update that is cancelled, or that is never asked. It builds no plan, so its cost follows the edit.
    pub fn changes(&self) -> Pending<Changes> {
        let update = self.clone();
        pending(async move {
            if let Some(changes) = update.changes.get() {
                return Ok(changes.clone());
            }
            let delta = update.resumed.delta().await?;
            let mut baseline = update.baseline.lock().unwrap_or_else(PoisonError::into_inner);
            let changes = update.changes.get().cloned().map_or_else(|| baseline.advance(delta), Ok)?;
            Ok(update.changes.get_or_init(|| changes).clone())
        })
    }
}

impl fmt::Debug for Update {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Update").field(self.evaluation()).finish()
    }
}
