//! Workspaces. One goes by the name of an evaluation, which always stands for its latest update.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use nigari_api::{self as api, Workspace};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evaluations::{Evaluate, Held};
use super::{Answer, Server, now, once_answered};
use crate::lock;
use crate::options::{Content, Inputs, Options};
use crate::rpc::Kind;
use crate::wire::{Change, Diagnostic, Instance, Value, all};

pub struct Live {
    workspace: Workspace,
    inputs: Inputs,
    /// As the last update found it.
    lock_file: Option<Vec<u8>>,
}

pub fn open(server: &Arc<Server>, Evaluate { evaluation, options }: Evaluate) -> Answer<()> {
    let inputs = Inputs::read(options, server, &evaluation)?;
    let prepared = inputs.prepare()?;
    server.evaluations.add(&evaluation, || {
        let lock_file = inputs.lock_file();
        let mut workspace = Workspace::new(&server.engine, prepared.options);
        let first = workspace.update().evaluation().clone();
        Held::new(first, prepared.plugins, Some(Arc::new(Mutex::new(Live { workspace, inputs, lock_file }))))
    })?;
    now(())
}

/// Edits, after which the disk is read again too. A path is absolute, or relative to the root module.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    evaluation: String,
    /// Files that lie over the others, in memory. Null hides one.
    #[serde(default)]
    files: BTreeMap<PathBuf, Option<Content>>,
    /// Files whose earlier edits are forgotten.
    #[serde(default)]
    revert: Vec<PathBuf>,
    /// They win over all that the options give. Null undoes that.
    #[serde(default)]
    variables: BTreeMap<String, Option<Value>>,
    /// The same, as `--var` takes them.
    #[serde(default)]
    variable_texts: BTreeMap<String, String>,
    /// Other options, with which everything is evaluated afresh. The edits stay.
    options: Option<Options>,
    /// Answers null at once, and evaluates only what is then asked for.
    #[serde(default)]
    lazy: bool,
}

/// Against the last update that was answered with changes. In the first, every instance is new.
#[derive(Serialize, JsonSchema)]
pub struct Changes {
    /// All of them, not only the new ones.
    diagnostics: Vec<Diagnostic>,
    /// Those that are new or different.
    instances: Vec<Instance>,
    /// What those that are different or removed were.
    previous: Vec<Instance>,
    removed: Vec<String>,
    /// Against a state, what becomes of the objects that no instance has, where that is new or different.
    leftovers: Vec<Change>,
    /// What was to become of those that are left over no more.
    former_leftovers: Vec<Change>,
    nodes_run: usize,
}

impl From<api::Changes> for Changes {
    fn from(changes: api::Changes) -> Changes {
        let instance = |instance| Instance::new(instance, false);
        let touched = changes.instances().iter().map(api::ResourceInstance::address).chain(changes.removed());
        Changes {
            diagnostics: all(changes.diagnostics()),
            instances: changes.instances().iter().map(instance).collect(),
            previous: touched.filter_map(|address| changes.previous(address)).map(instance).collect(),
            removed: crate::wire::texts(changes.removed()),
            leftovers: all(changes.leftovers()),
            former_leftovers: all(changes.former_leftovers()),
            nodes_run: changes.nodes_run(),
        }
    }
}

pub fn update(server: &Arc<Server>, edits: Update) -> Answer<Option<Changes>> {
    let other = || Kind::InvalidParams.because("Only an evaluation from `workspace/open` can be updated.");
    let shared = server.evaluations.get(&edits.evaluation)?.live.clone().ok_or_else(other)?;
    let Live { workspace, inputs, lock_file } = &mut *lock(&shared);

    // All that can fail comes first, so that a refused update changes nothing.
    let later = edits.options.map(|options| Inputs::read(options, server, &edits.evaluation)).transpose()?;
    // Plugins end with their evaluation, so each update needs its own.
    let renewed =
        later.as_ref().or(inputs.runs_plugins().then_some(&*inputs)).map(Inputs::prepare).transpose()?;

    let has_same_options = later.is_none();
    if let Some(later) = later {
        *inputs = later;
    }
    let plugins = renewed.and_then(|prepared| {
        match std::mem::replace(lock_file, inputs.lock_file()) == *lock_file && has_same_options {
            true => api::renew_options(workspace, prepared.options),
            false => workspace.set_options(prepared.options),
        }
        prepared.plugins
    });
    edits.revert.iter().for_each(|path| workspace.revert(path));
    for (path, content) in edits.files {
        match content {
            Some(content) => workspace.write(path, content),
            None => workspace.remove(path),
        }
    }
    edits.variable_texts.into_iter().for_each(|(name, text)| workspace.set_variable_text(name, text));
    for (name, value) in edits.variables {
        match value {
            Some(value) => workspace.set_variable(name, value),
            None => workspace.unset_variable(&name),
        }
    }
    let update = workspace.update();
    server
        .evaluations
        .replace(edits.evaluation, Held::new(update.evaluation().clone(), plugins, Some(shared.clone())));
    if edits.lazy { now(None) } else { once_answered(update.changes(), |changes| Some(changes.into())) }
}
