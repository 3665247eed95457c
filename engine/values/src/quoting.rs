//! Text as it is written in HCL.

use std::fmt::Write;

/// A quoted HCL string that reads back as `text` and holds no control character.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for (at, character) in text.char_indices() {
        match character {
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            '"' | '\\' => quoted.extend(['\\', character]),
            '$' | '%' if text[at + 1..].starts_with('{') => quoted.extend([character, character]),
            _ if is_printable(character) => quoted.push(character),
            '\0'..='\u{ffff}' => _ = write!(quoted, "\\u{:04x}", character as u32),
            _ => _ = write!(quoted, "\\U{:08x}", character as u32),
        }
    }
    quoted.push('"');
    quoted
}

/// Whether a character is a letter, mark, number, punctuation, symbol or the ASCII space.
pub fn is_printable(character: char) -> bool {
    if character.is_ascii() {
        return !character.is_ascii_control();
    }
    // After a first character, `escape_debug` escapes exactly the unprintable ones.
    String::from_iter(['a', character]).escape_debug().count() == 2
}

/// Whether `name` can be written after a dot, or as a key without quotes.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|next| next.is_alphanumeric() || next == '_' || next == '-')
}
