//! The parts of a plan that tell what is written, rather than what it comes to.

mod expressions;
mod modules;
mod providers;
mod relevant;
mod variables;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use nigari_model::description::Description;
use nigari_model::{BoundCall, Given, ModuleAddress, ModuleTree, Owner, Schema};
use rustc_hash::FxHashMap;

/// What a plan keeps of its configuration. It is all shared with the evaluation, so keeping it costs nothing.
#[derive(Clone)]
pub struct Configuration {
    pub root: Arc<ModuleTree>,
    /// Parallel to the root module's variables.
    pub inputs: Vec<Given>,
    /// By the number of the module.
    pub schemas: BTreeMap<usize, Schemas>,
    /// Every instance of a module but the root, with the number of its module.
    pub instances: Vec<(ModuleAddress, usize)>,
    /// The outputs that are no change, each by its module instance and its position.
    pub null_outputs: Vec<(ModuleAddress, u32)>,
}

/// Parallel to a module's resources and provider configurations.
#[derive(Clone, Default)]
pub struct Schemas {
    pub resources: Vec<Option<Arc<Schema>>>,
    pub providers: Vec<Option<Arc<Schema>>>,
}

impl Schemas {
    fn identity(&self) -> Vec<Option<*const Schema>> {
        self.resources.iter().chain(&self.providers).map(|it| it.as_ref().map(Arc::as_ptr)).collect()
    }
}

/// A module as one path of calls reaches it, with the descriptions that one document has needed so far.
pub(crate) struct Module<'a> {
    pub tree: &'a ModuleTree,
    pub calls: Vec<&'a str>,
    /// The number of its caller, and the call there.
    caller: Option<(usize, u32)>,
    schemas: Option<&'a Schemas>,
    /// Those of its resources, calls, outputs, providers and locals. Calls with the same code and schemas share them.
    descriptions: Arc<[OnceLock<Descriptions>; 5]>,
}

type Descriptions = Box<[OnceLock<Box<Description>>]>;

/// By their numbers, so a caller comes before what it calls.
pub(crate) type Modules<'a> = BTreeMap<usize, Module<'a>>;

impl Configuration {
    pub(crate) fn modules(&self) -> Modules<'_> {
        let (mut modules, mut unvisited) = (Modules::new(), vec![(&*self.root, Vec::new(), None)]);
        let mut shared = FxHashMap::<_, Arc<_>>::default();
        while let Some((tree, calls, caller)) = unvisited.pop() {
            for ((at, call), bound) in (0..).zip(&tree.module.outline().calls).zip(&tree.calls) {
                if let BoundCall::Loaded { child, .. } = bound {
                    unvisited.push((child, [&calls[..], &[&*call.name]].concat(), Some((tree.id, at))));
                }
            }
            let schemas = self.schemas.get(&tree.id);
            let identity = (Arc::as_ptr(&tree.module).addr(), schemas.map(Schemas::identity));
            let descriptions = Arc::clone(shared.entry(identity).or_default());
            modules.insert(tree.id, Module { tree, calls, caller, schemas, descriptions });
        }
        modules
    }
}

impl Module<'_> {
    fn schema(&self, owner: Owner) -> Option<&Schema> {
        match owner {
            Owner::Resource(at) => self.schemas?.resources.get(at as usize)?.as_deref(),
            Owner::Provider(at) => self.schemas?.providers.get(at as usize)?.as_deref(),
            _ => None,
        }
    }

    fn described(&self, owner: Owner) -> &Description {
        static NOTHING: std::sync::LazyLock<Description> = std::sync::LazyLock::new(Description::default);
        let outline = self.tree.module.outline();
        let (kind, count, at) = match owner {
            Owner::Resource(at) => (0, outline.resources.len(), at),
            Owner::Call(at) => (1, outline.calls.len(), at),
            Owner::Output(at) => (2, outline.outputs.len(), at),
            Owner::Provider(at) => (3, outline.providers.len(), at),
            Owner::Local(at) => (4, outline.locals.len(), at),
            _ => return &NOTHING,
        };
        let all = self.descriptions[kind].get_or_init(|| (0..count).map(|_| OnceLock::new()).collect());
        all[at as usize].get_or_init(|| Box::new(self.tree.module.describe(owner, self.schema(owner))))
    }

    /// With no keys; empty for the root.
    fn address(&self) -> String {
        self.calls.iter().map(|call| format!("module.{call}")).collect::<Vec<_>>().join(".")
    }
}
