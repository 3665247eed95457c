//! Function calls: built-in ones, the host's and providers'.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nigari_functions::{CallError, Place, call_host_function, check_digits};
use nigari_model::{Code, Environment, HostFunction, Problem, ProviderSource, suggestion};
use nigari_values::{ArcStr, Flags, Marks, Type, Value};
use smallvec::SmallVec;

use super::{Arm, tracking};
use crate::expr::{Call, Callee, Effort};
use crate::{Evaluator, Expr};

const CODINGS: [&str; 7] =
    ["csvdecode", "jsondecode", "jsonencode", "templatefile", "templatestring", "yamldecode", "yamlencode"];

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        if matches!(call.callee, Callee::Other)
            && !self.scope.environment().functions.contains_key(&*call.name)
        {
            return self.unknown_function(call);
        }
        let errors = self.error_count();
        let (written, expansion) = match call.arguments.split_last() {
            Some((last, others)) if call.expands_last => (others, self.expansion(last)),
            _ => (&call.arguments[..], Value::NULL),
        };
        if !expansion.is_known() || expansion.has(Flags::PENDING) || self.error_count() > errors {
            return self.unknown_call(written, tracking(&expansion));
        }
        let expanded =
            expansion.elements().unwrap_or_default().iter().map(|it| it.clone().marked(expansion.marks()));
        let result = match &call.callee {
            Callee::Try | Callee::Can => self.try_or_can(call, written, expanded.collect()),
            _ => self.ordinary_call(call, written, expanded),
        };
        result.marked(&expansion.marks().tracking())
    }

    /// The argument before `...`: a known sequence, or else an unknown.
    fn expansion(&mut self, argument: &Expr) -> Value {
        let value = self.whole(argument);
        let ty = value.written_type();
        if !value.is_null() && matches!(ty, Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_)) {
            return value.certain_top();
        }
        self.fail(argument.span, value.marks(), || {
            let found = if value.is_null() { "null".to_owned() } else { format!("of type {}", ty.kind()) };
            let detail = format!("Only a list, set or tuple can be spread with `...`, but this is {found}.");
            Problem::error(Code::InvalidExpansion, detail)
        })
    }

    /// The result of a call that cannot be made, which derives from all its arguments.
    fn unknown_call(&mut self, arguments: &[Expr], mut marks: Marks) -> Value {
        for argument in arguments {
            marks.add(&tracking(&self.unused(argument, Arm::Taken)));
        }
        Value::UNKNOWN.marked(&marks)
    }

    fn unknown_function(&mut self, call: &Call) -> Value {
        let environment = self.scope.environment().clone();
        let detail = || {
            let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
            let mut known: Vec<&str> = nigari_functions::names().chain(["try", "can", "convert"]).collect();
            known.extend(environment.functions.keys().map(String::as_str));
            format!("There is no function named {:?}.{}", call.name, suggestion(name, known))
        };
        if !self.takes_newer_functions {
            return self
                .fail(call.name_span, &Marks::NONE, || Problem::error(Code::UnknownFunction, detail()));
        }
        self.adopt(
            Problem::warning(Code::UnknownFunction, detail() + " Its result is unknown.").at(call.name_span),
        );
        let mut marks = Marks::NONE;
        call.arguments.iter().for_each(|argument| marks.add(&self.whole(argument).deep_marks()));
        Value::UNSEEN.marked(&marks)
    }

    fn ordinary_call(
        &mut self,
        call: &Call,
        written: &[Expr],
        expanded: impl ExactSizeIterator<Item = Value>,
    ) -> Value {
        let mut lazy = None;
        if let Callee::BuiltIn(function, lazy_function) = &call.callee {
            if let Err(error) = function.check_count(written.len() + expanded.len()) {
                return self.refused(call, error, &Marks::NONE);
            }
            lazy = *lazy_function;
        }
        let errors = self.error_count();
        let (mut arguments, mut size) = (SmallVec::<[Value; 4]>::new(), 0u64);
        for (at, argument) in written.iter().enumerate() {
            let value = match lazy {
                Some(function) if function.moves_elements() && call.takes_handles(at) => {
                    self.movable(argument)
                }
                Some(_) if call.takes_handles(at) => self.lazy(argument),
                _ => self.whole(argument),
            };
            // What an argument only refers to takes no more room; what it builds does.
            size = size.saturating_add(if argument.is_read() { 0 } else { value.size() });
            if !self.admits_part(size, &value, call.name_span) {
                return Value::ERROR;
            }
            arguments.push(value);
        }
        arguments.extend(expanded);
        if let Some(function) = lazy.filter(|function| !function.moves_elements())
            && arguments.first().is_some_and(Value::has_handle)
        {
            if self.error_count() == errors
                && let Some(result) = self.lazy_call(function, call, &arguments)
            {
                return result;
            }
            arguments[0] = self.resolved(arguments[0].clone(), call.arguments[0].span);
        }
        if arguments.iter().any(|argument| argument.has(Flags::PENDING)) {
            return Value::STAND_IN;
        }
        if self.error_count() > errors {
            return Value::ERROR.marked(&marks_of(&arguments).tracking());
        }
        let result = self.invoke(call, &mut arguments);
        if result.is_known() || result.as_handle().is_some() || !arguments.iter().any(Value::has_handle) {
            return result;
        }
        // It is not known which of the elements that were left unread it holds.
        written.iter().zip(&arguments).fold(result, |result, (argument, value)| {
            result.marked(&self.watching_returns(Some(argument), |it| it.candidates(value, argument.span)))
        })
    }

    fn invoke(&mut self, call: &Call, arguments: &mut [Value]) -> Value {
        if let Callee::BuiltIn(function, _) = &call.callee {
            // In encoded text no name is left to say what is secret, and in decoded text names come to light.
            let is_coding = CODINGS.contains(&function.name());
            if is_coding {
                let environment = self.scope.environment();
                arguments.iter_mut().for_each(|it| *it = environment.unnamed(it.clone()));
            }
            let found =
                if call.effort == Effort::Searches { self.search(function.name(), arguments) } else { None };
            let outcome = found.map_or_else(|| self.call_once(call, function, arguments), Ok);
            let outcome = outcome.map(|it| if is_coding { self.scope.environment().unnamed(it) } else { it });
            return outcome.unwrap_or_else(|error| self.refused(call, error, &marks_of(arguments)));
        }
        if let Callee::Convert(constraint) = &call.callee {
            return self.convert_call(call, constraint, arguments);
        }
        let environment = self.scope.environment().clone();
        self.effects += 1;
        arguments.iter().for_each(|argument| self.meter.cost.read(argument.size()));
        match &call.callee {
            Callee::Provider(provider, name) => self.provider_call(call, provider, name, arguments),
            Callee::Other if let Some(function) = environment.functions.get(&*call.name) => {
                self.host_call(call, function, arguments, &environment)
            }
            _ => Value::ERROR.marked(&marks_of(arguments)),
        }
    }

    fn host_call(
        &mut self,
        call: &Call,
        function: &HostFunction,
        arguments: &mut [Value],
        environment: &Environment,
    ) -> Value {
        let marks = marks_of(arguments);
        self.may_hold_long_number = true;
        match catch_unwind(AssertUnwindSafe(|| {
            call_host_function(&call.name, function, arguments, environment, |arguments| {
                self.scope.call_host(&call.name, arguments).map(|result| self.received(result))
            })
        })) {
            Ok(Ok(result)) => {
                self.meter.cost.make(result.size());
                result
            }
            Ok(Err(error)) => self.refused(call, error, &marks),
            Err(payload) => {
                let message = payload.downcast_ref::<String>().map(String::as_str);
                let message =
                    message.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
                self.failed_outside(
                    call,
                    "panicked, which is a bug in the program that supplies it",
                    message,
                    &marks,
                )
            }
        }
    }

    fn provider_call(
        &mut self,
        call: &Call,
        provider: &ProviderSource,
        name: &ArcStr,
        arguments: &[Value],
    ) -> Value {
        let marks = marks_of(arguments);
        if marks.flags.has(Flags::TRACKING) {
            return Value::UNKNOWN.marked(&marks);
        }
        if let Err(problem) = arguments.iter().try_for_each(|argument| check_digits(argument, &self.limits)) {
            return self.halt(problem, call.name_span);
        }
        let plain = arguments
            .iter()
            .map(|it| {
                it.certain()
                    .untracked()
                    .deep_unflagged(Flags::LANGUAGE | Flags::OPEN | Flags::UNSEEN | Flags::UNIFIED)
            })
            .collect();
        self.may_hold_long_number = true;
        match self.scope.call_provider(provider, name, plain) {
            Ok(result) => {
                let result = self.received(result);
                self.within_limits(result, call.name_span).marked(&marks)
            }
            Err(message) => self.failed_outside(call, "failed", &message, &marks),
        }
    }

    /// `message` comes from a provider or the host, and may quote the arguments.
    fn failed_outside(&mut self, call: &Call, what: &str, message: &str, marks: &Marks) -> Value {
        let message = match self.is_secret(marks) {
            true => "its message is hidden, since it may quote a secret",
            false => message.trim_end_matches('.'),
        };
        let problem = || {
            Problem::error(Code::FunctionCallFailed, format!("The function {} {what}: {message}.", call.name))
        };
        self.fail(call.name_span, marks, problem)
    }

    fn refused(&mut self, call: &Call, error: CallError, cause: &Marks) -> Value {
        let span = match error.place() {
            Place::Call => call.name_span,
            Place::MissingArgument => call.closing_parenthesis,
            Place::Argument(at) => call
                .arguments
                .get(at)
                .or(call.arguments.last())
                .map_or(call.name_span, Expr::span_as_argument),
        };
        if error.is_limit() {
            return self.halt(error.into_problem(), span);
        }
        let is_secret = self.secret_loops > 0 && error.place() != Place::MissingArgument;
        self.fail(span, cause, || {
            let mut problem = error.into_problem();
            if is_secret {
                problem.detail = format!(
                    "The call to {} failed. The reason is hidden, since it may quote a secret.",
                    call.name
                );
            }
            problem
        })
    }
}

fn marks_of(arguments: &[Value]) -> Marks {
    let mut marks = Marks::NONE;
    arguments.iter().for_each(|argument| marks.add(&argument.deep_marks()));
    marks
}
