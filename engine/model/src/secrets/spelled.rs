//! Text that gives a secret away by itself, whatever name it is under.

use nigari_values::{Flags, Value};

use super::names::{hidden, names_secret};
use super::urls::credentials_in_urls;

/// Whether it has a URL with credentials, a private key, or a setting such as `password: x`.
fn spells_secret(text: &str) -> bool {
    text.contains("PRIVATE KEY-----")
        || !credentials_in_urls(text).is_empty()
        || text.match_indices([':', '=']).any(|(at, sign)| sets_secret(&text[..at], sign, &text[at + 1..]))
}

fn sets_secret(before: &str, sign: &str, after: &str) -> bool {
    const PADDING: [char; 3] = [' ', '"', '\''];
    let head = before.trim_end_matches(PADDING);
    let lead = head.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-' | '.'));
    // The colons of an ARN set nothing.
    let is_setting = !lead.ends_with([':', '/']) && (sign == "=" || after.starts_with(PADDING));
    let value = after.trim_start_matches(PADDING);
    let tells_nothing = value.chars().next().is_none_or(|first| "\r\n$=,{}[".contains(first))
        || ["true", "false", "null"].iter().any(|word| value.starts_with(word));
    is_setting && !tells_nothing && names_secret(&head[lead.len()..])
}

/// Hides each such text, at any depth. A value with none stays the one that others share.
pub fn with_spelled_secrets_hidden(value: &Value) -> Value {
    fn has_any(value: &Value) -> bool {
        !value.has(Flags::LANGUAGE)
            && (value.as_str().is_some_and(spells_secret)
                || value.elements().unwrap_or_default().iter().any(has_any))
    }
    match value.as_str() {
        _ if !has_any(value) => value.clone(),
        Some(_) => hidden(value.clone()),
        None => value.map_elements(|_, part| with_spelled_secrets_hidden(part)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_told_from_a_mention() {
        for text in [
            "user: me\npassword: x\n",
            "export API_TOKEN=x",
            r#"{"é":1,"clientSecret":"x"}"#,
            "Server=a;Password=x",
            "-----BEGIN RSA PRIVATE KEY-----",
            "postgres://me:x@db/app",
        ] {
            assert!(spells_secret(text), "{text}");
        }
        for text in [
            "arn:aws:secretsmanager:eu-west-1:1:secret:name",
            "TOKEN=$(curl a)",
            "secrets:\n  - a",
            r#"{"password":"","token":false,"secret_arn":"a"}"#,
            "-----BEGIN PUBLIC KEY-----",
            "=:",
        ] {
            assert!(!spells_secret(text), "{text}");
        }
    }

    #[test]
    fn only_the_text_itself_is_hidden() {
        let value = Value::tuple(vec![Value::string("a"), Value::tuple(vec![Value::string("token=b")])]);
        assert_eq!(with_spelled_secrets_hidden(&value).to_string(), r#"["a", [(hidden)]]"#);
    }
}
