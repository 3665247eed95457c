//! One directory's module: read and compiled.

use std::io;
use std::path::Path;
use std::sync::Arc;

use nigari_config::{Crew, Options, module_files};
use nigari_model::{Code, Compiled, Environment, Module, Outline, Problem, SourceFile, clean_path};
use nigari_values::{ArcStr, literal};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Loader;
use crate::packages::Packages;
use crate::report::Report;
use crate::text::{Unreadable, cause, read_text};

const ROOT: ArcStr = literal!(".");

pub(crate) struct Directory {
    /// `path.module`.
    pub path: ArcStr,
    pub module: Arc<dyn Module>,
    /// An error says that a file, or all of them, could not be had.
    lacks_files: bool,
    variables: FxHashMap<ArcStr, usize>,
}

/// A directory that is compiled, with nothing reported yet.
pub(crate) struct Reading {
    compiled: Arc<Compiled>,
    unreadable: Vec<(ArcStr, Unreadable)>,
    is_empty: bool,
}

impl Directory {
    pub fn load_root(loader: &Loader<'_>, report: &mut Report) -> Option<Directory> {
        let located = loader.environment.root_module.as_ref().map(|it| Packages::new(loader).locate_root(it));
        let path = located.unwrap_or(Ok(ROOT)).map_err(|problem| report.add(*problem)).ok()?;
        _ = loader.environment.root_path.set(path.clone());
        let shown = Path::new(if path == ROOT {
            loader.environment.root.as_os_str()
        } else {
            path.as_str().as_ref()
        });
        let shown = shown.display();
        let problem = match read_all(loader, std::slice::from_ref(&path)).pop()? {
            Ok(reading) => {
                let is_refused = reading.is_empty && !loader.environment.allows_empty_root;
                let mut root = reading.accept(path.clone(), loader.environment, report);
                if is_refused {
                    let detail = format!(
                        "The directory {shown} holds no .tf or .tofu file. Name the directory of a root module."
                    );
                    report.add(Problem::error(Code::NoConfigurationFiles, detail));
                    root.lacks_files = true;
                }
                return Some(root);
            }
            Err(error) => Problem::error(
                Code::UnreadableDirectory,
                format!(
                    "The directory {shown} cannot be read: {}. Name the directory of a root module.",
                    cause(&error)
                ),
            ),
        };
        report.add(problem);
        None
    }

    pub fn outline(&self) -> &Outline {
        self.module.outline()
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.get(name).copied()
    }

    /// Whether all of its text was read and understood.
    pub fn is_whole(&self) -> bool {
        !self.lacks_files && self.outline().skipped.is_empty()
    }

    /// Whether an error that is already reported may have hidden a declaration of `name`.
    pub fn may_hide(&self, name: &str) -> bool {
        self.lacks_files || self.outline().may_have_skipped(name)
    }

    /// The fewest nodes that an evaluation makes for each path of calls that reaches it.
    pub fn node_count(&self) -> u64 {
        let Outline { variables, locals, outputs, resources, calls, providers, .. } = self.outline();
        (1 + variables.len() + locals.len() + outputs.len() + resources.len() + calls.len() + providers.len())
            as u64
    }
}

/// A directory that is read, and not yet compiled.
struct Texts {
    foreign: Option<Arc<dyn Module>>,
    files: Vec<(ArcStr, Arc<SourceFile>)>,
    unreadable: Vec<(ArcStr, Unreadable)>,
}

/// Reads directories on this thread, since the host's files may block, and compiles them on the workers.
pub(crate) fn read_all(loader: &Loader<'_>, paths: &[ArcStr]) -> Vec<io::Result<Reading>> {
    let bytes = |texts: &io::Result<Texts>| {
        texts.iter().flat_map(|texts| &texts.files).map(|(_, file)| file.text.len()).sum::<usize>()
    };
    let compile = |(at, texts): (usize, io::Result<Texts>), crew: Crew<'_>| {
        (at, texts.map(|texts| texts.compile(loader, &paths[at], crew)))
    };
    // A worker that waited for the cache with work of its own handed out could wait for itself. So a large
    // directory is spread from this thread, and each small one is the work of one worker.
    let (mut readings, mut small) = (Vec::new(), Vec::new());
    for (at, texts) in paths.iter().map(|path| read(loader, path)).enumerate() {
        match loader.workers.crew(bytes(&texts)) {
            crew if crew.is_alone() => small.push((at, texts)),
            crew => readings.push(compile((at, texts), crew)),
        }
    }
    let crew = loader.workers.crew(small.iter().map(|(_, texts)| bytes(texts)).sum());
    readings.append(&mut crew.map(small, || (), |(), _, texts| compile(texts, Crew::ALONE)));
    readings.sort_by_key(|(at, _)| *at);
    readings.into_iter().map(|(_, reading)| reading).collect()
}

fn read(loader: &Loader<'_>, path: &ArcStr) -> io::Result<Texts> {
    let (environment, directory) = (loader.environment, Path::new(path.as_str()));
    let mut texts = Texts { foreign: (loader.foreign)(path), files: Vec::new(), unreadable: Vec::new() };
    if texts.foreign.is_some() {
        return Ok(texts);
    }
    for name in module_files(&environment.list(directory)?) {
        match read_text(environment, &directory.join(&name)) {
            Ok(file) => texts.files.push((name.into(), Arc::new(file))),
            Err(error) if error.is(io::ErrorKind::IsADirectory) => {}
            Err(error) => texts.unreadable.push((name.into(), error)),
        }
    }
    Ok(texts)
}

impl Texts {
    fn compile(self, loader: &Loader<'_>, path: &ArcStr, crew: Crew<'_>) -> Reading {
        let Texts { foreign, files, unreadable } = self;
        let is_empty = foreign.is_none() && files.is_empty() && unreadable.is_empty();
        let compiled = match foreign {
            Some(module) => {
                Arc::new(Compiled { module, files, layout: Arc::default(), problems: Vec::new() })
            }
            None => {
                let Environment { partial, limits, .. } = **loader.environment;
                loader.cache.compile(
                    path,
                    files,
                    Options { partial, lacks_file: !unreadable.is_empty(), limits },
                    crew,
                )
            }
        };
        Reading { compiled, unreadable, is_empty }
    }
}

impl Reading {
    /// Reports the directory's files and problems.
    pub fn accept(self, path: ArcStr, environment: &Environment, report: &mut Report) -> Directory {
        let full_name =
            |name: &ArcStr| relative_name(environment, &Path::new(path.as_str()).join(name.as_str()));
        let secret = Arc::new(secret_declarations(self.compiled.module.outline()));
        for (name, file) in &self.compiled.files {
            report.sources.add(full_name(name), file.clone()).hide_declarations(secret.clone());
        }
        if !self.is_empty {
            environment.admit_module(Path::new(path.as_str()));
        }
        report.sources.add_layout(self.compiled.layout.clone());
        let lacks_files = !self.unreadable.is_empty();
        for (name, error) in self.unreadable {
            error.report(&full_name(&name), report);
        }
        report.problems.extend(self.compiled.problems.iter().cloned());
        let module = self.compiled.module.clone();
        let variables =
            module.outline().variables.iter().zip(0..).map(|(it, at)| (it.name.clone(), at)).collect();
        Directory { path, module, lacks_files, variables }
    }
}

/// One file may declare secret what another one gives a value. A flag that a mistake lost may be anyone's.
fn secret_declarations(outline: &Outline) -> FxHashSet<ArcStr> {
    let is_flag_lost = outline.may_have_skipped("sensitive") || outline.may_have_skipped("ephemeral");
    let variables = outline.variables.iter().map(|it| (&it.name, it.sensitive));
    let all = variables.chain(outline.output_names.iter().zip(outline.outputs.iter().map(|it| it.sensitive)));
    all.filter(|(_, is_secret)| *is_secret || is_flag_lost).map(|(name, _)| name.clone()).collect()
}

/// The clean form of a path, with forward slashes, relative to the root module if it is relative or inside it.
pub(crate) fn relative_name(environment: &Environment, path: &Path) -> ArcStr {
    let inside = path.strip_prefix(&environment.root).ok().filter(|_| path.is_absolute());
    clean_path(inside.unwrap_or(path)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}
