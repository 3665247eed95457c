//! For runs that check only a few nodes, and may yet be asked about the others.

use super::{Key, Records};
use crate::Program;

impl<P: Program> Records<P> {
    /// Leaves out of [`all`](Records::all) and [`has`](Records::has) what the checks do not need. It stays until the
    /// next run, since the actors of this one remember answers that name its offspring.
    pub(crate) fn set_aside(&mut self) {
        let needed = self.needed();
        self.aside = Some(self.records.keys().filter(|key| !needed.contains_key(*key)).collect());
    }

    pub(super) fn is_aside(&self, key: Key) -> bool {
        self.aside.as_ref().is_some_and(|aside| aside.contains(&key))
    }

    pub(super) fn sweep_aside(&mut self) {
        if self.aside.take().is_some() {
            self.needs_sweep = true;
            self.settle(false);
        }
    }
}
