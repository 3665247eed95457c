//! What is being typed at a cursor, in text that may not parse.
//!
//! The unfinished word is replaced by a whole one, and the parser says what that has become. So a comment, a string
//! or the name of an argument is told from a reference exactly as the language tells them.

use std::ops::Range;

use nigari_api::language::{Document, Excerpt};

pub struct Typing {
    /// The word that a completion replaces.
    pub word: Range<usize>,
    pub wanted: Wanted,
}

pub enum Wanted {
    /// The rest of a name that starts so: `var.`, or nothing. With the names that are bound here.
    Name { start: String, own_names: Vec<String> },
    /// A part of a value. `step` is the word with its dot, or with its brackets and quotes.
    Part { whole: Excerpt, step: Range<usize>, is_quoted: bool },
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

pub fn at(cursor: usize, name: &str, text: &str) -> Option<Typing> {
    let (before, after) = text.split_at_checked(cursor)?;
    let typed = before[before.trim_end_matches(is_in_word).len()..].trim_start_matches('-');
    let word = cursor - typed.len()..text.len() - after.trim_start_matches(is_in_word).len();
    let (head, tail) = (&text[..word.start], &text[word.end..]);
    let quote = if name.ends_with(".json") { "\\\"" } else { "\"" };
    let before_key = head.strip_suffix(quote).and_then(|head| head.strip_suffix('['));
    let (step, stand_in) = match (before_key, head.strip_suffix('.')) {
        (Some(whole), _) => {
            let rest = tail.strip_prefix(quote).unwrap_or(tail);
            let rest = rest.strip_prefix(']').unwrap_or(rest);
            (whole.len()..text.len() - rest.len(), ".x")
        }
        (_, Some(whole)) => (whole.len()..word.end, ".x"),
        _ if typed.starts_with(char::is_numeric) => return None,
        _ => (word.clone(), "x"),
    };
    let (finished, is_quoted) = (format!("{}{stand_in}", &text[..step.start]), before_key.is_some());
    let last = finished.len() - 1;
    let read = |document: Document| {
        let here = document.excerpt_at(last)?;
        if let Some(mention) = document.mentions().iter().find(|it| it.bytes().contains(&last)) {
            let start = finished.get(mention.bytes().start..last)?.to_owned();
            return (!is_quoted).then(|| Wanted::Name { start, own_names: here.own_names() });
        }
        let whole =
            document.excerpt_at(step.start.checked_sub(1)?).filter(|it| it.bytes().end == step.start)?;
        (here.bytes().end == finished.len()).then(|| Wanted::Part { whole, step: step.clone(), is_quoted })
    };
    let in_place = read(Document::parse(name, &format!("{finished}{}", &text[step.end..])));
    Some(Typing { word, wanted: in_place.or_else(|| read(Document::parse_unfinished(name, &finished)))? })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted(line: &str) -> String {
        let marked = format!("resource \"a\" \"b\" {{\n  count = 1\n  {line}\n  z = 1\n}}\n");
        let (cursor, text) = (marked.find('|').unwrap(), marked.replace('|', ""));
        match at(cursor, "a.tf", &text).map(|typing| (typing.word, typing.wanted)) {
            Some((word, Wanted::Name { start, own_names })) => {
                format!("{start}<{}> {}", &text[word], own_names.join(" "))
            }
            Some((_, Wanted::Part { whole, step, .. })) => {
                format!("{}<{}>", &text[whole.bytes()], &text[step])
            }
            None => "nothing".into(),
        }
    }

    #[test]
    fn a_reference_is_found_whether_or_not_its_line_parses() {
        for (line, expected) in [
            ("y = |", "<> count"),
            ("y = -lo|cal", "<local> count"),
            ("y = var.|", "var.<> count"),
            ("y = f(1, [data.t.n|", "data.t.<n> count"),
            ("y = \"a${var.b.|", "var.b<.>"),
            ("y = \"a${var.b[0].c|d}\"", "var.b[0]<.cd>"),
            ("y = var.b[*].|", "var.b[*]<.>"),
            ("y = f(1).|", "f(1)<.>"),
            ("y = var.b[\"k|\"]", "var.b<[\"k\"]>"),
            ("y = var.b[\"|", "var.b<[\">"),
            ("y = { for k, v in var.b : v.|", "v<.>"),
            ("y = [for v in var.b : v ? |", "<> count v"),
            ("y = \"var.|\"", "nothing"),
            ("y = [\"|\"]", "nothing"),
            ("y = [1, # var.|\n]", "nothing"),
            ("y = 1.|", "1<.>"),
            ("na|", "nothing"),
        ] {
            assert_eq!(wanted(line), expected, "{line}");
        }
    }

    #[test]
    fn any_place_in_any_text_gives_ranges_that_it_has() {
        let pieces = "a {\n|b = |var|.|é|[|\"|]|${|%{|}|{|(|)|for v in |:|?|\n|<<E\n|#|/*|*|-|\\| ";
        let (pieces, mut random) = (Vec::from_iter(pieces.split('|')), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let rest: String =
                (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!("locals {{\n a = {rest}");
            let cursor = random.usize(12..=text.len());
            let Some(Typing { word, wanted }) = at(cursor, "a.tf", &text) else { continue };
            let replaced = if let Wanted::Part { step, .. } = wanted { step } else { word };
            assert!(
                text.get(replaced.clone()).is_some() && replaced.start <= cursor && cursor <= replaced.end,
                "{text}"
            );
        }
    }
}
