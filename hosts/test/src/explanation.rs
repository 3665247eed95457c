//! Why a condition is false, or not known.

use std::collections::{BTreeSet, VecDeque};

use nigari_api::internal::holds_secret;
use nigari_api::language::Expression;
use nigari_api::{Cause, Diagnostic, Error, Kind, Location, ModuleInstance, Value};
use nigari_text::{Difference, Palette, brief_text, is_secret};

use crate::assertion::Subject;

/// Of a larger condition, the outermost parts are shown.
const MOST_PARTS: usize = 16;
const MOST_ORIGINS: usize = 5;
/// Two shorter strings are compared at a glance.
const LONG_STRING: usize = 40;
const LONGEST_PART: usize = 100;

/// The parts of a condition that have a value of their own, outside any loop.
#[derive(Default)]
pub struct Parts {
    /// In the order written.
    values: Vec<(Location, Value)>,
    /// The sides of the first `==` that is false, of those between collections or long strings.
    pub difference: Option<[Value; 2]>,
    /// The same of those whose sides differ only in their types.
    mismatch: Option<[Value; 2]>,
    /// A literal in the condition may then spell out a secret.
    pub has_secret: bool,
}

impl Parts {
    pub fn of(condition: &Expression, subject: &Subject<'_>) -> Result<Parts, Error> {
        let (mut parts, mut unvisited) = (Parts::default(), VecDeque::from([condition.clone()]));
        for _ in 0..MOST_PARTS * 4 {
            let Some(part) = unvisited.pop_front() else { break };
            if part.references().is_empty() {
                continue;
            }
            if part.as_reference().is_none() {
                unvisited.extend(part.parts());
            }
            // A part that needs a loop's variable has an error here.
            let result = subject.evaluate(&part)?;
            if result.diagnostics.iter().any(Diagnostic::is_error) {
                continue;
            }
            parts.has_secret |= holds_secret(&result.value);
            if let (Some([left, right]), Some(false)) = (part.as_equality(), result.value.as_bool()) {
                parts.compare([subject.evaluate(&left)?.value, subject.evaluate(&right)?.value]);
            }
            let is_new = !parts.values.iter().any(|(it, _)| it.text() == part.location().text());
            let is_whole = part.as_reference().is_none()
                && result.value.as_bool().is_some()
                && is_all_of(&part, condition);
            if is_new && !is_whole && !is_in_parentheses(&part) && parts.values.len() < MOST_PARTS {
                parts.values.push((part.location(), result.value));
            }
        }
        // What was not looked at may be secret.
        parts.has_secret |= !unvisited.is_empty();
        parts.values.sort_by(|a, b| (a.0.start(), b.0.end()).cmp(&(b.0.start(), a.0.end())));
        Ok(parts)
    }

    fn compare(&mut self, sides: [Value; 2]) {
        let is_large = |value: &Value| match value.as_str() {
            Some(text) => text.len() > LONG_STRING || text.contains('\n'),
            None => matches!(value.kind(), Kind::List | Kind::Set | Kind::Tuple | Kind::Map | Kind::Object),
        };
        if sides.iter().any(is_secret) {
            return;
        }
        if !Difference::new(Palette { has_color: false }).differs(&sides[0], &sides[1]) {
            self.mismatch =
                self.mismatch.take().or(Some(sides).filter(|sides| !sides.iter().any(holds_secret)));
        } else if sides.iter().any(is_large) {
            self.difference.get_or_insert(sides);
        }
    }

    /// A sentence on a line of its own, or nothing.
    pub fn note(&self) -> String {
        let note = |[left, right]: &[Value; 2]| {
            let [left, right] = [left, right].map(|it| cut(&it.ty().to_string()));
            format!("\nThe sides of `==` hold the same data, but one is {left} and the other is {right}.")
        };
        self.mismatch.as_ref().map(note).unwrap_or_default()
    }

    /// The text of each part, masked as a snippet of it would be, with its value.
    pub fn described(&self, hides_literals: bool) -> Vec<(String, String)> {
        let describe = |(location, value): &(Location, Value)| {
            let placed = Diagnostic::error("", "").located(location.clone());
            let placed = if hides_literals { placed.hiding_literals(None) } else { placed };
            (cut(&placed.location().map(Location::text).unwrap_or_default()), brief_text(value))
        };
        self.values.iter().map(describe).collect()
    }
}

fn is_in_parentheses(part: &Expression) -> bool {
    let text = part.location().text();
    text.starts_with('(') && text.ends_with(')') && part.parts().len() == 1
}

/// It may lack the quotes, braces and parentheses around the condition.
fn is_all_of(part: &Expression, condition: &Expression) -> bool {
    let [part, condition] = [part, condition].map(|it| it.location().text());
    let bare =
        |text: &'_ str| text.trim_matches(|it: char| it.is_whitespace() || "\"${}()".contains(it)).to_owned();
    bare(&part) == bare(&condition)
}

/// On one line, and not too long.
fn cut(text: &str) -> String {
    let line = Vec::from_iter(text.lines().map(str::trim)).join(" ");
    line.char_indices()
        .nth(LONGEST_PART)
        .map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// A sentence for each unknown that a condition's references lead back to.
pub fn origins(condition: &Expression, subject: &Subject<'_>) -> Vec<String> {
    let mut origins = BTreeSet::new();
    let references = condition.references();
    let addresses = references
        .iter()
        .take(MOST_PARTS)
        .flat_map(|it| in_instances(it.text().trim_start_matches("resource."), subject));
    for address in addresses {
        let Ok(explanation) = subject.evaluation.why(&address).wait() else { continue };
        for reason in
            explanation.reasons().iter().filter(|it| it.reads().len() == 0 && !it.value().is_wholly_known())
        {
            let cause = match reason.cause() {
                Cause::Provider => "is up to its provider",
                Cause::Error => "was held back by a failure",
                Cause::Input => "was given a value that is not known",
                _ => "is not known until apply",
            };
            let place =
                reason.location().map(|it| format!(" ({}:{})", it.file(), it.line())).unwrap_or_default();
            origins.insert(format!("  {}{place} {cause}.", reason.address()));
        }
    }
    origins.into_iter().take(MOST_ORIGINS).collect()
}

/// The first instances of a resource, or the outputs of a module's. Any other address stands for itself.
fn in_instances(address: &str, subject: &Subject<'_>) -> Vec<String> {
    let root = subject.evaluation.root();
    let outputs = |module: &ModuleInstance| {
        let unknown =
            module.outputs().wait().unwrap_or_default().into_iter().filter(|(_, it)| !it.is_wholly_known());
        Vec::from_iter(unknown.map(|(name, _)| format!("{}.output.{name}", module.address())))
    };
    let found = match address.strip_prefix("module.") {
        Some(call) => {
            root.children_of(call).wait().map(|all| all.iter().flat_map(outputs).take(MOST_ORIGINS).collect())
        }
        None => root
            .resources_of(address)
            .wait()
            .map(|all| all.iter().take(MOST_ORIGINS).map(ToString::to_string).collect()),
    };
    found.unwrap_or_else(|_| vec![address.into()])
}
