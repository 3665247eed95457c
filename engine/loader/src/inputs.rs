//! The values of the root module's variables.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use nigari_expressions::constant;
use nigari_hcl_parser::{Attribute, parse_expression};
use nigari_model::outline::Variable;
use nigari_model::{Code, Environment, FileId, Given, Phase, Problem, Spellings};
use nigari_values::{ArcStr, Value};

use crate::deprecation::deprecated_variable;
use crate::directory::{Directory, relative_name};
use crate::report::{Report, unless_partial};
use crate::text::read_text;
use crate::variable_file::{VariableFile, is_secret};
use crate::{Input, Loader};

const DEFAULT_FILES: [&str; 2] = ["terraform.tfvars", "terraform.tfvars.json"];

const CONSTANTS: &str = "Write a constant, with strings in double quotes and no references or functions.";

const FAILED: Given = Given::Value(Value::ERROR, None);

/// A value as it arrives. Only the last for each name is evaluated.
enum Assignment<'a> {
    Value(&'a Value),
    Text(&'a str),
    Written(Attribute, FileId),
    /// A file that may set it has an error.
    Lost,
}

struct Inputs<'a> {
    environment: &'a Environment,
    root: &'a Directory,
    report: &'a mut Report,
    assignments: BTreeMap<ArcStr, Assignment<'a>>,
}

/// The values of the names that the root module does not declare, where those are allowed.
pub(crate) type Undeclared = Vec<(ArcStr, Value)>;

/// Parallel to the root module's variables. Only one that is required and not set can be [`Given::Anything`].
pub(crate) fn resolve(
    loader: &Loader<'_>,
    root: &Directory,
    report: &mut Report,
) -> (Vec<Given>, Undeclared) {
    let mut inputs = Inputs { environment: loader.environment, root, report, assignments: BTreeMap::new() };
    inputs.gather(loader.inputs);
    let given = root.outline().variables.iter().map(|variable| inputs.take(variable)).collect();
    if loader.environment.allows_undeclared {
        return (given, inputs.take_undeclared());
    }
    inputs.report_undeclared();
    (given, Vec::new())
}

impl<'a> Inputs<'a> {
    fn gather(&mut self, inputs: &'a [Input]) {
        for input in inputs {
            if let Input::Environment { name, text } = input
                && (self.root.variable(name).is_some() || self.environment.allows_undeclared)
            {
                self.assignments.insert(name.into(), Assignment::Text(text));
            }
        }
        // Only a root module in another language can be without a directory.
        let names = self.environment.list(Path::new(".")).unwrap_or_default();
        let defaults = names.iter().filter(|name| DEFAULT_FILES.contains(&name.as_str()));
        let automatic =
            names.iter().filter(|name| name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
        for name in defaults {
            match self.environment.kind(Path::new(name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    let detail =
                        format!("The file {name} is a link that leads nowhere, so it sets no variable.");
                    self.report.add(Problem::warning(Code::VariableFilePassedOver, detail));
                }
                _ => self.add_file(Path::new(name)),
            }
        }
        automatic.for_each(|name| self.add_file(Path::new(name)));
        for input in inputs {
            match input {
                Input::Value { name, value } => {
                    _ = self.assignments.insert(name.into(), Assignment::Value(value))
                }
                Input::Text { name, text } => {
                    _ = self.assignments.insert(name.into(), Assignment::Text(text))
                }
                Input::File(path) => self.add_file(path),
                Input::Environment { .. } => {}
            }
        }
    }

    fn add_file(&mut self, path: &Path) {
        let name = relative_name(self.environment, path);
        let text = match read_text(self.environment, path) {
            Ok(text) => text,
            Err(error) => {
                error.report(&name, self.report);
                return self.lose(|_| true);
            }
        };
        let file = VariableFile::parse(name, text, self.root, &self.environment.limits, self.report);
        self.lose(|name| file.skipped.iter().any(|text| text.contains(name)));
        for attribute in file.attributes {
            self.assignments.insert(attribute.name.text.clone(), Assignment::Written(attribute, file.id));
        }
    }

    /// An earlier value or a default would be a guess at what a broken file says.
    fn lose(&mut self, may_be_set: impl Fn(&str) -> bool) {
        let lost = self.root.outline().variables.iter().filter(|variable| may_be_set(&variable.name));
        self.assignments.extend(lost.map(|variable| (variable.name.clone(), Assignment::Lost)));
    }

    fn take(&mut self, variable: &Variable) -> Given {
        let (value, span) = match self.assignments.remove(&variable.name) {
            None => return self.unset(variable),
            Some(Assignment::Lost) => return FAILED,
            Some(Assignment::Value(value)) => (value.clone(), None),
            Some(Assignment::Text(text)) if variable.takes_text => (Value::string(text), None),
            Some(Assignment::Text(text)) => (self.evaluate_text(variable, text), None),
            Some(Assignment::Written(attribute, file)) => {
                (self.evaluate_written(&attribute, file), Some(file.span(attribute.value.span)))
            }
        };
        self.report.extend(deprecated_variable(variable, span.unwrap_or(variable.span)));
        Given::Value(value, span)
    }

    fn unset(&mut self, variable: &Variable) -> Given {
        let (name, partial) = (&variable.name, self.environment.partial);
        if variable.has_default {
            return Given::Nothing;
        } else if self.environment.phase == Phase::Validate {
            return Given::Anything;
        } else if !partial && self.root.may_hide(name) {
            return FAILED;
        }
        let detail = format!(
            "The variable {name:?} has no default and was given no value. Set it with --var, in a variable \
             file, or with TF_VAR_{name} in the environment."
        );
        self.report.add(unless_partial(
            Problem {
                matters_if_read: true,
                ..Problem::error(Code::VariableNotSet, detail).at(variable.span)
            },
            partial,
        ));
        if partial { Given::Anything } else { FAILED }
    }

    fn evaluate_written(&mut self, attribute: &Attribute, file: FileId) -> Value {
        let mut problems = Vec::new();
        let value = constant(&attribute.value, file, &self.environment.limits, &mut problems);
        if is_secret(self.root, &attribute.name.text) {
            for problem in &mut problems {
                problem.detail = format!(
                    "The value of {:?} is not shown, as it may be sensitive. {CONSTANTS}",
                    attribute.name.text
                );
                problem.values = Box::default();
            }
        }
        self.report.extend(problems);
        value
    }

    /// The text may be anything, so a message says nothing of it.
    fn evaluate_text(&mut self, variable: &Variable, text: &str) -> Value {
        let (limits, mut problems) = (&self.environment.limits, Vec::new());
        if let Ok(expression) = parse_expression(text, limits.nesting_depth()) {
            let value = constant(&expression, FileId::default(), limits, &mut problems);
            if !problems.iter().any(Problem::is_error) {
                return value;
            }
        }
        let detail = format!(
            "The variable {:?} is of type {}, so the text that sets it is read as an expression. {CONSTANTS} \
             Mind that a shell removes quotes.",
            variable.name, variable.ty
        );
        self.report.add(Problem::error(Code::UnreadableVariableValue, detail).at(variable.span));
        Value::ERROR
    }

    fn take_undeclared(&mut self) -> Undeclared {
        let assignments = std::mem::take(&mut self.assignments).into_iter();
        let evaluate = |(name, assignment)| match assignment {
            Assignment::Value(value) => (name, Value::clone(value)),
            Assignment::Text(text) => (name, Value::string(text)),
            Assignment::Written(attribute, file) => (name, self.evaluate_written(&attribute, file)),
            Assignment::Lost => (name, Value::ERROR),
        };
        assignments.map(evaluate).collect()
    }

    fn report_undeclared(&mut self) {
        let declared =
            LazyCell::new(|| Spellings::new(self.root.outline().variables.iter().map(|it| it.name.clone())));
        for (name, assignment) in self.assignments.iter().filter(|(name, _)| !self.root.may_hide(name)) {
            let hint = declared.suggestion(name);
            let advice = if hint.is_empty() { " Declare it, or take the value out." } else { &hint };
            let detail = format!("The root module has no variable {name:?}.{advice}");
            let code = Code::ValueForUndeclaredVariable;
            match assignment {
                Assignment::Written(..) if self.environment.phase == Phase::Validate => {}
                Assignment::Written(attribute, file) => {
                    self.report.add(Problem::warning(code, detail).at(file.span(attribute.name.span)));
                }
                _ => self.report.add(Problem::error(code, detail)),
            }
        }
    }
}
