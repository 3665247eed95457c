//! What a piece of work leaves in its [`Environment`](crate::Environment), noted apart so that it can go with
//! the result: a workspace keeps it, and a pass that waits drops it.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::{Look, Span};

#[derive(Clone, Default)]
pub struct Noted {
    pub looks: Vec<Look>,
    /// Which way each condition went, if that is recorded.
    pub decisions: FxHashSet<(Span, bool)>,
}

thread_local! {
    /// `Some` while [`Noted::during`] runs. A pass stays on its thread, and functions know nothing of passes.
    pub(crate) static NOTED: RefCell<Option<Noted>> = const { RefCell::new(None) };
}

impl Noted {
    /// The result of `work`, and what it did on this thread.
    pub fn during<T>(work: impl FnOnce() -> T) -> (T, Noted) {
        /// Also after a panic.
        struct Restore(Option<Noted>);

        impl Drop for Restore {
            fn drop(&mut self) {
                NOTED.set(self.0.take());
            }
        }

        let _outer = Restore(NOTED.replace(Some(Noted::default())));
        let result = work();
        (result, NOTED.take().unwrap_or_default())
    }

    /// The same for a result that is to be kept, if anything is being noted. Each who uses it [repeats](Noted::repeat) that.
    pub fn apart<T>(work: impl FnOnce() -> T) -> (T, Noted) {
        if NOTED.with_borrow(Option::is_some) { Noted::during(work) } else { (work(), Noted::default()) }
    }

    pub fn repeat(&self) {
        Noted::add(|noted| {
            noted.looks.extend_from_slice(&self.looks);
            noted.decisions.extend(&self.decisions);
        });
    }

    /// `None` if nothing is being noted.
    pub(crate) fn add(add: impl FnOnce(&mut Noted)) -> Option<()> {
        NOTED.with_borrow_mut(|noted| noted.as_mut().map(add))
    }
}
