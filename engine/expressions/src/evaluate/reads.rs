//! What the evaluator asks of its scope: references and shared expressions.

use nigari_model::{Code, Phase, Problem, Shared, Symbol};
use nigari_values::{Flags, Marks, Term, Type, Value, literal};

use super::Arm;
use crate::expr::Reference;
use crate::sharing::Slot;
use crate::{Evaluator, Slots, Target};

impl Evaluator<'_> {
    pub(super) fn read(&mut self, reference: &Reference) -> Value {
        let span = reference.span;
        let value = match &reference.target {
            Target::Symbol(symbol) => match self.overridden_value(*symbol) {
                Some(value) => value.clone(),
                None if self.arm != Arm::Taken && self.leads_back(*symbol) => self.unrequested(),
                None => self.scope.read(*symbol, span),
            },
            Target::Repetition(part) => self.scope.repetition(*part, span),
            Target::This => self.this.clone(),
            Target::ModulePath => Value::string(self.scope.directory().clone()),
            Target::RootPath => {
                Value::string(self.scope.environment().root_path.get().cloned().unwrap_or(literal!(".")))
            }
            Target::WorkingDirectory => match &self.scope.environment().working_directory {
                Some(path) => Value::string(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
                None => self.traced(Value::unknown(Type::String).not_null(), || Term::input("path.cwd")),
            },
            Target::Workspace => match self.scope.environment().workspace() {
                Ok(name) => Value::string(name),
                Err(detail) => {
                    // It is no mistake in the expression, so `try` must not choose another value for it.
                    self.scope.report(Problem::error(Code::UnreadableWorkspace, detail).at(span));
                    Value::ERROR
                }
            },
            Target::Applying => match self.scope.environment().phase {
                Phase::Validate => Value::unknown(Type::Bool).not_null(),
                phase => Value::bool(phase == Phase::Apply),
            }
            .flagged(Flags::EPHEMERAL),
            Target::Named(name) => self.names.and_then(|names| names(name)).unwrap_or_else(|| {
                let problem =
                    || Problem::error(Code::UnknownName, format!("There is no value named {name:?} here."));
                self.fail(span, &Marks::NONE, problem)
            }),
            Target::Constant(value) => value.clone(),
        };
        if self.inputs.is_some() {
            self.note_input(reference, &value);
        }
        self.received(value)
    }

    pub(super) fn overridden_value(&self, symbol: Symbol) -> Option<&Value> {
        self.overridden.as_ref().filter(|(overridden, _)| *overridden == symbol).map(|(_, value)| value)
    }

    pub(super) fn leads_back(&self, symbol: Symbol) -> bool {
        self.leads_back.is_some_and(|leads_back| leads_back(symbol))
    }

    /// What a read that leads back gives in an arm that is not taken, or not yet.
    pub(super) fn unrequested(&self) -> Value {
        if self.arm == Arm::Pending { Value::STAND_IN } else { Value::UNKNOWN }
    }

    /// Passes on what the scope gave, counting it if it is a stand-in.
    pub(super) fn received(&mut self, value: Value) -> Value {
        self.stand_ins += usize::from(value.deep_flags().has(Flags::PENDING));
        value
    }

    /// Computes a shared expression for all the instances of its block. Nothing is reported.
    /// The value may hold handles, which each reader resolves for itself.
    pub fn shared(&mut self, slots: &Slots, slot: u32) -> Shared {
        let Some(Slot { expr, position, .. }) = slots.get(slot) else {
            return Shared { value: Value::UNKNOWN, problems: Vec::new() };
        };
        // It uses none of the variables around it, but its own are numbered after them.
        self.variables.resize(position.variables, Value::UNKNOWN);
        let compute = |it: &mut Self| if position.is_lazy { it.lazy(expr) } else { it.whole(expr) };
        let value = self.result(expr.span, |it| {
            if !position.is_caught {
                return compute(it);
            }
            let (value, witnesses) = it.witnessing(compute);
            value.marked(&witnesses)
        });
        self.variables.clear();
        self.pay();
        Shared { value, problems: self.failures.take_all() }
    }

    pub(super) fn fetch(&mut self, slot: &Slot) -> Value {
        let is_own = (self.arm != Arm::Taken && slot.symbols.iter().any(|symbol| self.leads_back(*symbol)))
            || (self.is_unused && self.scope.environment().decisions.is_some())
            || (slot.renders_template && self.scope.environment().phase == Phase::Apply);
        let shared = if is_own { None } else { self.scope.shared(slot.index, slot.expr.span) };
        let Some(shared) = shared else { return self.lazy(&slot.expr) };
        // What it read is not among the inputs of a loop around it.
        self.effects += 1;
        shared.problems.iter().for_each(|problem| self.adopt(problem.clone()));
        self.received(shared.value.clone())
    }
}
