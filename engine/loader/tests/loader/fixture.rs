//! A configuration written as one text: `main.tf`, then each other file after a `-- path --` line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_loader::{Input, Loader, ModuleCache, Package, SourceRequest, Workers};
use nigari_model::{BoundCall, Configuration, Environment, FileKind, Files, ModuleTree, Phase, clean_path};

const ROOT: &str = "/project/root";

/// A file that holds `None` is listed but may not be opened.
#[derive(Clone)]
struct Memory(BTreeMap<PathBuf, Option<Vec<u8>>>);

impl Files for Memory {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        if self.0.contains_key(&clean_path(path)) {
            Ok(FileKind::File)
        } else {
            self.list(path).map(|_| FileKind::Directory)
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(self.0[&clean_path(path)].as_deref().ok_or(io::ErrorKind::PermissionDenied)?))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let directory = clean_path(path);
        let inside = self.0.keys().filter_map(|file| file.strip_prefix(&directory).ok()?.iter().next());
        let names: BTreeSet<String> = inside.map(|name| name.to_string_lossy().into()).collect();
        if names.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(names.into_iter().collect()) }
    }
}

type FindSource = fn(SourceRequest<'_>) -> Result<Option<PathBuf>, String>;

pub struct Fixture {
    files: Memory,
    inputs: Vec<Input>,
    settings: Vec<fn(&mut Environment)>,
    find_source: FindSource,
}

pub fn files(text: &str) -> Fixture {
    let mut files = Memory(BTreeMap::new());
    let mut path = Path::new(ROOT).join("main.tf");
    for line in text.strip_prefix('\n').unwrap_or(text).lines().map(str::trim) {
        match line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            Some(name) => path = clean_path(&Path::new(ROOT).join(name)),
            None => files
                .0
                .entry(path.clone())
                .or_default()
                .get_or_insert_default()
                .extend(line.bytes().chain([b'\n'])),
        }
    }
    Fixture { files, inputs: Vec::new(), settings: Vec::new(), find_source: |_| Ok(None) }
}

/// Compares the problems of a configuration with lines of the form `error main.tf:1 Summary`.
#[track_caller]
pub fn check(text: &str, expected: &[&str]) -> Configuration {
    files(text).check(expected)
}

impl Fixture {
    pub fn file(mut self, name: &str, bytes: Option<&[u8]>) -> Fixture {
        self.files.0.insert(Path::new(ROOT).join(name), bytes.map(Vec::from));
        self
    }

    pub fn input(mut self, input: Input) -> Fixture {
        self.inputs.push(input);
        self
    }

    pub fn flag(self, name: &str, text: &str) -> Fixture {
        self.input(Input::Text { name: name.into(), text: text.into() })
    }

    pub fn with(mut self, setting: fn(&mut Environment)) -> Fixture {
        self.settings.push(setting);
        self
    }

    pub fn partial(self) -> Fixture {
        self.with(|environment| environment.partial = true)
    }

    pub fn validating(self) -> Fixture {
        self.with(|environment| environment.phase = Phase::Validate)
    }

    pub fn host(self, find_source: FindSource) -> Fixture {
        Fixture { find_source, ..self }
    }

    pub fn environment(&self) -> Arc<Environment> {
        let mut environment = Environment::new(ROOT.into(), Arc::new(self.files.clone()));
        self.settings.iter().for_each(|setting| setting(&mut environment));
        Arc::new(environment)
    }

    pub fn load(&self, cache: &ModuleCache) -> Configuration {
        let whole = |top: PathBuf| Package { directory: top.clone(), top };
        let find_sources = &|requests: &[SourceRequest<'_>]| {
            requests.iter().map(|request| Ok((self.find_source)(*request)?.map(whole))).collect()
        };
        let environment = &self.environment();
        Loader {
            environment,
            cache,
            workers: &Workers::new(2),
            inputs: &self.inputs,
            find_sources,
            foreign: &|_| None,
        }
        .load()
    }

    #[track_caller]
    pub fn check(&self, expected: &[&str]) -> Configuration {
        let configuration = self.load(&ModuleCache::default());
        let lines = configuration.problems.iter().map(|problem| {
            let place = problem.span.map(|span| {
                let nigari_model::Place { name, file, span, .. } = configuration.sources.place(span).unwrap();
                format!(" {name}:{}", file.line(span.start))
            });
            let severity = if problem.is_error() { "error" } else { "warning" };
            format!("{severity}{} {}", place.unwrap_or_default(), problem.summary)
        });
        assert_eq!(lines.collect::<Vec<_>>(), expected, "{:#?}", configuration.problems);
        configuration
    }
}

/// The module that the calls of these names lead to.
pub fn module<'a>(configuration: &'a Configuration, calls: &[&str]) -> &'a ModuleTree {
    calls.iter().fold(configuration.root.as_ref().unwrap(), |tree, name| {
        let position = tree.module.outline().calls.iter().position(|call| call.name == *name).unwrap();
        match &tree.calls[position] {
            BoundCall::Loaded { child, .. } => child,
            BoundCall::Missing { .. } => panic!("module.{name} is missing"),
        }
    })
}
