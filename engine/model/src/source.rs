//! Source files, and places in them.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use nigari_values::ArcStr;
use rustc_hash::FxHashMap;
use unicode_segmentation::UnicodeSegmentation;

use crate::Masks;

/// Tells source files apart, also those that evaluations share. It has no order: sort by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A range of bytes in a file. The default one is in no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl FileId {
    pub fn span(self, span: nigari_hcl_parser::Span) -> Span {
        Span { file: self, start: span.start, end: span.end }
    }
}

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub fn new(text: String) -> SourceFile {
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        let id = FileId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        SourceFile { id, text, line_starts: OnceLock::new() }
    }

    pub fn whole(&self) -> Span {
        Span { file: self.id, start: 0, end: self.text.len() as u32 }
    }

    /// The line of a byte, from 1.
    pub fn line(&self, byte: u32) -> usize {
        self.line_starts().partition_point(|start| *start <= byte).max(1)
    }

    /// The column of a byte in grapheme clusters, from 1.
    pub fn column(&self, byte: u32) -> usize {
        let before = self.text.get(self.line_bounds(byte).0 as usize..byte as usize).unwrap_or_default();
        1 + if before.is_ascii() { before.len() } else { before.graphemes(true).count() }
    }

    /// Where the line of a byte starts and ends, without its line break.
    pub fn line_bounds(&self, byte: u32) -> (u32, u32) {
        let (starts, line) = (self.line_starts(), self.line(byte));
        let (start, next) =
            (starts[line - 1], starts.get(line).map_or(self.text.len(), |next| *next as usize));
        (start, start + self.text[start as usize..next].trim_end_matches(['\n', '\r']).len() as u32)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let first = self.text.len() - self.text.strip_prefix('\u{feff}').unwrap_or(&self.text).len();
            let others = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(first).chain(others).map(|start| start as u32).collect()
        })
    }
}

/// The files of one evaluation, under their names relative to its root module.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: FxHashMap<FileId, (ArcStr, Arc<SourceFile>)>,
    masks: FxHashMap<FileId, Arc<Masks>>,
}

impl Sources {
    /// A file keeps the first name that it is given. The result takes what else is secret in it.
    pub fn add(&mut self, name: ArcStr, file: Arc<SourceFile>) -> &mut Masks {
        let masks = self.masks.entry(file.id).or_insert_with(|| Arc::new(Masks::new(&name, file.clone())));
        self.files.entry(file.id).or_insert((name, file));
        Arc::make_mut(masks)
    }

    pub fn get(&self, id: FileId) -> Option<&(ArcStr, Arc<SourceFile>)> {
        self.files.get(&id)
    }

    /// The only way by which a file's text is to reach people.
    pub fn masks(&self, id: FileId) -> Option<&Arc<Masks>> {
        self.masks.get(&id)
    }

    pub fn masks_mut(&mut self, id: FileId) -> Option<&mut Masks> {
        self.masks.get_mut(&id).map(Arc::make_mut)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_ignore_a_byte_order_mark_and_count_graphemes() {
        let file = SourceFile::new("\u{feff}a\r\ne\u{301} = x".into());
        assert_eq!((file.line(3), file.column(3), file.line_bounds(3)), (1, 1, (3, 4)));
        assert_eq!((file.line(12), file.column(12)), (2, 5));
    }
}
