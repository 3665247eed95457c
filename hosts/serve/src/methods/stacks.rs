//! The stacks of a repository.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Server, on_a_thread};
use crate::wire::{Diagnostic, Value, all, path_texts};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    directory: PathBuf,
}

#[derive(Serialize, JsonSchema)]
pub struct Stacks {
    stacks: Vec<Stack>,
    diagnostics: Vec<Diagnostic>,
}

/// A root module, with one way in which it is deployed. Its paths start as that of the search does.
#[derive(Serialize, JsonSchema)]
struct Stack {
    name: String,
    directory: String,
    var_files: Vec<String>,
    variables: BTreeMap<String, Value>,
    workspace: Option<String>,
}

pub fn find(_: &Arc<Server>, Search { directory }: Search) -> Answer<Stacks> {
    let stack = |stack: nigari_stacks::Stack| Stack {
        directory: stack.directory.to_string_lossy().into(),
        var_files: path_texts(&stack.var_files),
        variables: stack.variables.into_iter().map(|(name, value)| (name, value.into())).collect(),
        name: stack.name,
        workspace: stack.workspace,
    };
    on_a_thread(move || {
        let found = nigari_stacks::find_on_disk(&directory, None);
        Ok(Stacks {
            stacks: found.stacks.into_iter().map(stack).collect(),
            diagnostics: all(&found.diagnostics),
        })
    })
}
