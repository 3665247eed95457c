//! What the result of a file function rests on, when the function could not be run.

use std::path::{Path, PathBuf};

use nigari_model::{Environment, FileKind, clean_path};
use nigari_values::{ArcStr, Flags, Value};

/// Past this many files or bytes, the files that an unknown path could name are not read.
const MOST_FILES: usize = 2_000;
const MOST_BYTES: u64 = 16 << 20;

/// One more operand of the call: the files that it could read. With no term, if there are too many to tell.
pub(super) fn files_behind(function: &str, arguments: &[Value], environment: &Environment) -> Value {
    let Some(path) = arguments.first() else { return Value::NULL };
    let files = match (function, path.as_str()) {
        ("templatestring", Some(text)) if !may_read_files(text) => Value::NULL,
        ("templatestring", _) => files_under(Path::new("."), environment),
        ("fileset", Some(folder)) => files_under(Path::new(folder), environment),
        (_, Some(path)) if path.starts_with('~') => Value::NULL,
        (_, Some(path)) => match contents(Path::new(path), environment) {
            text if function == "templatefile" && text.as_str().is_some_and(may_read_files) => {
                Value::tuple(vec![text, files_under(Path::new("."), environment)])
            }
            text => text,
        },
        (_, None) => {
            let prefix = path.range().prefix.unwrap_or_default();
            files_under(Path::new(prefix.rsplit_once('/').map_or(".", |(folder, _)| folder)), environment)
        }
    };
    files.flagged(Flags::HIDDEN)
}

fn may_read_files(template: &str) -> bool {
    let is_call = |(at, _)| {
        let rest: &str = &template[at..];
        rest.trim_start_matches(|it: char| it.is_ascii_alphanumeric()).trim_start().starts_with('(')
    };
    template.match_indices("file").any(is_call)
}

/// A file that is out of reach is told by where it is, and one that is missing is null.
fn contents(path: &Path, environment: &Environment) -> Value {
    if !environment.may_read(path) {
        return Value::string(clean_path(&environment.root.join(path)).to_string_lossy());
    }
    environment.read(path).map_or(Value::NULL, |bytes| Value::string(bytes.escape_ascii().to_string()))
}

/// All that is below a folder, but for configuration files and what is hidden.
fn files_under(folder: &Path, environment: &Environment) -> Value {
    let name = ArcStr::from(&*clean_path(folder).to_string_lossy());
    environment.once(nigari_values::Fingerprint::new("files under").text(&name), || {
        let files = gathered(name.as_str().into(), environment).unwrap_or(Value::UNKNOWN);
        let cost = nigari_model::Cost::of(0, files.size());
        (files, cost)
    })
}

fn gathered(top: PathBuf, environment: &Environment) -> Option<Value> {
    let (mut unvisited, mut files, mut seen, mut bytes) = (vec![top], Vec::new(), 0, 0);
    while let Some(folder) = unvisited.pop() {
        let names = environment.may_look_at(&folder).then(|| environment.list(&folder).ok()).flatten();
        for name in names.into_iter().flatten().filter(|name| is_data(name)) {
            let path = folder.join(name);
            match environment.kind(&path) {
                Ok(FileKind::Directory) => unvisited.push(path),
                Ok(FileKind::File) if environment.may_read(&path) => {
                    let text = contents(&path, environment);
                    bytes += text.size();
                    files.push((ArcStr::from(&*path.to_string_lossy()), text));
                }
                _ => {}
            }
            seen += 1;
            if seen > MOST_FILES || bytes > MOST_BYTES {
                return None;
            }
        }
    }
    Some(Value::object(files))
}

fn is_data(name: &str) -> bool {
    let stem = name.strip_suffix(".json").unwrap_or(name);
    !name.starts_with('.') && ![".tf", ".tofu", ".tfvars", ".tfstate"].iter().any(|it| stem.ends_with(it))
}
