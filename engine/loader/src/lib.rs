//! Loads the tree of modules and the values of root variables.
//!
//! `inputs` gives the root variables their values. `expansion` then follows the module calls, with
//! `static_values` to evaluate their sources and `packages` to find the directories. The finished tree is
//! checked by `routes`, `provider_instances`, `constants`, `moves`, `deprecation` and `block_cycles`.

mod arguments;
mod block_cycles;
mod cache;
mod constants;
mod deprecation;
mod directory;
mod expansion;
mod inputs;
mod links;
mod moves;
mod packages;
mod paths;
mod provider_instances;
mod report;
mod routes;
mod static_values;
mod text;
mod tree;
mod variable_file;

use std::path::PathBuf;
use std::sync::Arc;

use nigari_model::{BlockGraph, Code, Configuration, Environment, Given, Limit, Module, Phase, Problem};
use nigari_values::{ArcStr, Value};

pub use cache::ModuleCache;
pub use nigari_config::Workers;

use directory::Directory;
use expansion::TooLarge;
use report::Report;

/// A source of values for root variables. A later one wins.
#[derive(Clone)]
pub enum Input {
    Value {
        name: String,
        value: Value,
    },
    /// As from `-var`.
    Text {
        name: String,
        text: String,
    },
    /// As from `TF_VAR_`, without that prefix. Every other source wins over it, and its name need not be declared.
    Environment {
        name: String,
        text: String,
    },
    /// Relative to the root module, or absolute.
    File(PathBuf),
}

/// A call whose source is not local.
#[derive(Clone, Copy, Debug)]
pub struct SourceRequest<'a> {
    /// The package's address in normal form. A `//subdirectory` is left out, and looked for in the answer.
    pub source: &'a str,
    /// The constraint, as written.
    pub version: Option<&'a str>,
    /// The names of the calls from the root down to this one.
    pub call: &'a [ArcStr],
    /// Whether `tofu init` has installed a copy that fits.
    pub is_installed: bool,
}

/// A package that the host supplies.
pub struct Package {
    pub top: PathBuf,
    /// What the source stands for: the top, or a directory below it.
    pub directory: PathBuf,
}

/// `Ok(None)` falls back to what `tofu init` installed.
pub type SourceAnswer = Result<Option<Package>, String>;

/// Both callbacks are called one at a time, on the thread that loads.
pub struct Loader<'a> {
    pub environment: &'a Arc<Environment>,
    pub cache: &'a ModuleCache,
    pub workers: &'a Workers,
    pub inputs: &'a [Input],
    /// The host's answers, in order, for the remote sources of one wave of calls. One that it omits is `Ok(None)`.
    pub find_sources: &'a (dyn Fn(&[SourceRequest<'_>]) -> Vec<SourceAnswer> + Sync),
    /// Modules in another language, by `path.module`; asked before the files are.
    pub foreign: &'a (dyn Fn(&str) -> Option<Arc<dyn Module>> + Sync),
}

impl Loader<'_> {
    /// Parses and evaluates on the calling thread too, whose stack must hold the deepest nesting allowed.
    pub fn load(&self) -> Configuration {
        let environment = self.environment;
        let mut report = Report::default();
        let Some(root) = Directory::load_root(self, &mut report) else { return rootless(report) };
        let (mut inputs, undeclared) = inputs::resolve(self, &root, &mut report);
        let tree = match expansion::expand(self, root, &inputs, &mut report) {
            Ok(tree) => tree,
            Err(TooLarge) => {
                let mut report = Report::default();
                report.add(environment.limits.exceeded(Limit::Nodes, "The tree of module calls"));
                return rootless(report);
            }
        };
        if environment.phase == Phase::Validate {
            inputs.fill(Given::Anything);
        }
        let routes = routes::resolve(&tree, environment, &mut report);
        provider_instances::check(&tree, &mut report);
        constants::check(&tree, environment.strict, &mut report);
        let moves = moves::check(&tree, &mut report);
        deprecation::check_outputs(&tree, &mut report);
        let root = tree.finish(routes.by_node, moves);
        if let Some(root) = root.as_ref().filter(|_| environment.strict) {
            report.extend(tree.nodes.iter().flat_map(|node| node.outline().extensions.iter().cloned()));
            block_cycles::check(&tree, BlockGraph::new(root), &mut report);
        }
        // Nothing may be applied of a run that would stop half way for want of the time.
        let lacks_clock = environment.phase == Phase::Apply && environment.clock.is_none();
        let clock_read = tree.nodes.iter().find_map(|node| node.outline().clock_read).filter(|_| lacks_clock);
        let detail = "This call may need the time, and apply was given none. Set `Options::clock`.";
        report.extend(clock_read.map(|span| Problem::error(Code::NoClock, detail).at(span)));
        let root = root.filter(|_| clock_read.is_none());
        let Report { sources, problems, .. } = report;
        Configuration { root, inputs, undeclared, implied_providers: routes.implied, sources, problems }
    }
}

fn rootless(Report { sources, problems, .. }: Report) -> Configuration {
    Configuration {
        root: None,
        inputs: Vec::new(),
        undeclared: Vec::new(),
        implied_providers: Vec::new(),
        sources,
        problems,
    }
}
