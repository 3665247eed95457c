//! Functions that read files, always through the environment.

pub(crate) mod digests;
mod fileset;
mod glob;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use nigari_model::{Code, Environment, FileKind, Problem, ReadError, clean_path};

use crate::encoding::base64_value;
use crate::paths::expanded;
use crate::prelude::*;

const PATH: &[Parameter] = &[string("path").marked()];

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("file", PATH, |call| with_contents(call, |bytes| text_of(call, bytes).map(Value::string))),
    Function::text("filebase64", PATH, |call| with_contents(call, |bytes| base64_value(call, bytes))),
    Function::new("fileexists", PATH, Returns::Fixed(Ty::Bool), fileexists).not_null(),
    Function::new(
        "fileset",
        &[string("path").marked(), string("pattern").marked()],
        Returns::Fixed(Ty::Set(&Ty::String)),
        fileset::fileset,
    )
    .not_null(),
];

/// The path that the first argument names. `None` if it is in a home directory that is not known, or if
/// `is_allowed` refuses it.
fn reachable(call: &Call, is_allowed: fn(&Environment, &Path) -> bool) -> Result<Option<PathBuf>, CallError> {
    match expanded(call)?.map(|path| clean_path(&path)) {
        Some(path) if !is_allowed(call.environment, &path) => {
            call.evaluator.borrow_mut().withhold(out_of_reach());
            Ok(None)
        }
        path => Ok(path),
    }
}

/// It does not quote the path, which may be sensitive.
fn out_of_reach() -> Problem {
    let detail = "This path leads out of the repository's work tree and the installed modules, so it was not \
                  read. If you trust this configuration, allow it with `--confine /` or `--confine DIR`, or \
                  with `Options::files` in the library.";
    Problem::warning(Code::FileOutsideRepository, detail)
}

/// The bytes of the file that the first argument names, unless they cannot be known.
pub(crate) fn contents(call: &Call) -> Result<Option<Vec<u8>>, CallError> {
    let Some(path) = reachable(call, Environment::may_read)? else { return Ok(None) };
    call.environment.read(&path).map(Some).map_err(|error| match error {
        ReadError::TooLarge(problem) => CallError::limit(problem),
        ReadError::Io(error) if error.kind() == ErrorKind::NotFound => {
            call.invalid(0, "must name a file that exists before anything is applied")
        }
        ReadError::Io(error) => {
            CallError::argument(0, "names no file that can be read").detail(format!("{path:?}: {error}"))
        }
    })
}

/// A string made from the file that the first argument names, with that argument's marks.
pub(crate) fn with_contents(call: &Call, make: impl FnOnce(&[u8]) -> Outcome) -> Outcome {
    let value = contents(call)?.map_or_else(|| Ok(Value::unknown(Type::String)), |bytes| make(&bytes))?;
    Ok(value.marked(call[0].marks()))
}

pub(crate) fn text_of<'a>(call: &Call, bytes: &'a [u8]) -> Result<&'a str, CallError> {
    str::from_utf8(bytes)
        .map_err(|_| call.invalid(0, "must name a file of UTF-8 text (filebase64 reads any bytes)"))
}

fn fileexists(call: &Call) -> Outcome {
    let exists = match reachable(call, Environment::may_look_at)?.map(|path| call.environment.kind(&path)) {
        None => Value::unknown(Type::Bool),
        Some(Ok(FileKind::File)) => Value::bool(true),
        Some(Ok(_)) => return Err(call.invalid(0, "must not name a directory, a device or a pipe")),
        Some(Err(error)) if error.kind() == ErrorKind::NotFound => Value::bool(false),
        Some(Err(error)) => return Err(CallError::argument(0, "cannot be looked up").detail(error)),
    };
    Ok(exists.marked(call[0].marks()))
}
