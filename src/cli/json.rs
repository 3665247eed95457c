//! JSON on its way to stdout.

use std::io::{self, Write};

use nigari::Value;
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

/// Of the documents that are our own.
pub const FORMAT_VERSION: &str = "1.0";

pub fn write_line(out: impl Write, document: &impl Serialize) -> io::Result<()> {
    let mut out = WithoutControls(out);
    serde_json::to_writer(&mut out, document)?;
    out.write_all(b"\n")
}

/// A value without its sensitive parts.
pub struct Masked<'a>(pub &'a Value);

impl Serialize for Masked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = Vec::new();
        self.0.write_json(&mut text).map_err(S::Error::custom)?;
        serde_json::from_slice::<&RawValue>(&text).map_err(S::Error::custom)?.serialize(serializer)
    }
}

/// Escapes the control characters that JSON allows in a string and a terminal would obey: DEL and the C1 set.
/// Each write must hold whole characters.
pub struct WithoutControls<W>(pub W);

impl<W: Write> Write for WithoutControls<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        const DELETE: u8 = 0x7f;
        const C1_LEAD: u8 = 0xc2;
        let mut written = 0;
        // Without an early exit this compiles to vector instructions.
        if text.iter().fold(false, |found, byte| found | (*byte == DELETE) | (*byte == C1_LEAD)) {
            for at in 0..text.len() {
                let (code, length) = match text[at..] {
                    [DELETE, ..] => (DELETE, 1),
                    [C1_LEAD, code @ 0x80..=0x9f, ..] => (code, 2),
                    _ => continue,
                };
                self.0.write_all(&text[written..at])?;
                write!(self.0, "\\u{code:04x}")?;
                written = at + length;
            }
        }
        self.0.write_all(&text[written..])?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Puts one more key at the front of the object that is written through it.
pub struct WithKey<W> {
    out: W,
    /// Takes the place of the object's first brace.
    opening: Option<String>,
}

impl<W: Write> WithKey<W> {
    pub fn new(out: W, key: &str, text: &str) -> io::Result<WithKey<W>> {
        let opening = format!("{{{}:{},", serde_json::to_string(key)?, serde_json::to_string(text)?);
        Ok(WithKey { out, opening: Some(opening) })
    }
}

impl<W: Write> Write for WithKey<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        match self.opening.take_if(|_| text.starts_with(b"{")) {
            Some(opening) => self.out.write_all(opening.as_bytes()).map(|()| 1),
            None => self.out.write(text),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
