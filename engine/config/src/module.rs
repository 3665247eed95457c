//! A compiled module: its declarations, each of which knows how it is evaluated.

use nigari_expressions::{Compiler, Evaluator, Expr};
use nigari_hcl_parser::parse_expression;
use nigari_model::outline::Declared;
use nigari_model::{
    Config, Decoding, Dependency, Given, Import, Instances, Module, Outline, Owner, Problem, Provisioner,
    Reference, ResourceConfig, Schema, Scope, Shared, SourceFile, Symbol, When,
};
use nigari_values::Value;

use crate::blocks::call::Call;
use crate::blocks::import::{self, ImportBlock};
use crate::blocks::output::Output;
use crate::blocks::provider::Provider;
use crate::blocks::provisioner::Provisioners;
use crate::blocks::resource::Resource;
use crate::blocks::rules::{self, Rule, RuleKind};
use crate::blocks::variable::Variable;
use crate::blocks::{action, backend, moved, removed};
use crate::context::Context;
use crate::gather::Declarations;
use crate::references::{Findings, Graph, Names, Part, Place, Resolver, Use};

/// Each list of declarations is parallel to the outline's.
pub(crate) struct HclModule {
    pub outline: Outline,
    pub graph: Graph,
    names: Names,
    variables: Vec<Variable>,
    locals: Vec<Expr>,
    outputs: Vec<Output>,
    resources: Vec<Resource>,
    calls: Vec<Call>,
    providers: Vec<Provider>,
    checks: Vec<Vec<Rule>>,
    imports: Vec<ImportBlock>,
    removals: Vec<Provisioners>,
    /// Sorted by resource.
    uses: Vec<(u32, Use)>,
}

/// One declaration of a module, as the subject of an evaluation.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub module: &'a HclModule,
    pub owner: Owner,
}

impl Subject<'_> {
    pub fn evaluating<T>(self, scope: &mut dyn Scope, run: impl FnOnce(Evaluator<'_>) -> T) -> T {
        let leads_back = |target| self.module.graph.leads_back(self.owner, target);
        run(Evaluator::new(scope)
            .with_leads_back(&leads_back)
            .with_newer_functions(self.module.names.is_lenient))
    }
}

struct Builder {
    context: Context,
    graph: Graph,
}

impl Builder {
    /// Compiles the declarations of one kind into their entries in the outline, and the rest.
    fn each<Written, Entry, Rest>(
        &mut self,
        declarations: Vec<Written>,
        owner: fn(u32) -> Owner,
        mut compile: impl FnMut(Written, u32, &mut Context) -> (Entry, Rest),
    ) -> (Vec<Entry>, Vec<Rest>) {
        let compiled = declarations.into_iter().zip(0..).map(|(declaration, index)| {
            let compiled = compile(declaration, index, &mut self.context);
            self.graph.claim(owner(index), self.context.found.references.len());
            compiled
        });
        compiled.unzip()
    }
}

impl HclModule {
    pub fn compile(written: Declarations, context: Context) -> (HclModule, Vec<Problem>) {
        let mut builder = Builder { context, graph: Graph::default() };
        let mut outline = Outline {
            required_providers: written.settings.required_providers,
            output_names: written.outputs.iter().map(|output| output.base.label(0)).collect(),
            ..Outline::default()
        };

        let (variables, locals, outputs, resources, calls, providers, checks, removals);
        let mut imports;
        (outline.variables, variables) = builder.each(written.variables, Owner::Variable, Variable::compile);
        (outline.locals, locals) = builder.each(written.locals, Owner::Local, |local, index, context| {
            let value = context.expression(&local, Place::of(Owner::Local(index)));
            (Declared { span: local.whole(), name: local.text }, value)
        });
        (outline.outputs, outputs) = builder.each(written.outputs, Owner::Output, Output::compile);
        (outline.resources, resources) = builder.each(written.resources, Owner::Resource, Resource::compile);
        (outline.calls, calls) = builder.each(written.calls, Owner::Call, Call::compile);
        (outline.providers, providers) = builder.each(written.providers, Owner::Provider, Provider::compile);
        (outline.checks, checks) = builder.each(written.checks, Owner::Check, rules::compile_check);
        let compile =
            |block, index, context: &mut _| ImportBlock::compile(block, index, &outline.resources, context);
        (outline.imports, imports) = builder.each(written.imports, Owner::Import, compile);
        import::check_targets(&mut imports, &outline.imports, &mut builder.context);
        let removed =
            written.removals.into_iter().filter_map(|block| removed::address(block, &mut builder.context));
        let removed = removed.collect();
        (outline.removals, removals) = builder.each(removed, Owner::Removed, removed::compile);
        let context = &mut builder.context;
        outline.moves =
            written.moves.into_iter().filter_map(|block| moved::compile(block, context)).collect();
        outline.backend = written.settings.backend.map(|block| backend::compile(&block, context));
        written.actions.into_iter().for_each(|declaration| action::check(declaration, context));

        let Builder { context: Context { names, found, skipped, .. }, mut graph } = builder;
        outline.skipped = skipped;
        let Findings { problems, extensions, references, mut uses, .. } = found;
        outline.extensions = extensions;
        graph.references = references;
        graph.link_providers(&outline);
        uses.sort_by_key(|(resource, _)| *resource);
        let module = HclModule {
            outline,
            graph,
            names,
            variables,
            locals,
            outputs,
            resources,
            calls,
            providers,
            checks,
            imports,
            removals,
            uses,
        };
        (module, problems)
    }

    fn subject(&self, owner: Owner) -> Subject<'_> {
        Subject { module: self, owner }
    }
}

impl Module for HclModule {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn references(&self, owner: Owner) -> &[Reference] {
        self.graph.of(owner)
    }

    fn leads_back(&self, reader: Owner, symbol: Symbol) -> bool {
        self.graph.leads_back(reader, symbol)
    }

    fn variable(&self, index: u32, given: &Given, scope: &mut dyn Scope) -> Value {
        self.variables[index as usize].evaluate(self, index, given, scope)
    }

    fn local(&self, index: u32, scope: &mut dyn Scope) -> Value {
        let local = &self.locals[index as usize];
        self.subject(Owner::Local(index)).evaluating(scope, |mut evaluator| evaluator.evaluate(local))
    }

    fn output(&self, index: u32, scope: &mut dyn Scope) -> Value {
        let (output, header) = (&self.outputs[index as usize], self.outline.outputs[index as usize].span);
        self.subject(Owner::Output(index))
            .evaluating(scope, |mut evaluator| output.evaluate(header, &mut evaluator))
    }

    fn instances(&self, block: Owner, scope: &mut dyn Scope) -> Instances {
        let expansion = match block {
            Owner::Resource(index) => &self.resources[index as usize].expansion,
            Owner::Call(index) => &self.calls[index as usize].expansion,
            Owner::Provider(index) => &self.providers[index as usize].expansion,
            _ => return Instances::ONE,
        };
        self.subject(block).evaluating(scope, |mut evaluator| expansion.instances(&mut evaluator))
    }

    fn shared(&self, block: Owner, slot: u32, scope: &mut dyn Scope) -> Shared {
        let slots = match block {
            Owner::Resource(index) => &self.resources[index as usize].slots,
            Owner::Call(index) => &self.calls[index as usize].slots,
            Owner::Provider(index) => &self.providers[index as usize].slots,
            _ => return Shared { value: Value::UNKNOWN, problems: Vec::new() },
        };
        self.subject(block).evaluating(scope, |mut evaluator| evaluator.shared(slots, slot))
    }

    fn depends_on(&self, owner: Owner) -> &[Dependency] {
        match owner {
            Owner::Resource(index) => &self.resources[index as usize].depends_on,
            Owner::Call(index) => &self.calls[index as usize].depends_on,
            Owner::Output(index) => &self.outputs[index as usize].depends_on,
            _ => &[],
        }
    }

    fn source(&self, call: u32, scope: &mut dyn Scope) -> (Value, Value) {
        let Call { source, version, .. } = &self.calls[call as usize];
        self.subject(Owner::Call(call)).evaluating(scope, |mut evaluator| {
            (
                evaluator.evaluate(source),
                version.as_ref().map_or(Value::NULL, |version| evaluator.evaluate(version)),
            )
        })
    }

    fn argument(&self, call: u32, argument: u32, scope: &mut dyn Scope) -> Value {
        let argument = &self.calls[call as usize].arguments[argument as usize];
        self.subject(Owner::Call(call)).evaluating(scope, |mut evaluator| evaluator.evaluate(argument))
    }

    fn provider_key(&self, owner: Owner, entry: u32, scope: &mut dyn Scope) -> Value {
        let key = match owner {
            Owner::Resource(index) => self.resources[index as usize].provider_key.as_ref(),
            Owner::Call(index) => self.calls[index as usize].provider_keys[entry as usize].as_ref(),
            _ => None,
        };
        key.map_or(Value::UNKNOWN, |key| {
            self.subject(owner).evaluating(scope, |mut it| key.evaluate(&mut it))
        })
    }

    fn provider(&self, index: u32, decoding: Decoding<'_>, scope: &mut dyn Scope) -> Config {
        let Provider { body, missing_place, .. } = &self.providers[index as usize];
        let subject = self.subject(Owner::Provider(index));
        subject.evaluating(scope, |mut evaluator| evaluator.decode(body, decoding, *missing_place))
    }

    fn resource(&self, index: u32, decoding: Decoding<'_>, scope: &mut dyn Scope) -> ResourceConfig {
        self.resources[index as usize].evaluate(self.subject(Owner::Resource(index)), decoding, scope)
    }

    fn postconditions(&self, index: u32, result: &Value, scope: &mut dyn Scope) {
        let Some(extras) = &self.resources[index as usize].extras else { return };
        self.subject(Owner::Resource(index)).evaluating(scope, |evaluator| {
            rules::run(
                &extras.postconditions,
                RuleKind::Postcondition,
                &mut evaluator.with_self(result.clone()),
            );
        });
    }

    fn prevent_destroy(&self, index: u32, scope: &mut dyn Scope) -> Value {
        let lifecycle =
            self.resources[index as usize].extras.as_ref().and_then(|extras| extras.lifecycle.as_ref());
        let Some(lifecycle) = lifecycle else { return Value::bool(false) };
        self.subject(Owner::Resource(index)).evaluating(scope, |mut it| lifecycle.prevent_destroy(&mut it))
    }

    fn provisioners(
        &self,
        owner: Owner,
        when: When,
        this: &Value,
        scope: &mut dyn Scope,
    ) -> Vec<Provisioner> {
        let provisioners = match owner {
            Owner::Resource(index) => {
                self.resources[index as usize].extras.as_ref().map(|it| &it.provisioners)
            }
            Owner::Removed(index) => Some(&self.removals[index as usize]),
            _ => None,
        };
        provisioners.map_or_else(Vec::new, |all| all.evaluate(self.subject(owner), when, this, scope))
    }

    fn check_uses(&self, resource: u32, schema: &Schema) -> Vec<Problem> {
        let type_name = &self.outline.resources[resource as usize].type_name;
        let first = self.uses.partition_point(|(other, _)| *other < resource);
        let uses = self.uses[first..].iter().take_while(|(other, _)| *other == resource);
        uses.filter_map(|(_, path)| path.check(type_name, schema.ty())).collect()
    }

    fn check(&self, index: u32, scope: &mut dyn Scope) {
        // Unlike other rules, assertions are not even tried in a module that has no instances.
        if scope.is_hypothetical() {
            return;
        }
        self.subject(Owner::Check(index)).evaluating(scope, |mut evaluator| {
            rules::run(&self.checks[index as usize], RuleKind::Assertion, &mut evaluator);
        });
    }

    fn import(&self, index: u32, scope: &mut dyn Scope) -> Vec<Import> {
        import::evaluate(&self.imports, index, self.names.is_lenient, scope)
    }

    fn evaluate(&self, expression: &SourceFile, scope: &mut dyn Scope) -> Value {
        let limits = scope.environment().limits;
        let syntax = match parse_expression(&expression.text, limits.nesting_depth()) {
            Ok(syntax) => syntax,
            Err(error) => {
                scope.report(Problem::syntax(error, expression.id));
                return Value::ERROR;
            }
        };
        let mut found = Findings::default();
        let mut resolver =
            Resolver { names: &self.names, found: &mut found, place: Place::default().part(Part::Console) };
        let compiled = Compiler::new(&mut resolver, &limits).expression(&syntax, expression.id);
        if found.problems.is_empty() {
            return Evaluator::new(scope).evaluate(&compiled);
        }
        found.problems.into_iter().for_each(|problem| scope.report(problem));
        Value::ERROR
    }
}
