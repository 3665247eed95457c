//! A compiled module: its declarations, each of which knows how it is evaluated.

use std::any::Any;
use std::sync::Arc;

use nigari_expressions::{Compiler, Evaluator, Expr};
use nigari_hcl_parser::parse_expression;
use nigari_model::description::Description;
use nigari_model::{
    Config, Decoding, Dependency, Edits, Excerpt, Given, HostExpression, Import, Instances, Module, Outline,
    Owner, Problem, Provisioner, Reference, Repeat, ResourceConfig, Schema, Scope, Shared, SourceFile, Span,
    Symbol, Turn, When,
};
use nigari_values::{ArcStr, Value};

use crate::blocks::action::Action;
use crate::blocks::backend::Backend;
use crate::blocks::call::Call;
use crate::blocks::import::{self, ImportBlock};
use crate::blocks::output::Output;
use crate::blocks::provider::Provider;
use crate::blocks::provisioner::Provisioners;
use crate::blocks::resource::Resource;
use crate::blocks::rules::{self, Rule, RuleKind};
use crate::blocks::variable::Variable;
use crate::describing::{self, Texts};
use crate::references::{Findings, Graph, Names, Part, Place, Resolver};
use crate::revising::{self, List, Origin};

/// Each list of declarations is parallel to the outline's. A clone shares them all.
#[derive(Clone)]
pub(crate) struct HclModule {
    pub outline: Arc<Outline>,
    pub graph: Graph,
    pub names: Arc<Names>,
    pub variables: List<Variable>,
    pub locals: List<Expr>,
    pub outputs: List<Output>,
    pub resources: List<Resource>,
    pub calls: List<Call>,
    pub providers: Arc<Vec<Provider>>,
    pub checks: Arc<Vec<Vec<Rule>>>,
    pub imports: Arc<Vec<ImportBlock>>,
    pub removals: Arc<Vec<Provisioners>>,
    pub actions: Arc<Vec<Action>>,
    pub backend: Option<Arc<Backend>>,
    pub texts: Arc<Texts>,
    pub origin: Origin,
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

impl HclModule {
    pub fn behind(module: &dyn Module) -> Option<&HclModule> {
        (module as &dyn Any).downcast_ref()
    }

    fn subject(&self, owner: Owner) -> Subject<'_> {
        Subject { module: self, owner }
    }
}

impl Module for HclModule {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn edits_since(&self, earlier: &dyn Module) -> Option<Edits> {
        revising::edits(HclModule::behind(earlier)?, self)
    }

    fn references(&self, owner: Owner) -> &[Reference] {
        self.graph.of(owner)
    }

    fn leads_back(&self, reader: Owner, symbol: Symbol) -> bool {
        self.graph.leads_back(reader, symbol)
    }

    fn describe(&self, owner: Owner, schema: Option<&Schema>) -> Description {
        describing::describe(self, owner, schema)
    }

    fn variable(&self, index: u32, given: &Given, scope: &mut dyn Scope) -> Value {
        self.variables[index as usize].evaluate(self, index, given, scope)
    }

    fn with_defaults(&self, variable: u32, given: &Value) -> Value {
        self.variables[variable as usize].with_defaults(given)
    }

    fn evaluate_parsed(&self, expression: &HostExpression, scope: &mut dyn Scope) -> Value {
        crate::host_expression::evaluate(expression, &self.names, scope)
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

    fn certain_reads(&self, resource: u32, visit: &mut dyn FnMut(Symbol, Span)) {
        self.resources[resource as usize].body.certain_reads(&mut |symbol, span| match symbol {
            Symbol::Resource(other) if self.outline.resources[other as usize].repeat != Repeat::Once => {}
            _ => visit(symbol, span),
        });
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
        self.graph.uses(resource).filter_map(|path| path.check(type_name, schema.ty())).collect()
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

    fn check_inert_blocks(&self, is_root: bool, scope: &mut dyn Scope) {
        let mut evaluator = Evaluator::new(scope).with_newer_functions(self.names.is_lenient);
        self.actions.iter().for_each(|action| action.check(&mut evaluator));
        let triggers = self.resources.iter().flat_map(|it| &it.extras).flat_map(|it| &it.action_triggers);
        triggers.for_each(|trigger| trigger.check(&mut evaluator));
        self.backend.iter().filter(|_| is_root).for_each(|backend| backend.check(&mut evaluator));
    }

    fn backend(&self, scope: &mut dyn Scope) -> Option<(ArcStr, Config)> {
        let mut evaluator = Evaluator::new(scope).with_newer_functions(self.names.is_lenient);
        Some(self.backend.as_ref()?.evaluate(&mut evaluator))
    }

    fn import(&self, index: u32, scope: &mut dyn Scope) -> Vec<Import> {
        import::evaluate(&self.imports, index, self.names.is_lenient, scope)
    }

    fn sample(
        &self,
        excerpt: &Excerpt,
        block: (Repeat, Value),
        limit: usize,
        scope: &mut dyn Scope,
    ) -> Vec<Turn> {
        crate::sampling::sample(&self.names, excerpt, block, limit, scope)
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
