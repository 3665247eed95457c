//! Finds the literals of a file, and the regions in which a literal is secret.
//!
//! It reads words, strings and brackets and knows no grammar, since a snippet is most often of text that has a
//! mistake. Where the text leaves a doubt, a region goes on. It takes one pass and no recursion.

use std::ops::Range;

use super::names::{is_payload, names_secret};

const KEYWORDS: [&str; 9] = ["null", "true", "false", "for", "in", "if", "else", "endif", "endfor"];

/// In no order. A key is secret only in a region that hides all.
#[derive(Default)]
pub(super) struct Scanned {
    pub values: Vec<Range<usize>>,
    pub keys: Vec<Range<usize>>,
    pub hiding_values: Vec<Range<usize>>,
    pub hiding_all: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Inside<'a> {
    #[default]
    File,
    Braces,
    Brackets,
    /// Its key picks a value, and is no part of it.
    Index,
    Parentheses,
    SensitiveCall,
    Quotes,
    Heredoc(&'a str),
}

/// Something that has been opened and not yet closed.
#[derive(Default)]
struct Level<'a> {
    inside: Inside<'a>,
    start: usize,
    /// Where the value of a secret argument began. It ends at the next statement.
    secret_from: Option<usize>,
    /// The same for an argument that is secret if this level is, which may be said only later.
    payload_from: Option<usize>,
    payloads: Vec<Range<usize>>,
    is_secret: bool,
    /// The statement under way names a secret, so the level that it opens is one.
    opens_secret: bool,
    is_in_header: bool,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    is_json: bool,
    is_declared_secret: &'a dyn Fn(&str) -> bool,
    starts_statement: bool,
    level: Level<'a>,
    outer: Vec<Level<'a>>,
    found: Scanned,
}

pub(super) fn scan(text: &str, is_json: bool, is_declared_secret: &dyn Fn(&str) -> bool) -> Scanned {
    let (level, outer, found) = Default::default();
    let at = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut scanner =
        Scanner { text, at, is_json, is_declared_secret, starts_statement: true, level, outer, found };
    while let Some(&byte) = scanner.rest().first() {
        match scanner.level.inside {
            Inside::Quotes | Inside::Heredoc(_) => _ = scanner.template_text(scanner.at),
            _ => scanner.token(byte),
        }
    }
    while !scanner.outer.is_empty() {
        scanner.close();
    }
    scanner.close();
    scanner.found
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..)
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn take_while(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| belongs(byte)).count();
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn token(&mut self, byte: u8) {
        let (start, rest) = (self.at, self.rest());
        let before = self.text.as_bytes()[..start].last().unwrap_or(&b' ');
        match rest {
            [b'#', ..] | [b'/', b'/', ..] => {
                self.take_while(|byte| *byte != b'\n');
                return self.found.values.push(start..self.at);
            }
            [b'/', b'*', inside @ ..] => {
                self.at += inside.windows(2).position(|it| it == b"*/").map_or(rest.len(), |end| end + 4);
                return self.found.values.push(start..self.at);
            }
            [b'<', b'<', ..] => {
                self.take_while(|byte| matches!(byte, b'<' | b'-'));
                let marker = self.take_while(is_in_word);
                self.open(Inside::Heredoc(marker));
            }
            [b'"', ..] => self.string(),
            [b'0'..=b'9', ..] if *before != b'.' => {
                self.take_while(|byte| is_in_word(byte) || *byte == b'.');
                self.literal(start..self.at);
            }
            _ if is_in_word(&byte) => self.word(*before == b'.'),
            _ => {
                self.at += 1;
                match (byte, self.level.inside) {
                    (b' ' | b'\t' | b'\r', _) => return,
                    (b'\n', _) => self.level.is_in_header = false,
                    (b'{', _) => self.open(Inside::Braces),
                    (b'[', _) if is_in_word(before) || b"])".contains(before) => self.open(Inside::Index),
                    (b'[', _) => self.open(Inside::Brackets),
                    (b'(', _) => self.open(Inside::Parentheses),
                    (b')', Inside::Parentheses | Inside::SensitiveCall)
                    | (b']', Inside::Brackets | Inside::Index)
                    | (b'}', Inside::Braces) => self.close(),
                    _ => {}
                }
            }
        }
        self.starts_statement =
            b"\n,{".contains(&byte) && matches!(self.level.inside, Inside::File | Inside::Braces);
    }

    fn word(&mut self, is_attribute: bool) {
        let start = self.at;
        let word = self.take_while(is_in_word);
        match self.rest() {
            [b'(', ..] if word == "sensitive" => {
                self.at += 1;
                self.open(Inside::SensitiveCall);
            }
            [b'(' | b'.' | b'[', ..] | [b':', b':', ..] => {}
            _ if is_attribute || KEYWORDS.contains(&word) => {}
            // Any other word may be a string that lacks its quotes.
            _ => self.name_or_literal(word, start, true),
        }
    }

    fn string(&mut self) {
        let start = self.at;
        self.at += 1;
        self.open(Inside::Quotes);
        if !self.template_text(start) {
            return;
        }
        self.found.values.pop();
        let text = self.text.get(start..self.at).unwrap_or_default().trim_matches('"');
        if self.is_json && text.starts_with("${") && text.ends_with('}') && !text.contains(['"', ' ']) {
            return;
        }
        let mut calls = text.match_indices("sensitive(").map(|(at, _)| start + 1 + at);
        let is_whole_word = |at: &usize| !is_in_word(&self.text.as_bytes()[at - 1]);
        if let Some(call) = calls.find(is_whole_word).filter(|_| self.is_json) {
            let arguments = call + "sensitive(".len()..self.at;
            self.found.values.push(arguments.clone());
            self.found.hiding_all.push(arguments);
        }
        self.name_or_literal(text, start, false);
    }

    /// Takes text up to an interpolation or the template's end, and says whether it was the end.
    fn template_text(&mut self, start: usize) -> bool {
        let has_ended = loop {
            self.at += match (self.rest(), self.level.inside) {
                ([], _) | ([b'\n', ..], Inside::Quotes) => break true,
                ([b'"', ..], Inside::Quotes) => {
                    self.at += 1;
                    break true;
                }
                ([b'\\', b'"' | b'\\', ..], Inside::Quotes) => 2,
                ([b'\n', next @ ..], Inside::Heredoc(marker))
                    if next.split(|byte| *byte == b'\n').next().map(<[u8]>::trim_ascii)
                        == Some(marker.as_bytes()) =>
                {
                    break true;
                }
                ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
                ([b'$' | b'%', b'{', ..], _) if !self.is_json => break false,
                _ => 1,
            };
        };
        self.found.values.push(start..self.at);
        if has_ended {
            self.close();
        } else {
            self.at += 2;
            self.open(Inside::Braces);
        }
        has_ended
    }

    fn literal(&mut self, range: Range<usize>) {
        if self.level.inside != Inside::Index {
            self.found.values.push(range);
        }
    }

    /// A word or a plain string, which has just been taken.
    fn name_or_literal(&mut self, name: &str, start: usize, is_word: bool) {
        let (range, after) = (start..self.at, self.rest().trim_ascii_start());
        let is_assigned = after.starts_with(b"=") && !matches!(after.get(1), Some(b'=' | b'>'));
        let is_key = is_assigned || self.starts_statement && after.starts_with(b":");
        if self.starts_statement && (is_key || is_word) {
            self.end_statement(start);
            self.found.keys.push(range);
            self.level.is_in_header = !is_key;
        } else {
            self.literal(range);
            if !is_key {
                self.level.opens_secret |=
                    self.level.is_in_header && ((self.is_declared_secret)(name) || names_secret(name));
                return;
            }
        }
        let value = after.get(usize::from(is_key)..).unwrap_or_default().trim_ascii_start();
        let is_nested = !self.outer.is_empty();
        self.level.is_secret |= match name {
            // A mistake in the flag must not reveal the value.
            "sensitive" | "ephemeral" => {
                is_nested && !value.starts_with(b"false") && !value.starts_with(b"{")
            }
            "name" | "key" if let [b'"', text @ ..] = value => {
                let text = text.split(|byte| b"\"\n".contains(byte)).next().unwrap_or_default();
                str::from_utf8(text).is_ok_and(names_secret)
            }
            _ => false,
        };
        self.level.opens_secret = self.is_json && (self.is_declared_secret)(name);
        if names_secret(name) {
            self.level.secret_from.get_or_insert(self.at);
        } else if is_payload(name) {
            self.level.payload_from.get_or_insert(self.at);
        }
    }

    fn end_statement(&mut self, end: usize) {
        self.found.hiding_values.extend(self.level.secret_from.take().map(|start| start..end));
        self.level.payloads.extend(self.level.payload_from.take().map(|start| start..end));
    }

    fn open(&mut self, inside: Inside<'a>) {
        // In JSON an array may stand between a label and its body.
        let (is_secret, opens_secret) =
            (self.level.opens_secret, self.level.opens_secret && inside == Inside::Brackets);
        let level = Level { inside, start: self.at, is_secret, opens_secret, ..Level::default() };
        self.outer.push(std::mem::replace(&mut self.level, level));
    }

    fn close(&mut self) {
        self.end_statement(self.at);
        let closed = std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default());
        if closed.inside == Inside::SensitiveCall {
            self.found.hiding_all.push(closed.start..self.at);
        } else if closed.is_secret {
            self.found.hiding_all.extend(closed.payloads);
        }
    }
}
