//! The lines of a difference.

use std::fmt::Display;
use std::io::{self, Write};

use nigari_api::internal::without_json_secrets;
use nigari_api::{Kind, PathStep, Value};
use unicode_width::UnicodeWidthStr;

use super::Difference;
use super::align::{Run, align};
use super::part::{Numbering, Part};
use super::rows::{self, Row, Sides};
use crate::value::{LINE, LONGEST_ALIGNED_KEY, json_in, key_text, leaf_text};
use crate::{Plain, Role, counted};

/// So many unchanged lines of a text are shown on each side of a change.
const CONTEXT_LINES: usize = 2;

/// What stands around one value: on its first line before it and after it, and at its end.
#[derive(Clone)]
struct Frame {
    depth: usize,
    lead: String,
    note: String,
    ending: String,
    /// Text is unfolded only once, or it could nest deeper than any value.
    is_in_json: bool,
}

impl Frame {
    fn inner(&self, lead: String, ending: &str) -> Frame {
        Frame { depth: self.depth + 1, lead, note: String::new(), ending: ending.to_owned(), ..*self }
    }

    fn in_json(&self) -> Frame {
        let (lead, ending) = (format!("{}jsonencode(", self.lead), format!("){}", self.ending));
        Frame { lead, ending, is_in_json: true, ..self.clone() }
    }
}

pub struct Writer<'a, W> {
    out: &'a mut W,
    style: Difference<'a>,
    path: Vec<PathStep>,
}

impl<'a, W: Write> Writer<'a, W> {
    pub fn new(out: &'a mut W, style: Difference<'a>) -> Self {
        Writer { out, style, path: Vec::new() }
    }

    pub fn labelled(&mut self, label: &str, before: Option<&Value>, after: Option<&Value>) -> io::Result<()> {
        let mut numbering = Numbering::with_sensitivity(self.style);
        let [before, after] = [before, after].map(|side| Some(numbering.part(side?)));
        let lead = if label.is_empty() { String::new() } else { format!("{} = ", Plain(label)) };
        let frame = Frame { lead, ..outermost() };
        match (&before, &after) {
            (Some(before), Some(after)) => self.sides(Sides::Changed(before, after), frame),
            (before, after) => match Sides::new(before.as_ref(), after.as_ref()) {
                Some(sides) => self.sides(sides, frame),
                None => Ok(()),
            },
        }
    }

    pub fn attributes(&mut self, before: &Value, after: &Value) -> io::Result<()> {
        let mut numbering = Numbering::with_sensitivity(self.style);
        let (before, after) = (numbering.part(before), numbering.part(after));
        // The keys of a secret are secret too.
        if before.is_secret() || after.is_secret() {
            return self.sides(Sides::Changed(&before, &after), outermost());
        }
        let [before, after] = [&before, &after].map(|it| if it.has_entries() { &it.parts[..] } else { &[] });
        self.entries(rows::of_entries(before, after), &outermost(), "attribute")
    }

    fn sides(&mut self, sides: Sides, mut frame: Frame) -> io::Result<()> {
        // Only parts with a path of their own can take the note from their whole.
        let has_paths_inside = matches!(sides, Sides::Changed(before, after)
            if are_alike(before, after) && after.value.kind() != Kind::Set);
        if !frame.is_in_json && self.forces_replacement(!has_paths_inside) {
            frame.note = format!(" {}", self.style.palette.paint(Role::Removed, "# forces replacement"));
        }
        match sides {
            Sides::Same(part) => self.whole(' ', part, &frame),
            Sides::Added(part) => self.whole('+', part, &frame),
            Sides::Removed(part) => {
                if frame.ending.is_empty() && !frame.lead.is_empty() && !part.value.is_null() {
                    frame.ending = format!(" {}", self.style.palette.paint(Role::Faint, "-> null"));
                }
                self.whole('-', part, &frame)
            }
            Sides::Changed(before, after) => self.changed(before, after, frame),
        }
    }

    fn forces_replacement(&self, or_below: bool) -> bool {
        self.style.replace_paths.iter().any(|it| *it == self.path || or_below && it.starts_with(&self.path))
    }

    fn changed(&mut self, before: &Part, after: &Part, mut frame: Frame) -> io::Result<()> {
        if let Some(secret) = [after, before].into_iter().find(|it| it.is_secret()) {
            if before.number != after.number && !self.style.differs(&before.value, &after.value) {
                self.remark(&mut frame, "only its sensitivity changes");
            }
            return self.single('~', self.word(secret), &frame);
        }
        if are_alike(before, after) {
            return self.collections(before, after, &frame);
        }
        let [old_json, new_json] = [before, after].map(|it| json_of(it, &frame));
        if let (Some(old), Some(new)) = (&old_json, &new_json) {
            return self.json(old, new, frame);
        }
        if let (Some(old), Some(new), None, None) =
            (before.value.as_str(), after.value.as_str(), old_json, new_json)
            && (has_lines(old) || has_lines(new))
        {
            return self.texts(&without_json_secrets(old), &without_json_secrets(new), &frame);
        }
        match (self.on_one_line(before, &frame), self.on_one_line(after, &frame)) {
            (Some(old), Some(new)) => self.single('~', format_args!("{old} -> {new}"), &frame),
            (Some(old), None) => {
                frame.lead = format!("{}{old} -> ", frame.lead);
                self.spread('~', '+', after, &frame)
            }
            (None, Some(new)) => {
                frame.ending = format!(" -> {new}{}", frame.ending);
                self.spread('~', '-', before, &frame)
            }
            (None, None) => self.whole('-', before, &frame).and_then(|()| self.whole('+', after, &frame)),
        }
    }

    fn collections(&mut self, before: &Part, after: &Part, frame: &Frame) -> io::Result<()> {
        let [opening, closing] = brackets(after);
        self.open('~', opening, frame)?;
        let inner = frame.inner(String::new(), "");
        match after.value.kind() {
            Kind::Map => self.entries(rows::of_entries(&before.parts, &after.parts), &inner, "element")?,
            Kind::Object => {
                self.entries(rows::of_entries(&before.parts, &after.parts), &inner, "attribute")?
            }
            _ => self.elements(&rows::of_sequences(before, after), &frame.inner(String::new(), ","))?,
        }
        self.close(closing, frame)
    }

    fn entries(&mut self, mut rows: Vec<Row>, frame: &Frame, noun: &str) -> io::Result<()> {
        let count = rows.len();
        rows.retain(|row| {
            let Sides::Same(part) = row.sides else { return true };
            self.path.push(row.step.clone());
            let is_cause = !frame.is_in_json && self.forces_replacement(true);
            self.path.pop();
            is_cause || part.parts.is_empty() && self.style.context.contains(&part.key.as_str())
        });
        let leads = leads(rows.iter().map(|row| row.sides.part()));
        for (row, lead) in rows.iter().zip(leads) {
            self.row(row, Frame { lead, ..frame.clone() })?;
        }
        self.unchanged(count - rows.len(), noun, frame.depth)
    }

    fn elements(&mut self, rows: &[Row], frame: &Frame) -> io::Result<()> {
        let changes = |at: usize| rows.get(at).is_some_and(|row| !matches!(row.sides, Sides::Same(_)));
        let mut skipped = 0;
        for (at, row) in rows.iter().enumerate() {
            let is_in_list = row.step != PathStep::Unknown;
            let is_neighbour = is_in_list && (changes(at.wrapping_sub(1)) || changes(at + 1));
            if changes(at) || is_neighbour && row.sides.part().parts.is_empty() {
                self.unchanged(std::mem::take(&mut skipped), "element", frame.depth)?;
                self.row(row, frame.clone())?;
            } else {
                skipped += 1;
            }
        }
        self.unchanged(skipped, "element", frame.depth)
    }

    fn row(&mut self, row: &Row, frame: Frame) -> io::Result<()> {
        self.path.push(row.step.clone());
        let written = self.sides(row.sides, frame);
        self.path.pop();
        written
    }

    fn json(&mut self, before: &Value, after: &Value, mut frame: Frame) -> io::Result<()> {
        // In JSON a null is not the same as nothing.
        let mut numbering = Numbering::of_data(Difference { omits_nulls: false, ..self.style });
        let (before, after) = (numbering.part(before), numbering.part(after));
        if before.number == after.number {
            self.remark(&mut frame, "only its layout changes");
            return self.single('~', "jsonencode(…)", &frame);
        }
        if are_alike(&before, &after) {
            return self.collections(&before, &after, &frame.in_json());
        }
        self.whole('-', &before, &frame.in_json())?;
        self.whole('+', &after, &frame.in_json())
    }

    fn texts(&mut self, before: &str, after: &str, frame: &Frame) -> io::Result<()> {
        let whole_lines = before.strip_suffix('\n').zip(after.strip_suffix('\n'));
        let [old, new] =
            <[_; 2]>::from(whole_lines.unwrap_or((before, after))).map(|it| Vec::from_iter(it.split('\n')));
        let runs = align(&old, &new);
        self.open('~', "<<-EOT", frame)?;
        let (depth, mut skipped) = (frame.depth + 1, 0);
        for (at, run) in runs.iter().enumerate() {
            let mut near = runs
                .iter()
                .skip(at.saturating_sub(CONTEXT_LINES))
                .take(at.min(CONTEXT_LINES) + 1 + CONTEXT_LINES);
            if !near.any(|it| matches!(it, Run::Changed(..))) {
                skipped += 1;
                continue;
            }
            self.unchanged(std::mem::take(&mut skipped), "line", depth)?;
            match run {
                Run::Same(at, _) => self.line(' ', depth, Plain(old[*at]))?,
                Run::Changed(olds, news) => {
                    old[olds.clone()].iter().try_for_each(|it| self.line('-', depth, Plain(it)))?;
                    new[news.clone()].iter().try_for_each(|it| self.line('+', depth, Plain(it)))?;
                }
            }
        }
        self.unchanged(skipped, "line", depth)?;
        self.close("EOT", frame)
    }

    /// All of a value, with one sign on each line.
    fn whole(&mut self, sign: char, part: &Part, frame: &Frame) -> io::Result<()> {
        match self.on_one_line(part, frame) {
            Some(text) => self.single(sign, text, frame),
            None => self.spread(sign, sign, part, frame),
        }
    }

    /// All of a value that takes several lines, with `sign` on the first.
    fn spread(&mut self, sign: char, inner_sign: char, part: &Part, frame: &Frame) -> io::Result<()> {
        if let Some(json) = json_of(part, frame) {
            let json = Numbering::of_data(Difference { omits_nulls: false, ..self.style }).part(&json);
            return match self.on_one_line(&json, &frame.in_json()) {
                Some(text) => self.single(sign, text, &frame.in_json()),
                None => self.spread(sign, inner_sign, &json, &frame.in_json()),
            };
        }
        if let Some(text) = part.value.as_str() {
            self.open(sign, "<<-EOT", frame)?;
            without_json_secrets(text)
                .split_terminator('\n')
                .try_for_each(|it| self.line(inner_sign, frame.depth + 1, Plain(it)))?;
            return self.close("EOT", frame);
        }
        let [opening, closing] = brackets(part);
        self.open(sign, opening, frame)?;
        for (inner, lead) in part.parts.iter().zip(leads(part.parts.iter())) {
            let (lead, ending) = if part.has_entries() { (lead, "") } else { (String::new(), ",") };
            self.whole(inner_sign, inner, &frame.inner(lead, ending))?;
        }
        self.close(closing, frame)
    }

    fn on_one_line(&self, part: &Part, frame: &Frame) -> Option<String> {
        let mut room = if part.parts.is_empty() || part.is_secret() { usize::MAX } else { LINE };
        self.within(part, frame, &mut room)
    }

    /// It looks no further than the room lasts.
    fn within(&self, part: &Part, frame: &Frame, room: &mut usize) -> Option<String> {
        if part.is_secret() || !part.is_sequence() && !part.has_entries() {
            let text = part.value.as_str().filter(|_| !part.is_secret());
            *room = room.checked_sub(text.map_or_else(|| self.bare_word(part).len(), |it| it.len() + 2))?;
            return (!text.is_some_and(has_lines) && json_of(part, frame).is_none()).then(|| self.word(part));
        }
        let mut items = Vec::new();
        for inner in &part.parts {
            let lead =
                if part.has_entries() { format!("{} = ", key_text(&inner.key)) } else { String::new() };
            *room = room.checked_sub(lead.len() + 2)?;
            items.push(lead + &self.within(inner, frame, room)?);
        }
        let [opening, closing] = brackets(part);
        let padding = if part.has_entries() && !items.is_empty() { " " } else { "" };
        Some(format!("{opening}{padding}{}{padding}{closing}", items.join(", ")))
    }

    /// A secret, an unknown or a leaf.
    fn bare_word(&self, part: &Part) -> String {
        match part.value.is_known() || part.is_secret() {
            true => leaf_text(&part.value),
            false => Plain(&(self.style.unknown_text)(&part.value)).to_string(),
        }
    }

    fn word(&self, part: &Part) -> String {
        let role = match part.value.is_known() {
            _ if part.is_secret() => Role::Sensitive,
            false => Role::Unknown,
            true => return self.bare_word(part),
        };
        self.style.palette.paint(role, self.bare_word(part)).to_string()
    }

    fn remark(&self, frame: &mut Frame, remark: &str) {
        frame.note += &format!(" {}", self.style.palette.paint(Role::Faint, format_args!("# {remark}")));
    }

    fn unchanged(&mut self, count: usize, noun: &str, depth: usize) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        let text = format!("# ({} hidden)", counted(count, &format!("unchanged {noun}")));
        self.line(' ', depth, self.style.palette.paint(Role::Faint, text))
    }

    fn single(&mut self, sign: char, text: impl Display, frame: &Frame) -> io::Result<()> {
        self.line(sign, frame.depth, format_args!("{}{text}{}{}", frame.lead, frame.ending, frame.note))
    }

    fn open(&mut self, sign: char, opening: &str, frame: &Frame) -> io::Result<()> {
        self.line(sign, frame.depth, format_args!("{}{opening}{}", frame.lead, frame.note))
    }

    fn close(&mut self, closing: &str, frame: &Frame) -> io::Result<()> {
        self.line(' ', frame.depth, format_args!("{closing}{}", frame.ending))
    }

    fn line(&mut self, sign: char, depth: usize, text: impl Display) -> io::Result<()> {
        let role = match sign {
            '+' => Role::Added,
            '-' => Role::Removed,
            '~' => Role::Changed,
            _ => Role::Faint,
        };
        let (sign, indent) = (self.style.palette.paint(role, sign), self.style.indent + 4 * depth);
        match self.style.has_signs_first {
            true => writeln!(self.out, "{sign}{:indent$} {text}", ""),
            false => writeln!(self.out, "{:indent$}{sign} {text}", ""),
        }
    }
}

fn outermost() -> Frame {
    Frame { depth: 0, lead: String::new(), note: String::new(), ending: String::new(), is_in_json: false }
}

/// Whether both are collections whose parts can be shown side by side.
fn are_alike(before: &Part, after: &Part) -> bool {
    let is_same_kind =
        before.has_entries() && after.has_entries() || before.is_sequence() && after.is_sequence();
    is_same_kind && !before.is_secret() && !after.is_secret()
}

fn brackets(part: &Part) -> [&'static str; 2] {
    if part.has_entries() { ["{", "}"] } else { ["[", "]"] }
}

fn has_lines(text: &str) -> bool {
    text.trim_end_matches('\n').contains('\n')
}

fn json_of(part: &Part, frame: &Frame) -> Option<Value> {
    if frame.is_in_json || part.is_secret() { None } else { json_in(&part.value) }
}

/// `key = ` for each, aligned.
fn leads<'a>(parts: impl Iterator<Item = &'a Part>) -> Vec<String> {
    let keys: Vec<_> = parts.map(|part| key_text(&part.key)).collect();
    let widths = keys.iter().map(|key| key.width());
    let column = widths.filter(|width| *width <= LONGEST_ALIGNED_KEY).max().unwrap_or(0);
    keys.iter().map(|key| format!("{key}{} = ", " ".repeat(column.saturating_sub(key.width())))).collect()
}
