//! Which versions of its providers a configuration asks for, and is locked to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use nigari_hcl_parser::read_settings;
use nigari_model::{Environment, ModuleTree, ProviderSource, Span, without_default_host};
use nigari_values::{Flags, Value};

use super::{Item, Subject};

const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Default)]
struct Versions {
    constraints: BTreeSet<String>,
    locked: Option<String>,
    span: Option<Span>,
}

/// One item for each provider that has a constraint or a locked version.
pub fn provider_versions<'a>(
    modules: impl Iterator<Item = &'a ModuleTree>,
    environment: &Environment,
) -> Vec<Item> {
    let name =
        |source: &ProviderSource| without_default_host(source.as_str()).unwrap_or(source.as_str()).to_owned();
    let mut all = BTreeMap::<String, Versions>::new();
    for required in modules.flat_map(|tree| &tree.module.outline().required_providers) {
        let Some(constraint) = &required.version else { continue };
        let versions = all.entry(name(&required.source)).or_default();
        versions.span.get_or_insert(required.span);
        versions.constraints.extend(constraint.split(',').map(evenly_spaced));
    }
    let text = environment.read(Path::new(LOCK_FILE)).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let outcome = read_settings(&text, |path, value| {
        if let [kind, source, key] = path
            && (kind.as_str(), key.as_str()) == ("provider", "version")
        {
            let source = ProviderSource::parse(source).ok_or("names no provider")?;
            all.entry(name(&source)).or_default().locked = Some(value);
        }
        Ok(())
    });
    let item = |(name, versions): (String, Versions)| {
        let constraints = Vec::from_iter(versions.constraints).join(", ");
        let parts =
            [("constraints", Some(constraints).filter(|it| !it.is_empty())), ("locked", versions.locked)];
        let parts = parts.into_iter().filter_map(|(key, text)| Some((key.into(), Value::string(text?))));
        Item::new(Subject::Version(name), Some(Value::object(parts)), versions.span)
    };
    // Any edit to a lock file that cannot be read may be one of a version.
    let unread = outcome.is_err().then(|| {
        let body = Value::object([("unreadable".into(), Value::string(&*text).flagged(Flags::HIDDEN))]);
        Item::new(Subject::Version(LOCK_FILE.into()), Some(body), None)
    });
    all.into_iter().map(item).chain(unread).collect()
}

/// `~>5.0` as `~> 5.0`.
fn evenly_spaced(constraint: &str) -> String {
    let version = constraint.trim_start_matches([' ', '<', '>', '=', '!', '~']);
    let operator = constraint[..constraint.len() - version.len()].trim();
    format!("{operator} {}", version.trim()).trim_start_matches(['=', ' ']).to_owned()
}
