//! Expressions and bodies, evaluated in the small module of `world`.

mod as_written;
mod bodies;
mod diagnostics;
mod instances;
mod language;
mod limits;
mod properties;
mod statics;
mod world;

use std::collections::BTreeSet;
use std::sync::Arc;

use nigari_expressions::{Compiler, Evaluator, Expr, Slots};
use nigari_hcl_parser::parse_expression;
use nigari_model::{FileId, Problem};
use nigari_values::{Flags, Value, View};
use world::{World, leads_back};

impl World {
    fn compile(&mut self, input: &str, is_repeated: bool) -> Expr {
        let syntax = parse_expression(input, 512).unwrap_or_else(|error| panic!("{input}: {error}"));
        let (limits, mut slots) = (self.environment.limits, Slots::default());
        let compiler = Compiler::new(self, &limits);
        let mut compiler = if is_repeated { compiler.sharing(&mut slots) } else { compiler };
        let expr = compiler.expression(&syntax, FileId::default());
        self.slots = Arc::new(slots);
        expr
    }

    fn run(&mut self, input: &str, is_repeated: bool) -> Value {
        let expr = self.compile(input, is_repeated);
        Evaluator::new(self).with_leads_back(&leads_back).evaluate(&expr)
    }

    fn outcome(&mut self, input: &str) -> String {
        let value = self.run(input, false);
        outcome(&value, &self.problems)
    }
}

/// The summaries of the errors, or else the value and the summaries of the warnings.
fn outcome(value: &Value, problems: &[Problem]) -> String {
    if value.deep_flags().has(Flags::PENDING) {
        return show(value);
    }
    let summary = |it: &Problem| format!("{}{}", if it.is_error() { '!' } else { '~' }, it.summary);
    let value = (!problems.iter().any(Problem::is_error)).then(|| show(value));
    value.into_iter().chain(problems.iter().map(summary)).collect::<Vec<_>>().join(" ")
}

/// A value with its flags, and with `?` for an unknown.
fn show(value: &Value) -> String {
    let listed = |elements: &[Value]| elements.iter().map(show).collect::<Vec<_>>().join(", ");
    let data = match value.view() {
        _ if value.has(Flags::PENDING) => return "pending".to_owned(),
        View::Null | View::Unknown => {
            let ty =
                Some(value.ty()).filter(|ty| !ty.is_dynamic()).map(|ty| format!(" {ty}")).unwrap_or_default();
            format!("{}{ty}", if value.is_null() { "null" } else { "?" })
        }
        View::Bool(truth) => truth.to_string(),
        View::Number(number) => number.to_string(),
        View::String(text) => format!("'{text}'"),
        View::Tuple(elements) => format!("[{}]", listed(elements)),
        View::List(elements) => format!("list[{}]", listed(elements)),
        View::Set(elements) => format!("set[{}]", listed(elements)),
        View::Map(entries) | View::Object(entries) => {
            let items: Vec<_> =
                entries.iter().map(|(key, value)| format!("{key}: {}", show(value))).collect();
            format!(
                "{}{{{}}}",
                if matches!(value.view(), View::Map(_)) { "map" } else { "" },
                items.join(", ")
            )
        }
    };
    let flags = [
        (Flags::SENSITIVE, "sensitive"),
        (Flags::EPHEMERAL, "ephemeral"),
        (Flags::ERROR, "failed"),
        (Flags::OPEN, "open"),
        (Flags::AS_WRITTEN, if value.has(Flags::REWORKED) { "reworked" } else { "written" }),
    ];
    flags.iter().filter(|(flag, _)| value.has(*flag)).fold(data, |text, (_, name)| format!("{name}({text})"))
}

fn origins(value: &Value) -> BTreeSet<String> {
    value.deep_provenance().origins::<String>().cloned().collect()
}

/// Compares what `observe` makes of each input with what is expected, and lists every difference.
#[track_caller]
fn check_with(observe: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let differences: Vec<_> = cases
        .iter()
        .map(|(input, expected)| (input, expected, observe(input)))
        .filter(|(_, expected, found)| found != *expected)
        .map(|(input, expected, found)| format!("{input}\n  expected {expected}\n     found {found}"))
        .collect();
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

/// An error is expected as `!Summary`. Sharing must make no difference.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    check_with(|input| World::new().outcome(input), cases);
    let shared = |input: &str| {
        let mut world = World::new();
        let value = world.run(input, true);
        outcome(&value, &world.problems)
    };
    check_with(shared, cases);
}
