//! Ranges of text that stay the same when the declaration around them moves.

use std::sync::atomic::{AtomicU32, Ordering};

/// Sets the texts of one file, or of one module's declarations, apart from all others in the process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Series(u32);

/// The text that a span counts from: a whole file, or one declaration. It has no order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId {
    pub(crate) series: Series,
    pub(crate) number: u32,
}

/// A range of bytes in a text, which [`Sources`](crate::Sources) places in a file. The default one is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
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

    pub fn span(self, span: nigari_hcl_parser::Span) -> Span {
        Span { file: self, start: span.start, end: span.end }
    }
}
