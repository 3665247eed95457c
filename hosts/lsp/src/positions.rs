//! From bytes to the protocol's lines and characters, and back.

use std::ops::Range;

use lsp_types::Position;

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// The cheapest first. Every editor has the last.
    pub const ALL: [(&str, Encoding); 3] =
        [("utf-8", Encoding::Utf8), ("utf-32", Encoding::Utf32), ("utf-16", Encoding::Utf16)];

    fn width(self, character: char) -> usize {
        match self {
            Encoding::Utf8 => character.len_utf8(),
            Encoding::Utf16 => character.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }
}

/// A text with its lines. Any position and any byte has a counterpart: one that is outside the text or its line
/// is at the end, and one that is inside a character is at its start.
pub struct Text {
    content: String,
    /// Where each line starts. One ends in `\n`, `\r\n` or `\r`.
    starts: Vec<usize>,
    encoding: Encoding,
}

impl Text {
    /// As an editor has sent it.
    pub fn new(content: String, encoding: Encoding) -> Text {
        let is_break = |(at, end): &(usize, &str)| *end == "\n" || !content[at + 1..].starts_with('\n');
        let breaks = content.match_indices(['\n', '\r']).filter(is_break);
        let starts = [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect();
        let encoding = if content.is_ascii() { Encoding::Utf8 } else { encoding };
        Text { content, starts, encoding }
    }

    /// As it is on the disk. An editor will open it without its byte order mark.
    pub fn stored(content: String, encoding: Encoding) -> Text {
        let mut text = Text::new(content, encoding);
        text.starts[0] =
            text.content.strip_prefix('\u{feff}').map_or(0, |rest| text.content.len() - rest.len());
        text
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Nothing, if they are not whole characters of it.
    pub fn slice(&self, bytes: Range<usize>) -> &str {
        self.content.get(bytes).unwrap_or_default()
    }

    /// Where a line starts, and its text without the break.
    fn line(&self, number: usize) -> Option<(usize, &str)> {
        let (start, next) = (*self.starts.get(number)?, self.starts.get(number + 1));
        Some((
            start,
            self.content[start..*next.unwrap_or(&self.content.len())].trim_end_matches(['\r', '\n']),
        ))
    }

    pub fn byte(&self, position: Position) -> usize {
        let Some((start, line)) = self.line(position.line as usize) else { return self.content.len() };
        let (wanted, mut counted) = (position.character as usize, 0);
        if self.encoding == Encoding::Utf8 {
            return start + line.floor_char_boundary(wanted);
        }
        let is_past = |&(_, character): &(usize, char)| {
            counted += self.encoding.width(character);
            counted > wanted
        };
        start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at)
    }

    pub fn position(&self, byte: usize) -> Position {
        let number = self.starts.partition_point(|start| *start <= byte).saturating_sub(1);
        let (start, line) = self.line(number).unwrap_or_default();
        let before = &line[..line.floor_char_boundary(byte.saturating_sub(start))];
        let character = match self.encoding {
            Encoding::Utf8 => before.len(),
            other => before.chars().map(|it| other.width(it)).sum(),
        };
        Position::new(number as u32, character as u32)
    }

    pub fn bytes(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.byte(range.start), self.byte(range.end));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_counts_as_its_encoding_says() {
        let content = "a\r\né😀x\ry\n";
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
            let text = Text::new(content.into(), encoding);
            for (wanted, position) in [('x', Position::new(1, column)), ('y', Position::new(2, 0))] {
                let byte = content.find(wanted).unwrap();
                assert_eq!((text.position(byte), text.byte(position)), (position, byte));
            }
        }
    }

    #[test]
    fn a_place_that_does_not_exist_has_the_nearest_that_does() {
        let text = Text::new("a\r\n😀".into(), Encoding::Utf16);
        let bytes =
            [(0, 9), (1, 1), (1, u32::MAX), (u32::MAX, 0)].map(|(a, b)| text.byte(Position::new(a, b)));
        assert_eq!(bytes, [1, 3, 7, 7]);
        assert_eq!(
            [2, 4, 99].map(|byte| text.position(byte)),
            [(0, 1), (1, 0), (1, 2)].map(|(a, b)| Position::new(a, b))
        );
    }

    #[test]
    fn a_byte_order_mark_counts_only_if_the_editor_has_it() {
        let column = |text: Text| [0, 4].map(|byte| text.position(byte).character);
        assert_eq!(column(Text::stored("\u{feff}ab".into(), Encoding::Utf16)), [0, 1]);
        assert_eq!(column(Text::new("\u{feff}ab".into(), Encoding::Utf16)), [0, 2]);
    }

    #[test]
    fn each_place_in_any_text_comes_back_as_it_went() {
        let (pieces, mut random) =
            (["a", "é", "😀", "\n", "\r", "\r\n", "\u{feff}"], fastrand::Rng::with_seed(1));
        for turn in 0..2000 {
            let content: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = Text::new(content.clone(), Encoding::ALL[turn % 3].1);
            let is_in_break = |at: &usize| content[..*at].ends_with('\r') && content[*at..].starts_with('\n');
            for byte in (0..=content.len()).filter(|at| content.is_char_boundary(*at) && !is_in_break(at)) {
                assert_eq!(text.byte(text.position(byte)), byte, "{content:?}");
            }
        }
    }
}
