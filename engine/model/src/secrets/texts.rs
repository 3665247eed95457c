//! Keeps sensitive values out of what a host or a plugin says, since those need not know which they are.

use std::collections::BTreeSet;

use nigari_values::{Flags, Value, View};

const HIDDEN: &str = "(sensitive)";
/// A shorter text is hidden only as a word of its own, or it would be found all through the message.
const DISTINCTIVE_LENGTH: usize = 4;

/// The texts by which sensitive and ephemeral values could be known.
#[derive(Clone, Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    pub fn add_all(&mut self, other: &Secrets) {
        self.0.extend(other.0.iter().cloned());
    }

    pub fn holds(&self, text: &str) -> bool {
        self.0.contains(text)
    }

    pub fn hide_in(&self, text: &str) -> String {
        let mut is_secret = vec![false; text.len()];
        for secret in &self.0 {
            for (start, _) in text.match_indices(secret.as_str()) {
                let end = start + secret.len();
                let is_word = !text[..start].ends_with(char::is_alphanumeric)
                    && !text[end..].starts_with(char::is_alphanumeric);
                if is_word || secret.len() >= DISTINCTIVE_LENGTH {
                    is_secret[start..end].fill(true);
                }
            }
        }
        let mut shown = String::new();
        for (at, character) in text.char_indices() {
            if !is_secret[at] {
                shown.push(character);
            } else if at == 0 || !is_secret[at - 1] {
                shown.push_str(HIDDEN);
            }
        }
        shown
    }

    pub fn add_marked(&mut self, value: &Value) {
        if value.has(Flags::LANGUAGE) {
            self.add(value);
        } else if value.deep_flags().has(Flags::LANGUAGE) {
            value.elements().unwrap_or_default().iter().for_each(|element| self.add_marked(element));
        }
    }

    /// Takes all of a value for a secret.
    pub fn add(&mut self, value: &Value) {
        match value.view() {
            View::String(text) => self.add_text(text),
            View::Number(number) => self.add_text(&number.to_string()),
            View::Map(entries) => entries.keys.iter().for_each(|key| self.add_text(key)),
            _ => {}
        }
        value.elements().unwrap_or_default().iter().for_each(|element| self.add(element));
    }

    /// Line by line, and also with the escapes that quoting adds.
    pub(super) fn add_text(&mut self, text: &str) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let quoted = serde_json::Value::from(line).to_string();
            self.0.extend([line.to_owned(), quoted[1..quoted.len() - 1].to_owned()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(secret: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.add_marked(&Value::string(secret).flagged(Flags::SENSITIVE));
        secrets.hide_in(text)
    }

    #[test]
    fn a_secret_is_hidden_as_written_and_as_quoted() {
        assert_eq!(hidden("a\"bc", r#"got a"bc or "a\"bc""#), r#"got (sensitive) or "(sensitive)""#);
        assert_eq!(hidden("first\nsecond", r"got first\nsecond"), r"got (sensitive)\n(sensitive)");
    }

    #[test]
    fn a_short_secret_is_hidden_only_as_a_word() {
        assert_eq!(hidden("é", "café: é"), "café: (sensitive)");
    }
}
