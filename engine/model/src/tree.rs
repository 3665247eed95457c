//! A loaded configuration: compiled modules, bound to their callers.

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_values::ArcStr;

use crate::{Code, Given, InstanceKey, Module, Owner, Problem, ProviderSource, Reference, Sources};

pub struct Configuration {
    /// `None` if the evaluation cannot begin: the root module could not be read, say, or the tree is too large.
    pub root: Option<Arc<ModuleTree>>,
    /// Parallel to the root module's variables.
    pub inputs: Vec<Given>,
    /// The values of the names that it does not declare, where those are allowed.
    pub undeclared: Vec<(ArcStr, nigari_values::Value)>,
    /// The providers that are used with no `provider` block, and so get an empty configuration. The first are
    /// the [`supplied_providers`](crate::Environment::supplied_providers) that have none, in their order.
    pub implied_providers: Vec<ProviderSource>,
    pub sources: Sources,
    pub problems: Vec<Problem>,
}

/// A module as one path of calls reaches it. All instances on that path share it.
pub struct ModuleTree {
    /// Counts up from 0 in each configuration.
    pub id: usize,
    pub module: Arc<dyn Module>,
    /// `path.module`.
    pub directory: ArcStr,
    /// Parallel to the outline's calls.
    pub calls: Vec<BoundCall>,
    /// Parallel to the outline's resources.
    pub routes: Vec<ProviderRoute>,
    pub clashes: Vec<Clash>,
    /// Parallel to the outline's moves. Those of all modules are made in the order of these numbers.
    pub move_ranks: Vec<u32>,
    /// The `source` and `version` of calls as they were evaluated. One that another caller settled may be absent.
    pub evaluated_sources: BTreeMap<u32, (ArcStr, Option<ArcStr>)>,
    /// The outputs that its caller is warned of, each with its author's notice.
    pub deprecated_outputs: Vec<(ArcStr, ArcStr)>,
}

impl ModuleTree {
    /// The warning for reading one `output` of it, or all, in a declaration that has these `references`.
    /// One that names the output has had its warning from the loader.
    pub fn deprecation(&self, output: Option<&ArcStr>, references: &[Reference]) -> Option<Problem> {
        let is_named =
            |name| references.iter().any(|it| !it.is_depends_on && it.output.as_ref() == Some(name));
        let mut read = self.deprecated_outputs.iter().filter(|(name, _)| output.is_none_or(|it| it == name));
        read.find(|(name, _)| !is_named(name)).map(|(name, notice)| deprecated_output(name, notice))
    }
}

pub fn deprecated_output(name: &str, notice: &str) -> Problem {
    Problem::warning(Code::DeprecatedOutput, format!("The output {name:?} is deprecated: {notice}"))
}

/// A mistake in a `moved` block, which is one only where a certain instance is in the configuration.
pub struct Clash {
    /// The calls that lead to that instance from this module, and its own block. An unknown key at the end
    /// means that the block's being declared is enough.
    pub path: Vec<(Owner, InstanceKey)>,
    pub problem: Problem,
}

pub enum BoundCall {
    Loaded {
        child: Arc<ModuleTree>,
        /// For each of the child's variables, the position of the argument that sets it.
        arguments: Vec<Option<u32>>,
    },
    /// Why is already reported: as an error, or in a partial evaluation as a warning.
    Missing { is_error: bool },
}

/// The provider configuration that a resource uses. Distances count module calls towards the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProviderRoute {
    pub source: ProviderSource,
    pub target: RouteTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteTarget {
    /// A position in [`Configuration::implied_providers`].
    Implied(u32),
    /// A `provider` block, `distance` calls up.
    Block { distance: u32, provider: u32, key: KeyChoice },
    /// There is none, which is already reported.
    Broken,
}

/// Who chooses among a provider block's instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyChoice {
    /// The block has no `for_each`.
    None,
    Resource,
    /// This entry of `providers`, in the call that leads out of the block's own module.
    Call {
        entry: u32,
    },
}
