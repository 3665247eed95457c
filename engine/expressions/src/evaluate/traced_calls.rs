//! The terms of calls.

use nigari_functions::digests;
use nigari_model::Environment;
use nigari_values::{Called, Flags, Making, Operation, Term, Type, Value};

use crate::expr::{Call, Callee, Effort};
use crate::{Evaluator, Expr};

impl Evaluator<'_> {
    /// `operands` are what the call evaluated, in that order. Its result holds something unknown.
    pub(super) fn traced_call(
        &mut self,
        expr: &Expr,
        call: &Call,
        result: Value,
        operands: Vec<Value>,
    ) -> Value {
        let is_catching = matches!(call.callee, Callee::Try | Callee::Can);
        // What a template evaluates comes after the arguments.
        let was_rendered = call.effort == Effort::Renders && operands.len() > call.arguments.len();
        let (mut arguments, expands_last) = arguments(call, operands);
        if matches!(call.callee, Callee::Try) && !expands_last {
            arguments.retain(|it| {
                !matches!(it.term().map(Term::making), Some(Making::Apply(Operation::Failure, _)))
            });
        }
        let name = match &call.callee {
            Callee::BuiltIn(function, _) => function.name(),
            _ => "",
        };
        let is_sure = self.trail.as_mut().is_some_and(|trail| std::mem::take(&mut trail.is_attempt_sure));
        match (&call.callee, &arguments[..]) {
            // So the parts of a collection that is only picked out keep their own terms.
            (Callee::Try, [first, later @ ..])
                if !call.expands_last && (later.is_empty() || is_sure && first.is_known()) =>
            {
                let first = self.operand_of(expr, first.clone());
                return result.retraced(|| Term::same(first));
            }
            (Callee::Convert(constraint), [given]) => {
                return self.traced(result, || Term::conversion(&constraint.1.apply(given), &constraint.0));
            }
            (_, [given]) if let Some(ty) = converts_to(name).filter(|_| !expands_last) => {
                let given = self.operand_of(expr, given.clone());
                return self.traced(result, || Term::conversion(&given, &ty));
            }
            _ => {}
        }
        let is_guess =
            matches!(name, "flatten" | "setproduct") && arguments.iter().any(spreads_unordered_set);
        let result = if is_guess { Value::UNSEEN.marked(&result.deep_marks()) } else { result };
        let is_whole = || arguments.iter().all(|it| it.is_known() && !it.may_grow());
        let keeps_terms = match call.effort {
            Effort::Renders => was_rendered || result.is_traced() && is_whole(),
            _ => !is_catching && !is_guess && !expands_last && only_moves(name, &arguments),
        };
        if keeps_terms && result.is_traced() {
            return result;
        }
        if matches!(call.effort, Effort::ReadsFile | Effort::Renders) {
            arguments.push(files_behind(name, &arguments, self.scope.environment()));
        }
        let term = self.term_of(expr, Operation::Call(Called { expands_last, ..called(call) }), arguments);
        if keeps_terms && !was_rendered { result.traced(|| term) } else { result.retraced(|| term) }
    }
}

/// The arguments in their written order, with a known `...` spread out, and whether one is left to spread.
fn arguments(call: &Call, mut operands: Vec<Value>) -> (Vec<Value>, bool) {
    operands.truncate(call.arguments.len());
    if !call.expands_last || operands.is_empty() {
        return (operands, false);
    }
    let last = operands.remove(0);
    match last.as_sequence().filter(|_| last.term().is_none() && !last.is_unordered_set()) {
        Some(elements) => {
            operands.extend(elements.iter().map(|it| it.clone().marked(last.marks())));
            (operands, false)
        }
        None => {
            operands.push(last);
            (operands, true)
        }
    }
}

/// Whether an unknown that the call has taken from its arguments stands where the real value will.
/// Any other call may give one back only because it has nothing better to give.
fn only_moves(function: &str, arguments: &[Value]) -> bool {
    let has_shape = |it: &Value| it.term().is_none() && it.is_traced() && !it.is_unordered_set();
    match function {
        "sensitive" | "nonsensitive" => true,
        "lookup" => arguments.iter().take(2).all(has_shape),
        "chunklist" | "coalescelist" | "concat" | "element" | "flatten" | "merge" | "one" | "reverse"
        | "setproduct" | "slice" | "values" | "zipmap" => arguments.iter().all(has_shape),
        _ => false,
    }
}

/// Whether it is a set in no certain order, or a sequence that has one among its elements.
fn spreads_unordered_set(value: &Value) -> bool {
    !value.is_wholly_known()
        && (value.is_unordered_set()
            || value.as_sequence().is_some_and(|all| all.iter().any(spreads_unordered_set)))
}

/// One more operand of a file function that could not be run: the files that it could read.
fn files_behind(function: &str, arguments: &[Value], environment: &Environment) -> Value {
    let Some(first) = arguments.first() else { return Value::NULL };
    let text = match (function, first.as_str()) {
        ("templatestring", text) => text.map(|text| text.as_bytes().to_vec()),
        ("templatefile", Some(path)) if environment.may_read(path.as_ref()) => {
            environment.read(path.as_ref()).ok()
        }
        _ => Some(Vec::new()),
    };
    let named = (function != "templatestring").then(|| digests(first, environment));
    let reads_more = text.is_none_or(|text| calls_file_function(&String::from_utf8_lossy(&text)));
    let others = reads_more.then(|| digests(&Value::UNKNOWN, environment));
    Value::tuple(named.into_iter().chain(others).collect()).flagged(Flags::HIDDEN)
}

fn calls_file_function(template: &str) -> bool {
    let is_call = |rest: &str| rest.trim_start_matches(char::is_alphanumeric).trim_start().starts_with('(');
    template.split("file").skip(1).any(is_call)
}

fn converts_to(function: &str) -> Option<Type> {
    Some(match function {
        "tostring" => Type::String,
        "tonumber" => Type::Number,
        "tobool" => Type::Bool,
        "tolist" => Type::list(Type::Dynamic),
        "toset" => Type::set(Type::Dynamic),
        "tomap" => Type::map(Type::Dynamic),
        _ => return None,
    })
}

fn called(call: &Call) -> Called {
    match &call.callee {
        Callee::BuiltIn(function, _) => Called {
            name: function.name().into(),
            expands_last: false,
            is_volatile: function.is_impure() || function.may_read_clock() && call.effort != Effort::Renders,
            gives_text: function.gives_text(),
            takes_text: (0..u32::BITS).zip(function.takes_text()).map(|(at, it)| u32::from(it) << at).sum(),
        },
        Callee::Try => Called { name: "try".into(), ..Called::default() },
        Callee::Provider(source, name) => {
            Called { name: format!("provider::{source}::{name}").into(), ..Called::default() }
        }
        _ => Called { name: call.name.clone(), ..Called::default() },
    }
}
