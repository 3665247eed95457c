//! The files that providers read for some types, so that an edit to one of them shows in a diff.

use nigari_functions::digests;
use nigari_model::{Environment, FILE_READERS, ResourceAddress};
use nigari_values::Value;

/// The digests by path, or something that stands for them all. `None` if it reads no file.
pub fn of(address: &ResourceAddress, body: &Value, environment: &Environment) -> Option<Value> {
    let own =
        FILE_READERS.iter().filter(|(mode, name, _)| (*mode, *name) == (address.mode(), address.type_name()));
    let mut files = Vec::new();
    for (argument, value) in own.filter_map(|(.., name)| Some((*name, body.as_entries()?.get(name)?))) {
        for path in value.as_sequence().unwrap_or(std::slice::from_ref(value)) {
            let path = path.clone().marked(value.marks());
            let path = match (argument, path.as_str()) {
                ("pattern", Some(pattern)) => Value::string(folder_of(pattern)).marked(path.marks()),
                // Few of the words of a command are paths.
                ("program", None | Some("" | "." | "..")) => continue,
                // With a repository, a chart is a name.
                ("chart", _) if body.part(&"repository".into()).is_some_and(|it| !it.is_null()) => continue,
                _ => path,
            };
            let found = digests(&path, environment);
            match found.as_entries().filter(|_| found.marks().is_empty()) {
                Some(entries) => files.extend(entries.iter().map(|(name, it)| (name.clone(), it.clone()))),
                None if found.is_null() => {}
                None => files.push((format!("{argument} {}", files.len()).into(), found)),
            }
        }
    }
    (!files.is_empty()).then(|| Value::object(files))
}

/// What stands before the first name with a wildcard.
fn folder_of(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[', '{']) {
        Some(at) => pattern[..at].rsplit_once('/').map_or(".", |(folder, _)| folder),
        None => pattern,
    }
}
