//! Where the command runs, and the spellings of OpenTofu's own command line.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use nigari_model::Code;

use super::failure::{Failure, about, because};

/// The flags that OpenTofu writes with one dash.
const ONE_DASH: [&str; 17] = [
    "-var",
    "-var-file",
    "-json",
    "-no-color",
    "-chdir",
    "-input",
    "-lock",
    "-parallelism",
    "-state",
    "-refresh",
    "-replace",
    "-destroy",
    "-detailed-exitcode",
    "-filter",
    "-test-directory",
    "-junit-xml",
    "-verbose",
];

/// Reads those as the long flags.
pub fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut are_flags_over = false;
    arguments.map(move |argument| {
        are_flags_over |= argument == "--";
        let flag = argument.as_encoded_bytes().split(|byte| *byte == b'=').next();
        match !are_flags_over && ONE_DASH.iter().any(|known| flag == Some(known.as_bytes())) {
            true => ["-".into(), argument].into_iter().collect(),
            false => argument,
        }
    })
}

#[derive(Clone)]
pub struct Directories {
    /// `path.cwd`, which `--chdir` does not change.
    pub original: PathBuf,
    /// Where relative paths start, by the name that the shell has for it.
    pub current: PathBuf,
}

impl Directories {
    /// Changes the process's directory.
    pub fn enter(start: Option<&Path>, chdir: Option<&Path>) -> Result<Directories, Failure> {
        let enter = |directory: Option<&Path>| {
            let change = |path| env::set_current_dir(path).map_err(about(Code::CannotChangeDirectory, path));
            directory.map(change).transpose()?;
            working_directory()
        };
        Ok(Directories { original: enter(start)?, current: enter(chdir)? })
    }

    /// Where the paths of a run in `directory` start. Any other directory than the current one is reached with
    /// no link on the way, so that a `..` in it means the same to `abspath` as to the system.
    pub fn base_of(&self, directory: &Path) -> PathBuf {
        let is_current = directory == Path::new(".");
        env::current_dir().ok().filter(|_| !is_current).unwrap_or_else(|| self.current.clone())
    }
}

/// `PWD` if it names the working directory, since it has the links by which the user came.
fn working_directory() -> Result<PathBuf, Failure> {
    let real = env::current_dir().map_err(because(Code::NoWorkingDirectory))?;
    let is_true = |named: &PathBuf| named.is_absolute() && named.canonicalize().is_ok_and(|it| it == real);
    let is_clean = |named: &PathBuf| named.iter().all(|step| step != "..");
    Ok(env::var_os("PWD").map(PathBuf::from).filter(is_true).filter(is_clean).unwrap_or(real))
}
