//! Reads `dev_overrides` out of OpenTofu's own configuration files.
//!
//! They are in the first version of HCL, where a name may be quoted, or in JSON. Both nest names and braces
//! alike, and that is all that is read here. The files hold credentials too, so no message quotes them.

use std::io::ErrorKind;
use std::path::PathBuf;

use nigari_model::ProviderSource;

use super::stands_for;

const SECTION: [&str; 2] = ["provider_installation", "dev_overrides"];

/// The folder that one of these files gives for a provider. A file that is not there gives none.
pub(super) fn override_of(files: &[PathBuf], source: &str) -> Result<Option<PathBuf>, String> {
    let mut overrides = Vec::new();
    for file in files {
        let unreadable =
            |reason| format!("The CLI configuration {} cannot be read: {reason}.", file.display());
        match std::fs::read(file) {
            Ok(bytes) => {
                overrides.extend(dev_overrides(&String::from_utf8_lossy(&bytes)).map_err(unreadable)?)
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(unreadable(error.to_string())),
        }
    }
    let exact = overrides.iter().find(|(it, _)| it.as_str() == source);
    let is_near = |other: &str| stands_for(other, source) || stands_for(source, other);
    let found = exact.or_else(|| overrides.iter().find(|(it, _)| is_near(it.as_str())));
    Ok(found.map(|(_, directory)| directory.clone()))
}

/// Each provider that is overridden, with its folder.
pub fn dev_overrides(text: &str) -> Result<Vec<(ProviderSource, PathBuf)>, String> {
    let mut tokens = Tokens(text.trim_start_matches('\u{feff}'));
    read(&mut tokens).map_err(|reason| {
        let line = 1 + text[..text.len() - tokens.0.len()].matches('\n').count();
        format!("line {line} {reason}")
    })
}

fn read(tokens: &mut Tokens<'_>) -> Result<Vec<(ProviderSource, PathBuf)>, &'static str> {
    // The names that lead to here, how many of them each open bracket began at, and those not yet used.
    let (mut path, mut open, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let (mut found, mut is_assigned) = (Vec::new(), false);
    while let Some(token) = tokens.next()? {
        let is_value = std::mem::replace(&mut is_assigned, token == Token::Assign);
        match token {
            Token::Assign => {}
            Token::Text(directory) if is_value && path == SECTION => {
                let source = names.pop().and_then(|name: String| ProviderSource::parse(&name));
                found.push((
                    source.ok_or("overrides something that is no provider's address")?,
                    directory.into(),
                ));
            }
            Token::Text(_) if is_value => names.clear(),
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
    if open.is_empty() { Ok(found) } else { Err("ends before a bracket is closed") }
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
    let value = serde_json::from_str(&text[..=end]).unwrap_or_else(|_| text[1..end].into());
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

#[cfg(test)]
mod tests {
    use super::*;

    fn overrides(text: &str) -> Result<String, String> {
        let shown =
            |(source, path): (ProviderSource, PathBuf)| format!("{} {}", source.type_name(), path.display());
        Ok(dev_overrides(text)?.into_iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    #[test]
    fn every_way_to_write_them_is_read() {
        let usual = r#"
            plugin_cache_dir = "$HOME/cache" # a } in a comment
            disable_checkpoint = true
            credentials "example.com" { token = "a\"}" }
            note = <<-END
              dev_overrides {
            END
            dev_overrides { "acme/misplaced" = "/no" }
            provider_installation {
              filesystem_mirror { include = ["a/b", "c/*"] }
              dev_overrides {
                "acme/a" = "/one" // "acme/c" = "/no"
                /* "acme/d" = "/no" */ "example.com/acme/b" = "C:\\two"
              }
              direct {}
            }"#;
        let json = r#"{"credentials": {"x": {"token": "t"}}, "provider_installation": [
            {"dev_overrides": {"acme/a": "/one", "acme/b": "C:\\two"}}, {"direct": {}}]}"#;
        for text in [usual, &format!("\u{feff}{}", usual.replace('\n', "\r\n")), json] {
            assert_eq!(overrides(text).unwrap(), r"a /one, b C:\two");
        }
    }

    #[test]
    fn a_mistake_is_named_by_its_line_alone() {
        for (text, reason) in [
            ("a = 1\ntoken = \"secret", "line 2 has a string that does not end"),
            ("a {\n", "line 2 ends before a bracket is closed"),
            ("}", "line 1 closes a bracket that is not open"),
            ("/* a", "line 1 has a comment that does not end"),
            ("a = <<X\n", "line 1 has a heredoc that does not end"),
            (
                "provider_installation {\ndev_overrides {\n\"a b\" = \"/x\"",
                "line 3 overrides something that is no provider's address",
            ),
        ] {
            assert_eq!(overrides(text).unwrap_err(), reason);
        }
    }
}
