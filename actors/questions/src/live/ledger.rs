//! What is kept up to date about all the effects in a memo.

use nigari_host::ResourceInstance;
use nigari_model::ResourceAddress;
use nigari_nodes::{Effects, Finding};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Ledger {
    /// How many nodes the blocks have been expanded to.
    pub(super) nodes: usize,
    /// The instances that have come, or gone, since the host was last told. `None` if it has yet to be told of all.
    pub(super) news: Option<FxHashMap<ResourceAddress, Option<ResourceInstance>>>,
}

impl Ledger {
    pub(crate) fn enter(&mut self, effects: &Effects) {
        match (&effects.finding, &mut self.news) {
            (Some(Finding::Expansion { nodes, .. }), _) => self.nodes += nodes,
            (Some(Finding::Instance { instance, .. }), Some(news)) => {
                news.insert(instance.address().clone(), Some(instance.clone()));
            }
            _ => {}
        }
    }

    pub(crate) fn retire(&mut self, effects: &Effects) {
        match (&effects.finding, &mut self.news) {
            (Some(Finding::Expansion { nodes, .. }), _) => self.nodes -= nodes,
            (Some(Finding::Instance { instance, .. }), Some(news)) => {
                _ = news.insert(instance.address().clone(), None)
            }
            _ => {}
        }
    }
}
