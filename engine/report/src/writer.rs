//! JSON text, appended to a buffer that is handed on a piece at a time.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// How much is gathered before it is handed on.
const PIECE: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Json {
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
    pub fn escaped(&mut self, text: &str) -> &mut Json {
        // With no early exit this compiles to vector instructions.
        let is_suspect = |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\') | may_start_control(byte);
        if !text.bytes().fold(false, |found, byte| found | is_suspect(byte)) {
            return self.raw(text);
        }
        let mut written = 0;
        for (at, special) in text.match_indices(|it: char| it.is_control() || matches!(it, '"' | '\\')) {
            self.raw(&text[written..at]);
            match special {
                "\"" => self.raw("\\\""),
                "\\" => self.raw("\\\\"),
                "\n" => self.raw("\\n"),
                "\r" => self.raw("\\r"),
                "\t" => self.raw("\\t"),
                control => {
                    self.display(format_args!("\\u{:04x}", control.chars().map(u32::from).sum::<u32>()))
                }
            };
            written = at + special.len();
        }
        self.raw(&text[written..])
    }

    pub fn serialized(&mut self, item: &impl Serialize) -> io::Result<&mut Json> {
        let mut text = Vec::new();
        item.serialize(&mut Serializer::with_formatter(&mut text, WithoutControls))?;
        Ok(self.raw(str::from_utf8(&text).map_err(io::Error::other)?))
    }

    /// A comma, unless an array or object has only just begun.
    #[inline]
    pub fn comma(&mut self) -> &mut Json {
        if self.text.ends_with(['[', '{']) { self } else { self.raw(",") }
    }

    pub fn key(&mut self, name: &str) -> &mut Json {
        self.comma().raw("\"").escaped(name).raw("\":")
    }

    /// A key that is left out unless it is true.
    pub fn flag(&mut self, name: &str, is_set: bool) -> &mut Json {
        if is_set { self.key(name).raw("true") } else { self }
    }

    /// A key that is left out unless it has some text.
    pub fn text(&mut self, name: &str, text: Option<&str>) -> &mut Json {
        match text.filter(|text| !text.is_empty()) {
            Some(text) => self.key(name).string(text),
            None => self,
        }
    }

    /// Hands on the text if there is enough. Call it after a whole item, so that a comma is due next.
    pub fn drain_if_full(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.text.len() >= PIECE { self.drain(out) } else { Ok(()) }
    }

    pub fn drain(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }
}

/// DEL and the C1 set, which JSON allows in a string and a terminal would obey.
fn may_start_control(byte: u8) -> bool {
    (byte == 0x7f) | (byte == 0xc2)
}

/// Writes any document as one line.
pub fn write_line(mut out: impl Write, document: &impl Serialize) -> io::Result<()> {
    document.serialize(&mut Serializer::with_formatter(&mut out, WithoutControls))?;
    out.write_all(b"\n")
}

struct WithoutControls;

impl Formatter for WithoutControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        match text.bytes().any(may_start_control) {
            true => out.write_all(Json::default().escaped(text).as_str().as_bytes()),
            false => out.write_all(text.as_bytes()),
        }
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
    fn every_character_reads_back_and_none_acts_on_a_terminal() {
        let text: String = ('\0'..='\u{2100}').chain(['😀']).collect();
        let (mut direct, mut through_serde) = (Json::default(), Json::default());
        for json in [direct.string(&text), through_serde.serialized(&text).unwrap()] {
            assert_eq!(serde_json::from_str::<String>(json.as_str()).unwrap(), text);
            assert!(!json.as_str().contains(char::is_control));
        }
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
