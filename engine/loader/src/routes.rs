//! Which provider configuration each resource uses.
//!
//! A module has the configurations that it declares and those that its caller passes. A default one that
//! it lacks is inherited from the nearest caller that has it, and is empty if none does.

use nigari_model::outline::{ProviderName, ProviderUse, Resource};
use nigari_model::{
    Code, Environment, KeyChoice, Outline, Owner, Phase, Problem, ProviderRoute, ProviderSource, Repeat,
    RouteTarget, Severity, Span,
};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use crate::report::Report;
use crate::tree::{Site, Tree};

pub(crate) struct Routes {
    /// Parallel to the tree's nodes, and then to each one's resources.
    pub by_node: Vec<Vec<ProviderRoute>>,
    pub implied: Vec<ProviderSource>,
}

/// A configuration goes by its provider's source and its alias, whatever the local name.
type Key = (ProviderSource, Option<ArcStr>);

#[derive(Clone, Copy)]
enum Binding {
    /// A block in the module at `depth`. `KeyChoice::Resource` means that no instance is chosen yet.
    Block {
        depth: u32,
        provider: u32,
        key: KeyChoice,
    },
    Empty,
    /// The host gives it. This is its position among the implied ones.
    Supplied(u32),
    /// Why is already reported.
    Broken,
}

type Table = FxHashMap<Key, Binding>;

struct Router<'a> {
    tree: &'a Tree,
    environment: &'a Environment,
    report: &'a mut Report,
    /// For each node so far, the configurations that it has without inheriting.
    tables: Vec<Table>,
    implied: Vec<ProviderSource>,
    /// How many of those, from the first, the host gives.
    supplied: usize,
}

pub(crate) fn resolve(tree: &Tree, environment: &Environment, report: &mut Report) -> Routes {
    let mut router =
        Router { tree, environment, report, tables: Vec::new(), implied: Vec::new(), supplied: 0 };
    let by_node = (0..tree.nodes.len()).map(|node| router.visit(node)).collect();
    Routes { by_node, implied: router.implied }
}

fn key(outline: &Outline, name: &ProviderName) -> Key {
    (outline.provider_source(&name.local_name), name.alias.clone())
}

pub(crate) fn shown(name: &ProviderName) -> String {
    name.to_string()
}

/// The names in a module's `configuration_aliases`, each with the place of its requirement.
fn expected(outline: &Outline) -> impl Iterator<Item = (ProviderName, Span)> {
    outline.required_providers.iter().flat_map(|required| {
        let name = |alias: &Option<ArcStr>| ProviderName {
            local_name: required.local_name.clone(),
            alias: alias.clone(),
        };
        required.aliases.iter().map(move |alias| (name(alias), required.span))
    })
}

fn is_configured(outline: &Outline, name: &ProviderName) -> bool {
    outline.providers.iter().any(|block| block.name == *name && !block.is_empty)
}

impl Router<'_> {
    fn visit(&mut self, id: usize) -> Vec<ProviderRoute> {
        let node = &self.tree.nodes[id];
        let outline = node.outline();
        let blocks = outline.providers.iter().zip(0..).map(|(block, provider)| {
            let choice = if block.repeat == Repeat::Once { KeyChoice::None } else { KeyChoice::Resource };
            (key(outline, &block.name), Binding::Block { depth: node.depth, provider, key: choice })
        });
        let mut table = blocks.collect();
        match node.caller {
            Some(site) => self.receive(site, id, &mut table),
            None => self.complete_root(outline, &mut table),
        }
        self.tables.push(table);
        for used in outline.actions.iter().flatten().filter(|used| used.name.alias.is_some()) {
            self.passed(id, used, 0);
        }
        for (call, _) in outline.calls.iter().zip(0..).filter(|(_, at)| node.child(*at).is_none()) {
            call.providers.iter().for_each(|(_, theirs)| _ = self.passed(id, theirs, 0));
        }
        // Neighbours mostly name the same provider, and only a broken route has a problem to report for each.
        let mut routes: Vec<ProviderRoute> = Vec::with_capacity(outline.resources.len());
        for (at, resource) in outline.resources.iter().enumerate() {
            let [before, own] = [at.saturating_sub(1), at].map(|at| &outline.resources[at].provider);
            let is_alike = (&before.name, before.has_key) == (&own.name, own.has_key);
            let known = routes.last().filter(|route| is_alike && route.target != RouteTarget::Broken);
            routes.push(known.cloned().unwrap_or_else(|| self.route(id, resource)));
        }
        routes
    }

    fn complete_root(&mut self, outline: &Outline, table: &mut Table) {
        for name in outline.unconfigured(&self.environment.supplied_providers) {
            table.entry(key(outline, name)).or_insert(Binding::Supplied(self.supplied as u32));
            self.implied.push(outline.provider_source(&name.local_name));
            self.supplied += 1;
        }
        for required in &outline.required_providers {
            table.entry((required.source.clone(), None)).or_insert(Binding::Empty);
        }
        // A module that is made to be called can still be checked on its own.
        let is_validation = self.environment.phase == Phase::Validate;
        for (name, span) in expected(outline).filter(|_| is_validation || self.environment.partial) {
            table.entry(key(outline, &name)).or_insert_with(|| {
                let detail =
                    format!("This module expects {} from a caller, but it is the root module.", shown(&name));
                let warning = Problem::warning(Code::ProviderConfigurationNotPassed, detail).at(span);
                self.report.extend((!is_validation).then_some(warning));
                Binding::Empty
            });
        }
    }

    /// Adds what the call at `site` passes to the table of the module that it calls.
    fn receive(&mut self, site: Site, child: usize, table: &mut Table) {
        let (call, outline) = (self.tree.call(site), self.tree.nodes[child].outline());
        for ((ours, theirs), entry) in call.providers.iter().zip(0..) {
            let binding = match self.passed(site.node, theirs, entry) {
                Binding::Broken => Binding::Broken,
                _ if !self.accepts(site.node, child, ours, theirs) => Binding::Broken,
                binding => binding,
            };
            table.insert(key(outline, &ours.name), binding);
        }
        let is_passed = |name: &ProviderName| call.providers.iter().any(|(ours, _)| ours.name == *name);
        let mut missing = Vec::new();
        for (name, _) in
            expected(outline).filter(|(name, _)| !is_passed(name) && !is_configured(outline, name))
        {
            table.insert(key(outline, &name), Binding::Broken);
            missing.push(shown(&name));
        }
        if let Some(first) = missing.first()
            && !self.tree.nodes[site.node].outline().may_have_skipped(first)
        {
            let detail = format!(
                "The module lists {} in `configuration_aliases`, so this call must pass a configuration under \
                 each such name: `providers = {{ {first} = … }}`.",
                missing.join(", ")
            );
            self.report.add(Problem::error(Code::ProviderConfigurationNotPassed, detail).at(call.span));
        }
        if outline.providers.iter().any(|block| !block.is_empty) {
            self.check_is_single(child);
        }
    }

    /// What `theirs` names in the module `caller`, with the key that `entry` of `providers` chooses.
    fn passed(&mut self, caller: usize, theirs: &ProviderUse, entry: u32) -> Binding {
        let node = &self.tree.nodes[caller];
        match self.tables[caller].get(&key(node.outline(), &theirs.name)).copied() {
            Some(binding) => self.choose(binding, theirs, KeyChoice::Call { entry }),
            None if theirs.name.alias.is_some() => self.undeclared(caller, theirs),
            None if node.directory.may_hide(&theirs.name.local_name) => Binding::Broken,
            None => {
                let name = shown(&theirs.name);
                let advice = match node.caller {
                    Some(_) => {
                        "One that is only inherited cannot be passed on. Pass it to this module with \
                                `providers` too, or leave this entry out so that it is inherited again."
                    }
                    None => "Add a `provider` block for it, or an entry in `required_providers`.",
                };
                let detail = format!("This module has no configuration of {name} to pass. {advice}");
                self.report
                    .add(Problem::error(Code::UndeclaredProviderConfiguration, detail).at(theirs.span));
                Binding::Broken
            }
        }
    }

    /// Whether the module `child` can take the caller's `theirs` under the name `ours`.
    fn accepts(&mut self, caller: usize, child: usize, ours: &ProviderUse, theirs: &ProviderUse) -> bool {
        let directory = &self.tree.nodes[child].directory;
        let (outline, name) = (directory.outline(), shown(&ours.name));
        let given = self.tree.nodes[caller].outline().provider_source(&theirs.name.local_name);
        let wanted = outline.provider_source(&ours.name.local_name);
        let is_required = outline.required_providers.iter().any(|it| it.local_name == ours.name.local_name);
        let is_declared = is_required && ours.name.alias.is_none()
            || expected(outline).any(|(name, _)| name == ours.name)
            || outline.providers.iter().any(|block| block.name == ours.name);
        let mut blocks = outline.providers.iter().filter(|block| block.name == ours.name);
        let problem = if blocks.any(|block| !block.is_empty || block.repeat != Repeat::Once) {
            let detail = format!(
                "The module configures {name} itself, so it cannot be passed one. Remove this entry, or the \
                 module's `provider` block."
            );
            Problem::error(Code::ProviderConfiguredTwice, detail)
        } else if (given != wanted || !is_declared) && directory.may_hide(&ours.name.local_name) {
            return false;
        } else if given != wanted {
            let detail = format!(
                "In the module, {name} is the provider {wanted}, but {} is {given}. Pass another configuration, \
                 or give both the same `source` in `required_providers`.",
                shown(&theirs.name)
            );
            Problem::error(Code::WrongProviderPassed, detail)
        } else if !is_declared {
            let place =
                if ours.name.alias.is_some() { "configuration_aliases" } else { "required_providers" };
            let detail = format!(
                "The module does not declare {name}. Add it to `{place}` there, or remove this entry."
            );
            // Modules from before `required_providers` still work, with the providers that need no `source`.
            let is_tolerated = !is_required
                || wanted == ProviderSource::implied(wanted.type_name()) && !wanted.is_built_in();
            let severity = if is_tolerated { Severity::Warning } else { Severity::Error };
            Problem { severity, ..Problem::error(Code::UnexpectedProvider, detail) }
        } else {
            return true;
        };
        let is_accepted = !problem.is_error();
        self.report.add(problem.at(ours.span));
        is_accepted
    }

    /// A module that configures providers has to be there, once, from the start.
    fn check_is_single(&mut self, node: usize) {
        let obstacle = |site: Site| {
            let (call, module) = (self.tree.call(site), &self.tree.nodes[site.node].directory.module);
            let first_dependency = module.depends_on(Owner::Call(site.call as u32)).first();
            call.repeat
                .argument()
                .or(first_dependency.map(|dependency| ("depends_on", dependency.reference.span)))
        };
        if let Some((argument, span)) = self.tree.callers(node).find_map(obstacle) {
            let detail = format!(
                "The module in {} configures a provider itself, so no call that leads to it can have \
                 `{argument}`. Move the `provider` block to the root module and pass it down with `providers`.",
                self.tree.nodes[node].directory.path
            );
            self.report.add(Problem::error(Code::ProviderInRepeatedModule, detail).at(span));
        }
    }

    fn route(&mut self, node: usize, resource: &Resource) -> ProviderRoute {
        let (tree, used) = (self.tree, &resource.provider);
        let key = key(tree.nodes[node].outline(), &used.name);
        let binding = match self.tables[node].get(&key) {
            Some(&binding) => self.choose(binding, used, KeyChoice::Resource),
            None if used.name.alias.is_some() => self.undeclared(node, used),
            None => match tree.lineage(node).find_map(|above| self.tables[above].get(&key)) {
                // `for_each` without an alias, which is reported at the block.
                Some(Binding::Block { key: KeyChoice::Resource, .. }) => Binding::Broken,
                inherited => {
                    self.choose(inherited.copied().unwrap_or(Binding::Empty), used, KeyChoice::Resource)
                }
            },
        };
        let (source, _) = key;
        let target = match binding {
            Binding::Block { depth, provider, key } => {
                RouteTarget::Block { distance: tree.nodes[node].depth - depth, provider, key }
            }
            Binding::Empty => RouteTarget::Implied(self.implied_position(&source)),
            Binding::Supplied(position) => RouteTarget::Implied(position),
            Binding::Broken => RouteTarget::Broken,
        };
        ProviderRoute { source, target }
    }

    fn implied_position(&mut self, source: &ProviderSource) -> u32 {
        let known = (self.supplied..self.implied.len()).find(|at| self.implied[*at] == *source);
        let position = known.unwrap_or_else(|| {
            self.implied.push(source.clone());
            self.implied.len() - 1
        });
        position as u32
    }

    /// Checks that `used` has a key exactly if there is an instance to choose, and notes who chose.
    fn choose(&mut self, binding: Binding, used: &ProviderUse, chooser: KeyChoice) -> Binding {
        let problem = match (binding, used.has_key) {
            (Binding::Block { depth, provider, key: KeyChoice::Resource }, true) => {
                return Binding::Block { depth, provider, key: chooser };
            }
            // `for_each` without an alias, which is reported at the block.
            (Binding::Block { key: KeyChoice::Resource, .. }, false) if used.name.alias.is_none() => {
                return Binding::Broken;
            }
            (Binding::Block { key: KeyChoice::Resource, .. }, false) => {
                let name = shown(&used.name);
                let detail = format!("{name} has `for_each`, so choose one of its instances: `{name}[KEY]`.");
                Problem::error(Code::ProviderInstanceKeyMissing, detail)
            }
            (Binding::Broken, _) | (_, false) => return binding,
            (_, true) => {
                let name = shown(&used.name);
                let detail = format!(
                    "{name} has no `for_each` in this module, so it is one instance. Remove the key."
                );
                Problem::error(Code::ProviderHasNoInstanceKeys, detail)
            }
        };
        self.report.add(problem.at(used.span));
        Binding::Broken
    }

    /// An alias that the module neither declares nor is passed.
    fn undeclared(&mut self, node: usize, used: &ProviderUse) -> Binding {
        let (directory, name) = (&self.tree.nodes[node].directory, shown(&used.name));
        let advice = match node {
            0 => "",
            _ => {
                ", or list it in `configuration_aliases` and pass it with `providers`: an alias is never inherited"
            }
        };
        if !directory.may_hide(used.name.alias.as_deref().unwrap_or_default()) {
            let detail = format!(
                "This module has no configuration {name}. Add a `provider` block with that alias{advice}."
            );
            self.report.add(Problem::error(Code::UndeclaredProviderConfiguration, detail).at(used.span));
        }
        Binding::Broken
    }
}
