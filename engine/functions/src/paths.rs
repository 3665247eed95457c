//! Paths as text. Nothing here looks at a file.

use std::path::{Path, PathBuf, is_separator};

use nigari_model::clean_path;

use crate::prelude::*;

const PATH: &[Parameter] = &[string("path")];

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("abspath", PATH, abspath).that(Use::Builds),
    Function::text("basename", PATH, basename).that(Use::Builds),
    Function::text("dirname", PATH, dirname).that(Use::Builds),
    Function::text("pathexpand", PATH, |call| Ok(path_value(expanded(call)?))).that(Use::Builds),
];

fn path_value(path: Option<PathBuf>) -> Value {
    path.map_or_else(|| Value::unknown(Type::String), |path| Value::string(&*path.to_string_lossy()))
}

/// The first argument with a leading `~` replaced. `None` if that needs a home directory that is not known.
pub(crate) fn expanded(call: &Call) -> Result<Option<PathBuf>, CallError> {
    let Some(rest) = call.string(0).strip_prefix('~') else {
        return Ok(Some(call.string(0).as_str().into()));
    };
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return Err(CallError::argument(0, "can start with `~` only for the current user's home directory"));
    }
    let home = call.environment.home_directory.as_ref();
    Ok(home.map(|home| clean_path(&home.join(rest.trim_start_matches(is_separator)))))
}

fn abspath(call: &Call) -> Outcome {
    let path = call.environment.root.join(call.string(0).as_str());
    Ok(path_value(path.is_absolute().then(|| clean_path(&path))))
}

fn basename(call: &Call) -> Outcome {
    let path = call.string(0);
    let name = path.rsplit(is_separator).find(|name| !name.is_empty());
    Ok(Value::string(name.unwrap_or(if path.is_empty() { "." } else { "/" })))
}

fn dirname(call: &Call) -> Outcome {
    let directory = call.string(0).trim_end_matches(|last| !is_separator(last));
    Ok(path_value(Some(clean_path(Path::new(directory)))))
}
