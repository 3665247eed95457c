//! Which files of a directory belong to its module, and parsing them.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use nigari_hcl_parser::{Parsed, parse_body, parse_json_body};
use nigari_model::SourceFile;
use nigari_values::ArcStr;
use rustc_hash::FxHashSet;

use crate::Options;

/// Each extension, with the one that hides it.
const EXTENSIONS: [(&str, Option<&str>); 4] =
    [(".tf", Some(".tofu")), (".tf.json", Some(".tofu.json")), (".tofu", None), (".tofu.json", None)];

/// About as much text as is parsed in ten times the time that a thread takes to start.
const BYTES_PER_THREAD: usize = 32 << 10;
const STACK_BYTES: usize = 64 << 20;

pub(crate) struct File<'a> {
    pub source: &'a SourceFile,
    pub is_override: bool,
    pub parsed: Parsed,
}

/// The names that are loaded, out of a directory's sorted names and in the same order.
pub fn module_files(names: &[String]) -> Vec<String> {
    let present: FxHashSet<&str> = names.iter().map(String::as_str).collect();
    let is_loaded = |name: &&String| {
        let is_hidden_by = |stem: &str, extension: &str| present.contains(&*format!("{stem}{extension}"));
        !name.starts_with('.')
            && split(name).is_some_and(|(stem, rival)| !rival.is_some_and(|rival| is_hidden_by(stem, rival)))
    };
    names.iter().filter(is_loaded).cloned().collect()
}

/// A name without its extension, and the extension that would hide it.
fn split(name: &str) -> Option<(&str, Option<&'static str>)> {
    EXTENSIONS.iter().find_map(|(extension, rival)| Some((name.strip_suffix(extension)?, *rival)))
}

pub(crate) fn parse_all<'a>(files: &'a [(ArcStr, Arc<SourceFile>)], options: &Options) -> Vec<File<'a>> {
    let size = |at: &usize| files[*at].1.text.len();
    let mut largest_first: Vec<usize> = (0..files.len()).collect();
    largest_first.sort_by_key(|at| Reverse(size(at)));
    let mut helpers = largest_first.iter().skip(1).map(size).sum::<usize>() / BYTES_PER_THREAD;
    if helpers > 0 {
        helpers = helpers.min(thread::available_parallelism().map_or(1, usize::from).min(files.len()) - 1);
    }

    let results: Vec<OnceLock<File<'a>>> = files.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(&at) = largest_first.get(next.fetch_add(1, Ordering::Relaxed)) {
            results[at].get_or_init(|| parse(&files[at].0, &files[at].1, options));
        }
    };
    thread::scope(|scope| {
        for _ in 0..helpers {
            // A thread that cannot start leaves its share to the others.
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

fn parse<'a>(name: &str, source: &'a SourceFile, options: &Options) -> File<'a> {
    let depth = options.limits.nesting_depth();
    let parser = if name.ends_with(".json") { parse_json_body } else { parse_body };
    let parsed = parser(&source.text, depth);
    let stem = split(name).map_or(name, |(stem, _)| stem);
    File { source, is_override: stem == "override" || stem.ends_with("_override"), parsed }
}
