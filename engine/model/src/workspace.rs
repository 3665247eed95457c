//! The workspace: the one that the host names, or else the one that is selected in the data directory.

use std::io::ErrorKind::{NotADirectory, NotFound};

use nigari_values::{ArcStr, literal};

use crate::looks::{Way, digest};
use crate::{Environment, ReadError};

const DEFAULT: ArcStr = literal!("default");
const FILE: &str = "environment";

impl Environment {
    pub fn set_workspace(&mut self, name: &str) {
        self.workspace = Ok(name.into()).into();
    }

    /// The error is a sentence. It quotes nothing of the file, which may be a link to anything.
    pub fn workspace(&self) -> Result<ArcStr, String> {
        let name = || self.workspace.get_or_init(|| self.selected_workspace()).clone();
        Way::Workspace.look(&self.data_directory, name, digest)
    }

    fn selected_workspace(&self) -> Result<ArcStr, String> {
        let path = self.data_directory.join(FILE);
        let refusal = |reason: &str| {
            format!("The file {} {reason}. Name the workspace with --workspace.", path.display())
        };
        let bytes = match self.read(&path) {
            Ok(bytes) => bytes,
            Err(ReadError::Io(error)) if matches!(error.kind(), NotFound | NotADirectory) => {
                return Ok(DEFAULT);
            }
            Err(_) => return Err(refusal("cannot be read")),
        };
        let in_place = self.real_path(&self.data_directory).map(|directory| directory.join(FILE));
        if in_place.ok() != self.real_path(&path).ok() && !self.may_read(&path) {
            return Err(refusal("is a link that leads out of the repository"));
        }
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.~$&+=:@".contains(it);
        match String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim() {
            "" => Ok(DEFAULT),
            name if name.chars().all(is_plain) => Ok(name.into()),
            _ => Err(refusal("does not hold the name of a workspace")),
        }
    }
}
