use nigari_model::ResourceAddress;

use crate::{Location, ResourceInstance};

/// Something that has just happened in an evaluation. The order of unrelated events may vary.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A resource instance has all that it requires, and is being resolved.
    Started(ResourceAddress),
    /// A resource instance has its result, or has failed.
    Finished(ResourceInstance),
    /// A cycle was found. These are its members.
    Cycle(Vec<String>),
}

/// How much an evaluation has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The resource instances that are known to exist. It grows as blocks are expanded.
    pub instances: usize,
    /// Those of them that have their result.
    pub finished: usize,
    /// The messages that its actors have handled.
    pub messages: usize,
    /// The times that a node has run its expressions.
    pub passes: usize,
}

pub fn progress([instances, finished, messages, passes]: [usize; 4]) -> Progress {
    Progress { instances, finished, messages, passes }
}

/// A request that has not been answered yet.
#[derive(Clone, Debug)]
pub struct Waiting {
    name: String,
    location: Option<Location>,
    waits_for: Vec<String>,
    waits_for_host: bool,
}

pub fn waiting(
    name: String,
    location: Option<Location>,
    waits_for: Vec<String>,
    waits_for_host: bool,
) -> Waiting {
    Waiting { name, location, waits_for, waits_for_host }
}

impl Waiting {
    /// The address of the node that was asked.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where that node is declared.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// The addresses of the nodes that it waits for.
    pub fn waits_for(&self) -> impl ExactSizeIterator<Item = &str> {
        self.waits_for.iter().map(String::as_str)
    }

    /// Whether it waits for a call to the host.
    pub fn waits_for_host(&self) -> bool {
        self.waits_for_host
    }
}
