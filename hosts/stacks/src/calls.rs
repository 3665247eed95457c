//! What tells a root module from any other, read without evaluating it.

use std::collections::BTreeMap;
use std::path::Path;

use nigari_api::language::{Block, Body, Scope};
use nigari_api::{FileKind, Files};
use nigari_model::read_bytes;

/// Each extension, with the one that hides it.
const EXTENSIONS: [(&str, Option<&str>); 4] =
    [(".tf", Some(".tofu")), (".tf.json", Some(".tofu.json")), (".tofu", None), (".tofu.json", None)];

#[derive(Default)]
pub struct Module {
    pub has_backend: bool,
    /// The source of each call, by the call's name, if it is a constant.
    pub sources: BTreeMap<String, Option<String>>,
}

/// Those of a folder's sorted names that are loaded, in the order in which they apply.
pub fn configuration_files<'a>(files: &impl Files, folder: &Path, names: &'a [String]) -> Vec<&'a String> {
    let stem_of = |name: &'_ String| {
        let (stem, rival) =
            EXTENSIONS.iter().find_map(|(end, rival)| Some((name.strip_suffix(end)?, rival)))?;
        let is_hidden = rival.is_some_and(|rival| names.binary_search(&format!("{stem}{rival}")).is_ok());
        let is_folder = files.kind(&folder.join(name)).is_ok_and(|kind| kind == FileKind::Directory);
        (!name.starts_with('.') && !is_hidden && !is_folder).then(|| stem.to_owned())
    };
    let is_override = |stem: String| stem == "override" || stem.ends_with("_override");
    let mut loaded: Vec<_> =
        names.iter().filter_map(|name| Some((is_override(stem_of(name)?), name))).collect();
    loaded.sort();
    loaded.into_iter().map(|(_, name)| name).collect()
}

/// `None` if a folder with these sorted names holds no configuration. A file with a mistake tells nothing, which
/// can only add stacks; their evaluation reports it.
pub fn module_in(files: &impl Files, folder: &Path, names: &[String]) -> Option<Module> {
    let loaded = configuration_files(files, folder, names);
    let mut module = Module::default();
    for name in &loaded {
        let bytes = read_bytes(files, &folder.join(name)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let parse = if name.ends_with(".json") { Body::parse_json } else { Body::parse };
        if ["module", "backend", "cloud"].iter().any(|word| text.contains(word))
            && let Ok(body) = parse(name, &text)
        {
            module.add(&body);
        }
    }
    (!loaded.is_empty()).then_some(module)
}

impl Module {
    fn add(&mut self, file: &Body) {
        let blocks = |body: &Body, kind, labels| body.blocks(kind, labels).unwrap_or_default();
        let has_backend = |it: &Block| {
            !blocks(it.body(), "backend", 1).is_empty() || !blocks(it.body(), "cloud", 0).is_empty()
        };
        self.has_backend |= blocks(file, "terraform", 0).iter().any(has_backend);
        for call in blocks(file, "module", 1) {
            if let Some((_, source)) = call.body().arguments().find(|(name, _)| *name == "source") {
                let source = Scope::new().evaluate(&source).value;
                self.sources.insert(call.labels().concat(), source.as_str().map(String::from));
            }
        }
    }

    /// The name of each, with its path from the module's own folder.
    pub fn local_calls(&self) -> impl Iterator<Item = (&str, String)> {
        let paths = self
            .sources
            .iter()
            .filter_map(|(name, it)| Some((name.as_str(), it.as_ref()?.replace('\\', "/"))));
        paths.filter(|(_, path)| path.starts_with("./") || path.starts_with("../"))
    }
}
