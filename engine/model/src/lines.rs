//! From bytes to lines and columns, at a cost that grows with neither the file nor the line.

use std::sync::OnceLock;

use unicode_segmentation::UnicodeSegmentation;

/// How far apart the known columns of a long line are, in bytes.
const STRIDE: usize = 256;

/// The index of one text, which each method is given.
#[derive(Debug)]
pub(crate) struct Lines {
    starts: Vec<u32>,
    /// The byte at which a grapheme cluster starts, and how many come before it on its line. Sorted.
    columns: OnceLock<Vec<(u32, u32)>>,
}

impl Lines {
    pub fn of(text: &str) -> Lines {
        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let others = text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = std::iter::once(first).chain(others).map(|start| start as u32).collect();
        Lines { starts, columns: OnceLock::new() }
    }

    pub fn line(&self, byte: u32) -> usize {
        self.starts.partition_point(|start| *start <= byte).max(1)
    }

    pub fn column(&self, text: &str, byte: u32) -> usize {
        let mut known = (self.starts[self.line(byte) - 1], 0);
        if byte.saturating_sub(known.0) as usize > STRIDE {
            let columns = self.columns.get_or_init(|| self.columns_of_long_lines(text));
            let before = &columns[..columns.partition_point(|(start, _)| *start <= byte)];
            known = before.last().map_or(known, |last| known.max(*last));
        }
        let rest = text.get(known.0 as usize..byte as usize).unwrap_or_default();
        1 + known.1 as usize + if rest.is_ascii() { rest.len() } else { rest.graphemes(true).count() }
    }

    pub fn bounds(&self, text: &str, byte: u32) -> (u32, u32) {
        let line = self.line(byte);
        let (start, next) =
            (self.starts[line - 1], self.starts.get(line).map_or(text.len(), |next| *next as usize));
        let whole = &text[start as usize..next];
        let whole = whole.strip_suffix('\n').unwrap_or(whole);
        (start, start + whole.strip_suffix('\r').unwrap_or(whole).len() as u32)
    }

    fn columns_of_long_lines(&self, text: &str) -> Vec<(u32, u32)> {
        let mut columns = Vec::new();
        let ends = self.starts[1..].iter().map(|next| *next as usize).chain([text.len()]);
        for (&start, end) in
            self.starts.iter().zip(ends).filter(|(start, end)| end - **start as usize > STRIDE)
        {
            let mut next = STRIDE;
            for ((offset, _), column) in text[start as usize..end].grapheme_indices(true).zip(0..) {
                if offset >= next {
                    columns.push((start + offset as u32, column));
                    next = offset + STRIDE;
                }
            }
        }
        columns
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_ignore_a_byte_order_mark_and_count_graphemes() {
        let text = "\u{feff}a\r\ne\u{301} = x";
        let lines = Lines::of(text);
        assert_eq!((lines.line(3), lines.column(text, 3), lines.bounds(text, 3)), (1, 1, (3, 4)));
        assert_eq!((lines.line(12), lines.column(text, 12)), (2, 5));
    }

    #[test]
    fn a_long_line_has_the_columns_that_counting_from_its_start_gives() {
        let long = "ab e\u{301}\u{301}🇫🇷🇩🇪é".repeat(40);
        let text = format!("{long}\nshort\r\n{}{long}\n", "x".repeat(STRIDE + 1));
        let lines = Lines::of(&text);
        for (byte, _) in text.char_indices() {
            let before = text[..byte].rsplit('\n').next().unwrap();
            assert_eq!(lines.column(&text, byte as u32), 1 + before.graphemes(true).count(), "at {byte}");
        }
    }
}
