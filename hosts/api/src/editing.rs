//! What the language server needs beyond the public API. `nigari` does not export it.

use std::path::PathBuf;
use std::sync::Arc;

pub use nigari_model::HiddenKeys;

use crate::workspace::Overlay;
use crate::{Files, Options};

/// [Hides by name](Options::hide_by_name), and notes in `keys` the instance keys that come from what is hidden.
pub fn hiding(options: Options, keys: &HiddenKeys) -> Options {
    let mut options = options.hide_by_name(true);
    options.hidden_keys = keys.clone();
    options
}

/// Files in memory, by their clean paths, over others.
pub fn overlaid(
    below: Arc<dyn Files>,
    files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>,
) -> Arc<dyn Files> {
    let written = files.into_iter().map(|(path, content)| (path, Some(Arc::new(content)))).collect();
    Arc::new(Overlay { written, below })
}
