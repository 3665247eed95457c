//! Configurations that announce their own diagnostics, and plans as lines of text.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use nigari::{
    Engine, Evaluation, HostError, Lifecycle, MemoryFiles, Options, PathStep, Plan, Providers, Schema,
    SchemaRequest, Type,
};

/// Gives a schema for the resource type `typed`, and for no other.
struct OneSchema;

impl Providers for OneSchema {
    async fn schema(&self, request: SchemaRequest) -> Result<Option<Schema>, HostError> {
        let typed = Schema::new()
            .optional("name", Type::STRING)
            .optional("zones", Type::set(Type::STRING))
            .optional("secret", Type::STRING)
            .write_only("secret", Type::STRING);
        Ok(request.resource_type().is_some_and(|(_, name)| name == "typed").then_some(typed))
    }
}

/// The text is `main.tf`, up to a line `-- NAME` that begins another file.
fn files(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = text.split("\n-- ");
    let main = parts.next().map(|text| ("main.tf", text));
    main.into_iter().chain(parts.filter_map(|part| part.split_once('\n')))
}

pub fn start_with(text: &str, prepare: impl FnOnce(Options) -> Options) -> Evaluation {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::with_threads(1).unwrap());
    let all = files(text).fold(MemoryFiles::new(), |all, (name, text)| all.with(name, format!("{text}\n")));
    ENGINE.evaluate(prepare(Options::new(".").files(all).providers(OneSchema)))
}

pub fn start(text: &str) -> Evaluation {
    start_with(text, |options| options)
}

pub fn planned(text: &str) -> Plan {
    start(text).plan().wait().unwrap()
}

/// Each diagnostic must be announced on its line by `#!` and a part of its summary or detail, and there must be
/// no other. Each of `expected` must be one of the plan's [`lines`].
#[track_caller]
pub fn check(text: &str, expected: &[&str]) {
    check_with(text, |options| options, expected);
}

#[track_caller]
pub fn check_with(text: &str, prepare: impl FnOnce(Options) -> Options, expected: &[&str]) {
    let evaluation = start_with(text, prepare);
    let plan = evaluation.plan().wait().unwrap();
    for diagnostic in plan.diagnostics() {
        let said = format!("{}: {}", diagnostic.summary(), diagnostic.detail());
        let place = diagnostic.location().unwrap_or_else(|| panic!("no place for {said}"));
        let (_, file) = files(text).find(|(name, _)| *name == place.file()).expect("a known file");
        let line = file.lines().nth(place.line() - 1).unwrap_or_default();
        let is_announced =
            line.split_once("#! ").is_some_and(|(_, part)| said.contains(part.trim_end_matches(['"', ','])));
        assert!(is_announced, "unexpected at `{line}`: {said}");
    }
    assert_eq!(plan.diagnostics().len(), text.matches("#! ").count(), "{:#?} in {text}", plan.diagnostics());
    let lines = lines(&plan, &evaluation);
    for line in expected {
        assert!(lines.contains(*line), "no `{line}` in {lines:#?}");
    }
}

/// Each instance with what it requires, its lifecycle, each output, and each import.
fn lines(plan: &Plan, evaluation: &Evaluation) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for instance in plan.resources() {
        let required: BTreeSet<_> = instance.requires().map(|address| format!(" <- {address}")).collect();
        lines.insert(format!(
            "{} = {}{}",
            instance.address(),
            instance.planned(),
            String::from_iter(required)
        ));
        lines.insert(format!("{} {}", instance.address(), describe(instance.lifecycle())));
    }
    lines.extend(plan.outputs().iter().map(|(name, value)| format!("{name} = {value}")));
    // A module with a mistake that may hide a block refuses to list them.
    let imports = evaluation.root().refactoring().wait().map(|it| it.value.imports).unwrap_or_default();
    lines.extend(imports.iter().map(|import| format!("import {} = {}", import.to, import.id)));
    lines
}

fn describe(lifecycle: &Lifecycle) -> String {
    let path = |steps: &[PathStep]| steps.iter().map(PathStep::to_string).collect::<String>();
    let flag = |flag: Option<bool>| flag.map_or("(unknown)".into(), |flag| flag.to_string());
    let (first, kept) = (flag(lifecycle.create_before_destroy()), flag(lifecycle.prevent_destroy()));
    let mut text = format!("creates first: {first}, kept: {kept}");
    text.extend(lifecycle.ignore_changes().map(|steps| format!(", ignores self{}", path(steps))));
    let triggers = lifecycle.replace_triggered_by().iter();
    text.extend(triggers.map(|trigger| format!(", follows {}{}", trigger.address(), path(trigger.path()))));
    text
}
