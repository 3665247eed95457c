//! Source lines, with the part that is meant picked out.

use std::io::{self, Write};
use std::ops::Range;

use nigari_api::Location;
use unicode_width::UnicodeWidthStr;

use crate::{Palette, Plain, Role};

/// A line of more bytes is cut, to so many characters before, in and after its highlight.
const LONGEST_LINE: usize = 160;
const KEPT: [usize; 3] = [40, 80, 30];

/// Of a longer range, the first few lines and the last are shown.
const MOST_LINES: usize = 5;

/// One source line, safe to print: before, in and after the highlight.
fn split_line(line: &str, highlight: Range<usize>) -> [String; 3] {
    let line = line.strip_suffix('\r').unwrap_or(line);
    let (rest, after) = line.split_at(line.floor_char_boundary(highlight.end));
    let (before, marked) = rest.split_at(rest.floor_char_boundary(highlight.start));
    if line.len() <= LONGEST_LINE {
        return [before, marked, after].map(|part| Plain(part).to_string());
    }
    let start_of = |text: &str, kept| match text.char_indices().nth(kept) {
        Some((end, _)) => format!("{}…", Plain(&text[..end])),
        None => Plain(text).to_string(),
    };
    let before = match before.char_indices().nth_back(KEPT[0] - 1) {
        Some((start @ 1.., _)) => format!("…{}", Plain(&before[start..])),
        _ => Plain(before).to_string(),
    };
    [before, start_of(marked, KEPT[1]), start_of(after, KEPT[2])]
}

/// `file:line`, and the first line of the place, on one line.
pub fn write_citation(out: &mut impl Write, location: &Location, palette: Palette) -> io::Result<()> {
    let (lines, highlight) = location.lines();
    cite(out, location, &lines, highlight, palette)
}

/// The same without the rest of the line, for where that may spell out a secret.
pub fn write_excerpt(out: &mut impl Write, location: &Location, palette: Palette) -> io::Result<()> {
    let text = location.text();
    cite(out, location, &text, 0..text.len(), palette)
}

fn cite(
    out: &mut impl Write,
    location: &Location,
    lines: &str,
    highlight: Range<usize>,
    palette: Palette,
) -> io::Result<()> {
    let [before, marked, after] = split_line(lines.split('\n').next().unwrap_or_default(), highlight);
    let place = format!("{}:{}", Plain(location.file()), location.line());
    let (place, marked) = (palette.paint(Role::Faint, place), palette.paint(Role::Cited, marked));
    writeln!(out, "{place}  {}{marked}{}", before.trim_start(), after.trim_end())
}

/// The numbered lines of a place, underlined, and then each note.
pub fn write_snippet(
    out: &mut impl Write,
    location: &Location,
    notes: impl Iterator<Item = String>,
    role: Role,
    palette: Palette,
) -> io::Result<()> {
    let (text, highlight) = location.lines();
    let (first, count) = (location.line(), text.split('\n').count());
    let width = (first + count - 1).to_string().len() + 2;
    let gutter = |label: &str, bar| palette.paint(Role::Faint, format!("{label:>width$} {bar}"));
    let mut offset = 0;
    for (at, line) in text.split('\n').enumerate() {
        let start = if at == 0 { highlight.start } else { line.len() - line.trim_start().len() };
        let end = highlight.end.saturating_sub(offset);
        offset += line.len() + 1;
        if count > MOST_LINES && (MOST_LINES - 2..count - 1).contains(&at) {
            if at == count - 2 {
                writeln!(out, "{}", gutter("", '┆'))?;
            }
            continue;
        }
        let [before, marked, after] = split_line(line, start..end);
        writeln!(out, "{} {before}{marked}{after}", gutter(&(first + at).to_string(), '│'))?;
        if at == 0 || !marked.is_empty() {
            let underline = palette.paint(role, "^".repeat(marked.width().max(1)));
            writeln!(out, "{} {}{underline}", gutter("", '│'), " ".repeat(before.width()))?;
        }
    }
    notes.into_iter().try_for_each(|note| writeln!(out, "{} {note}", gutter("", '=')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_around_its_highlight() {
        let line = format!("{}HERE{}", "é".repeat(5000), "b".repeat(5000));
        let expected = [format!("…{}", "é".repeat(40)), "HERE".to_owned(), format!("{}…", "b".repeat(30))];
        assert_eq!(split_line(&line, 10_000..10_004), expected);
    }

    #[test]
    fn a_highlight_may_reach_past_its_line() {
        assert_eq!(split_line("\ta = [\r", 5..40), ["    a = ", "[", ""]);
        assert_eq!(split_line("a", std::ops::Range { start: 7, end: 3 }), ["a", "", ""]);
    }
}
