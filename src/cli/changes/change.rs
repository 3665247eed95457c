//! One change: its sign, what is to happen and why, and the attributes that differ.

use std::io::{self, Write};

use nigari::{Action, ActionReason, Change, PathStep, Value};

use super::{difference, lacks_provider};
use crate::cli::plan::mark_of;
use crate::cli::text::{Difference, Palette, Plain, Role, brief_text, is_secret};

/// The attributes by which people know an object.
const NAMING: [&str; 2] = ["id", "name"];
const INDENT: usize = 6;

pub fn write_change(out: &mut impl Write, change: &Change, palette: Palette) -> io::Result<()> {
    let (role, sign, fate) = fate_of(change);
    let notes = [
        change.deposed().map(|key| format!("deposed object {key}")),
        change.previous_address().map(|address| format!("moved from {address}")),
        change.importing().map(|id| import_note(change, &id)),
        fate,
    ];
    write_header(
        out,
        change,
        (role, sign),
        &Vec::from_iter(notes.into_iter().flatten()).join("; "),
        palette,
    )?;
    let (before, after) = change.shown();
    let [before, after] = [before, after].map(|side| side.unwrap_or_else(Value::null));
    let style = style_of(change, palette).forcing_replacement(change.replace_paths());
    let document = change.instance().and_then(|instance| instance.document());
    match change.action() {
        _ if change.has_failed() || change.deferral().is_some() => Ok(()),
        _ if change.address().is_placeholder() => style.write_attributes(out, &Value::null(), &after),
        _ if change.is_undecided() => write_paths(out, change.differences(), &before, &after, style),
        Action::NoOp | Action::Open | Action::Forget => Ok(()),
        Action::Read => style.write_attributes(out, &Value::null(), document.unwrap_or(&after)),
        _ => style.write_attributes(out, &before, &after),
    }
}

pub fn write_drift(out: &mut impl Write, drift: &Change, palette: Palette) -> io::Result<()> {
    let (Some(before), Some(after)) = drift.shown() else {
        return write_header(out, drift, (Role::Removed, "-"), "no longer exists", palette);
    };
    write_header(out, drift, (Role::Changed, "~"), "has changed", palette)?;
    style_of(drift, palette).write_attributes(out, &before, &after)
}

fn style_of(change: &Change, palette: Palette) -> Difference<'static> {
    let style = difference(palette).indent(INDENT).context(&NAMING);
    // With a schema a null is an argument that is not set. Without one it was written.
    if change.is_open() { style } else { style.without_nulls() }
}

fn write_header(
    out: &mut impl Write,
    change: &Change,
    (role, sign): (Role, &str),
    note: &str,
    palette: Palette,
) -> io::Result<()> {
    let (sign, address) = (format!("{sign:>3}"), change.address().to_string());
    write!(out, "{} {}", palette.paint(role, sign), palette.paint(Role::Name, Plain(&address)))?;
    match note {
        "" => writeln!(out),
        _ => writeln!(out, "  {}", palette.paint(role, format_args!("({})", Plain(note)))),
    }
}

fn fate_of(change: &Change) -> (Role, &'static str, Option<String>) {
    if let Some(deferral) = change.deferral() {
        return (Role::Unknown, "?", Some(format!("deferred, since {deferral}")));
    }
    let (role, sign, fate) = match change.action() {
        _ if change.has_failed() => return (Role::Error, "!", Some("failed".to_owned())),
        _ if change.address().is_placeholder() => {
            return (Role::Unknown, "?", change.instance().and_then(|it| mark_of(it).2));
        }
        _ if change.is_undecided() => return (Role::Unknown, "~?", Some("undecided".to_owned())),
        Action::Create => return (Role::Added, "+", None),
        Action::Update => return (Role::Changed, "~", None),
        _ if lacks_provider(change) => (Role::Unknown, "<=", "not read yet"),
        Action::Read => (Role::Unknown, "<=", "read in apply"),
        Action::DeleteThenCreate => (Role::Removed, "-/+", "replaced"),
        Action::CreateThenDelete => (Role::Removed, "+/-", "replaced"),
        Action::ForgetThenCreate => (Role::Changed, "./+", "replaced, and the old one kept"),
        Action::Delete => (Role::Removed, "-", "destroyed"),
        Action::Forget => (Role::Changed, ".", "forgotten, but not destroyed"),
        _ if change.previous_address().is_some() || change.importing().is_some() => {
            return (Role::Faint, "", None);
        }
        _ => return (Role::Faint, "", Some("no change".to_owned())),
    };
    let fate = match (change.reason(), change.triggered_by()) {
        (Some(ActionReason::Triggered), Some(trigger)) => format!("{fate}, since {trigger} changes"),
        (Some(reason), _) => format!("{fate}, since {reason}"),
        (None, _) => fate.to_owned(),
    };
    (role, sign, Some(fate))
}

/// Some types, such as a random password, are imported by the secret itself.
fn import_note(change: &Change, id: &Value) -> String {
    let object = change.before().unwrap_or_else(Value::null);
    let holds = |secret: Value| {
        secret.as_str().zip(id.as_str()).is_some_and(|(it, id)| !it.is_empty() && id.contains(it))
    };
    match object.entries().any(|(_, attribute)| is_secret(&attribute) && holds(attribute)) {
        true => "imported".to_owned(),
        false => format!("imported from {}", brief_text(id)),
    }
}

fn write_paths(
    out: &mut impl Write,
    paths: &[Vec<PathStep>],
    before: &Value,
    after: &Value,
    style: Difference,
) -> io::Result<()> {
    let mut rows: Vec<_> = paths.iter().map(|path| parts_at(path, before, after)).collect();
    rows.dedup_by(|a, b| a.0 == b.0);
    for (label, sides) in rows {
        let [before, after] = sides.map(|side| side.filter(|it| !it.is_null()));
        style.write(out, label.trim_start_matches('.'), before.as_ref(), after.as_ref())?;
    }
    Ok(())
}

/// The path as text, and what each side has there. It stops at a secret, whose keys are secret too.
pub fn parts_at(path: &[PathStep], before: &Value, after: &Value) -> (String, [Option<Value>; 2]) {
    let (mut label, mut sides) = (String::new(), [Some(before.clone()), Some(after.clone())]);
    for step in path {
        if *step == PathStep::Unknown || sides.iter().flatten().any(is_secret) {
            break;
        }
        label += &step.to_string();
        sides = sides.map(|side| side?.get(step.clone()));
    }
    (label, sides)
}
