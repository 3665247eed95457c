use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use nigari_changes::shown;
use nigari_expressions::{Compiler, Evaluator, Resolver, Target};
use nigari_hcl_parser::Step;
use nigari_host::internal::{evaluate_parsed, evaluated};
use nigari_model::{
    self as model, Code, Decoding, Environment, HostExpression, Problem, ProviderSource, Span, Symbol,
};
use nigari_values::{self as values, ArcStr};

use super::source::{NESTING_DEPTH, Source};
use super::{Body, Expression};
use crate::{
    Evaluated, Files, HostError, Limit, MemoryFiles, ModuleInstance, Options, Pending, Phase, Schema, Type,
    Value,
};

/// The names and functions that an [`Expression`] or a [`Body`] is evaluated with.
///
/// It starts with every built-in function, and with no names and no files. It can be used from several
/// threads at once.
#[derive(Clone)]
#[must_use]
pub struct Scope {
    values: BTreeMap<String, values::Value>,
    options: Options,
}

impl Scope {
    /// A scope with only the built-in functions.
    pub fn new() -> Scope {
        let options = Options::new(".").files(MemoryFiles::new());
        Scope { values: BTreeMap::new(), options: options.limit(Limit::NestingDepth, NESTING_DEPTH as u64) }
    }

    /// Gives a name its value, which may be unknown or sensitive. For `var.x`, make `var` an object.
    pub fn value(mut self, name: impl Into<String>, value: impl Into<Value>) -> Scope {
        self.values.insert(name.into(), values::Value::from(value.into()).untracked());
        self
    }

    /// Lets `file`, `templatefile` and the like read `files`. A relative path starts at `directory`.
    pub fn files(mut self, files: impl Files, directory: impl Into<PathBuf>) -> Scope {
        self.options.directory = directory.into();
        Scope { options: self.options.files(files), ..self }
    }

    /// Sets the phase, which is otherwise plan. `timestamp`, `uuid` and `bcrypt` give values only in apply.
    pub fn phase(self, phase: Phase) -> Scope {
        Scope { options: self.options.phase(phase), ..self }
    }

    /// Sets the time, as [`Options::clock`] does.
    pub fn clock(self, now: SystemTime) -> Scope {
        Scope { options: self.options.clock(now), ..self }
    }

    /// Adds a function, as [`Options::function`] does. It runs on the thread that evaluates.
    pub fn function(
        self,
        name: impl Into<String>,
        parameters: impl IntoIterator<Item = Type>,
        result: Type,
        body: impl Fn(&[Value]) -> Result<Value, HostError> + Send + Sync + 'static,
    ) -> Scope {
        Scope { options: self.options.function(name, parameters, result, body), ..self }
    }

    /// The value of an expression.
    pub fn evaluate(&self, expression: &Expression) -> Evaluated<Value> {
        let Expression { syntax, source } = expression;
        self.run(source, |compiler| compiler.expression(syntax, source.id()), |it, code| it.evaluate(code))
    }

    /// The value of an expression in a module instance, whose evaluation gives the functions and files. This scope's
    /// names come before the module's, and one may have attributes: `var.x` hides that variable alone.
    pub fn evaluate_in(&self, module: &ModuleInstance, expression: &Expression) -> Pending<Evaluated<Value>> {
        let (syntax, source) = (expression.syntax.clone(), &expression.source);
        let expression = HostExpression { syntax, file: source.id(), names: self.values.clone() };
        evaluate_parsed(module, expression, source.sources.clone())
    }

    /// A body as an object of the schema's type, with its `dynamic` blocks expanded.
    pub fn decode(&self, body: &Body, schema: &Schema) -> Evaluated<Value> {
        let (schema, header) =
            (Arc::<model::Schema>::from(schema.clone()), body.source.id().span(body.header));
        let decoding = Decoding { schema: Some(&schema), wants_places: false };
        self.run_body(body, |it, code| shown(&it.decode(code, decoding, header).value, Some(&schema)))
    }

    /// A body as an object of its arguments, whatever their names. A block in it is an error.
    pub fn attributes(&self, body: &Body) -> Evaluated<Value> {
        self.run_body(body, |it, code| it.attributes(code))
    }

    fn run_body(
        &self,
        body: &Body,
        evaluate: impl FnOnce(&mut Evaluator<'_>, &nigari_expressions::Body) -> values::Value,
    ) -> Evaluated<Value> {
        self.run(&body.source, |compiler| compiler.body(&[(&body.syntax, body.source.id())]), evaluate)
    }

    fn run<Compiled>(
        &self,
        source: &Source,
        compile: impl FnOnce(&mut Compiler<'_>) -> Compiled,
        evaluate: impl FnOnce(&mut Evaluator<'_>, &Compiled) -> values::Value,
    ) -> Evaluated<Value> {
        let environment = Arc::new(self.options.environment());
        let limits = environment.limits;
        let mut alone = Alone { environment, directory: ".".into(), problems: Vec::new() };
        let code = compile(&mut Compiler::new(&mut alone, &limits));
        let names = |name: &str| self.values.get(name).cloned();
        let value = evaluate(&mut Evaluator::new(&mut alone).with_names(&names), &code);

        // The turns of a loop make the same mistake over and over.
        let cause = |problem: &Problem| (problem.span.map(|it| (it.start, it.end)), problem.topic.clone());
        alone.problems.sort_by_cached_key(cause);
        alone.problems.dedup_by(|a, b| a.span == b.span && a.topic == b.topic);
        let diagnostics = alone.problems.into_iter().map(|problem| source.diagnostic(problem));
        evaluated(value.into(), diagnostics.collect())
    }
}

impl Default for Scope {
    fn default() -> Scope {
        Scope::new()
    }
}

impl fmt::Debug for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Scope").field("names", &self.values.keys()).finish_non_exhaustive()
    }
}

/// Stands where a module would. Every reference is to one of the host's names, so no symbol is ever read.
struct Alone {
    environment: Arc<Environment>,
    directory: ArcStr,
    problems: Vec<Problem>,
}

impl Resolver for Alone {
    fn resolve(&mut self, root: &ArcStr, _: Span, _: &[Step]) -> (Target, usize) {
        (Target::Named(root.clone()), 0)
    }

    fn provider(&mut self, local_name: &str, _: Option<&str>, span: Span) -> Option<ProviderSource> {
        let source = Some(ProviderSource::implied(local_name)).filter(ProviderSource::is_built_in);
        if source.is_none() {
            let detail =
                format!("The functions of the provider {local_name:?} can be called only in a module.");
            self.problems.push(Problem::error(Code::UnknownFunction, detail).at(span));
        }
        source
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

impl model::Scope for Alone {
    fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    fn directory(&self) -> &ArcStr {
        &self.directory
    }

    fn read(&mut self, _: Symbol, _: Span) -> values::Value {
        values::Value::UNKNOWN
    }

    /// A template that is rendered may name any provider.
    fn call_provider(
        &mut self,
        _: &ProviderSource,
        _: &ArcStr,
        _: Vec<values::Value>,
    ) -> Result<values::Value, String> {
        Err("a provider's function can be called only in a module".into())
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}
