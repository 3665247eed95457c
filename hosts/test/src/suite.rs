//! The tests of one module, from its files to their report.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use nigari_api::internal::{Code, DynGlue, DynProviders, coded_warning};
use nigari_api::{Diagnostic, Engine, Files, Glue, Options, Providers};

use crate::file::{self, Run, TestFile};
use crate::modules::{self, Loaded};
use crate::providers::{RunProviders, Shared};
use crate::reading::NotedFiles;
use crate::search::{self, clean};
use crate::{Brake, Coverage, Kept, Report, parallel, sequence};

pub type MakeGlue = dyn Fn() -> Box<dyn DynGlue> + Send + Sync;

/// The test files of one module, and how they are to be run. Nothing real is ever created, changed or deleted.
#[derive(Clone)]
#[must_use]
pub struct Tests {
    pub(crate) engine: Engine,
    pub(crate) directory: PathBuf,
    files: Arc<dyn Files>,
    options: Options,
    test_directory: String,
    filters: Vec<String>,
    providers: Option<Arc<dyn DynProviders>>,
    pub(crate) providers_of_mocks: Option<Arc<Shared>>,
    pub(crate) real: Option<Arc<MakeGlue>>,
    pub(crate) records_coverage: bool,
    pub(crate) keeps_plans: bool,
    pub(crate) threads: usize,
    pub(crate) brake: Brake,
}

/// What all the runs of one [`Tests::run`] share. Each test file has a copy with its own `files`.
#[derive(Clone)]
pub struct Suite<'a> {
    pub tests: &'a Tests,
    pub files: NotedFiles,
    pub providers: Arc<Shared>,
    modules: BTreeMap<Option<(String, Option<String>)>, Arc<Loaded>>,
}

impl Suite<'_> {
    pub fn module_of(&self, run: &Run) -> &Loaded {
        &self.modules[&modules::identity(run.module.as_ref())]
    }
}

impl Tests {
    /// The tests of the module in `directory`, whose test files are read through `files`.
    ///
    /// `options` must be for the same directory. Each run starts from them, and puts its own [`Glue`] and
    /// [`Providers`] in place of theirs. A module that calls `timestamp` needs their clock.
    pub fn new(engine: &Engine, directory: impl Into<PathBuf>, files: impl Files, options: Options) -> Tests {
        Tests {
            engine: engine.clone(),
            directory: directory.into(),
            files: Arc::new(files),
            options,
            test_directory: "tests".into(),
            filters: Vec::new(),
            providers: None,
            providers_of_mocks: None,
            real: None,
            records_coverage: false,
            keeps_plans: false,
            brake: Brake::default(),
            threads: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        }
    }

    /// Sets the folder that is searched besides the module's own, which is otherwise `tests`.
    pub fn test_directory(self, path: &str) -> Tests {
        Tests { test_directory: clean(path), ..self }
    }

    /// Has only the files run that are added, by their paths from the module. The others must still be sound.
    pub fn filter(mut self, path: &str) -> Tests {
        self.filters.push(clean(path));
        self
    }

    /// Supplies schemas, validation and functions, for mocked providers too. Without it every resource is open.
    pub fn providers(self, providers: impl Providers) -> Tests {
        Tests { providers: Some(Arc::new(providers)), ..self }
    }

    /// Has what is neither mocked nor overridden planned or read by the [`Glue`] that `make` gives, one for each
    /// evaluation. It is never asked to apply a managed resource.
    pub fn real_providers<G: Glue>(self, make: impl Fn() -> G + Send + Sync + 'static) -> Tests {
        Tests { real: Some(Arc::new(move || Box::new(make()))), ..self }
    }

    /// Whether the report has [`Coverage`].
    pub fn coverage(self, records_coverage: bool) -> Tests {
        Tests { records_coverage, ..self }
    }

    /// Whether the report has, and shows, each run's [plan](crate::RunReport::plan).
    pub fn verbose(self, keeps_plans: bool) -> Tests {
        Tests { keeps_plans, ..self }
    }

    /// How many files run at once; by default, one for each core. The report does not depend on it.
    pub fn threads(self, threads: usize) -> Tests {
        Tests { threads: threads.max(1), ..self }
    }

    /// Reads the files afresh, runs them, and blocks until all have ended.
    pub fn run(&self) -> Report {
        self.run_after(&mut Kept::default())
    }

    pub(crate) fn run_after(&self, kept: &mut Kept) -> Report {
        let (files, providers) =
            (NotedFiles::new(self.files.clone()), Arc::new(Shared::new(self.providers.clone())));
        let mut suite = Suite { tests: self, files, providers, modules: BTreeMap::new() };
        let mut report = match self.prepare(&mut suite, kept) {
            Ok(files) => self.run_files(&suite, files, kept),
            Err(diagnostics) => Report { diagnostics, ..Report::default() },
        };
        suite.modules.values().for_each(|module| suite.files.note(&module.bare));
        report.touched = suite.files.touched();
        report
    }

    /// Reads all the test files, and loads the modules that they name.
    fn prepare(
        &self,
        suite: &mut Suite<'_>,
        kept: &mut Kept,
    ) -> Result<Vec<(TestFile, NotedFiles)>, Vec<Diagnostic>> {
        let found =
            search::in_module(&suite.files, &self.directory, &self.test_directory).map_err(|it| vec![it])?;
        let (mut files, mut mistakes) = (Vec::new(), Vec::new());
        let read = |path: &String| {
            let own = NotedFiles::new(self.files.clone());
            (file::read(path, &own, &self.directory), own)
        };
        for (read, own) in parallel::map(&found.tests, self.threads, read) {
            suite.files.add(&own.touched());
            read.map_or_else(|found| mistakes.extend(found), |file| files.push((file, own)));
        }
        if kept.variable_files != found.variable_files {
            *kept = Kept { variable_files: found.variable_files.clone(), ..Kept::default() };
        }
        let options = found.variable_files.iter().fold(self.options.clone(), Options::variable_file);
        let options = options
            .strict(true)
            .allow_empty(true)
            .allow_undeclared(true)
            .record_decisions(self.records_coverage);
        let options = options.providers(RunProviders {
            shared: suite.providers.clone(),
            of_mocks: None,
            lacks_plugin: Arc::default(),
        });
        let named =
            files.iter().flat_map(|(file, _)| &file.runs).map(|run| run.module.as_ref()).chain([None]);
        let distinct = Vec::from_iter(BTreeMap::from_iter(named.rev().map(|it| (modules::identity(it), it))));
        let load = |(_, module): &(_, _)| modules::load(&self.engine, &options, *module, &suite.files);
        for (loaded, (identity, _)) in parallel::map(&distinct, self.threads, load).into_iter().zip(distinct)
        {
            match loaded {
                Ok(loaded) => _ = suite.modules.insert(identity, Arc::new(loaded)),
                Err(found) => mistakes.extend(found),
            }
        }
        mistakes.sort_by(|a, b| a.location().cmp(&b.location()));
        mistakes.dedup();
        if mistakes.is_empty() { Ok(files) } else { Err(mistakes) }
    }

    fn run_files(
        &self,
        suite: &Suite<'_>,
        mut files: Vec<(TestFile, NotedFiles)>,
        kept: &mut Kept,
    ) -> Report {
        let unmatched = self
            .filters
            .iter()
            .filter(|path| !files.iter().any(|(file, _)| file.path == **path))
            .map(|path| {
                let detail = format!(
                    "{path} is no test file of this module. A filter is a path like tests/main.tftest.hcl."
                );
                coded_warning(Code::TestFilterUnmatched, detail)
            });
        let diagnostics = unmatched.collect();
        files.retain(|(file, _)| self.filters.is_empty() || self.filters.contains(&file.path));
        let run = |(file, own): &(TestFile, NotedFiles)| {
            kept.files.get(&file.path).cloned().unwrap_or_else(|| {
                let report = sequence::run_file(&Suite { files: own.clone(), ..suite.clone() }, file);
                file.runs.iter().for_each(|run| own.note(&suite.module_of(run).bare));
                (report, own.touched())
            })
        };
        let results = parallel::map(&files, self.threads, run);
        results.iter().for_each(|(_, touched)| suite.files.add(touched));
        let files = Vec::from_iter(results.iter().map(|(report, _)| report.clone()));
        if !self.brake.is_pulled() {
            kept.files = results.into_iter().map(|it| (it.0.path.clone(), it)).collect();
        }
        let coverage = self.records_coverage.then(|| Coverage::of(suite, &suite.modules[&None].bare, &files));
        Report { has_run: true, diagnostics, files, coverage, ..Report::default() }
    }
}

/// Has other providers give the schemas and the validation of those that a run mocks.
pub fn checking_mocks_by(tests: Tests, providers: impl Providers) -> Tests {
    Tests { providers_of_mocks: Some(Arc::new(Shared::new(Some(Arc::new(providers))))), ..tests }
}

impl fmt::Debug for Tests {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Tests").field("directory", &self.directory).finish_non_exhaustive()
    }
}
