//! Which parts of two collections are shown, and which stand for each other.

use std::collections::{BTreeMap, HashMap};

use nigari_api::{Kind, PathStep};

use super::align::{Run, align};
use super::part::Part;

/// A part on one side or on both.
#[derive(Clone, Copy)]
pub enum Sides<'a> {
    Added(&'a Part),
    Removed(&'a Part),
    Changed(&'a Part, &'a Part),
    Same(&'a Part),
}

impl<'a> Sides<'a> {
    pub fn new(before: Option<&'a Part>, after: Option<&'a Part>) -> Option<Sides<'a>> {
        Some(match (before, after) {
            (None, None) => return None,
            (None, Some(after)) => Sides::Added(after),
            (Some(before), None) => Sides::Removed(before),
            (Some(before), Some(after)) if before.number != after.number => Sides::Changed(before, after),
            // A name may hide it on one side alone.
            (Some(before), Some(after)) => Sides::Same(if before.is_secret() { before } else { after }),
        })
    }

    /// The later side, if there is one.
    pub fn part(self) -> &'a Part {
        let (Sides::Added(part) | Sides::Removed(part) | Sides::Changed(_, part) | Sides::Same(part)) = self;
        part
    }
}

pub struct Row<'a> {
    pub step: PathStep,
    pub sides: Sides<'a>,
}

pub fn of_entries<'a>(before: &'a [Part], after: &'a [Part]) -> Vec<Row<'a>> {
    let mut by_key: BTreeMap<_, _> = before.iter().map(|it| (it.key.as_str(), (Some(it), None))).collect();
    for part in after {
        by_key.entry(&part.key).or_default().1 = Some(part);
    }
    let row =
        |(key, (before, after))| Some(Row { step: PathStep::from(key), sides: Sides::new(before, after)? });
    by_key.into_iter().filter_map(row).collect()
}

pub fn of_sequences<'a>(before: &'a Part, after: &'a Part) -> Vec<Row<'a>> {
    if before.value.kind() == Kind::Set && after.value.kind() == Kind::Set {
        return of_sets(&before.parts, &after.parts);
    }
    let numbers = |side: &Part| Vec::from_iter(side.parts.iter().map(|it| it.number));
    let mut rows = Vec::new();
    let mut add = |at, sides| rows.push(Row { step: PathStep::Index(at), sides });
    for run in align(&numbers(before), &numbers(after)) {
        let (mut olds, mut news) = match run {
            Run::Same(at_old, at_new) => (at_old..at_old + 1, at_new..at_new + 1),
            Run::Changed(olds, news) => (olds, news),
        };
        let is_one_for_one = olds.len() == news.len();
        while !olds.is_empty() && !news.is_empty() {
            let (old, new) = (&before.parts[olds.start], &after.parts[news.start]);
            match Sides::new(Some(old), Some(new)) {
                Some(sides) if is_one_for_one || belong_together(old, new) => add(news.start, sides),
                _ => break,
            }
            (olds.start, news.start) = (olds.start + 1, news.start + 1);
        }
        olds.for_each(|at| add(at, Sides::Removed(&before.parts[at])));
        news.for_each(|at| add(at, Sides::Added(&after.parts[at])));
    }
    rows
}

fn of_sets<'a>(before: &'a [Part], after: &'a [Part]) -> Vec<Row<'a>> {
    // A set may hold several unknowns that look the same.
    let mut unmatched = HashMap::<usize, Vec<&Part>>::new();
    for part in before {
        unmatched.entry(part.number).or_default().push(part);
    }
    let (mut added, mut same) = (Vec::new(), Vec::new());
    for part in after {
        match unmatched.get_mut(&part.number).and_then(Vec::pop) {
            Some(old) => same.extend(Sides::new(Some(old), Some(part))),
            None => added.push(part),
        }
    }
    let removed: Vec<_> = before.iter().filter_map(|it| unmatched.get_mut(&it.number)?.pop()).collect();
    let changes: Vec<_> = match (&removed[..], &added[..]) {
        ([old], [new]) if belong_together(old, new) => vec![Sides::Changed(old, new)],
        _ => removed.into_iter().map(Sides::Removed).chain(added.into_iter().map(Sides::Added)).collect(),
    };
    changes.into_iter().chain(same).map(|sides| Row { step: PathStep::Unknown, sides }).collect()
}

/// Whether one is better shown as a change of the other. What turns secret must not show as removed.
fn belong_together(old: &Part, new: &Part) -> bool {
    old.is_secret() || new.is_secret() || old.has_entries() && new.has_entries()
}
