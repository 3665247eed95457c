//! Evaluating module sources, with the variables and locals that they read, before any actor exists.

use std::sync::Arc;

use nigari_expressions::convert_within;
use nigari_model::{
    Code, Environment, Given, Module, Owner, Problem, ProviderSource, Reference, Repetition, Scope, Span,
    Symbol,
};
use nigari_values::{ArcStr, Flags, Handle, Type, Value};
use rustc_hash::FxHashMap;

use crate::report::{Report, unless_partial};
use crate::tree::{Site, Tree, is_in, resource_name};

pub(crate) struct Source {
    pub address: ArcStr,
    pub version: Option<ArcStr>,
    /// Another caller may get another answer.
    pub reads_variable: bool,
}

pub(crate) struct StaticValues<'a> {
    environment: &'a Arc<Environment>,
    inputs: &'a [Given],
    /// `None` while it waits for others, so that a read of it closes a loop.
    results: FxHashMap<Item, Option<(Value, Basis)>>,
}

/// A variable or local of a node.
type Item = (usize, Symbol);

/// What a value was computed from, directly or not.
#[derive(Clone, Default)]
struct Basis {
    reads_variable: bool,
    /// The first thing that has no value before the evaluation proper.
    dynamic: Option<String>,
    /// The first root variable that has no value.
    unset: Option<ArcStr>,
}

impl Basis {
    fn add(&mut self, other: &Basis) {
        self.reads_variable |= other.reads_variable;
        self.dynamic = self.dynamic.take().or_else(|| other.dynamic.clone());
        self.unset = self.unset.take().or_else(|| other.unset.clone());
    }
}

impl<'a> StaticValues<'a> {
    pub fn new(environment: &'a Arc<Environment>, inputs: &'a [Given]) -> StaticValues<'a> {
        StaticValues { environment, inputs, results: FxHashMap::default() }
    }

    /// The error is `None` if its cause is reported elsewhere.
    pub fn source(
        &mut self,
        tree: &Tree,
        site: Site,
        report: &mut Report,
    ) -> Result<Source, Option<Problem>> {
        let (call, index) = (tree.call(site), site.call as u32);
        let version_span = call.version.unwrap_or(call.source);
        let ((address, version), basis) = self.evaluate(tree, site.node, report, |module, pass| {
            pass.note_written(Owner::Call(index), |it| is_in(it, call.source) || is_in(it, version_span));
            module.source(index, pass)
        });
        if let Some(dynamic) = &basis.dynamic {
            let (name, span) = match address.is_known() && !version.is_known() {
                true => ("version", version_span),
                false => ("source", call.source),
            };
            let detail = format!(
                "This `{name}` depends on {dynamic}. Modules are loaded before any instance exists, so it may \
                 use only variables, locals and functions."
            );
            return Err(Some(Problem::error(Code::ModuleSourceNotStatic.about(name), detail).at(span)));
        }
        let text =
            |name, value, span| self.text(name, value, &basis).map_err(|problem| Some(problem?.at(span)));
        Ok(Source {
            address: text("source", &address, call.source)?,
            version: (!version.is_null()).then(|| text("version", &version, version_span)).transpose()?,
            reads_variable: basis.reads_variable,
        })
    }

    fn evaluate<T>(
        &mut self,
        tree: &Tree,
        node: usize,
        report: &mut Report,
        run: impl Fn(&dyn Module, &mut Pass<'_>) -> T,
    ) -> (T, Basis) {
        loop {
            let mut pass = self.pass(tree, node);
            let result = run(&*tree.nodes[node].directory.module, &mut pass);
            match pass.finish(report) {
                Ok(basis) => return (result, basis),
                Err(requests) => self.compute(tree, requests, report),
            }
        }
    }

    fn text(&self, name: &str, value: &Value, basis: &Basis) -> Result<ArcStr, Option<Problem>> {
        let flags = value.deep_flags();
        if flags.has(Flags::ERROR) {
            return Err(None);
        }
        if flags.has(Flags::DECLARED) {
            let kind = if flags.has(Flags::SENSITIVE) { "a sensitive" } else { "an ephemeral" };
            let detail = format!(
                "This `{name}` derives from {kind} value, but it is recorded and shown in plain text. \
                 Build it from other values."
            );
            return Err(Some(Problem::error(Code::ModuleSourceSecret.about(name), detail)));
        }
        if !value.is_known() {
            let detail = match &basis.unset {
                Some(variable) => {
                    format!("This `{name}` depends on var.{variable}, which is not set. Give it a value.")
                }
                None => {
                    format!("This `{name}` is not known when modules are loaded. Build it from known values.")
                }
            };
            let problem = Problem::error(Code::ModuleSourceNotKnown.about(name), detail);
            return Err(Some(unless_partial(problem, self.environment.partial && basis.unset.is_some())));
        }
        let converted = convert_within(value, &Type::String, &self.environment.limits).ok();
        converted.and_then(|text| text.as_string().cloned()).ok_or_else(|| {
            let detail = format!("`{name}` must be a string, but this is {}.", value.describe());
            Some(Problem::error(Code::ModuleSourceNotString.about(name), detail))
        })
    }

    /// Computes items and all that they read, depth first, on a stack of its own.
    fn compute(&mut self, tree: &Tree, mut stack: Vec<Item>, report: &mut Report) {
        while let Some(&item) = stack.last() {
            if self.results.entry(item).or_default().is_some() {
                stack.pop();
                continue;
            }
            match self.attempt(tree, item, report) {
                Ok(result) => _ = self.results.insert(item, Some(result)),
                Err(requests) => stack.extend(requests),
            }
        }
    }

    /// The error is what has to be computed first.
    fn attempt(
        &self,
        tree: &Tree,
        (node, symbol): Item,
        report: &mut Report,
    ) -> Result<(Value, Basis), Vec<Item>> {
        let module = &tree.nodes[node].directory.module;
        let mut pass = self.pass(tree, node);
        let value = match symbol {
            Symbol::Variable(index) => {
                let (given, basis) = self.given(tree, node, index as usize, report)?;
                pass.basis = Basis { reads_variable: true, ..basis };
                let variable = &tree.nodes[node].outline().variables[index as usize];
                if variable.is_const == Some(false) {
                    pass.dynamic(|prefix| {
                        format!("{prefix}var.{}, which has `const = false`", variable.name)
                    });
                }
                pass.is_validation = true;
                module.variable(index, &given, &mut pass)
            }
            Symbol::Local(index) => {
                pass.note_written(Owner::Local(index), |_| true);
                module.local(index, &mut pass)
            }
            Symbol::Resource(_) | Symbol::Call(_) => Value::UNKNOWN,
        };
        Ok((value, pass.finish(report)?))
    }

    fn given(
        &self,
        tree: &Tree,
        node: usize,
        index: usize,
        report: &mut Report,
    ) -> Result<(Given, Basis), Vec<Item>> {
        let variable = &tree.nodes[node].outline().variables[index];
        let Some(site) = tree.nodes[node].caller else {
            let given = self.inputs[index].clone();
            let unset = matches!(given, Given::Anything).then(|| variable.name.clone());
            return Ok((given, Basis { unset, ..Basis::default() }));
        };
        let Some(argument) = tree.nodes[node].arguments[index] else {
            let given = if variable.has_default { Given::Nothing } else { Given::Value(Value::ERROR, None) };
            return Ok((given, Basis::default()));
        };
        let mut pass = self.pass(tree, site.node);
        pass.note_written(Owner::Call(site.call as u32), |it| it.argument == Some(argument));
        let value = tree.nodes[site.node].directory.module.argument(site.call as u32, argument, &mut pass);
        let span = tree.call(site).arguments[argument as usize].span;
        Ok((Given::Value(value, Some(span)), pass.finish(report)?))
    }

    fn pass<'b>(&'b self, tree: &'b Tree, node: usize) -> Pass<'b> {
        let (requests, problems) = (Vec::new(), Vec::new());
        Pass { values: self, tree, node, is_validation: false, basis: Basis::default(), requests, problems }
    }
}

struct Pass<'a> {
    values: &'a StaticValues<'a>,
    tree: &'a Tree,
    node: usize,
    /// What a variable's rules read has no bearing on its value, so it is left to the evaluation proper.
    is_validation: bool,
    basis: Basis,
    requests: Vec<Item>,
    problems: Vec<Problem>,
}

impl Pass<'_> {
    fn finish(self, report: &mut Report) -> Result<Basis, Vec<Item>> {
        if !self.requests.is_empty() {
            return Err(self.requests);
        }
        // The evaluation proper may run on unknowns instead, and then would not find these again.
        report.extend(self.problems.into_iter().filter(Problem::is_error));
        Ok(self.basis)
    }

    /// As in OpenTofu, to name a resource or module is to depend on it, even where it is never read.
    fn note_written(&mut self, owner: Owner, is_in_expression: impl Fn(&Reference) -> bool) {
        for reference in self.tree.nodes[self.node].directory.module.references(owner) {
            if matches!(reference.symbol, Symbol::Resource(_) | Symbol::Call(_))
                && is_in_expression(reference)
            {
                self.read(reference.symbol, reference.span);
            }
        }
    }

    fn dynamic(&mut self, description: impl FnOnce(String) -> String) -> Value {
        if !self.is_validation && self.basis.dynamic.is_none() {
            self.basis.dynamic = Some(description(self.tree.prefix(self.node)));
        }
        Value::UNKNOWN
    }
}

impl Scope for Pass<'_> {
    fn environment(&self) -> &Arc<Environment> {
        self.values.environment
    }

    fn directory(&self) -> &ArcStr {
        &self.tree.nodes[self.node].directory.path
    }

    fn is_root(&self) -> bool {
        self.node == 0
    }

    fn read(&mut self, symbol: Symbol, _span: Span) -> Value {
        let outline = self.tree.nodes[self.node].outline();
        match (symbol, self.values.results.get(&(self.node, symbol))) {
            _ if self.is_validation => Value::UNKNOWN,
            (Symbol::Resource(index), _) => self
                .dynamic(|prefix| format!("{prefix}{}", resource_name(&outline.resources[index as usize]))),
            (Symbol::Call(index), _) => {
                self.dynamic(|prefix| format!("{prefix}module.{}", outline.calls[index as usize].name))
            }
            (_, Some(Some((value, basis)))) => {
                self.basis.add(basis);
                value.clone()
            }
            // A loop. The supervisor meets it too and names its members, so a reader adds no error.
            (_, Some(None)) => Value::ERROR,
            (_, None) => {
                self.requests.push((self.node, symbol));
                Value::STAND_IN
            }
        }
    }

    fn resolve(&mut self, _handle: &Handle, _span: Span) -> Option<Value> {
        Some(Value::UNKNOWN)
    }

    fn repetition(&mut self, part: Repetition, _span: Span) -> Value {
        let name = match part {
            Repetition::CountIndex => "count.index",
            Repetition::EachKey => "each.key",
            Repetition::EachValue => "each.value",
        };
        self.dynamic(|_| name.into())
    }

    fn call_provider(
        &mut self,
        provider: &ProviderSource,
        name: &ArcStr,
        _: Vec<Value>,
    ) -> Result<Value, String> {
        Ok(self.dynamic(|_| format!("the function {name} of the provider {}", provider.type_name())))
    }

    fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }
}
