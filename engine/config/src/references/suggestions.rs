//! What to offer for a name that a module does not declare.

use std::hash::Hash;
use std::sync::OnceLock;

use nigari_model::{ResourceMode, Spellings};
use nigari_values::ArcStr;
use rustc_hash::FxHashMap;

use super::Names;

type Groups = FxHashMap<(ResourceMode, ArcStr), Spellings>;

/// Each index is made for the first mistake that needs it.
#[derive(Clone, Default)]
pub(super) struct Suggestions {
    variables: OnceLock<Spellings>,
    locals: OnceLock<Spellings>,
    calls: OnceLock<Spellings>,
    providers: OnceLock<Spellings>,
    names_by_type: OnceLock<Groups>,
    types_by_name: OnceLock<Groups>,
}

impl Names {
    /// `root` is `var`, `local` or `module`.
    pub(super) fn near_name(&self, root: &str, name: &str) -> String {
        let (index, table) = match root {
            "var" => (&self.suggestions.variables, &self.variables),
            "local" => (&self.suggestions.locals, &self.locals),
            _ => (&self.suggestions.calls, &self.calls),
        };
        index.get_or_init(|| Spellings::new(table.keys().cloned())).suggestion(name)
    }

    pub(super) fn near_provider(&self, name: &str) -> String {
        self.suggestions
            .providers
            .get_or_init(|| Spellings::new(self.providers.keys().cloned()))
            .suggestion(name)
    }

    /// Another name of that type, or else another type with that name, or else one of the language's roots.
    pub(super) fn near_resource(&self, mode: ResourceMode, type_name: &ArcStr, name: &ArcStr) -> String {
        let (keys, indices) = (|| self.resources.keys().cloned(), &self.suggestions);
        let names = indices.names_by_type.get_or_init(|| grouped(keys().map(|key| ((key.0, key.1), key.2))));
        let near = names.get(&(mode, type_name.clone())).map(|names| names.suggestion(name));
        near.filter(|near| !near.is_empty()).unwrap_or_else(|| {
            let types =
                indices.types_by_name.get_or_init(|| grouped(keys().map(|key| ((key.0, key.2), key.1))));
            let types = types.get(&(mode, name.clone())).into_iter().flat_map(|types| types.near(type_name));
            let roots = ["var", "local", "module", "data", "each", "count", "path", "self"];
            nigari_model::suggestion(type_name, types.chain(roots))
        })
    }
}

fn grouped<Key: Hash + Eq>(names: impl Iterator<Item = (Key, ArcStr)>) -> FxHashMap<Key, Spellings> {
    let mut groups = FxHashMap::<Key, Vec<ArcStr>>::default();
    names.for_each(|(key, name)| groups.entry(key).or_default().push(name));
    groups.into_iter().map(|(key, names)| (key, Spellings::new(names))).collect()
}
