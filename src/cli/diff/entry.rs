//! One thing that differs, or one warning, as lines for people.

use std::io::{self, Write};

use nigari::Value;
use nigari::diff::{Change, Entry, Kind, Status, Warning};

use crate::cli::output::text_of;
use crate::cli::text::{Difference, Palette, Plain, Role};

/// Two sides that take more room each get a line, so that one stands above the other.
const LONGEST_PAIR: usize = 90;

/// What most needs a look comes first.
pub const STATUSES: [Status; 6] =
    [Status::Removed, Status::Added, Status::Changed, Status::Forgotten, Status::Moved, Status::Affected];

#[derive(Clone, Copy)]
pub struct Style {
    pub palette: Palette,
    /// Each sign stands in the first column, where a highlighter of diffs looks for it.
    pub has_signs_first: bool,
}

fn mark_of(status: Status) -> (Role, char) {
    match status {
        Status::Removed => (Role::Removed, '-'),
        Status::Added => (Role::Added, '+'),
        Status::Forgotten => (Role::Changed, '.'),
        Status::Moved => (Role::Faint, '>'),
        Status::Affected => (Role::Unknown, '*'),
        _ => (Role::Changed, '~'),
    }
}

impl Style {
    /// For text that is put in a document.
    pub const BLOCK: Style = Style { palette: Palette { has_color: false }, has_signs_first: true };

    /// The first line names it. It has no line break at its end.
    pub fn entry(self, entry: &Entry) -> String {
        self.heading(entry, "") + &self.details(entry)
    }

    /// The same for each, with whether it would repeat the one before, and so has only its first line.
    pub fn entries<'a>(self, entries: Vec<&'a Entry>) -> impl Iterator<Item = (String, bool)> + 'a {
        let mut last = (Status::Moved, String::new());
        entries.into_iter().map(move |entry| {
            let own = (entry.status(), self.details(entry));
            let repeats = own == std::mem::replace(&mut last, own.clone());
            match repeats && !own.1.is_empty() {
                true => (self.heading(entry, ", as above"), true),
                false => (self.heading(entry, "") + &own.1, repeats),
            }
        })
    }

    fn heading(self, entry: &Entry, remark: &str) -> String {
        let ((role, sign), palette) = (mark_of(entry.status()), self.palette);
        let note = format!("({})", Plain(&note_on(entry, remark)));
        let (sign, name) = (palette.paint(role, sign), palette.paint(Role::Name, Plain(entry.address())));
        format!(
            "{}{sign} {name}  {}",
            if self.has_signs_first { "" } else { "  " },
            palette.paint(role, note)
        )
    }

    /// Each line comes after its line break.
    fn details(self, entry: &Entry) -> String {
        let indent = if self.has_signs_first { 4 } else { 6 };
        text_of(|out| {
            writeln!(out)?;
            match entry.status() {
                Status::Forgotten => Ok(()),
                Status::Affected => self.write_cause(out, entry, indent),
                _ => entry.changes().iter().try_for_each(|change| self.write_change(out, change, indent)),
            }
        })
    }

    fn write_cause(self, out: &mut impl Write, entry: &Entry, indent: usize) -> io::Result<()> {
        for change in entry.changes() {
            let text = change.after_text().or(change.before_text()).unwrap_or_default();
            writeln!(out, "{:indent$}  {}{}", "", Plain(&label_of(change)), Plain(text))?;
        }
        let Some((edited, between)) = entry.chain().split_last() else { return Ok(()) };
        let mut way = between.to_vec();
        way.extend(
            (entry.chain_length() > entry.chain().len())
                .then(|| format!("{} more", entry.chain_length() - entry.chain().len())),
        );
        let through = if way.is_empty() { String::new() } else { format!(", through {}", way.join(", ")) };
        let line = format!("# depends on {edited}{through}");
        writeln!(out, "{:indent$}  {}", "", self.palette.paint(Role::Faint, Plain(&line)))
    }

    fn write_change(self, out: &mut impl Write, change: &Change, indent: usize) -> io::Result<()> {
        let difference = Difference::new(self.palette).indent(indent);
        let difference = if self.has_signs_first { difference.signs_first() } else { difference };
        let is_laid_out = match (change.before(), change.after()) {
            _ if change.is_sensitive() => false,
            (Some(before), Some(after)) => {
                before.is_wholly_known() && after.is_wholly_known() && difference.differs(before, after)
            }
            (before, after) => before.or(after).is_some_and(Value::is_known),
        };
        let line = |out: &mut dyn Write, status, text: &str| {
            let (role, sign) = mark_of(status);
            let (before, after) = if self.has_signs_first { (0, indent) } else { (indent, 0) };
            let sign = self.palette.paint(role, sign);
            writeln!(out, "{:before$}{sign}{:after$} {}{}", "", "", Plain(&label_of(change)), Plain(text))
        };
        match (change.before_text(), change.after_text()) {
            _ if is_laid_out => {
                difference.write(out, &change.path_text(), change.before(), change.after())?
            }
            (Some(before), Some(after)) if before == after => line(out, Status::Changed, after)?,
            (Some(before), Some(after)) if before.len() + after.len() <= LONGEST_PAIR => {
                line(out, Status::Changed, &format!("{before} -> {after}"))?;
            }
            (before, after) => {
                before.map_or(Ok(()), |text| line(out, Status::Removed, text))?;
                after.map_or(Ok(()), |text| line(out, Status::Added, text))?;
            }
        }
        let notes = [
            (change.is_ignored(), "# under ignore_changes"),
            (change.is_volatile(), "# may differ in every run"),
        ];
        for (_, note) in notes.into_iter().filter(|(applies, _)| *applies) {
            writeln!(out, "{:indent$}  {}", "", self.palette.paint(Role::Faint, note))?;
        }
        Ok(())
    }

    /// It ends in an empty line, as a diagnostic does.
    pub fn write_warning(self, out: &mut impl Write, warning: &Warning) -> io::Result<()> {
        writeln!(out, "{} {}", self.palette.paint(Role::Warning, "Warning:"), Plain(warning.message()))?;
        for line in warning.moved_block().unwrap_or_default().lines() {
            writeln!(out, "    {}", Plain(line))?;
        }
        writeln!(out)
    }
}

fn label_of(change: &Change) -> String {
    Some(change.path_text()).filter(|path| !path.is_empty()).map(|path| path + " = ").unwrap_or_default()
}

fn note_on(entry: &Entry, remark: &str) -> String {
    let status = match (entry.status(), entry.previous_address()) {
        (Status::Moved, Some(previous)) => format!("moved from {previous}"),
        (status, Some(previous)) => format!("{status}, and moved from {previous}"),
        (Status::Forgotten, None) => "forgotten, but not destroyed".into(),
        (status, None) => status.to_string(),
    } + remark;
    match entry.kind() {
        Kind::ModuleCall => format!("{status}; module call"),
        Kind::ProviderVersion => format!("{status}; provider version"),
        _ if entry.resource().is_some_and(|it| it.is_placeholder()) => {
            format!("{status}; instances not known yet")
        }
        _ => status,
    }
}
