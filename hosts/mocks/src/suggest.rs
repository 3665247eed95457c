//! Writes a file of mocks with a gap for each value that a plan needs.

use std::collections::{BTreeMap, BTreeSet};

use nigari_host::{Cause, Need, Plan};
use nigari_model::ResourceMode;
use nigari_values::{is_plain_name, quote};

const HEADING: &str = "\
# For `nigari plan --mock FILE`. To supply a value, take the # from its line and write the value after the =.
# What is not supplied stays unknown.
";

/// How many of the instances that wait for a value are named beside it.
const MOST_NAMED: usize = 3;

/// A value to supply, or an object with some inside it.
#[derive(Default)]
struct Gap<'a> {
    needed_by: BTreeSet<String>,
    inside: BTreeMap<&'a str, Gap<'a>>,
}

/// A file for [`Mocks::parse`](crate::Mocks::parse) that names each value that the instances of `plan`
/// [need](nigari_host::ResourceInstance::needs). It supplies nothing until it is filled in.
pub fn suggest_mocks(plan: &Plan) -> String {
    let (mut targets, mut others) = (BTreeMap::<_, Gap>::new(), BTreeMap::<_, Gap>::new());
    for instance in plan.resources() {
        for need in instance.needs() {
            let gap = match need.target() {
                Some(target) => targets.entry((target.to_string(), target.mode())).or_default(),
                None => others.entry(advice(need)).or_default(),
            };
            let gap = need.path().fold(gap, |gap, name| gap.inside.entry(name).or_default());
            gap.needed_by.insert(instance.address().to_string());
        }
    }
    let mut text = String::from(HEADING);
    for (advice, gap) in &others {
        text += &format!("\n# {advice}\n{}", gap.comment(""));
    }
    for ((target, mode), gap) in &targets {
        let (kind, argument) = match mode {
            Some(ResourceMode::Data) => ("override_data", "values"),
            Some(_) => ("override_resource", "values"),
            None => ("override_module", "outputs"),
        };
        text += &format!("\n{kind} {{\n  target = {target}\n{}}}\n", gap.lines(argument, "  "));
    }
    if targets.is_empty() && others.is_empty() {
        text += "\n# No placeholder or policy waits for a value.\n";
    }
    text
}

fn advice(need: &Need) -> String {
    match need.cause() {
        Cause::Unset => format!("{} has no value: set it with --var or --var-file.", need.address()),
        _ => format!("{} is not known, and cannot be supplied here.", need.address()),
    }
}

impl Gap<'_> {
    fn lines(&self, name: &str, indent: &str) -> String {
        let key = if is_plain_name(name) && name != "for" { name.into() } else { quote(name) };
        let deeper = format!("{indent}  ");
        let inside: String = self.inside.iter().map(|(name, gap)| gap.lines(name, &deeper)).collect();
        match inside.is_empty() {
            true => format!("{}{indent}# {key} =\n", self.comment(indent)),
            false => format!("{}{indent}{key} = {{\n{inside}{indent}}}\n", self.comment(indent)),
        }
    }

    fn comment(&self, indent: &str) -> String {
        let named = Vec::from_iter(self.needed_by.iter().take(MOST_NAMED).map(String::as_str)).join(", ");
        match self.needed_by.len() {
            0 => String::new(),
            1..=MOST_NAMED => format!("{indent}# For {named}:\n"),
            all => format!("{indent}# For {named} and {} more:\n", all - MOST_NAMED),
        }
    }
}
