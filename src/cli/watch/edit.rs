//! What the last edit has changed in a plan, for people.

use std::collections::BTreeSet;
use std::io::{self, Write};

use nigari::{Changes, Plan, ResourceInstance, Value};

use super::actions::Actions;
use crate::cli::plan::mark_of;
use crate::cli::text::{Difference, Palette, Plain, Role};

pub enum Edit {
    /// With the plan that the changes count from.
    Made(Plan, Changes),
    /// The text is not whole, so there is nothing to compare.
    HeldBack,
}

impl Edit {
    pub fn write(
        &self,
        out: &mut impl Write,
        plan: &Plan,
        is_summary: bool,
        palette: Palette,
    ) -> io::Result<()> {
        let Edit::Made(before, changes) = self else { return Ok(()) };
        let has_no_instance = if plan.has_state() {
            let lists_instances = |plan: &Plan| plan.changes().iter().any(|it| it.instance().is_some());
            let actions = Actions::new(changes, lists_instances(plan) || lists_instances(before));
            if !is_summary {
                actions.write(out, palette)?;
            }
            actions.is_empty()
        } else {
            let now = changes.instances().iter().map(|it| (it.address(), Some(it)));
            let mut instances = Vec::from_iter(now.chain(changes.removed().iter().map(|it| (it, None))));
            instances.sort_by_key(|(address, _)| *address);
            for (address, instance) in instances.iter().filter(|_| !is_summary) {
                write_instance(out, &address.to_string(), changes.previous(address), *instance, palette)?;
            }
            instances.is_empty()
        };
        let (old, new) = (before.outputs(), plan.outputs());
        let mut names = BTreeSet::from_iter(old.keys().chain(new.keys()));
        let style = Difference::new(palette).indent(2);
        names.retain(|name| {
            old.get(*name).zip(new.get(*name)).is_none_or(|(old, new)| style.differs(old, new))
        });
        for name in &names {
            style.write(out, &format!("output.{name}"), old.get(*name), new.get(*name))?;
        }
        match (has_no_instance, names.is_empty()) {
            (true, true) => {
                writeln!(out, "{}\n", palette.paint(Role::Faint, "No instance and no output has changed."))
            }
            (false, true) => Ok(()),
            (_, false) => writeln!(out),
        }
    }
}

fn write_instance(
    out: &mut impl Write,
    address: &str,
    before: Option<&ResourceInstance>,
    after: Option<&ResourceInstance>,
    palette: Palette,
) -> io::Result<()> {
    let (role, sign) = match (before, after) {
        (None, _) => (Role::Added, '+'),
        (_, None) => (Role::Removed, '-'),
        _ => (Role::Changed, '~'),
    };
    write!(out, "  {} {}", palette.paint(role, sign), palette.paint(Role::Name, Plain(address)))?;
    match after.map(mark_of) {
        Some((role, _, Some(note))) => writeln!(out, "  {}", palette.paint(role, format_args!("({note})")))?,
        _ => writeln!(out)?,
    }
    let shown = |instance: &ResourceInstance| instance.document().cloned().or_else(|| instance.shown());
    // What is withheld from people on one side is withheld on both.
    if let Some(after) = after
        && let Some((old, new)) = before.map_or(Some(Value::null()), shown).zip(shown(after))
    {
        let style = Difference::new(palette).indent(6);
        let style = if after.is_open() { style } else { style.without_nulls() };
        style.write_attributes(out, &old, &new)?;
    }
    writeln!(out)
}
