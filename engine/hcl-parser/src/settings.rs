//! Reads OpenTofu's own configuration files.
//!
//! They are in the first version of HCL, where a name may be quoted, or in JSON. Both nest names and braces
//! alike, and that is all that is read here. The files hold credentials, so no message quotes them.

use crate::json;

/// Calls `visit` with each single value, and the names that lead to it. Its error ends the sentence "line 3 …".
pub fn read_settings(
    text: &str,
    visit: impl FnMut(&[String], String) -> Result<(), &'static str>,
) -> Result<(), String> {
    let mut tokens = Tokens(text.trim_start_matches('\u{feff}'));
    read(&mut tokens, visit).map_err(|reason| {
        let line = 1 + text[..text.len() - tokens.0.len()].matches('\n').count();
        format!("line {line} {reason}")
    })
}

fn read(
    tokens: &mut Tokens<'_>,
    mut visit: impl FnMut(&[String], String) -> Result<(), &'static str>,
) -> Result<(), &'static str> {
    // The names that lead to here, how many of them each open bracket began at, and those not yet used.
    let (mut path, mut open, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_assigned = false;
    while let Some(token) = tokens.next()? {
        let is_value = std::mem::replace(&mut is_assigned, token == Token::Assign);
        match token {
            Token::Assign => {}
            Token::Text(value) if is_value => {
                let depth = path.len();
                path.append(&mut names);
                visit(&path, value)?;
                path.truncate(depth);
            }
            Token::Text(name) => names.push(name),
            Token::Open => {
                open.push(path.len());
                path.append(&mut names);
            }
            Token::Close => {
                path.truncate(open.pop().ok_or("closes a bracket that is not open")?);
                names.clear();
            }
        }
    }
    if open.is_empty() { Ok(()) } else { Err("ends before a bracket is closed") }
}

#[derive(PartialEq)]
enum Token {
    /// A name, a number or a string.
    Text(String),
    Assign,
    Open,
    Close,
}

/// The text that is still to be read.
struct Tokens<'a>(&'a str);

impl Tokens<'_> {
    fn next(&mut self) -> Result<Option<Token>, &'static str> {
        self.skip_blanks()?;
        let (rest, is_punctuation) = (self.0, |it: char| it.is_whitespace() || "{}[]=:,\"#".contains(it));
        let (token, length) = match rest.chars().next() {
            None => return Ok(None),
            Some('{' | '[') => (Token::Open, 1),
            Some('}' | ']') => (Token::Close, 1),
            Some('=' | ':') => (Token::Assign, 1),
            Some('"') => string(rest).ok_or("has a string that does not end")?,
            Some(_) if rest.starts_with("<<") => heredoc(rest).ok_or("has a heredoc that does not end")?,
            Some(_) => {
                let length = rest.find(is_punctuation).unwrap_or(rest.len());
                (Token::Text(rest[..length].into()), length)
            }
        };
        self.0 = &rest[length..];
        Ok(Some(token))
    }

    fn skip_blanks(&mut self) -> Result<(), &'static str> {
        loop {
            self.0 = self.0.trim_start_matches(|it: char| it.is_whitespace() || it == ',');
            self.0 = if self.0.starts_with('#') || self.0.starts_with("//") {
                self.0.split_once('\n').map_or("", |(_, rest)| rest)
            } else if let Some(comment) = self.0.strip_prefix("/*") {
                comment.split_once("*/").ok_or("has a comment that does not end")?.1
            } else {
                return Ok(());
            };
        }
    }
}

/// The string that `text` starts with, and its length. One with an escape that JSON lacks stays as written.
fn string(text: &str) -> Option<(Token, usize)> {
    let mut is_escaped = false;
    let end = 1 + text[1..].find(|it| {
        let is_end = it == '"' && !is_escaped;
        is_escaped = it == '\\' && !is_escaped;
        is_end
    })?;
    let value = match json::parse(&text[..=end], 1).as_ref().map(|node| &node.kind) {
        Ok(json::Kind::String(value)) => value.to_string(),
        _ => text[1..end].into(),
    };
    Some((Token::Text(value), end + 1))
}

fn heredoc(text: &str) -> Option<(Token, usize)> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let (marker, mut body) = (first.trim_start_matches(['<', '-']).trim(), String::new());
    for line in lines {
        if line.trim() == marker {
            let length = first.len() + body.len() + line.len();
            return Some((Token::Text(body), length));
        }
        body += line;
    }
    None
}
