//! A configuration that is loaded again in a workspace, whose nodes have answers from the time before.
//!
//! A pass reads answers, which the runtime follows, and [`Loaded`], which it does not. So all that a pass may read
//! there is compared here, and what differs names the nodes that read it.

mod addresses;
mod comparing;
mod likeness;
mod reach;
mod views;

use std::collections::BTreeSet;

use nigari_model::{FileId, Owner};
use rustc_hash::{FxHashMap, FxHashSet};

#[cfg(doc)]
use crate::Loaded;

/// How a [`Loaded`] differs from the one before it.
#[derive(Default)]
pub struct Revision {
    /// By the number of their tree, and only those with a difference.
    modules: FxHashMap<usize, Differences>,
    /// The texts in which a span may now mean something else.
    shifted: FxHashSet<FileId>,
    addresses: Option<addresses::Addresses>,
}

#[derive(Default)]
struct Differences {
    /// The declarations that may evaluate otherwise.
    changed: BTreeSet<Owner>,
    has_other_checks: bool,
    /// Its numbers mean other declarations, or those of a module above it do. So none of its nodes is kept.
    is_renumbered: bool,
}

impl Revision {
    pub fn is_empty(&self) -> bool {
        self.modules.is_empty() && self.addresses.is_none()
    }

    /// Whether what is checked once for a module has to be checked again.
    pub(crate) fn has_other_checks(&self, module: usize) -> bool {
        self.modules.get(&module).is_some_and(|it| it.has_other_checks || it.is_renumbered)
    }

    fn is_renumbered(&self, module: usize) -> bool {
        self.modules.get(&module).is_some_and(|it| it.is_renumbered)
    }

    fn changed(&self, module: usize) -> impl Iterator<Item = Owner> {
        self.modules.get(&module).into_iter().flat_map(|it| &it.changed).copied()
    }
}
