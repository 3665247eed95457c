//! Where two items differ, path by path.

use std::collections::BTreeSet;

use nigari_model::{ResourceMode, with_named_parts_hidden};
use nigari_values::{ArcStr, Flags, PathStep, Term, Type, Value, View, convert};

use super::formula::{text, texts};
use super::interner::{Interner, Reading};
use super::pairing::Row;
use super::{Item, Status, Subject, When};

/// One place at which two items differ. Each pair is before and after; `None` is absent.
#[derive(Clone)]
pub struct Change {
    pub path: Vec<PathStep>,
    /// The path begins with a name that is no argument's.
    pub is_setting: bool,
    /// What is secret on one side is marked so on both.
    pub values: [Option<Value>; 2],
    pub texts: [Option<String>; 2],
    pub is_ignored: bool,
    /// Both sides are made alike, but need not be the same.
    pub is_volatile: bool,
}

impl Change {
    fn plain(path: Vec<PathStep>, is_setting: bool, values: [Option<Value>; 2]) -> Change {
        let texts = values.each_ref().map(|value| value.as_ref().map(text));
        Change { path, is_setting, values, texts, is_ignored: false, is_volatile: false }
    }

    pub(super) fn of_setting(name: &str, values: [Option<Value>; 2]) -> Change {
        Change::plain(vec![name.into()], true, values)
    }

    pub fn is_sensitive(&self) -> bool {
        self.values.iter().flatten().any(|value| value.has(Flags::LANGUAGE))
    }
}

fn on_side(when: When, value: Value, other: Option<&Value>) -> [Option<Value>; 2] {
    if when == When::Before { [Some(value), other.cloned()] } else { [other.cloned(), Some(value)] }
}

/// All that an item sets, against nothing.
pub(super) fn of_whole(item: &Item, when: When) -> Vec<Change> {
    let setting = |name, value: &Value| Change::of_setting(name, on_side(when, value.clone(), None));
    let mut changes: Vec<_> = item.settings.iter().map(|(name, value)| setting(name, value)).collect();
    changes.extend(item.repetition.iter().map(|(name, value)| setting(name, value)));
    let arguments = arguments(item).into_iter().filter(|(path, value)| path.is_empty() || !value.is_null());
    changes.extend(arguments.map(|(path, value)| Change::plain(path, false, on_side(when, value, None))));
    changes
}

/// That of an item of which the other side cannot tell.
pub(super) fn of_unread(item: &Item, when: When) -> Change {
    let body = item.body.as_ref().map_or(Value::NULL, with_named_parts_hidden);
    Change::of_setting("(configuration)", on_side(when, body, Some(&Term::input("(not read)").into())))
}

/// Each argument under its path, as people may see it. An output is one with no path.
pub(super) fn arguments(item: &Item) -> Vec<(Vec<PathStep>, Value)> {
    let Some(body) = item.body.as_ref().map(with_named_parts_hidden) else { return Vec::new() };
    match body.as_entries().filter(|_| !matches!(item.subject, Subject::Output(_))) {
        Some(entries) => {
            let secrecy = body.marks().flags & Flags::LANGUAGE;
            entries
                .iter()
                .map(|(name, it)| (vec![name.as_str().into()], it.clone().flagged(secrecy)))
                .collect()
        }
        None => vec![(Vec::new(), body)],
    }
}

/// An argument that is the same on both sides.
pub(super) fn of_reading(path: Vec<PathStep>, is_setting: bool, value: &Value) -> Change {
    Change::plain(path, is_setting, [Some(value.clone()), Some(value.clone())])
}

/// That of an item which may be `counterpart` on the other side, where the keys are known in another way.
pub(super) fn of_keys(item: &Item, counterpart: &Item, when: When) -> Change {
    let keys = |item: &Item| match &item.repetition[..] {
        [] => Term::input("(known)").into(),
        [(_, only)] => only.clone(),
        all => Value::tuple(all.iter().map(|it| it.1.clone()).collect()),
    };
    let name = match (&item.repetition[..], &counterpart.repetition[..]) {
        ([(name, _)], []) | ([], [(name, _)]) => name,
        _ => "(keys)",
    };
    Change::of_setting(name, on_side(when, keys(item), Some(&keys(counterpart))))
}

pub(super) fn judge_pair(row: &mut Row<'_>, interner: &mut Interner<'_>) {
    let (Some(before), Some(after)) = (row.before, row.after) else { return };
    let reading = if before.reading() == after.reading() { after.reading() } else { Reading::Shape };
    let mut walk =
        Walk { interner, reading: Reading::Shape, item: after, path: Vec::new(), found: Vec::new() };
    walk.settings(before, after);
    walk.found.iter_mut().for_each(|change| (change.is_setting, change.is_ignored) = (true, false));
    walk.reading = reading;
    if let (Some(one), Some(other)) = (&before.body, &after.body)
        && !walk.are_same([Some(one), Some(other)])
    {
        let bodies = [one, other].map(with_named_parts_hidden);
        let level = if matches!(row.subject, Subject::Output(_)) { Level::Value } else { Level::Body };
        walk.visit(bodies.each_ref().map(Some), level);
    }
    row.changes = walk.found;
    row.status = (!row.changes.is_empty()).then_some(Status::Changed);
}

/// What stands at a path.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Body,
    /// The nested blocks of one kind.
    Blocks,
    /// With no schema, an argument, which its provider will convert, and take for unset if it is null.
    Argument,
    Value,
}

struct Walk<'w, 'a> {
    interner: &'w mut Interner<'a>,
    reading: Reading,
    item: &'w Item,
    path: Vec<PathStep>,
    found: Vec<Change>,
}

impl Walk<'_, '_> {
    fn settings(&mut self, before: &Item, after: &Item) {
        let names: BTreeSet<_> = before.settings.iter().chain(&after.settings).map(|it| it.0).collect();
        let is_installed = [before, after].map(|item| item.body.is_none());
        for name in names.into_iter().filter(|name| *name != "(providers)" || is_installed == [false; 2]) {
            self.setting(
                name,
                [before, after].map(|it| it.settings.iter().find(|it| it.0 == name).map(|it| &it.1)),
            );
        }
        if is_installed[0] != is_installed[1] {
            return self.setting("(installed)", is_installed.map(Value::bool).each_ref().map(Some));
        }
        for at in 0..before.repetition.len().max(after.repetition.len()) {
            let both = [before, after].map(|item| item.repetition.get(at));
            let name = both[1].or(both[0]).map_or("", |it| &it.0);
            self.setting(name, both.map(|it| it.map(|it| &it.1)));
        }
        let [Some(one), Some(other)] = [before, after].map(Item::address) else { return };
        if one.type_name() != other.type_name() {
            self.setting("(type)", [one, other].map(|it| Value::string(it.type_name())).each_ref().map(Some));
        }
        self.provider(before, after);
        // What was ignored may have drifted, or have been edited earlier.
        let is_still_ignored = |path: &Vec<PathStep>| is_ignored(path, after.ignored());
        if other.mode() == ResourceMode::Managed && !before.ignored().iter().all(is_still_ignored) {
            let list = |item: &Item| Value::tuple(item.ignored().iter().map(|it| ignored_text(it)).collect());
            self.found.push(Change::of_setting("(ignore_changes)", [before, after].map(|it| Some(list(it)))));
        }
    }

    fn setting(&mut self, name: &str, values: [Option<&Value>; 2]) {
        let path = std::mem::replace(&mut self.path, vec![name.into()]);
        self.visit(values, Level::Value);
        self.path = path;
    }

    /// Another name for the same configuration is no change. An edit to the same one makes it affected.
    fn provider(&mut self, before: &Item, after: &Item) {
        let names =
            [before, after].map(|item| item.facts.as_ref().and_then(|facts| facts.provider.as_deref()));
        let id = |(item, when): (&Item, When)| {
            self.interner.side(when).provider_of(item).map(|provider| self.interner.item(provider, when))
        };
        if names[0] == names[1] {
            return;
        }
        let ids = [(before, When::Before), (after, When::After)].map(id);
        if ids[0] != ids[1] || ids[0].is_none() {
            self.found.push(Change::of_setting("(provider)", names.map(|name| name.map(Value::string))));
        }
    }

    fn are_same(&mut self, values: [Option<&Value>; 2]) -> bool {
        let [Some(before), Some(after)] = values else { return values.iter().all(Option::is_none) };
        let id = self.interner.value(after, When::After, self.reading);
        let is_excused = || is_ignored(&self.path, self.item.ignored());
        self.interner.value(before, When::Before, self.reading) == id
            && (!self.interner.is_volatile(id) || is_excused())
    }

    fn visit(&mut self, values: [Option<&Value>; 2], level: Level) {
        if self.are_same(values) || level == Level::Argument && are_one_argument(values) {
            return;
        }
        let earlier = self.found.len();
        let open = |value: Option<&'_ Value>| value.is_some_and(|it| !it.has(Flags::LANGUAGE));
        let ([Some(before), Some(after)], true) = (values, values.into_iter().all(open)) else {
            return self.note(values);
        };
        match (before.view(), after.view()) {
            (View::Map(one) | View::Object(one), View::Map(other) | View::Object(other)) => {
                for key in one.keys.iter().chain(other.keys.iter()).collect::<BTreeSet<&ArcStr>>() {
                    let level = match &self.item.open_blocks {
                        Some(blocks) if level == Level::Body && blocks.contains(key) => Level::Blocks,
                        Some(_) if level == Level::Body => Level::Argument,
                        _ => Level::Value,
                    };
                    self.step(key.as_str().into(), [one.get(key), other.get(key)], level);
                }
            }
            (View::List(one) | View::Tuple(one), View::List(other) | View::Tuple(other))
                if one.len() == other.len() && !self.have_shifted(one, other) =>
            {
                let level = if level == Level::Blocks { Level::Body } else { Level::Value };
                for (at, (one, other)) in one.iter().zip(other).enumerate() {
                    self.step(at.into(), [Some(one), Some(other)], level);
                }
            }
            _ => return self.note(values),
        }
        // No part differs, but their types or what may be added to them can.
        let are_sure = !before.may_grow() && !after.may_grow();
        let is_explained = are_sure
            && (self.reading != Reading::Exact || level == Level::Body || kinds_agree(before, after));
        if self.found.len() == earlier && !is_explained {
            self.note(values);
        }
    }

    /// Whether an element stands at another position, so that the two are best shown whole.
    fn have_shifted(&mut self, before: &[Value], after: &[Value]) -> bool {
        if self.item.ignored().iter().any(|it| it.starts_with(&self.path)) {
            return false;
        }
        let mut ids = |(one, other)| {
            [(one, When::Before), (other, When::After)]
                .map(|(it, when)| self.interner.value(it, when, self.reading))
        };
        let differing: Vec<_> =
            before.iter().zip(after).map(&mut ids).filter(|[one, other]| one != other).collect();
        let earlier: BTreeSet<_> = differing.iter().map(|it| it[0]).collect();
        differing.iter().any(|it| earlier.contains(&it[1]))
    }

    fn step(&mut self, step: PathStep, values: [Option<&Value>; 2], level: Level) {
        self.path.push(step);
        self.visit(values, level);
        self.path.pop();
    }

    fn note(&mut self, values: [Option<&Value>; 2]) {
        let is_volatile = values[0].zip(values[1]).is_some_and(|(before, after)| {
            self.interner.value(before, When::Before, self.reading)
                == self.interner.value(after, When::After, self.reading)
        });
        let secrecy =
            values.iter().flatten().fold(Flags::NONE, |all, it| all | it.marks().flags) & Flags::LANGUAGE;
        let values = values.map(|value| value.map(|it| it.clone().flagged(secrecy)));
        let texts = match &values {
            [Some(before), Some(after)] => texts([before, after], self.interner).map(Some),
            _ => values.each_ref().map(|value| value.as_ref().map(text)),
        };
        let is_ignored = is_ignored(&self.path, self.item.ignored());
        self.found.push(Change {
            path: self.path.clone(),
            is_setting: false,
            values,
            texts,
            is_ignored,
            is_volatile,
        });
    }
}

fn kinds_agree(before: &Value, after: &Value) -> bool {
    match (before.view(), after.view()) {
        (View::Tuple(_), View::Tuple(_)) | (View::Object(_), View::Object(_)) => true,
        _ => before.ty() == after.ty(),
    }
}

/// Null is unset, and `80` is `"80"`, whichever type the argument has.
fn are_one_argument(values: [Option<&Value>; 2]) -> bool {
    let form = |value: Option<&Value>| match value {
        None => Some((None, false)),
        Some(value) if value.is_null() => Some((None, value.has(Flags::SENSITIVE))),
        Some(value) if value.ty().is_primitive() => {
            let text = convert(value, &Type::String).ok()?.as_string()?.clone();
            Some((Some(text), value.has(Flags::SENSITIVE)))
        }
        Some(_) => None,
    };
    let [before, after] = values.map(form);
    before.is_some() && before == after
}

/// Whether `ignore_changes` covers all that is at a path. A setting is never covered: its name is in brackets.
pub(super) fn is_ignored(path: &[PathStep], ignored: &[Vec<PathStep>]) -> bool {
    let is_setting = matches!(path, [PathStep::Name(name), ..] if name.starts_with('('));
    !is_setting && ignored.iter().any(|it| path.starts_with(it))
}

fn ignored_text(path: &[PathStep]) -> Value {
    let text: String = path.iter().map(ToString::to_string).collect();
    Value::string(if text.is_empty() { "all" } else { text.trim_start_matches('.') })
}
