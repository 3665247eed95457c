//! What the editor's settings may choose. They can come from the repository, so none of them runs or fetches anything.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::transport::Outbox;

/// The key that they stand under.
pub const SECTION: &str = "nigari";

/// Paths start at the editor's folder.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// A name from `nigari stacks`, or any module's folder.
    pub stack: Option<String>,
    pub var_files: Vec<PathBuf>,
    pub mocks: Vec<PathBuf>,
}

impl Settings {
    /// Tells the user of any mistake. `None` leaves the settings as they were.
    pub fn read(section: &Json, outbox: &Outbox) -> Option<Settings> {
        let keys = section.as_object().into_iter().flat_map(|entries| entries.keys());
        for key in keys.filter(|key| !matches!(key.as_str(), "stack" | "varFiles" | "mocks")) {
            outbox.warn(&format!(
                "There is no setting `{key}`, only `stack`, `varFiles` and `mocks`. Providers and fetching are \
                 turned on by flags of `nigari lsp`."
            ));
        }
        // An empty table is an empty list to an editor that is set up in Lua, and both are read.
        let settings = Option::<Settings>::deserialize(section);
        let advice =
            "The settings were not taken: `stack` is a name, and `varFiles` and `mocks` are lists of paths.";
        let settings = settings.inspect_err(|_| outbox.warn(advice)).ok()??;
        Some(Settings { stack: settings.stack.filter(|name| !name.is_empty()), ..settings })
    }
}
