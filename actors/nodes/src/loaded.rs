//! A loaded configuration, with what is worked out once for all the instances of each module.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use nigari_changes::{Baseline, Basis, Reads, child_named};
use nigari_host::internal::{Placer, ProviderRecord, provider};
use nigari_host::{Overrides, Provider};
use nigari_model::outline::ProviderName;
use nigari_model::{
    BoundCall, Code, Configuration, Endpoint, Environment, Given, InstanceKey, ModuleAddress, ModuleTree,
    Owner, Phase, Places, Problem, ProviderSource, ResourceAddress, Sources, Span,
};
use nigari_runtime::Nodes;
use nigari_values::{ArcStr, Provenance, Value};
use rustc_hash::FxHashMap;

use crate::name::{declarations, local_name};
use crate::{Frame, Group, Origin};

/// All that is fixed before the first node runs. Every pass can read it, and none changes it.
pub struct Loaded {
    pub environment: Arc<Environment>,
    pub hosts: Hosts,
    /// In the order in which they are asked.
    pub overrides: Vec<Arc<dyn Overrides>>,
    pub root: Arc<Frame>,
    pub inputs: Vec<Given>,
    pub undeclared: Vec<(ArcStr, Value)>,
    pub sources: Arc<Sources>,
    pub problems: Vec<Problem>,
    /// By the number of their tree.
    pub modules: BTreeMap<usize, StaticModule>,
    /// The empty configurations of the providers that have no block, before any schema shapes them.
    pub implied: Vec<Arc<ProviderRecord>>,
    /// False if loading found an error or missed a module: what is left may not be what the author meant.
    pub is_whole: bool,
    /// Whether loading found an error, other than one that matters only to its readers.
    pub has_errors: bool,
    /// Whether its nodes may have answers from before an edit.
    pub is_revised: bool,
    /// The state that is planned against.
    pub baseline: Option<Baseline>,
    /// Against a state, the `import` blocks for each `resource` block.
    pub(crate) imports: FxHashMap<ResourceAddress, Vec<u32>>,
    /// Made when a host is first asked to read something.
    pub(crate) reads: OnceLock<Reads>,
    providers: FxHashMap<ProviderSource, KnownProvider>,
}

/// Which of the host's traits there are to call.
#[derive(Clone, Copy)]
pub struct Hosts {
    pub has_glue: bool,
    pub has_providers: bool,
}

impl Hosts {
    pub(crate) fn has_any(self) -> bool {
        self.has_glue || self.has_providers
    }

    /// Whether the host is asked for this provider's schemas.
    pub fn knows(self, provider: &Provider) -> bool {
        self.has_providers && !provider.is_built_in()
    }
}

/// A module as one path of calls reaches it.
pub struct StaticModule {
    pub tree: Arc<ModuleTree>,
    /// With no keys.
    pub address: ModuleAddress,
    names: OnceLock<BTreeMap<String, Owner>>,
}

impl StaticModule {
    /// Each declaration, under what it is called inside the module.
    pub fn names(&self) -> &BTreeMap<String, Owner> {
        let outline = self.tree.module.outline();
        self.names
            .get_or_init(|| declarations(outline).map(|owner| (local_name(outline, owner), owner)).collect())
    }
}

#[derive(Default)]
struct Mentions {
    versions: Vec<String>,
    required_at: Option<Span>,
    configured_at: Option<Span>,
    used_at: Option<Span>,
}

struct KnownProvider {
    provider: Provider,
    mentions: Mentions,
}

impl Loaded {
    /// Its root module has no nodes yet.
    pub fn new(
        tree: Arc<ModuleTree>,
        configuration: Configuration,
        environment: Arc<Environment>,
        hosts: Hosts,
        overrides: Vec<Arc<dyn Overrides>>,
    ) -> Loaded {
        let (mut modules, mut mentions, mut missing_at) = (BTreeMap::new(), FxHashMap::default(), None);
        let mut unvisited = vec![(tree.clone(), ModuleAddress::root())];
        while let Some((tree, address)) = unvisited.pop() {
            note_providers(&tree, &mut mentions);
            for (call, bound) in tree.module.outline().calls.iter().zip(&tree.calls).rev() {
                match bound {
                    BoundCall::Loaded { child, .. } => {
                        unvisited.push((child.clone(), address.child(&call.name, InstanceKey::None)))
                    }
                    BoundCall::Missing { .. } => missing_at = Some(call.span),
                }
            }
            modules.insert(tree.id, StaticModule { tree, address, names: OnceLock::new() });
        }
        let mut problems = configuration.problems;
        let has_errors = problems.iter().any(Problem::is_error);
        if let (Some(span), Phase::Apply, false) = (missing_at, environment.phase, has_errors) {
            let detail = "This module is not loaded, and only a whole configuration can be applied.";
            problems.push(Problem::error(Code::IncompleteConfiguration, detail).at(span));
        }
        let known = |(source, mentions): (ProviderSource, Mentions)| {
            (
                source.clone(),
                KnownProvider { provider: provider(source, mentions.versions.clone()), mentions },
            )
        };
        let mut loaded = Loaded {
            environment,
            hosts,
            overrides,
            root: Arc::new(Frame::new(tree, ModuleAddress::root(), Origin::Root, Nodes::default())),
            inputs: configuration.inputs,
            undeclared: configuration.undeclared,
            sources: Arc::new(configuration.sources),
            has_errors: problems.iter().any(|it| it.is_error() && !it.matters_if_read),
            is_revised: false,
            baseline: None,
            imports: FxHashMap::default(),
            problems,
            modules,
            implied: Vec::new(),
            is_whole: !has_errors && missing_at.is_none(),
            reads: OnceLock::new(),
            providers: mentions.into_iter().map(known).collect(),
        };
        let implied = &configuration.implied_providers;
        let supplied =
            Vec::from_iter(loaded.root.outline().unconfigured(&loaded.environment.supplied_providers));
        let record = |(at, source)| {
            let record = loaded.implied_record(source, &implied[supplied.len()..], &supplied);
            Arc::new(match supplied[..].get::<usize>(at) {
                Some(name) => ProviderRecord { address: format!("provider.{name}"), ..record },
                None => record,
            })
        };
        loaded.implied = implied.iter().enumerate().map(record).collect();
        loaded
    }

    pub fn against(mut self, basis: Option<Basis>) -> Loaded {
        let Some(basis) = basis else { return self };
        let (baseline, warnings) = Baseline::new(basis, &self.root.tree);
        self.problems.extend(warnings);
        self.baseline = Some(baseline);
        for (import, at) in self.root.outline().imports.iter().zip(0..) {
            if let Some(Endpoint::Resource(resource)) = &import.resource {
                self.imports.entry(resource.clone()).or_default().push(at);
            }
        }
        self
    }

    /// The empty configuration of any provider, even one that only the state names.
    pub(crate) fn implied_for(&self, source: &ProviderSource) -> Arc<ProviderRecord> {
        let provider = self.provider(source);
        self.implied.iter().find(|record| record.provider == provider).cloned().unwrap_or_else(|| {
            Arc::new(ProviderRecord {
                address: format!("provider[\"{source}\"]"),
                ..self.implied_record(source, &[], &[])
            })
        })
    }

    /// The module that the calls of an address lead to, whatever their keys are.
    pub fn module_at(&self, address: &ModuleAddress) -> Option<&ModuleTree> {
        module_at(&self.root.tree, address)
    }

    /// Gives the root module its nodes, as [`Frame::shape`] counts them.
    pub fn root_group(&mut self, nodes: Nodes) -> Group {
        Arc::get_mut(&mut self.root).into_iter().for_each(|root| root.set_nodes(nodes));
        Group::Modules([self.root.clone()].into())
    }

    fn implied_record(
        &self,
        source: &ProviderSource,
        all: &[ProviderSource],
        supplied: &[&ProviderName],
    ) -> ProviderRecord {
        let name = source.type_name();
        let is_taken = all.iter().any(|other| other != source && other.type_name() == name)
            || (self.root.outline().providers.iter().map(|it| &it.name).chain(supplied.iter().copied()))
                .any(|it| it.local_name == name && it.alias.is_none());
        ProviderRecord {
            address: if is_taken { format!("provider[\"{source}\"]") } else { format!("provider.{name}") },
            provider: self.provider(source),
            config: Some(Value::object([]).into()),
            requires: Provenance::NONE,
            span: None,
            places: Places::default(),
            sources: self.sources.clone(),
        }
    }

    pub fn provider(&self, source: &ProviderSource) -> Provider {
        self.providers
            .get(source)
            .map_or_else(|| provider(source.clone(), Vec::new()), |known| known.provider.clone())
    }

    /// Where a provider is first required, or else first used.
    pub fn provider_span(&self, source: &ProviderSource) -> Option<Span> {
        let mentions = &self.providers.get(source)?.mentions;
        mentions.required_at.or(mentions.used_at)
    }

    /// A provider's first block, or else [`provider_span`](Loaded::provider_span).
    pub fn provider_block_span(&self, source: &ProviderSource) -> Option<Span> {
        self.providers.get(source)?.mentions.configured_at.or(self.provider_span(source))
    }

    /// Each provider that a module names.
    pub(crate) fn provider_sources(&self) -> impl Iterator<Item = &ProviderSource> {
        self.providers.keys()
    }

    /// What an instance goes through on its way to the host, since it may have been made before an edit.
    pub fn placer(&self) -> Placer {
        Placer::new(self.sources.clone())
    }

    pub fn has_resources(&self, source: &ProviderSource) -> bool {
        self.providers.get(source).is_some_and(|known| known.mentions.used_at.is_some())
            || self.baseline.as_ref().is_some_and(|baseline| baseline.has_objects_of(source))
    }
}

pub(crate) fn module_at<'a>(root: &'a ModuleTree, address: &ModuleAddress) -> Option<&'a ModuleTree> {
    address.steps().try_fold(root, |tree, (call, _)| child_named(tree, call))
}

fn note_providers(tree: &ModuleTree, mentions: &mut FxHashMap<ProviderSource, Mentions>) {
    let outline = tree.module.outline();
    for required in &outline.required_providers {
        let mentions = mentions.entry(required.source.clone()).or_default();
        mentions.required_at.get_or_insert(required.span);
        let version = required.version.as_ref().map(ToString::to_string);
        let new = version.filter(|version| !mentions.versions.contains(version));
        mentions.versions.extend(new);
    }
    for block in &outline.providers {
        let source = outline.provider_source(&block.name.local_name);
        mentions.entry(source).or_default().configured_at.get_or_insert(block.span);
    }
    let mut last = None;
    for (resource, route) in outline.resources.iter().zip(&tree.routes) {
        if last.replace(&route.source) != Some(&route.source) {
            mentions.entry(route.source.clone()).or_default().used_at.get_or_insert(resource.span);
        }
    }
}
