//! What a node gives besides its answer.

use std::sync::Arc;

use nigari_host::internal::{ProviderRecord, Schemas};
use nigari_host::{Change, ResourceInstance};
use nigari_model::{CheckStatus, Look, ModuleAddress, Problem, Span};
use nigari_runtime::Nodes;
use nigari_values::Value;
use smallvec::SmallVec;

use crate::{Answer, Family};

/// Plain data that goes back with the answer. A pass that waits gives none, so no node has to guard them.
#[derive(Clone, Default)]
pub struct Effects {
    pub problems: Vec<Problem>,
    /// How each of its check rules ended.
    pub checks: Vec<(CheckStatus, Option<String>)>,
    pub finding: Option<Finding>,
    /// Nodes that a whole plan needs, though nothing may read them.
    pub to_check: SmallVec<[Nodes; 1]>,
    /// What its pass has learnt of the files. Only a workspace needs that.
    pub looks: Box<[Look]>,
    /// The way that each condition went, if that is recorded.
    pub decisions: Box<[(Span, bool)]>,
}

impl Effects {
    /// Every problem that it has, or that its answer has for its readers.
    pub fn all_problems<'a>(&'a self, answer: &'a Answer) -> impl Iterator<Item = &'a Problem> {
        let shared = if let Answer::Shared(shared) = answer { &shared.problems[..] } else { &[] };
        let oversized =
            if let Some(Finding::Oversized(problem)) = &self.finding { Some(&**problem) } else { None };
        self.problems.iter().chain(shared).chain(oversized)
    }
}

/// The one thing that an answer adds to the result.
#[derive(Clone)]
pub enum Finding {
    /// Its start is still to be announced if the host was not called for it.
    Instance {
        instance: ResourceInstance,
        is_start_unannounced: bool,
    },
    /// What becomes of an object that no instance has.
    Leftover(Change),
    Provider(Arc<ProviderRecord>),
    /// The node is an output of the root module.
    Output(Value),
    /// It is an output of another module instance, and null, and so no change.
    NullOutput,
    /// A block has been expanded to this many nodes, so many of which are resource instances.
    Expansion {
        nodes: usize,
        instances: usize,
        /// Its instances, if they are of a module.
        modules: Option<Arc<Family>>,
    },
    /// Those of the blocks in the module at this address.
    Schemas(ModuleAddress, Box<Schemas>),
    /// A block passes the node limit on its own.
    Oversized(Box<Problem>),
    /// In one side of a diff, what is compared besides instances.
    Items(Vec<nigari_changes::diff::Item>),
    /// Hands the host the answer to its question.
    Reply(Arc<dyn Fn() + Send + Sync>),
}
