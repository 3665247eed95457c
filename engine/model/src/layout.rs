//! Where each declaration of a module stands in its files. Moving text changes this, and nothing that is compiled.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{FileId, Series, Span};

#[derive(Debug, Default)]
pub struct Layout {
    series: Series,
    /// By number. A number is vacant once its declaration has gone.
    texts: Vec<Option<Text>>,
}

/// A declaration as it is written, or one override of it.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    /// A digest of the declaration's kind and name.
    pub name: u64,
    /// 0 for the declaration itself.
    pub layer: u32,
    /// In its file.
    pub span: Span,
}

impl Layout {
    pub fn new(series: Series) -> Layout {
        Layout { series, texts: Vec::new() }
    }

    pub fn series(&self) -> Series {
        self.series
    }

    pub fn texts(&self) -> impl Iterator<Item = (FileId, &Text)> {
        let numbered = (0..).zip(&self.texts);
        numbered.filter_map(|(number, text)| Some((FileId { series: self.series, number }, text.as_ref()?)))
    }

    pub fn text(&self, id: FileId) -> Option<&Text> {
        self.texts.get(id.number as usize).filter(|_| id.series == self.series)?.as_ref()
    }

    /// The layout once the text at `span` has grown, or shrunk, to `end`.
    pub fn resized(&self, span: Span, end: u32) -> Layout {
        let mut texts = self.texts.clone();
        for Text { span: moved, .. } in texts.iter_mut().flatten().filter(|it| it.span.file == span.file) {
            for byte in [&mut moved.start, &mut moved.end].into_iter().filter(|byte| **byte >= span.end) {
                *byte = *byte - span.end + end;
            }
        }
        Layout { series: self.series, texts }
    }

    /// The same bytes as a span of their file. One that is in none of these declarations stays as it is.
    pub fn in_file(&self, span: Span) -> Span {
        self.text(span.file).map_or(span, |Text { span: whole, .. }| Span {
            file: whole.file,
            start: whole.start.saturating_add(span.start),
            end: whole.start.saturating_add(span.end),
        })
    }
}

/// Makes a layout in which each text has the number that it had in an earlier one, so that its spans still hold.
pub struct Numbering {
    layout: Layout,
    earlier: FxHashMap<(u64, u32), u32>,
    vacant: Vec<u32>,
    /// The name and the layer of the next text.
    next: (u64, u32),
}

impl Numbering {
    pub fn after(earlier: &Layout) -> Numbering {
        Numbering {
            layout: Layout { series: earlier.series, texts: vec![None; earlier.texts.len()] },
            earlier: earlier.texts().map(|(id, text)| ((text.name, text.layer), id.number)).collect(),
            vacant: (0..).zip(&earlier.texts).filter(|(_, it)| it.is_none()).map(|(at, _)| at).collect(),
            next: (0, 0),
        }
    }

    /// The texts that follow are one declaration's.
    pub fn begin(&mut self, name: impl Hash) {
        self.next = (FxBuildHasher.hash_one(name), 0);
    }

    /// Makes a text of its own start where a span of a file does, and gives that span in the new text.
    pub fn anchor(&mut self, in_file: Span) -> Span {
        let ((name, layer), texts) = (self.next, &mut self.layout.texts);
        let number = self.earlier.remove(&self.next).or_else(|| self.vacant.pop()).unwrap_or_else(|| {
            texts.push(None);
            texts.len() as u32 - 1
        });
        texts[number as usize] = Some(Text { name, layer, span: in_file });
        self.next.1 += 1;
        let file = FileId { series: self.layout.series, number };
        Span { file, start: 0, end: in_file.end.saturating_sub(in_file.start) }
    }

    pub fn finish(self) -> Layout {
        self.layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_keeps_its_number_and_a_vacant_one_is_used_again() {
        let mut layout = Layout::new(Series::fresh());
        let mut numbers = |names: &str| {
            let mut numbering = Numbering::after(&layout);
            let numbers = Vec::from_iter(names.chars().map(|name| {
                numbering.begin(name);
                numbering.anchor(Span::default()).file.number
            }));
            layout = numbering.finish();
            numbers
        };
        assert_eq!([numbers("bc"), numbers("ac"), numbers("acd")], [vec![0, 1], vec![2, 1], vec![2, 1, 0]]);
    }
}
