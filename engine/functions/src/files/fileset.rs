//! Finds the files that match a pattern.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use nigari_model::{Environment, FileKind, Limit, clean_path};

use super::glob::{Segment, expand, matches};
use crate::prelude::*;

pub(super) fn fileset(call: &Call) -> Outcome {
    let base = clean_path(Path::new(call.string(0).as_str()));
    let whole = clean_path(&base.join(call.string(1).trim_start_matches('/')));
    let mut search = Search { environment: call.environment, found: BTreeSet::new(), work: 0 };
    for pattern in expand(call, &whole.to_string_lossy())? {
        let segments = pattern.split('/').filter(|name| !name.is_empty()).map(Segment::parse);
        search.run(
            if pattern.starts_with('/') { "/" } else { "." },
            &segments.collect::<Result<Vec<_>, _>>()?,
        )?;
    }
    let names = search.found.iter().map(|path| Value::string(relative(&clean_path(path), &base))).collect();
    Ok(Value::set(Type::String, names).marked(call[0].marks()).marked(call[1].marks()))
}

struct Search<'a> {
    environment: &'a Environment,
    found: BTreeSet<PathBuf>,
    /// The size of every path tried. Links can make a tree of directories endless.
    work: u64,
}

impl Search<'_> {
    fn run(&mut self, start: &str, segments: &[Segment]) -> Result<(), CallError> {
        let environment = self.environment;
        let (mut waiting, mut seen) = (vec![(PathBuf::from(start), 0)], HashSet::new());
        while let Some((path, at)) = waiting.pop() {
            if !seen.insert((path.clone(), at)) {
                continue;
            }
            self.count(&path)?;
            let below = || environment.list(&path).unwrap_or_default().into_iter();
            let is = |path: &Path, kind| environment.kind(path).is_ok_and(|found| found == kind);
            match segments.get(at) {
                None => self.found.extend(is(&path, FileKind::File).then_some(path)),
                Some(Segment::Name(name)) => waiting.push((path.join(name), at + 1)),
                Some(_) if !is(&path, FileKind::Directory) => {}
                Some(Segment::Pattern(tokens)) => {
                    waiting.extend(
                        below().filter(|name| matches(tokens, name)).map(|name| (path.join(name), at + 1)),
                    );
                }
                Some(Segment::AnyDepth) => {
                    for child in below().map(|name| path.join(name)) {
                        waiting.extend((at + 1 == segments.len()).then(|| (child.clone(), at + 1)));
                        waiting.push((child, at));
                    }
                    waiting.push((path, at + 1));
                }
            }
        }
        Ok(())
    }

    fn count(&mut self, path: &Path) -> Result<(), CallError> {
        let limits = &self.environment.limits;
        self.work += VALUE_SIZE + path.as_os_str().len() as u64;
        if self.work > limits.get(Limit::ValueSize) {
            return Err(CallError::limit(limits.exceeded(Limit::ValueSize, "The list of paths to search")));
        }
        Ok(())
    }
}

/// The way from `base` to `path`, with forward slashes. Both are clean.
fn relative(path: &Path, base: &Path) -> String {
    let base: Vec<_> = base.iter().filter(|name| *name != ".").collect();
    let shared = path.iter().zip(&base).take_while(|(a, b)| a == *b).count();
    let up = base[shared..].iter().map(|_| "..".into());
    let names: Vec<_> = up.chain(path.iter().skip(shared).map(|name| name.to_string_lossy())).collect();
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}
