//! Sets of characters.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// The characters between two code points, of which surrogates are not any.
pub(super) fn between(low: u32, high: u32) -> ClassUnicode {
    let (low, high) = (char::from_u32(low).unwrap_or('\u{e000}'), char::from_u32(high).unwrap_or('\u{d7ff}'));
    ClassUnicode::new((low <= high).then(|| ClassUnicodeRange::new(low, high)))
}

/// `ends` holds the first and the last character of each range.
pub(super) fn ascii(ends: &[u8]) -> ClassUnicode {
    ClassUnicode::new(
        ends.as_chunks().0.iter().map(|&[low, high]| ClassUnicodeRange::new(low.into(), high.into())),
    )
}

pub(super) fn posix(name: &str) -> Option<ClassUnicode> {
    Some(ascii(match name {
        "alnum" => b"09AZaz",
        "alpha" => b"AZaz",
        "ascii" => b"\0\x7f",
        "blank" => b"\t\t  ",
        "cntrl" => b"\0\x1f\x7f\x7f",
        "digit" => b"09",
        "graph" => b"!~",
        "lower" => b"az",
        "print" => b" ~",
        "punct" => b"!/:@[`{~",
        "space" => b"\t\r  ",
        "upper" => b"AZ",
        "word" => b"09AZ__az",
        "xdigit" => b"09AFaf",
        _ => return None,
    }))
}

/// A general category or a script.
pub(super) fn unicode(name: &str) -> Option<ClassUnicode> {
    let tree = ["gc", "sc"]
        .iter()
        .find_map(|property| regex_syntax::parse(&format!("\\p{{{property}={name}}}")).ok())?;
    match tree.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => {
            let only = str::from_utf8(&only.0).ok()?.chars().next()?;
            Some(between(only.into(), only.into()))
        }
        _ => None,
    }
}
