//! A configuration that is loaded again in a workspace, whose nodes have answers from the time before.
//!
//! A pass reads answers, which the runtime follows, and [`Loaded`], which it does not. So all that a pass may read
//! there is compared here, and what differs names the nodes that read it.
//!
//! A node keeps its key for as long as its declaration and its instance last, but the numbers of declarations, of
//! modules and of instances shift. So only groups have frames, and they are described again after each edit.

mod addresses;
mod comparing;
mod likeness;
mod onlookers;
mod providers;
mod reach;
mod regrouping;
pub(crate) mod staying;

use nigari_model::{Edits, FileId, ModuleAddress, ProviderSource, Span};
use rustc_hash::{FxHashMap, FxHashSet};

#[cfg(doc)]
use crate::Loaded;

/// How a [`Loaded`] differs from the one before it.
#[derive(Default)]
pub struct Revision {
    /// The modules that were there before, by today's number of their tree.
    modules: FxHashMap<usize, Differences>,
    /// That number, by the earlier one and by the address.
    successors: FxHashMap<usize, usize>,
    by_address: FxHashMap<ModuleAddress, usize>,
    /// The texts in which a span may now mean something else.
    shifted: FxHashSet<FileId>,
    /// The providers of which the host may say something else.
    providers: FxHashSet<ProviderSource>,
    addresses: Option<addresses::Addresses>,
    has_other_modules: bool,
    /// Whether any text has changed, or what the loader has made of it. If not, only inputs and files may have.
    has_other_code: bool,
}

struct Differences {
    /// The module's own, with what the loader adds to them.
    edits: Edits,
    has_other_outputs: bool,
    has_other_clashes: bool,
}

impl Revision {
    /// Whether every node would read the same of the two, but for places and files.
    fn is_empty(&self) -> bool {
        !self.has_other_code
            && self.addresses.is_none()
            && self.modules.values().all(|it| it.edits.changed.is_empty())
    }

    /// Whether a declaration or a module has come or gone anywhere, or a syntax error that may hide one.
    fn has_other_names(&self) -> bool {
        self.has_other_modules || self.modules.values().any(|it| it.edits.kept.is_some())
    }

    pub(crate) fn has_other_provider(&self, source: &ProviderSource) -> bool {
        self.providers.contains(source)
    }

    /// Those of the module at an address with no keys, unless it has come or gone.
    pub(crate) fn edits_at(&self, module: &ModuleAddress) -> Option<&Edits> {
        Some(&self.modules[self.by_address.get(module)?].edits)
    }

    /// Notes a place that only problems show, so that those which show it are worked out again. Whether both or
    /// neither has one.
    fn compare_places(&mut self, old: Option<Span>, new: Option<Span>) -> bool {
        self.shifted.extend(old.filter(|_| old != new).map(|span| span.file));
        old.is_some() == new.is_some()
    }
}
