//! Runs tests that are written as pairs of expressions.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nigari_hcl_parser::{Expr, ExprKind, StepKind, UnaryOperator, parse_expression};
use nigari_model::{Environment, FileKind, Files, clean_path};
use nigari_values::{Flags, Number, Type, Value, normalize};

use crate::{CallError, Evaluator, Template, lookup};

/// Each case is an expression, and either `error`, `limit`, or an expression for the same value and marks.
#[track_caller]
pub(crate) fn check(cases: &[(&str, &str)]) {
    check_in(&environment(&[]), cases);
}

#[track_caller]
pub(crate) fn check_in(environment: &Environment, cases: &[(&str, &str)]) {
    let mut failures = Vec::new();
    for &(source, expected) in cases {
        let actual = evaluate_in(environment, source);
        let agrees = match (&actual, expected) {
            (Err(error), _) => expected == if error.is_limit() { "limit" } else { "error" },
            (Ok(_), "error" | "limit") => false,
            (Ok(actual), _) => is_identical(actual, &evaluate_in(environment, expected).unwrap()),
        };
        if !agrees {
            failures.push(format!("{source}\n  expected {expected}\n  got {actual:?}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn is_identical(a: &Value, b: &Value) -> bool {
    let parts = a.elements().unwrap_or_default().iter().zip(b.elements().unwrap_or_default());
    a.same(b)
        && a.marks().flags & Flags::LANGUAGE == b.marks().flags & Flags::LANGUAGE
        && parts.into_iter().all(|(a, b)| is_identical(a, b))
}

pub(crate) fn evaluate(source: &str) -> Result<Value, CallError> {
    evaluate_in(&environment(&[]), source)
}

pub(crate) fn evaluate_in(environment: &Environment, source: &str) -> Result<Value, CallError> {
    let expression = parse_expression(source, 64).unwrap_or_else(|error| panic!("{source}: {error}"));
    Literals(environment).constant(&expression, source)
}

pub(crate) fn call(name: &str, arguments: &[Value]) -> Result<Value, CallError> {
    let environment = environment(&[]);
    lookup(name).unwrap().call(&mut arguments.to_vec(), &environment, &mut Literals(&environment))
}

/// An environment whose root, `/root`, holds these files.
pub(crate) fn environment(files: &[(&str, &'static [u8])]) -> Environment {
    let root = PathBuf::from("/root");
    let files = files.iter().map(|&(path, bytes)| (root.join(path), bytes)).collect();
    Environment::new(root, Arc::new(Memory(files)))
}

/// Evaluates literals and calls. A template gives the tuple of its text and its variables' values.
struct Literals<'a>(&'a Environment);

impl Literals<'_> {
    fn value(&mut self, expression: &Expr) -> Result<Value, CallError> {
        Ok(match &expression.kind {
            ExprKind::Null => Value::NULL,
            ExprKind::Bool(value) => Value::bool(*value),
            ExprKind::Number(digits) => Value::number(Number::parse(digits).unwrap()),
            ExprKind::String(text) => Value::string(text.clone()),
            ExprKind::Unary(UnaryOperator::Negate, operand) => {
                Value::number(self.value(operand)?.as_number().unwrap().neg())
            }
            ExprKind::Tuple(elements) => Value::tuple(self.values(elements)?),
            ExprKind::Object(entries) => {
                let mut attributes = Vec::new();
                for (key, value) in entries {
                    attributes.push((normalize(self.value(key)?.as_str().unwrap()), self.value(value)?));
                }
                Value::object(attributes)
            }
            ExprKind::Traversal(_, steps) => match &steps[0].kind {
                StepKind::Attribute(name) => Value::unknown(named_type(name)),
                other => panic!("unsupported step {other:?}"),
            },
            ExprKind::Call(call) if call.name.text == "secret" => {
                self.value(&call.arguments[0])?.flagged(Flags::SENSITIVE)
            }
            ExprKind::Call(call) => {
                let function = lookup(&call.name.text).unwrap_or_else(|| panic!("no {}", call.name.text));
                function.call(&mut self.values(&call.arguments)?, self.0, self)?
            }
            _ => return Err(CallError::general("the expression is not a constant")),
        })
    }

    fn values(&mut self, expressions: &[Expr]) -> Result<Vec<Value>, CallError> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }
}

impl Evaluator for Literals<'_> {
    fn render(&mut self, template: &Template<'_>) -> Result<Value, CallError> {
        Ok(Value::tuple([&[Value::string(template.text)], template.variables.values].concat()))
    }

    fn constant(&mut self, expression: &Expr, _: &str) -> Result<Value, CallError> {
        self.value(expression)
    }
}

fn named_type(name: &str) -> Type {
    match name {
        "string" => Type::String,
        "number" => Type::Number,
        "bool" => Type::Bool,
        "list" => Type::list(Type::String),
        "set" => Type::set(Type::String),
        "map" => Type::map(Type::String),
        "any" => Type::Dynamic,
        _ => panic!("no unknown is called {name}"),
    }
}

struct Memory(Vec<(PathBuf, &'static [u8])>);

impl Files for Memory {
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let path = clean_path(path);
        let (file, _) =
            self.0.iter().find(|(file, _)| file.starts_with(&path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(if *file == path { FileKind::File } else { FileKind::Directory })
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let found = self.0.iter().find(|(file, _)| *file == clean_path(path));
        Ok(Box::new(found.ok_or(io::ErrorKind::NotFound)?.1))
    }

    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        let below =
            self.0.iter().filter_map(|(file, _)| file.strip_prefix(clean_path(path)).ok()?.iter().next());
        Ok(BTreeSet::from_iter(below.map(|name| name.to_string_lossy().into_owned())).into_iter().collect())
    }
}
