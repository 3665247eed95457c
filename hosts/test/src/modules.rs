//! The modules that runs name. Each is loaded once, ahead of all runs, and with no test's variables.

use std::collections::{BTreeMap, BTreeSet};

use nigari_api::internal::{Code, coded_error};
use nigari_api::{Diagnostic, Engine, Error, Evaluation, Options, Phase, Value};

use crate::file::Module;
use crate::reading::NotedFiles;

/// The mistakes that keep a configuration from being read at all. Any other is an error of the run that meets it,
/// since its variables and providers may mend it, and OpenTofu reports it there.
pub const STOPPING: [Code; 33] = [
    Code::ArgumentNotAllowed,
    Code::ArgumentOutsideBlock,
    Code::ArgumentSetTwice,
    Code::BlockNotAllowed,
    Code::CheckWithoutAssertions,
    Code::ConditionChecksNothing,
    Code::DuplicateDeclaration,
    Code::ExclusiveArguments,
    Code::FileNotUtf8,
    Code::FileSizeLimit,
    Code::InvalidDefaultValue,
    Code::InvalidModuleSource,
    Code::InvalidName,
    Code::InvalidType,
    Code::InvalidVersionConstraint,
    Code::KeyGivenTwice,
    Code::MalformedArgument,
    Code::MissingRequiredArgument,
    Code::ModuleCallsItself,
    Code::ModuleNotAvailable,
    Code::ModuleNotInstalled,
    Code::NestingDepthLimit,
    Code::NothingToOverride,
    Code::RepeatedBlock,
    Code::ReservedVariableName,
    Code::SyntaxError,
    Code::UnmetRequiredVersion,
    Code::UnreadableDirectory,
    Code::UnreadableFile,
    Code::UnreadableModuleDirectory,
    Code::UnsupportedArgument,
    Code::UnsupportedBlock,
    Code::WrongLabelCount,
];

pub struct Loaded {
    /// Make it the root module.
    pub options: Options,
    /// It is asked only for expressions that read nothing of the module. It is in apply, where `uuid` has a value.
    pub bare: Evaluation,
    /// The variables from flags, files and the environment, and the module's defaults.
    pub inputs: BTreeMap<String, Value>,
    /// Its declarations, as an expression names them.
    pub names: BTreeSet<String>,
}

/// Runs with the same one share a [`Loaded`].
pub fn identity(module: Option<&Module>) -> Option<(String, Option<String>)> {
    module.map(|it| (it.source.clone(), it.version.clone()))
}

pub fn load(
    engine: &Engine,
    options: &Options,
    module: Option<&Module>,
    files: &NotedFiles,
) -> Result<Loaded, Vec<Diagnostic>> {
    let options = module
        .iter()
        .fold(options.clone(), |options, it| options.root_module(&it.source, it.version.as_deref(), &it.key));
    let bare = engine.evaluate(options.clone().phase(Phase::Apply));
    let answers = || Ok((bare.loading_errors().wait()?, bare.inputs().wait()?, bare.root().names().wait()?));
    let mistakes = match answers() {
        Ok((mut errors, inputs, names)) => {
            errors.retain(|it| STOPPING.iter().any(|code| code.name() == it.code()));
            if errors.is_empty() {
                return Ok(Loaded { options, bare, inputs, names: names.into_iter().collect() });
            }
            errors
        }
        Err(error) => unanswered(&bare, &error),
    };
    files.note(&bare);
    let placed = |mistake: Diagnostic| match (mistake.location(), module) {
        (None, Some(module)) => mistake.located(module.location.clone()),
        _ => mistake,
    };
    Err(mistakes.into_iter().map(placed).collect())
}

/// Why a question has no answer.
pub fn unanswered(evaluation: &Evaluation, error: &Error) -> Vec<Diagnostic> {
    match (*error == Error::Abandoned).then(|| evaluation.plan().wait()) {
        Some(Ok(plan)) if plan.has_errors() => plan.diagnostics().to_vec(),
        _ => vec![coded_error(Code::NoAnswer, format!("The test cannot go on: {error}."))],
    }
}
