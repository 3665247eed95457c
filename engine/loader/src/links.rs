//! A local module that is called through a link is where the link leads, as in OpenTofu. So `..` goes up from there.

use std::path::{Path, PathBuf};

use nigari_model::{Environment, clean_path};
use nigari_values::ArcStr;

use crate::directory::relative_name;

/// Both paths start at the root module. One that leads to no directory stays as it is, for its error.
pub(crate) fn without_links(environment: &Environment, directory: &ArcStr) -> ArcStr {
    let written = Path::new(directory.as_str());
    let moved = || {
        let (root, real) =
            (environment.real_path(Path::new(".")).ok()?, environment.real_path(written).ok()?);
        // The listing also has the link count among what was read.
        let is_elsewhere = real.is_absolute() && real != clean_path(&root.join(written));
        (is_elsewhere && written.is_relative() && environment.list(written).is_ok()).then_some(())?;
        let (steps_up, below) =
            root.ancestors().enumerate().find_map(|(up, it)| Some((up, real.strip_prefix(it).ok()?)))?;
        Some(PathBuf::from_iter(std::iter::repeat_n("..", steps_up)).join(below))
    };
    moved().map_or_else(|| directory.clone(), |path| relative_name(environment, &path))
}
