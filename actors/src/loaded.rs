//! A loaded configuration, with what is worked out once for all the instances of each module.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use nigari_host::internal::{ProviderRecord, provider, schema_request};
use nigari_host::{Provider, SchemaRequest};
use nigari_model::{
    BoundCall, Configuration, Given, InstanceKey, ModuleAddress, ModuleTree, Owner, Places, Problem,
    ProviderSource, ResourceMode, Sources, Span,
};
use nigari_values::{Provenance, Value};
use rustc_hash::FxHashMap;

use crate::frame::{Frame, Origin};
use crate::lock;
use crate::name::{declarations, local_name};
use crate::nodes::Node;
use crate::registry::NodeId;
use crate::run::Run;

pub struct Loaded {
    pub root: Arc<Frame>,
    pub inputs: Vec<Given>,
    pub sources: Arc<Sources>,
    pub problems: Vec<Problem>,
    pub modules: FxHashMap<usize, StaticModule>,
    pub implied: Vec<Implied>,
    providers: FxHashMap<ProviderSource, KnownProvider>,
    schemas: Mutex<FxHashMap<SchemaRequest, NodeId>>,
}

/// A module as one path of calls reaches it.
pub struct StaticModule {
    pub tree: Arc<ModuleTree>,
    /// With no keys.
    pub address: ModuleAddress,
    /// Checks its resources against their schemas.
    pub checker: NodeId,
    hypothetical: OnceLock<Arc<Frame>>,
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

/// The empty configuration of a provider that has no block.
pub struct Implied {
    /// Serves as it is unless the host has a schema for it, which `node` then applies.
    pub record: Arc<ProviderRecord>,
    pub node: NodeId,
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
    /// `None` if the root module alone passes the node limit.
    pub fn new(run: &Arc<Run>, tree: Arc<ModuleTree>, configuration: Configuration) -> Option<Loaded> {
        let (nodes, instances) = Frame::size(tree.module.outline());
        run.reserve(nodes, instances).then_some(())?;
        let sources = Arc::new(configuration.sources);
        run.registry.add(run.home, |add| {
            let (mut modules, mut mentions) = (FxHashMap::default(), FxHashMap::default());
            let mut unvisited = vec![(tree.clone(), ModuleAddress::root())];
            while let Some((tree, address)) = unvisited.pop() {
                note_providers(&tree, &mut mentions);
                for (call, bound) in tree.module.outline().calls.iter().zip(&tree.calls).rev() {
                    if let BoundCall::Loaded { child, .. } = bound {
                        unvisited.push((child.clone(), address.child(&call.name, InstanceKey::None)));
                    }
                }
                let checker = add(Node::Checker(tree.id, address.clone()));
                modules.insert(
                    tree.id,
                    StaticModule {
                        tree,
                        address,
                        checker,
                        hypothetical: OnceLock::new(),
                        names: OnceLock::new(),
                    },
                );
            }
            let known = |(source, mentions): (ProviderSource, Mentions)| {
                (
                    source.clone(),
                    KnownProvider { provider: provider(source, mentions.versions.clone()), mentions },
                )
            };
            let mut loaded = Loaded {
                root: Frame::new(tree, ModuleAddress::root(), Origin::Root).populate(add),
                inputs: configuration.inputs,
                sources,
                problems: configuration.problems,
                modules,
                implied: Vec::new(),
                providers: mentions.into_iter().map(known).collect(),
                schemas: Mutex::default(),
            };
            for source in &configuration.implied_providers {
                let record = Arc::new(loaded.implied_record(source, &configuration.implied_providers));
                loaded.implied.push(Implied {
                    node: add(Node::ImpliedProvider(source.clone(), record.clone())),
                    record,
                });
            }
            Some(loaded)
        })
    }

    fn implied_record(&self, source: &ProviderSource, all: &[ProviderSource]) -> ProviderRecord {
        let name = source.type_name();
        let is_taken = all.iter().any(|other| other != source && other.type_name() == name)
            || self
                .root
                .outline()
                .providers
                .iter()
                .any(|it| it.name.local_name == name && it.name.alias.is_none());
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

    pub fn has_resources(&self, source: &ProviderSource) -> bool {
        self.providers.get(source).is_some_and(|known| known.mentions.used_at.is_some())
    }

    pub fn schema_node(
        &self,
        run: &Run,
        source: &ProviderSource,
        of: Option<(ResourceMode, &str)>,
    ) -> NodeId {
        *lock(&self.schemas).entry(schema_request(self.provider(source), of)).or_insert_with_key(|request| {
            run.registry.add(run.home, |add| add(Node::Schema(Arc::new((source.clone(), request.clone())))))
        })
    }

    pub fn hypothetical(&self, run: &Run, tree: &ModuleTree) -> &Arc<Frame> {
        let module = &self.modules[&tree.id];
        module.hypothetical.get_or_init(|| {
            let frame = Frame::new(module.tree.clone(), module.address.clone(), Origin::Hypothetical);
            run.registry.add(run.home, |add| frame.populate(add))
        })
    }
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
    for (resource, route) in outline.resources.iter().zip(&tree.routes) {
        mentions.entry(route.source.clone()).or_default().used_at.get_or_insert(resource.span);
    }
}
