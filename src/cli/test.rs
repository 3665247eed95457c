//! `nigari test`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use clap::{Args, ValueHint};
use nigari::test::{Report, Status, Tests};
use nigari::{ConfinedFiles, DiskFiles, Error, Files, Glue};
use nigari_model::Code;
use nigari_test::{Told, merged, modules_with_tests, with_last_words};

use super::failure::{Failure, about};
use super::output::Output;
use super::runner::Runner;
use super::stacks::Stack;
use super::watch::WatchFlag;

pub const EXAMPLES: &str = "\
Examples:
  nigari test --providers
  nigari test --filter tests/network.tftest.hcl --verbose
  nigari test --recursive --schemas schemas.json --junit-xml report.xml
  nigari test --coverage --lcov lcov.info

--verbose shows each run's plan or state; twice, it also logs each node.";

#[derive(Args)]
pub struct TestFlags {
    /// The module
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// Test every module in DIR that has test files
    #[arg(short, long)]
    recursive: bool,

    /// Run only this test file, named from its module. It may be repeated
    #[arg(long = "filter", value_name = "FILE", value_hint = ValueHint::FilePath)]
    filters: Vec<String>,

    /// Where test files are, besides the module's own folder
    #[arg(long, value_name = "DIR", default_value = "tests", value_hint = ValueHint::DirPath)]
    test_directory: String,

    /// Print the messages of `tofu test -json`
    #[arg(long)]
    json: bool,

    /// Write the results as JUnit XML too
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit_xml: Option<PathBuf>,

    /// Show the blocks, arms of conditionals and validations that no run reached
    #[arg(long)]
    coverage: bool,

    /// The same, and write it in LCOV's format
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    lcov: Option<PathBuf>,

    #[command(flatten)]
    pub watch: WatchFlag,
}

pub fn run(
    flags: &TestFlags,
    is_verbose: bool,
    told: &mut Told,
    runner: &Runner,
    output: &mut Output,
) -> Result<(), Failure> {
    let report = report(flags, is_verbose, runner)?;
    runner.note(report.files_read(), report.directories_read());
    if runner.is_outdated() {
        return Err(Error::Cancelled.into());
    }
    let told = runner.watch.is_some().then_some(told);
    if told.as_ref().is_some_and(|it| it.has_told(&report)) && !runner.owes_result() {
        return Ok(());
    }
    runner.announce(output);
    write(flags, &report, told, output)
}

fn report(flags: &TestFlags, is_verbose: bool, runner: &Runner) -> Result<Report, Failure> {
    let work_tree = || {
        let real = flags.directory.canonicalize().ok()?;
        ConfinedFiles::new(real.ancestors().find(|folder| folder.join(".git").exists())?).ok()
    };
    match runner.confinement().cloned().or_else(work_tree) {
        Some(files) => Job { flags, is_verbose, runner, files }.all(),
        None => Job { flags, is_verbose, runner, files: DiskFiles::default() }.all(),
    }
}

fn write(
    flags: &TestFlags,
    report: &Report,
    told: Option<&mut Told>,
    output: &mut Output,
) -> Result<(), Failure> {
    output.has_errors |= report.status() != Status::Pass;
    // The files come first, since the reader of the results may leave early.
    let junit = save(flags.junit_xml.as_deref(), |file| report.write_junit(file));
    let lcov = save(flags.lcov.as_deref(), |file| report.coverage().map_or(Ok(()), |it| it.write_lcov(file)));
    let (out, has_color) = (&mut output.results, output.palette.has_color);
    let shown = match &told {
        _ if flags.json => report.write_json(out, SystemTime::now()),
        Some(told) => told.write_news(report, out, has_color),
        None => report.write_text(out, has_color),
    };
    told.into_iter().for_each(|it| it.take(report));
    junit.and(lcov).and(shown.map_err(Failure::from))
}

fn save(
    path: Option<&Path>,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Failure> {
    let Some(path) = path else { return Ok(()) };
    let saved = File::create(path)
        .map(BufWriter::new)
        .and_then(|mut file| write(&mut file).and_then(|()| file.flush()));
    saved.map_err(about(Code::CannotWriteResult, path))
}

struct Job<'a, F> {
    flags: &'a TestFlags,
    is_verbose: bool,
    runner: &'a Runner,
    files: F,
}

impl<F: Files + Clone> Job<'_, F> {
    fn all(&self) -> Result<Report, Failure> {
        let flags = self.flags;
        if !flags.recursive {
            return self.one(&Stack::of(&flags.directory));
        }
        let files = self.runner.noting(Arc::new(self.files.clone()), None);
        let modules =
            modules_with_tests(&*files, &flags.directory, &flags.test_directory).map_err(Failure::Other)?;
        if modules.is_empty() {
            return self.one(&Stack::of(&flags.directory));
        }
        let test = |module: &PathBuf| self.one(&Stack { was_found: true, ..Stack::of(module) });
        let reports = modules.iter().map(test).collect::<Result<Vec<_>, _>>()?;
        Ok(merged(modules.iter().map(PathBuf::as_path).zip(reports)))
    }

    fn one(&self, stack: &Stack) -> Result<Report, Failure> {
        let (flags, runner, inputs) = (self.flags, self.runner, self.runner.inputs());
        if runner.is_outdated() {
            return Err(Error::Cancelled.into());
        }
        let ((options, plugins), root_module) = (inputs.options(stack)?, inputs.root_module(stack));
        let mut tests = Tests::new(runner.engine(), &root_module, self.files.clone(), options)
            .test_directory(&flags.test_directory)
            .coverage(flags.coverage || flags.lcov.is_some())
            .verbose(self.is_verbose)
            .threads(runner.threads);
        tests = flags.filters.iter().fold(tests, |tests, path| tests.filter(path));
        tests = inputs.schemas().into_iter().fold(tests, Tests::providers);
        let Some(plugins) = plugins else { return Ok(runner.run_tests(stack, &tests)) };
        let plugins = nigari_providers::remembering_validations(plugins);
        let (shared, of_mocks) = (plugins.clone(), nigari_providers::for_mocks(&plugins));
        tests = nigari_test::checking_mocks_by(tests, of_mocks.clone());
        tests = tests.providers(plugins.clone()).real_providers(move || shared.fresh());
        let report = runner.run_tests(stack, &tests);
        let mut said = [plugins, of_mocks].map(|it| runner.block_on(it.finish())).concat();
        said.dedup();
        Ok(with_last_words(report, said))
    }
}
