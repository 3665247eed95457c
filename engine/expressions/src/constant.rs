//! Expressions that may use neither references nor functions.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_hcl_parser::ast;
use nigari_model::{
    Environment, FileId, FileKind, Files, Limits, Problem, ProviderSource, Scope, Span, Symbol,
};
use nigari_values::{ArcStr, Value};

use crate::{Compiler, Evaluator, Resolver, Target};

/// Evaluates a variable's default or an entry of a variable file. JSON strings are plain text here.
pub fn constant(expr: &ast::Expr, file: FileId, limits: &Limits, problems: &mut Vec<Problem>) -> Value {
    let mut resolver = NoNames(problems);
    let mut compiler = Compiler::new(&mut resolver, limits);
    compiler.is_constant = true;
    let compiled = compiler.expression(expr, file);
    if let Some(value) = compiled.as_constant() {
        return value.clone();
    }
    let mut environment = Environment::new(PathBuf::new(), Arc::new(NoFiles));
    environment.limits = *limits;
    let mut scope = EmptyScope { environment: Arc::new(environment), directory: ArcStr::new(), problems };
    Evaluator::new(&mut scope).evaluate(&compiled)
}

/// A constant's compilation resolves nothing, and its evaluation reads nothing: these only take its problems.
struct NoNames<'a>(&'a mut Vec<Problem>);

struct EmptyScope<'a> {
    environment: Arc<Environment>,
    directory: ArcStr,
    problems: &'a mut Vec<Problem>,
}

struct NoFiles;

impl Resolver for NoNames<'_> {
    fn resolve(&mut self, _: &ArcStr, _: Span, _: &[ast::Step]) -> (Target, usize) {
        (Target::Constant(Value::UNKNOWN), 0)
    }

    fn provider(&mut self, _: &str, _: Option<&str>, _: Span) -> Option<ProviderSource> {
        None
    }

    fn report(&mut self, problem: Problem) {
        self.0.push(problem);
    }
}

impl Scope for EmptyScope<'_> {
    fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    fn directory(&self) -> &ArcStr {
        &self.directory
    }

    fn read(&mut self, _: Symbol, _: Span) -> Value {
        Value::UNKNOWN
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}

impl Files for NoFiles {
    fn kind(&self, _: &Path) -> io::Result<FileKind> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn open(&self, _: &Path) -> io::Result<Box<dyn Read + '_>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<String>> {
        Err(io::ErrorKind::NotFound.into())
    }
}
