//! Ranges of text that stay the same when the declaration around them moves.

use std::sync::atomic::{AtomicU32, Ordering};

/// Sets the texts of one file, or of one module's declarations, apart from all others in the process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Series(u32);

/// The text that a span counts from: a whole file, or one declaration. It has no order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId {
    series: Series,
    number: u32,
}

/// A range of bytes in a text, which [`Sources`](crate::Sources) places in a file. The default one is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// Where each declaration of a module stands in its files. Moving text changes this, and nothing that is compiled.
#[derive(Debug, Default)]
pub struct Layout {
    series: Series,
    /// By the number of the text: its file, and where it starts and ends there.
    starts: Vec<(Series, u32, u32)>,
}

impl Series {
    pub fn fresh() -> Series {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Series(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl FileId {
    pub(crate) fn of_file(series: Series) -> FileId {
        FileId { series, number: 0 }
    }

    pub(crate) fn series(self) -> Series {
        self.series
    }

    pub fn span(self, span: nigari_hcl_parser::Span) -> Span {
        Span { file: self, start: span.start, end: span.end }
    }
}

impl Layout {
    pub fn new(series: Series) -> Layout {
        Layout { series, starts: Vec::new() }
    }

    pub fn series(&self) -> Series {
        self.series
    }

    /// Each text, with the span that it takes in its file.
    pub fn texts(&self) -> impl Iterator<Item = (FileId, Span)> {
        (0..).zip(&self.starts).map(|(number, &(file, start, end))| {
            (FileId { series: self.series, number }, Span { file: FileId::of_file(file), start, end })
        })
    }

    pub fn is_numbered_as(&self, other: &Layout) -> bool {
        (self.series, self.starts.len()) == (other.series, other.starts.len())
    }

    /// The layout once the text at `span` has grown, or shrunk, to `end`.
    pub fn resized(&self, span: Span, end: u32) -> Layout {
        let moved = |file, byte| {
            if file == span.file.series && byte >= span.end { byte - span.end + end } else { byte }
        };
        let starts =
            self.starts.iter().map(|&(file, start, end)| (file, moved(file, start), moved(file, end)));
        Layout { series: self.series, starts: starts.collect() }
    }

    /// Makes a text of its own start where a span of a file does, and gives that span in the new text.
    pub fn anchor(&mut self, in_file: Span) -> Span {
        let file = FileId { series: self.series, number: self.starts.len() as u32 };
        self.starts.push((in_file.file.series, in_file.start, in_file.end));
        Span { file, start: 0, end: in_file.end.saturating_sub(in_file.start) }
    }

    /// The same bytes as a span of their file. One that is in none of these declarations stays as it is.
    pub fn in_file(&self, span: Span) -> Span {
        match self.starts.get(span.file.number as usize).filter(|_| span.file.series == self.series) {
            Some(&(file, first, _)) => Span {
                file: FileId::of_file(file),
                start: first.saturating_add(span.start),
                end: first.saturating_add(span.end),
            },
            None => span,
        }
    }
}
