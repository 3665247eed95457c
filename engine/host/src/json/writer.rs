//! JSON text, appended to a buffer that is handed on a piece at a time.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

/// How much is gathered before it is handed on.
const PIECE: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Json {
    text: String,
}

impl Json {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn clear(&mut self) -> &mut Json {
        self.text.clear();
        self
    }

    /// Text that is JSON already.
    #[inline]
    pub fn raw(&mut self, text: &str) -> &mut Json {
        self.text.push_str(text);
        self
    }

    /// Something that prints as JSON.
    pub fn display(&mut self, item: impl fmt::Display) -> &mut Json {
        _ = write!(self.text, "{item}");
        self
    }

    pub fn integer(&mut self, integer: impl itoa::Integer) -> &mut Json {
        self.raw(itoa::Buffer::new().format(integer))
    }

    pub fn bool(&mut self, truth: bool) -> &mut Json {
        self.raw(if truth { "true" } else { "false" })
    }

    pub fn string(&mut self, text: &str) -> &mut Json {
        self.raw("\"").escaped(text).raw("\"")
    }

    /// What something prints as, inside a string.
    pub fn escaped_display(&mut self, item: impl fmt::Display) -> &mut Json {
        _ = write!(Escaping(self), "{item}");
        self
    }

    /// Part of the inside of a string.
    pub fn escaped(&mut self, mut text: &str) -> &mut Json {
        while let Some(at) = text.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
            self.raw(&text[..at]);
            match text.as_bytes()[at] {
                b'"' => self.raw("\\\""),
                b'\\' => self.raw("\\\\"),
                b'\n' => self.raw("\\n"),
                b'\r' => self.raw("\\r"),
                b'\t' => self.raw("\\t"),
                control => self.display(format_args!("\\u{control:04x}")),
            };
            text = &text[at + 1..];
        }
        self.raw(text)
    }

    /// A comma, unless an array or object has only just begun.
    #[inline]
    pub fn comma(&mut self) -> &mut Json {
        if self.text.ends_with(['[', '{']) { self } else { self.raw(",") }
    }

    pub fn key(&mut self, name: &str) -> &mut Json {
        self.comma().raw("\"").escaped(name).raw("\":")
    }

    /// Hands on the text if there is enough. Call it after a whole item, so that a comma is due next.
    pub fn drain_if_full(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.text.len() >= PIECE {
            out.write_all(self.text.as_bytes())?;
            self.text.clear();
        }
        Ok(())
    }
}

struct Escaping<'a>(&'a mut Json);

impl fmt::Write for Escaping<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.escaped(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_reads_back() {
        let text: String = ('\0'..='\u{2100}').chain(['😀']).collect();
        let read: String = serde_json::from_str(Json::default().string(&text).as_str()).unwrap();
        assert_eq!(read, text);
    }

    #[test]
    fn items_are_separated_across_pieces() {
        let (mut json, mut out) = (Json::default(), Vec::new());
        json.raw("[");
        for number in 0..50_000 {
            json.comma().integer(number).drain_if_full(&mut out).unwrap();
        }
        assert!(!out.is_empty());
        out.extend(json.raw("]").as_str().bytes());
        assert_eq!(serde_json::from_slice::<Vec<u32>>(&out).unwrap(), Vec::from_iter(0..50_000));
    }
}
