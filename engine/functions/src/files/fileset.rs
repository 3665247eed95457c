//! Finds the files that match a pattern.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use nigari_model::{Code, Confined, Environment, FileKind, Limit, Problem, clean_path};

use super::glob::{Segment, expand, matches};
use super::out_of_reach;
use crate::prelude::*;

pub(super) fn fileset(call: &Call) -> Outcome {
    let base = clean_path(Path::new(call.string(0).as_str()));
    let whole = clean_path(&base.join(call.string(1).trim_start_matches('/')));
    let mut search = Search { environment: call.environment, found: BTreeSet::new(), work: 0 };
    let searched = expand(call, &whole.to_string_lossy())?.into_iter().try_for_each(|pattern| {
        let segments = pattern.split('/').filter(|name| !name.is_empty()).map(Segment::parse);
        let start = if pattern.starts_with('/') { "/" } else { "." };
        search.run(start, &segments.collect::<Result<Vec<_>, _>>()?)
    });
    let names = match searched {
        Ok(()) => {
            let names = search.found.iter().map(|path| Value::string(relative(&clean_path(path), &base)));
            Value::set(Type::String, names.collect())
        }
        Err(Stop::Unknown(reason)) => {
            call.evaluator.borrow_mut().withhold(reason);
            Value::unknown(Type::set(Type::String))
        }
        Err(Stop::Failed(error)) => return Err(error),
    };
    Ok(names.marked(call[0].marks()).marked(call[1].marks()))
}

/// Why a search has no set to give.
enum Stop {
    Unknown(Problem),
    Failed(CallError),
}

impl From<CallError> for Stop {
    fn from(error: CallError) -> Stop {
        Stop::Failed(error)
    }
}

struct Search<'a> {
    environment: &'a Environment,
    found: BTreeSet<PathBuf>,
    /// The size of every path tried. Links can make a few directories into very many.
    work: u64,
}

impl Search<'_> {
    fn run(&mut self, start: &str, segments: &[Segment]) -> Result<(), Stop> {
        let (mut waiting, mut seen) = (vec![(PathBuf::from(start), 0)], HashSet::new());
        // The real path of each directory that a `**` has entered.
        let mut entered = HashMap::new();
        while let Some((path, at)) = waiting.pop() {
            if !seen.insert((path.clone(), at)) {
                continue;
            }
            self.count(&path)?;
            match segments.get(at) {
                None if self.is(&path, FileKind::File)? => _ = self.found.insert(path),
                None => {}
                Some(Segment::Name(name)) => waiting.push((path.join(name), at + 1)),
                Some(_) if !self.is(&path, FileKind::Directory)? => {}
                Some(Segment::Pattern(tokens)) => {
                    let names = self.names_in(&path)?.into_iter().filter(|name| matches(tokens, name));
                    waiting.extend(names.map(|name| (path.join(name), at + 1)));
                }
                Some(Segment::AnyDepth) => {
                    let is_last = at + 1 == segments.len();
                    let Some(real) = readable(self.environment.real_path(&path))? else { continue };
                    if path.ancestors().any(|above| entered.get(&(above.to_owned(), at)) == Some(&real)) {
                        return Err(loop_of_links(is_last));
                    }
                    entered.insert((path.clone(), at), real);
                    for child in self.names_in(&path)?.into_iter().map(|name| path.join(name)) {
                        waiting.extend(is_last.then(|| (child.clone(), at + 1)));
                        waiting.push((child, at));
                    }
                    waiting.push((path, at + 1));
                }
            }
        }
        Ok(())
    }

    fn is(&self, path: &Path, kind: FileKind) -> Result<bool, Stop> {
        if !self.environment.may_look_at(path) {
            return Err(Stop::Unknown(out_of_reach()));
        }
        Ok(readable(self.environment.kind(path))? == Some(kind))
    }

    fn names_in(&self, directory: &Path) -> Result<Vec<String>, Stop> {
        Ok(readable(self.environment.list(directory))?.unwrap_or_default())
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

/// As in OpenTofu, what cannot be read holds no match. What confinement hides may well hold one.
fn readable<T>(outcome: io::Result<T>) -> Result<Option<T>, CallError> {
    match outcome {
        Err(error) if Confined::caused(&error) => {
            Err(CallError::argument(0, "leads to a path that cannot be searched").detail(error))
        }
        outcome => Ok(outcome.ok()),
    }
}

/// OpenTofu goes round until the system refuses. That fails a pattern that ends in `**`, and gives any other
/// as many copies of each match as the system allows links in a path.
fn loop_of_links(takes_everything: bool) -> Stop {
    if takes_everything {
        return CallError::argument(1, "leads into a loop of symbolic links").into();
    }
    let detail = "A link under this folder leads back to a folder above it, so `**` has no end and the set is \
                  unknown. Remove the link, or use a pattern that does not pass it.";
    Stop::Unknown(Problem::warning(Code::SymlinkLoop, detail))
}

/// The way from `base` to `path`, with forward slashes. Both are clean.
fn relative(path: &Path, base: &Path) -> String {
    let base: Vec<_> = base.iter().filter(|name| *name != ".").collect();
    let shared = path.iter().zip(&base).take_while(|(a, b)| a == *b).count();
    let up = base[shared..].iter().map(|_| "..".into());
    let names: Vec<_> = up.chain(path.iter().skip(shared).map(|name| name.to_string_lossy())).collect();
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}
