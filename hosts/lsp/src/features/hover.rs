//! The values of the expression at a place, and why they are not known.

use std::ops::Range;

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};
use nigari_api::language::{Document, Excerpt};
use nigari_api::{Cause, Kind, Reason, Value};
use nigari_text::is_secret;

use super::values::{Case, cases, fully};
use crate::file::File;
use crate::project::{Snapshot, Superseded};

/// Of the module in each stack, and of the block and its loops in each of those.
const MOST_INSTANCES: usize = 16;
const MOST_SAMPLES: usize = 64;
/// Of the values that differ.
const MOST_SHOWN: usize = 10;
const MOST_LINES: usize = 80;
const MOST_ORIGINS: usize = 4;
/// Of the values that are not known.
const MOST_EXPLAINED: usize = 16;

/// The cases that read alike.
struct Group<'a> {
    first: &'a Case<'a>,
    count: usize,
    text: String,
    /// What is said of them, after the value.
    notes: Vec<String>,
}

pub async fn at(byte: usize, file: &File, snapshot: &Snapshot) -> Result<Option<Hover>, Superseded> {
    let Some((bytes, excerpt)) = subject(byte, file.document()) else { return Ok(None) };
    let instances = snapshot.instances(file, MOST_INSTANCES).await?;
    let (cases, is_cut) = cases(&excerpt, &instances, MOST_SAMPLES).await?;
    if cases.is_empty() {
        return Ok(None);
    }
    let groups = grouped(&cases, &excerpt).await?;
    let mut lines = Vec::new();
    if instances.alone.is_some() {
        lines.push("# No caller makes an instance of this module, so it is shown alone.".into());
    }
    for group in groups.iter().take(MOST_SHOWN) {
        let label = match (group.first.label(&snapshot.client.hidden_keys), group.count - 1) {
            (label, 0) => label,
            (label, others) => format!("{label}, and {others} more"),
        };
        lines.extend((!label.is_empty()).then(|| format!("# {label}")));
        let is_among_others = groups.len() > 1;
        let shorter = || fully(group.first.sample.value(), MOST_LINES / groups.len().min(MOST_SHOWN)).0;
        lines.push(if is_among_others { shorter() } else { group.text.clone() });
        lines.extend(group.notes.iter().map(|note| format!("# {}", snapshot.client.shown(note))));
        lines.push(String::new());
    }
    if is_cut || groups.len() > MOST_SHOWN {
        lines.push("# There are more, which are not shown.".into());
    }
    let contents = HoverContents::Markup(markup(lines.join("\n").trim_end(), snapshot.client.takes_markdown));
    Ok(Some(Hover { contents, range: Some(file.text.range(bytes)) }))
}

/// What is at a byte, with the expression that gives its value.
fn subject(byte: usize, document: &Document) -> Option<(Range<usize>, Excerpt)> {
    // A loop's variable has a value where it is used. Its last use is in the condition, which every turn reaches.
    let bound = || {
        let mut uses =
            document.mentions().iter().rev().filter_map(|it| Some((it.binder()?, it.bytes().start)));
        let (binder, start) = uses.find(|(binder, _)| binder.contains(&byte))?;
        Some((binder, document.excerpt_at(start)?))
    };
    let named = document.name_at(byte).map(|(name, value)| (name, value.clone()));
    named.or_else(bound).or_else(|| document.excerpt_at(byte).map(|it| (it.bytes(), it)))
}

async fn grouped<'a>(cases: &'a [Case<'a>], excerpt: &Excerpt) -> Result<Vec<Group<'a>>, Superseded> {
    let (mut groups, mut explained) = (Vec::<Group<'_>>::new(), 0);
    for case in cases {
        let (sample, mut notes) = (&case.sample, Vec::new());
        let (text, is_cut) = fully(sample.value(), MOST_LINES);
        let is_alike = |group: &Group<'_>| {
            group.text == text && (!is_cut || group.first.sample.value() == sample.value())
        };
        notes.extend(collection_type(sample.value()));
        if !sample.is_reached() {
            notes.push("With these inputs, evaluation does not come here.".into());
        }
        if let Some(error) = sample.error() {
            notes.push([error.summary(), error.detail()].join(": ").trim_end_matches([':', ' ']).into());
        } else if sample.is_reached() && has_unknown(sample.value()) && explained < MOST_EXPLAINED {
            explained += 1;
            let why = Superseded::check(excerpt.why(&case.instance.module, case.position).await)?;
            notes.extend(why.map(|why| origins(why.reasons())).unwrap_or_default());
        }
        match groups.iter_mut().find(|group| is_alike(group)) {
            Some(group) => {
                group.count += 1;
                let new = Vec::from_iter(notes.into_iter().filter(|note| !group.notes.contains(note)));
                group
                    .notes
                    .extend(new.into_iter().take((MOST_ORIGINS + 2).saturating_sub(group.notes.len())));
            }
            None => groups.push(Group { first: case, count: 1, text, notes }),
        }
        if groups.len() > MOST_SHOWN {
            break;
        }
    }
    Ok(groups)
}

fn has_unknown(value: &Value) -> bool {
    !value.is_wholly_known() && !is_secret(value)
}

/// A list or set reads like a tuple, and a map like an object. The names in an object's type may be secret.
fn collection_type(value: &Value) -> Option<String> {
    let is_typed = !is_secret(value) && matches!(value.kind(), Kind::List | Kind::Set | Kind::Map);
    let ty = is_typed.then(|| value.ty().to_string())?;
    Some(
        ty.split_once("({")
            .map_or(ty.clone(), |(outer, _)| format!("{outer}{}", ")".repeat(outer.matches('(').count()))),
    )
}

/// A line for each place where what is unknown starts.
fn origins(reasons: &[Reason]) -> Vec<String> {
    let describe = |(position, reason): (usize, &Reason)| {
        let cause = match reason.cause() {
            Cause::Provider => "is up to the provider",
            Cause::MissingModule => "is in a module that is not installed",
            _ if reason.reads().len() > 0 => return None,
            Cause::Unset => "is set by no variable file",
            Cause::Supplied => "is left unknown by a mock",
            Cause::Error => "has an error",
            _ => "cannot be known before apply",
        };
        let place =
            reason.location().filter(|_| position > 0).map(|it| format!(" ({}:{})", it.file(), it.line()));
        let subject = if position == 0 { "this expression" } else { reason.address() };
        Some(format!("Unknown: {subject} {cause}{}", place.unwrap_or_default()))
    };
    let mut lines = Vec::from_iter(reasons.iter().enumerate().filter_map(describe));
    if lines.len() > MOST_ORIGINS + 1 {
        let more = lines.drain(MOST_ORIGINS..).count();
        lines.push(format!("Unknown for {more} more reasons"));
    }
    lines
}

/// All of it stands in a fence that nothing in it can close.
fn markup(text: &str, is_markdown: bool) -> MarkupContent {
    if !is_markdown {
        return MarkupContent { kind: MarkupKind::PlainText, value: text.into() };
    }
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    MarkupContent { kind: MarkupKind::Markdown, value: format!("{fence}terraform\n{text}\n{fence}") }
}
