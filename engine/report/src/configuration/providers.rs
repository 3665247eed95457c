//! `configuration.provider_config`, and the keys by which resources name its entries.

use std::collections::BTreeMap;

use nigari_model::description::Description;
use nigari_model::outline::ProviderName;
use nigari_model::version::Constraint;
use nigari_model::{Owner, ProviderSource};
use nigari_values::ArcStr;

use super::{Module, Modules};
use crate::writer::Json;

/// Every name that a module has for a provider configuration, by `module.m:name.alias`.
pub(super) struct ProviderKeys<'a>(BTreeMap<String, Entry<'a>>);

struct Entry<'a> {
    module: &'a Module<'a>,
    name: ProviderName,
    source: ProviderSource,
    block: Option<&'a Description>,
    /// The key of the configuration in a caller that this only stands for.
    inherited: Option<String>,
}

fn key(module: &Module<'_>, name: &ProviderName) -> String {
    let mut key = module.address();
    key.extend([if key.is_empty() { "" } else { ":" }, &name.local_name]);
    key.extend(name.alias.iter().flat_map(|alias| [".", alias]));
    key
}

impl<'a> ProviderKeys<'a> {
    pub fn of(modules: &'a Modules<'a>) -> ProviderKeys<'a> {
        let mut keys = ProviderKeys(BTreeMap::new());
        modules
            .values()
            .for_each(|module| keys.add(module, module.caller.map(|(id, call)| (&modules[&id], call))));
        keys
    }

    pub fn of_resource(&self, module: &Module<'_>, name: &ProviderName) -> String {
        let own = key(module, name);
        self.0.get(&own).and_then(|entry| entry.inherited.clone()).unwrap_or(own)
    }

    /// A block comes first, then what the call passes, and then what the caller has under the same name.
    fn add(&mut self, module: &'a Module<'a>, caller: Option<(&Module<'_>, u32)>) {
        let outline = module.tree.module.outline();
        let mut add = |name: ProviderName, source: ProviderSource, block, outside: Option<&ProviderName>| {
            let outside = caller.zip(outside).map(|((caller, _), name)| key(caller, name));
            let inherited = outside.and_then(|key| {
                let entry = self.0.get(&key).filter(|entry| entry.source == source)?;
                Some(entry.inherited.clone().unwrap_or(key))
            });
            self.0.entry(key(module, &name)).or_insert(Entry { module, name, source, block, inherited });
        };
        let source = |name: &ProviderName| outline.provider_source(&name.local_name);
        for (at, block) in (0..).zip(&outline.providers) {
            add(block.name.clone(), source(&block.name), Some(module.described(Owner::Provider(at))), None);
        }
        let passed = caller
            .iter()
            .flat_map(|(caller, at)| &caller.tree.module.outline().calls[*at as usize].providers);
        passed.for_each(|(inside, outside)| {
            add(inside.name.clone(), source(&inside.name), None, Some(&outside.name))
        });
        let plain = |local_name: ArcStr| ProviderName { local_name, alias: None };
        for required in &outline.required_providers {
            for alias in required.aliases.iter().filter(|alias| alias.is_some()) {
                let name = ProviderName { local_name: required.local_name.clone(), alias: alias.clone() };
                add(name, required.source.clone(), None, None);
            }
            let name = plain(required.local_name.clone());
            add(name.clone(), required.source.clone(), None, Some(&name));
        }
        // Each provider that is needed in any way also has an entry under the name of its type.
        let mut used: Vec<_> = outline.resources.iter().map(|resource| &resource.provider.name).collect();
        used.dedup();
        let needed = used.into_iter().chain(outline.providers.iter().map(|block| &block.name)).map(source);
        for source in outline.required_providers.iter().map(|it| it.source.clone()).chain(needed) {
            let name = plain(source.type_name().into());
            add(name.clone(), source, None, Some(&name));
        }
    }
}

impl Entry<'_> {
    /// All that its module asks of the provider's version, in one normal form.
    fn version_constraint(&self) -> Option<String> {
        let outline = self.module.tree.module.outline();
        let required = outline.required_providers.iter().filter(|it| it.source == self.source);
        let in_blocks = (0..).zip(&outline.providers).filter_map(|(at, block)| {
            let is_same = outline.provider_source(&block.name.local_name) == self.source;
            self.module.described(Owner::Provider(at)).version.as_deref().filter(|_| is_same)
        });
        let all: Vec<&str> = required.filter_map(|it| it.version.as_deref()).chain(in_blocks).collect();
        Constraint::parse(&all.join(",")).map(|constraint| constraint.in_normal_form())
    }
}

impl Json {
    pub(super) fn provider_configurations(&mut self, keys: &ProviderKeys<'_>) -> &mut Json {
        self.key("provider_config").raw("{");
        for (key, entry) in keys.0.iter().filter(|(_, entry)| entry.inherited.is_none()) {
            // Only a block has its alias apart from its name.
            let (name, alias) = match (entry.block, &entry.name.alias) {
                (None, Some(alias)) => (format!("{}.{alias}", entry.name.local_name), None),
                (_, alias) => (entry.name.local_name.to_string(), alias.as_deref()),
            };
            self.key(key).raw("{\"name\":").string(&name).key("full_name").string(entry.source.as_str());
            self.text("alias", alias).text("version_constraint", entry.version_constraint().as_deref());
            self.text("module_address", Some(&entry.module.address()));
            if let Some(block) = entry.block {
                self.expressions(&block.body);
            }
            self.raw("}");
        }
        self.raw("}")
    }
}
