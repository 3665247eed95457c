//! Work on a large value is done once in an evaluation, whichever nodes ask for it.
//!
//! A result is kept under a [`Fingerprint`] of all that it depends on. For a call that is its arguments. A loop
//! finds its inputs as it goes, so under the fingerprint of those that it has read so far, the next is kept too.

use nigari_functions::{CallError, Function, check_digits};
use nigari_model::{Cost, Noted, Phase, Span, Symbol};
use nigari_values::{Fingerprint, Flags, Marks, Provenance, Value};

use super::rendering::Renderer;
use crate::expr::{Call, Effort, For, Reference, Step, StepKind};
use crate::{Evaluator, Target};

/// Work on fewer bytes than this takes less time than looking its result up.
pub(crate) const WORTH_KEEPING: u64 = 2048;

/// A loop with fewer turns than this, with those of the loops inside it, is run again.
const FEWEST_TURNS: u64 = 64;

/// A result, and what else computing it does to an evaluator.
#[derive(Clone)]
struct Kept<T> {
    result: T,
    witnesses: Marks,
    turns: u64,
    may_hold_long_number: bool,
    noted: Noted,
}

/// What is kept under the fingerprint of a loop that has not read all its inputs yet.
#[derive(Clone)]
struct NextInput(Reference);

/// The inputs that a loop has read so far, each after the fingerprint of those before it.
pub(super) struct Inputs {
    read: Vec<(Fingerprint, Symbol, Reference)>,
    all: Fingerprint,
}

/// The provenance of a value as a whole goes to all that is made of it, so it need not be part of the work.
pub(crate) fn without_provenance(value: &Value) -> Value {
    value.clone().with_marks(Marks { flags: value.marks().flags, provenance: Provenance::NONE })
}

fn provenance_of(values: &[Value]) -> Marks {
    values.iter().map(|value| value.marks().provenance.clone()).collect::<Provenance>().into()
}

impl Evaluator<'_> {
    /// The start of a fingerprint, with all of the evaluator's state that can change a result or a message.
    fn fingerprint(&self, operation: &'static str) -> Fingerprint {
        let state =
            [self.is_unused, self.failures.is_muted(), self.secret_loops > 0, self.decisions().is_some()];
        let level = u64::from(self.free_level(usize::MAX));
        Fingerprint::new(operation).code(state.iter().fold(level, |code, bit| code << 1 | u64::from(*bit)))
    }

    fn recalled<T: Clone + 'static>(&mut self, key: &Fingerprint, span: Span) -> Option<T> {
        let kept = self.scope.environment().recall(key)?;
        Some(self.replayed(kept, span))
    }

    fn replayed<T>(&mut self, kept: Kept<T>, span: Span) -> T {
        self.witness(&kept.witnesses);
        kept.noted.repeat();
        self.may_hold_long_number |= kept.may_hold_long_number;
        self.admits_turns(kept.turns, span);
        kept.result
    }

    /// Runs `compute`, and keeps its result under the key that it gives, unless it failed or had some effect.
    fn keeping<T: Clone + Send + Sync + 'static>(
        &mut self,
        span: Span,
        compute: impl FnOnce(&mut Self) -> (T, Option<Fingerprint>),
    ) -> T {
        let (before, turns, effects, errors) =
            (self.meter.cost, self.iterations, self.effects, self.error_count());
        let had_long_number = std::mem::take(&mut self.may_hold_long_number);
        self.meter.deferrals += 1;
        let (((result, key), witnesses), noted) = Noted::apart(|| self.witnessing(compute));
        self.meter.deferrals -= 1;
        let may_hold_long_number = std::mem::replace(&mut self.may_hold_long_number, had_long_number);
        let turns = std::mem::replace(&mut self.iterations, turns) - turns;
        let mut kept = Kept { result, witnesses, turns, may_hold_long_number, noted };
        let is_clean = self.effects == effects && self.error_count() == errors && !self.is_halted();
        if let Some(key) = key.filter(|_| is_clean) {
            let after = std::mem::replace(&mut self.meter.cost, before);
            let cost =
                Cost { work: after.work - before.work, memory: after.memory.saturating_sub(before.memory) };
            kept = self.scope.environment().keep(key, kept, cost);
        }
        self.replayed(kept, span)
    }

    /// The result of `compute`, which depends on nothing but `inputs` and what `name` says.
    pub(super) fn once(
        &mut self,
        (operation, name): (&'static str, impl FnOnce(Fingerprint) -> Fingerprint),
        inputs: &[Value],
        span: Span,
        compute: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let is_large = inputs.iter().all(|input| input.size() >= WORTH_KEEPING);
        let key = || inputs.iter().try_fold(name(self.fingerprint(operation)), Fingerprint::bare_value);
        let Some(key) = is_large.then(key).flatten() else { return compute(self, inputs) };
        let result = self.recalled(&key, span).unwrap_or_else(|| {
            let bare: Vec<_> = inputs.iter().map(without_provenance).collect();
            self.keeping(span, |it| (compute(it, &bare), Some(key)))
        });
        result.marked(&provenance_of(inputs))
    }

    /// A splat that reads only attributes depends on nothing but its source.
    pub(super) fn splat_once(&mut self, source: Value, each: &[Step], span: Span) -> Value {
        let name =
            |step: &Step| if let StepKind::Attribute(name) = &step.kind { Some(name.clone()) } else { None };
        if source.size() < WORTH_KEEPING || each.iter().any(|step| name(step).is_none()) {
            return self.splat(source, each, span);
        }
        let names = |key: Fingerprint| each.iter().filter_map(name).fold(key, |key, name| key.text(&name));
        self.once(("[*]", names), &[source], span, |it, source| it.splat(source[0].clone(), each, span))
    }

    pub(super) fn call_once(
        &mut self,
        call: &Call,
        function: &Function,
        arguments: &mut [Value],
    ) -> Result<Value, CallError> {
        let Some(key) = self.call_key(call, function, arguments) else {
            return self.call_anew(call, function, arguments);
        };
        let outcome = self.recalled(&key, call.name_span).unwrap_or_else(|| {
            let mut bare: Vec<_> = arguments.iter().map(without_provenance).collect();
            self.keeping(call.name_span, |it| {
                let outcome = it.call_anew(call, function, &mut bare);
                let is_pending = outcome.as_ref().is_ok_and(|result| result.has(Flags::PENDING));
                (outcome, Some(key).filter(|_| !is_pending))
            })
        });
        Ok(outcome?.marked(&provenance_of(arguments)))
    }

    /// `None` if the same call is not likely to come again, or is not worth keeping.
    fn call_key(&self, call: &Call, function: &Function, arguments: &[Value]) -> Option<Fingerprint> {
        let is_large =
            || arguments.iter().fold(0, |size, it| it.size().saturating_add(size)) >= WORTH_KEEPING;
        // What is applied may write files.
        let files_stay = || self.scope.environment().phase != Phase::Apply;
        let is_steady = |(at, argument): (usize, &Value)| {
            let facts =
                call.arguments.get(at).or(call.arguments.last()).map(|it| it.facts).unwrap_or_default();
            let is_one_of_few =
                argument.is_null() || argument.as_bool().is_some() || argument.elements() == Some(&[]);
            is_one_of_few
                || argument.is_large_and_shared()
                || (!facts.varies && facts.variables_needed(self.variables.len()) == 0)
        };
        let are_steady = || arguments.iter().enumerate().all(is_steady);
        let is_worth_it = match call.effort {
            Effort::Picks => is_large() && arguments[0].as_str().is_some() && are_steady(),
            Effort::ReadsFile => files_stay(),
            Effort::Renders => files_stay() && self.rendering.is_none() && are_steady(),
            _ => is_large() && !function.is_impure() && are_steady(),
        };
        is_worth_it
            .then(|| arguments.iter().try_fold(self.fingerprint(function.name()), Fingerprint::bare_value))?
    }

    fn call_anew(
        &mut self,
        call: &Call,
        function: &Function,
        arguments: &mut [Value],
    ) -> Result<Value, CallError> {
        let environment = self.scope.environment().clone();
        let may_change = function.is_impure() || matches!(call.effort, Effort::ReadsFile | Effort::Renders);
        self.effects += u64::from(may_change && environment.phase == Phase::Apply);
        for argument in &*arguments {
            let is_read =
                matches!(call.effort, Effort::Reads | Effort::Searches) || argument.as_str().is_some();
            self.meter.cost.read(if is_read { argument.size() } else { 0 });
        }
        let result = function.call(arguments, &environment, &mut Renderer::new(self, call.name_span))?;
        // What a template makes is counted as it is rendered.
        self.meter.cost.make(if call.effort == Effort::Renders { 0 } else { result.unshared_size() });
        if function.name().contains("decode") {
            self.may_hold_long_number |= check_digits(&result, &self.limits).is_err();
        }
        Ok(self.noted(result))
    }

    /// A loop that every instance of a module runs. That of a block's instances is [shared](crate::Slots) instead.
    pub(super) fn loop_once(
        &mut self,
        it: &For,
        collection: &Value,
        span: Span,
        run: impl FnOnce(&mut Self, &Value) -> Value,
    ) -> Value {
        let parts = || it.key.iter().chain(&it.condition).chain([&it.value]);
        let may_be_long = collection.elements().is_some_and(|elements| elements.len() as u64 >= FEWEST_TURNS)
            || parts().any(|part| part.facts.has_loop);
        let is_outermost = self.loops.len() == 1 && self.variables.is_empty() && self.rendering.is_none();
        let varies = || parts().any(|part| part.facts.varies);
        let key = (may_be_long
            && is_outermost
            && self.inputs.is_none()
            && !self.scope.is_root()
            && !varies())
        .then(|| self.fingerprint("for").code(it.serial).text(self.scope.directory()).bare_value(collection));
        let Some(key) = key.flatten() else { return run(self, collection) };
        let result = self.recalled_loop(key.clone(), span).unwrap_or_else(|| {
            self.keeping(span, |this| {
                let (effects, turns) = (this.effects, this.iterations);
                this.inputs = Some(Box::new(Inputs { read: Vec::new(), all: key }));
                let result = run(this, &without_provenance(collection));
                let is_worth_it = this.effects == effects && this.iterations - turns >= FEWEST_TURNS;
                let inputs = this.inputs.take().filter(|_| is_worth_it);
                (result, inputs.map(|inputs| this.keep_inputs(*inputs)))
            })
        });
        result.marked(&provenance_of(std::slice::from_ref(collection)))
    }

    /// Reads what an earlier run read, in the same order, for as long as the values are the same.
    fn recalled_loop(&mut self, mut key: Fingerprint, span: Span) -> Option<Value> {
        while let Some(NextInput(reference)) = self.scope.environment().recall(&key) {
            key = key.value(&self.read(&reference))?;
        }
        self.recalled(&key, span)
    }

    fn keep_inputs(&self, inputs: Inputs) -> Fingerprint {
        for (key, _, next) in inputs.read {
            self.scope.environment().keep(key, NextInput(next), Cost::default());
        }
        inputs.all
    }

    /// Adds what was just read to the inputs of the loop that is to be kept, or else gives that up.
    pub(super) fn note_input(&mut self, reference: &Reference, value: &Value) {
        let Target::Symbol(symbol) = reference.target else { return };
        let Some(mut inputs) = self.inputs.take() else { return };
        if inputs.read.iter().all(|(_, known, _)| *known != symbol) {
            // What leads back is read in some arms only, and a block gives handles.
            let is_plain = reference.block().is_none()
                && (self.overridden_value(symbol).is_some() || !self.leads_back(symbol));
            let Some(all) = inputs.all.clone().value(value).filter(|_| is_plain) else { return };
            inputs.read.push((std::mem::replace(&mut inputs.all, all), symbol, reference.clone()));
        }
        self.inputs = Some(inputs);
    }
}
