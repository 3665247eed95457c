//! What a piece of work has learnt of the files, so that a later evaluation can tell whether that still holds.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Environment;
use crate::noted::{NOTED, Noted};

/// One question to the files, with a digest of its answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Look(Arc<(Way, PathBuf, u64)>);

/// Which of the environment's methods was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    Kind,
    Read,
    List,
    RealPath,
    MayLookAt,
    MayRead,
    Workspace,
}

impl Look {
    /// Takes the look again, and tells whether the answer is the same.
    pub fn holds_in(&self, environment: &Environment) -> bool {
        let (way, path, _) = &*self.0;
        let ((), noted) = Noted::during(|| match way {
            Way::Kind => _ = environment.kind(path),
            Way::Read => _ = environment.read(path),
            Way::List => _ = environment.list(path),
            Way::RealPath => _ = environment.real_path(path),
            Way::MayLookAt => _ = environment.may_look_at(path),
            Way::MayRead => _ = environment.may_read(path),
            Way::Workspace => _ = environment.workspace(),
        });
        noted.looks.first() == Some(self)
    }
}

impl Way {
    /// Gives what `ask` does, and notes it as one look, whatever others it takes on the way.
    pub(crate) fn look<T>(self, path: &Path, ask: impl FnOnce() -> T, digest: impl FnOnce(&T) -> u64) -> T {
        let Some(mut noted) = NOTED.take() else { return ask() };
        let answer = ask();
        noted.looks.push(Look(Arc::new((self, path.into(), digest(&answer)))));
        NOTED.set(Some(noted));
        answer
    }
}

pub(crate) fn digest(answer: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(answer)
}

/// An error counts by its words, since a diagnostic may quote them.
pub(crate) fn digest_of_io(answer: &io::Result<impl Hash>) -> u64 {
    digest(&answer.as_ref().map_err(ToString::to_string))
}
