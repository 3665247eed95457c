//! Text to bytes and back in a character set.

use encoding_rs::Encoding;

const BYTE_ORDER_MARK: u16 = 0xfeff;

/// The web's encodings fill in bytes that the standards leave undefined, so several variants take them out again.
#[derive(Clone, Copy)]
pub(super) enum Charset {
    Ascii,
    /// Written big-endian after a byte order mark.
    Utf16,
    Utf16Big,
    Utf16Little,
    /// A part of ISO 8859 in which the bytes 0x80 to 0x9F are control characters.
    Latin(&'static Encoding),
    /// One byte a character, and no control characters above ASCII.
    Graphic(&'static Encoding),
    /// The characters above ASCII.
    Table(&'static [char; 128]),
    Web(&'static Encoding),
}

impl Charset {
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let units = text.encode_utf16();
        match self {
            Charset::Utf16 => {
                Some([BYTE_ORDER_MARK].into_iter().chain(units).flat_map(u16::to_be_bytes).collect())
            }
            Charset::Utf16Big => Some(units.flat_map(u16::to_be_bytes).collect()),
            Charset::Utf16Little => Some(units.flat_map(u16::to_le_bytes).collect()),
            Charset::Web(encoding) => {
                let (bytes, _, has_errors) = encoding.encode(text);
                (!has_errors).then(|| bytes.into_owned())
            }
            _ => {
                let characters = self.characters();
                let byte = |character| {
                    characters.iter().position(|&own| own == Some(character)).map(|byte| byte as u8)
                };
                text.chars().map(byte).collect()
            }
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Option<String> {
        let (encoding, bytes) = match (self, bytes) {
            (Charset::Utf16, [0xff, 0xfe, rest @ ..]) | (Charset::Utf16Little, rest) => {
                (encoding_rs::UTF_16LE, rest)
            }
            (Charset::Utf16, [0xfe, 0xff, rest @ ..]) | (Charset::Utf16 | Charset::Utf16Big, rest) => {
                (encoding_rs::UTF_16BE, rest)
            }
            (Charset::Web(encoding), _) => (encoding, bytes),
            _ => {
                let characters = self.characters();
                return bytes.iter().map(|&byte| characters[usize::from(byte)]).collect();
            }
        };
        encoding.decode_without_bom_handling_and_without_replacement(bytes).map(String::from)
    }

    /// What each byte stands for in a set of one byte a character.
    fn characters(self) -> [Option<char>; 256] {
        std::array::from_fn(|byte| match (self, byte as u8) {
            (_, byte @ ..0x80) | (Charset::Latin(_), byte @ ..0xa0) => Some(byte.into()),
            (Charset::Latin(encoding) | Charset::Graphic(encoding), byte) => {
                Charset::Web(encoding).decode(&[byte])?.chars().find(|character| !character.is_control())
            }
            (Charset::Table(table), _) => Some(table[byte - 0x80]),
            _ => None,
        })
    }
}
