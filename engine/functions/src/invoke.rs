//! Applies a function's signature to the arguments of a call.

use std::cell::RefCell;

use nigari_model::{Environment, HostFunction, Limits, Phase};
use nigari_values::{Flags, Marks, Type, Value, convert};

use crate::as_written::Use;
use crate::call::{Call, check_depth, check_digits, check_size};
use crate::signature::{Outcome, Parameter, Returns, Ty};
use crate::{CallError, Evaluator, Function, Place};

impl Function {
    /// Calls the function. The arguments hold no handles, and are left converted.
    pub fn call(
        &self,
        arguments: &mut [Value],
        environment: &Environment,
        evaluator: &mut dyn Evaluator,
    ) -> Result<Value, CallError> {
        self.check_count(arguments.len())?;
        if arguments.iter().any(is_stand_in) {
            return Ok(Value::STAND_IN);
        }
        let is_secret = arguments.iter().any(|argument| argument.deep_flags().has(Flags::LANGUAGE));
        self.run(arguments, environment, evaluator).map_err(|error| {
            let parameter = match error.place() {
                Place::Argument(position) => self.parameters().nth(position),
                _ => None,
            };
            error.named(self.name, parameter.map(|parameter| parameter.name)).concealed_if(is_secret)
        })
    }

    pub fn check_count(&self, given: usize) -> Result<(), CallError> {
        check_count(self.name, self.parameters.len(), self.variadic.is_some(), given)
    }

    fn run(
        &self,
        arguments: &mut [Value],
        environment: &Environment,
        evaluator: &mut dyn Evaluator,
    ) -> Outcome {
        let (mut marks, mut owed) = (Marks::NONE, Flags::NONE);
        for (position, (argument, parameter)) in arguments.iter_mut().zip(self.parameters()).enumerate() {
            parameter.prepare(position, argument, &mut marks, &environment.limits)?;
            owed |= if parameter.is_decisive { Use::Decides } else { self.usage }.admit(argument);
            marks.flags |= argument.marks().flags & Flags::UNSEEN;
        }
        let is_typed = self.check_nulls(arguments)?;
        let pairs = || arguments.iter().zip(self.parameters());
        let must_wait = pairs()
            .any(|(argument, parameter)| !argument.is_known() && !parameter.allows_unknown)
            || (self.is_impure && environment.phase != Phase::Apply);

        let call = Call { arguments, environment, evaluator: RefCell::new(evaluator) };
        let mut result = match (is_typed, must_wait, &self.returns) {
            (false, _, _) => Value::UNKNOWN,
            (true, true, Returns::Fixed(ty)) => Value::unknown(ty.to_type()),
            (true, true, Returns::Computed(result_type)) => match result_type(&call) {
                Err(error) if may_yet_succeed(&error, arguments, owed) => Value::UNSEEN,
                outcome => Value::unknown(outcome?),
            },
            (true, false, _) => match (self.body)(&call) {
                Err(error) if may_yet_succeed(&error, arguments, owed) => {
                    arguments.iter().for_each(|argument| marks.add(&argument.deep_marks()));
                    Value::UNSEEN
                }
                outcome => outcome?,
            },
        };
        if !is_typed || must_wait {
            for (argument, _) in pairs().filter(|(_, parameter)| parameter.passes_elements) {
                marks.add(&argument.deep_marks().tracking());
            }
        }
        if self.is_never_null {
            result = result.not_null();
        }
        check_extent(self.usage.finish(result, owed).marked(&marks), &environment.limits)
    }

    /// Also says whether every argument has as much of a type as its parameter needs.
    fn check_nulls(&self, arguments: &[Value]) -> Result<bool, CallError> {
        for (position, (argument, parameter)) in arguments.iter().zip(self.parameters()).enumerate() {
            if argument.is_null() && !parameter.allows_null {
                return Err(CallError::argument(position, "must not be null"));
            }
            let has_no_data = argument.is_null() || !argument.is_known();
            if has_no_data && !parameter.allows_dynamic && argument.written_type().is_dynamic() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Parameter {
    /// Makes the argument what the body expects, and adds to `marks` what the result is owed.
    fn prepare(
        &self,
        position: usize,
        argument: &mut Value,
        marks: &mut Marks,
        limits: &Limits,
    ) -> Result<(), CallError> {
        if !matches!(self.ty, Ty::Any) && !self.ty.fits(&argument.written_type()) {
            *argument = convert_argument(position, argument, &self.ty.to_type(), limits)?;
        }
        let flags = argument.deep_flags();
        if self.passes_elements {
            marks.add(&argument.marks().tracking());
        } else if flags.has(Flags::TRACKING | Flags::UNSETTLED | Flags::UNSEEN) || argument.has_provenance() {
            marks.add(&argument.deep_marks().tracking());
        }
        if !self.allows_marked && flags.has(Flags::LANGUAGE) {
            marks.flags |= flags & Flags::LANGUAGE;
            *argument = argument.deep_unflagged(Flags::LANGUAGE);
        }
        Ok(())
    }
}

/// Calls a function that the host added. The arguments hold no handles, and are left converted.
/// `elsewhere` stands for a body that it does not have.
pub fn call_host_function(
    name: &str,
    function: &HostFunction,
    arguments: &mut [Value],
    environment: &Environment,
    elsewhere: impl FnOnce(&[Value]) -> Result<Value, String>,
) -> Result<Value, CallError> {
    check_count(name, function.parameters.len(), false, arguments.len())?;
    if arguments.iter().any(is_stand_in) {
        return Ok(Value::STAND_IN);
    }
    let mut marks = Marks::NONE;
    for (position, (argument, ty)) in arguments.iter_mut().zip(&function.parameters).enumerate() {
        marks.add(&argument.deep_marks());
        let named = |error: CallError| error.named(name, Some(&format!("#{}", position + 1)));
        if argument.is_null() {
            return Err(named(CallError::argument(position, "must not be null")));
        }
        let converted = convert_argument(position, argument, ty, &environment.limits).map_err(named)?;
        *argument = converted.certain().untracked().deep_unflagged(Flags::LANGUAGE | Flags::OPEN);
    }
    if !arguments.iter().all(Value::is_wholly_known) {
        return Ok(Value::unknown(function.result.clone()).marked(&marks));
    }
    let failure = |message, detail: String| {
        CallError::general(message)
            .detail(detail)
            .named(name, None)
            .concealed_if(marks.flags.has(Flags::LANGUAGE))
    };
    let result = function.body.as_ref().map_or_else(|| elsewhere(arguments), |body| body(arguments));
    let result = result.map_err(|detail| failure("it reported an error", detail))?;
    if result.has(Flags::TRACKING) {
        return Ok(result.marked(&marks));
    }
    let result = convert(&check_extent(result, &environment.limits)?, &function.result)
        .map_err(|error| failure("its result is not of the type that it declares", error.to_string()))?;
    Ok(result.marked(&marks))
}

/// Whether a call failed for a reason that a provider may still remove.
fn may_yet_succeed(error: &CallError, arguments: &[Value], owed: Flags) -> bool {
    match error.place() {
        _ if error.is_limit() => false,
        _ if error.is_about_shared_type() => arguments.iter().any(Value::has_type_in_doubt),
        _ if owed.has(Flags::REWORKED) => true,
        Place::Argument(at) => {
            arguments.get(at).is_some_and(|it| it.has(Flags::AS_WRITTEN)) && !owed.is_empty()
        }
        Place::Call | Place::MissingArgument => !owed.is_empty(),
    }
}

fn is_stand_in(argument: &Value) -> bool {
    argument.has(Flags::PENDING) && !argument.is_known()
}

fn check_count(name: &str, wanted: usize, is_variadic: bool, given: usize) -> Result<(), CallError> {
    if given == wanted || (given > wanted && is_variadic) {
        return Ok(());
    }
    Err(CallError::count(wanted, is_variadic, given).named(name, None))
}

fn convert_argument(position: usize, argument: &Value, ty: &Type, limits: &Limits) -> Outcome {
    let mut leaf = ty;
    while let Some(element) = leaf.element() {
        leaf = element;
    }
    if *leaf == Type::String {
        check_digits(argument, limits).map_err(CallError::limit)?;
    }
    convert(argument, ty).map_err(|error| CallError::conversion(position, error))
}

fn check_extent(result: Value, limits: &Limits) -> Outcome {
    check_size(result.size(), limits)?;
    check_depth(result.depth() as usize, limits)?;
    Ok(result)
}
