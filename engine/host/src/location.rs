use std::fmt;
use std::sync::Arc;

use nigari_model::{Masks, Place, SourceFile, Sources, Span};
use nigari_values::ArcStr;

/// How much of a line is kept on each side of a range, so that many places on one line cost little each.
const CONTEXT_BYTES: usize = 500;

/// A range in a source file. It prints as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    name: ArcStr,
    file: Arc<SourceFile>,
    /// `None` where the host gave the text and asks for its parts.
    masks: Option<Arc<Masks>>,
    start: u32,
    end: u32,
}

/// A point in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// In grapheme clusters, from 1.
    pub column: usize,
    /// From the start of the file.
    pub byte: usize,
}

pub fn locate(sources: &Sources, span: Span) -> Option<Location> {
    let Place { name, file, masks, span } = sources.place(span)?;
    Some(Location { masks: Some(masks.clone()), ..location(name.clone(), file.clone(), span) })
}

pub fn location(name: ArcStr, file: Arc<SourceFile>, span: Span) -> Location {
    Location { name, file, masks: None, start: span.start, end: span.end }
}

impl Location {
    /// The file's name, relative to the root module.
    pub fn file(&self) -> &str {
        &self.name
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.file.line(self.start)
    }

    /// The bytes that it takes in its file.
    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Its first point.
    pub fn start(&self) -> Position {
        self.position(self.start)
    }

    /// The point just after it.
    pub fn end(&self) -> Position {
        self.position(self.end)
    }

    /// The text in the range. A literal that may be a secret is masked with asterisks.
    pub fn text(&self) -> String {
        self.shown(self.start, self.end)
    }

    /// The lines that the range touches, masked like [`text`](Location::text), and the bytes that the range
    /// takes in them. What lies more than 500 bytes before or after the range is replaced by `…`.
    pub fn lines(&self) -> (String, std::ops::Range<usize>) {
        let (text, start, end) = (&self.file.text, self.start as usize, self.end as usize);
        let line_start = self.file.line_bounds(self.start).0 as usize;
        let line_end = self.file.line_bounds(self.end.saturating_sub(1).max(self.start)).1 as usize;
        let first = line_start.max(text.ceil_char_boundary(start.saturating_sub(CONTEXT_BYTES)));
        let last = line_end.min(text.floor_char_boundary(end + CONTEXT_BYTES));
        let [lead, tail] = [first > line_start, last < line_end].map(|is_cut| if is_cut { "…" } else { "" });
        let lines = [lead, &self.shown(first as u32, last as u32), tail].concat();
        let offset = |byte: usize| lines.floor_char_boundary(lead.len() + byte.saturating_sub(first));
        let range = offset(start)..offset(end);
        (lines, range)
    }

    /// The same place, fit to be shown in a diagnostic.
    pub(crate) fn masked(self) -> Location {
        let own = || Arc::new(Masks::new(&self.name, self.file.clone()));
        Location { masks: Some(self.masks.clone().unwrap_or_else(own)), ..self }
    }

    pub(crate) fn with_literals_hidden(self, except: Option<&Location>) -> Location {
        let (mut masked, whole) = (self.clone().masked(), self.file.whole());
        let (start, end) = except.map_or((0, 0), |kept| (kept.start, kept.end));
        for masks in masked.masks.iter_mut().map(Arc::make_mut) {
            masks.hide_literals(Span { end: start, ..whole });
            masks.hide_literals(Span { start: end, ..whole });
        }
        masked
    }

    /// A message about this place, without the literals that are masked there.
    pub(crate) fn hide_in(&self, message: String) -> String {
        let span = Span { file: self.file.id, start: self.start, end: self.end };
        self.masks.iter().fold(message, |message, masks| masks.hide_in(message, span))
    }

    pub(crate) fn is_in_secret(&self) -> bool {
        let span = Span { file: self.file.id, start: self.start, end: self.end };
        self.masks.as_ref().is_some_and(|masks| masks.is_in_secret(span))
    }

    fn shown(&self, start: u32, end: u32) -> String {
        match &self.masks {
            Some(masks) => masks.shown(start, end),
            None => self.file.text.get(start as usize..end as usize).unwrap_or_default().into(),
        }
    }

    fn position(&self, byte: u32) -> Position {
        Position { line: self.file.line(byte), column: self.file.column(byte), byte: byte as usize }
    }

    fn key(&self) -> (&str, u32, u32) {
        (&self.name, self.start, self.end)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Location) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Location {}

impl Ord for Location {
    fn cmp(&self, other: &Location) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Location) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = self.start();
        write!(out, "{}:{}:{}", self.name, start.line, start.column)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_long_line_is_cut_on_each_side_of_the_range() {
        let side = "€".repeat(1000);
        let file = Arc::new(SourceFile::new(format!("a\n{side}HERE{side}\nb")));
        let lines =
            |start, end| location("a.tf".into(), file.clone(), Span { start, end, ..file.whole() }).lines();
        let kept = "€".repeat(CONTEXT_BYTES / 3);
        assert_eq!(lines(3002, 3006), (format!("…{kept}HERE{kept}…"), 501..505));
        assert_eq!(lines(2, 5), (format!("€{kept}…"), 0..3));
        assert_eq!(lines(0, 1), ("a".into(), 0..1));
    }
}
