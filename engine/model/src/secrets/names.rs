//! The names that say that a value is secret, for where no schema or declaration does.

use nigari_values::{Flags, Value};

/// A word that ends so says it, wherever it stands in the name: `PGPASSWORD`, `client_secret_value`.
const ENDINGS: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "privatekey",
    "kubeconfig",
    "sensitive",
    "psk",
];
/// These say it only as the last word.
const LAST_WORDS: [&str; 6] = ["wo", "pw", "pwd", "pass", "cred", "authorization"];
/// Most keys are those of a table or a tag, but not after these.
const KINDS_OF_KEY: [&str; 17] = [
    "private",
    "api",
    "access",
    "account",
    "admin",
    "app",
    "application",
    "auth",
    "client",
    "encryption",
    "integration",
    "license",
    "master",
    "preshared",
    "routing",
    "shared",
    "signing",
];
const PAIRS: [[&str; 2]; 4] =
    [["connection", "string"], ["key", "pem"], ["key", "material"], ["key", "base64"]];
/// A name that ends in one of these tells about a secret, and does not hold it.
const ASPECTS: [&str; 30] = [
    "id",
    "arn",
    "name",
    "ref",
    "file",
    "path",
    "url",
    "uri",
    "endpoint",
    "length",
    "version",
    "type",
    "mode",
    "format",
    "algorithm",
    "policy",
    "prefix",
    "stage",
    "count",
    "ttl",
    "age",
    "day",
    "second",
    "unit",
    "validity",
    "lifetime",
    "duration",
    "expiration",
    "prevention",
    "permission",
];
/// What holds the secret in something that is one: a `kubernetes_secret`, a sensitive variable.
const PAYLOADS: [&str; 8] =
    ["default", "value", "data", "string_data", "binary_data", "data_json", "plaintext_value", "content"];

/// Whether an argument, block or key of this name holds a secret. It takes any case, and any way to join words.
pub fn names_secret(name: &str) -> bool {
    match name {
        // The first is Vault's password for a role. The second is `required` or `optional`.
        "secret_id" => return true,
        "http_tokens" => return false,
        _ => {}
    }
    // The host in the key of a policy's condition says nothing of its value: `token.actions.example.com:sub`.
    let name = name.split_once(':').filter(|(host, _)| host.contains('.')).map_or(name, |(_, claim)| claim);
    let (mut before, mut last, mut is_secret) = (Word::default(), Word::default(), false);
    for word in words(name).map(Word::new) {
        (before, last) = (last, word);
        is_secret |= ENDINGS.iter().any(|ending| word.ends_in(ending)) && !word.is("nonsensitive")
            || word.is("key") && KINDS_OF_KEY.iter().any(|kind| before.is(kind))
            || PAIRS.iter().any(|[first, second]| word.is(second) && before.is(first));
    }
    match is_secret {
        true => !ASPECTS.iter().any(|aspect| last.is(aspect)),
        false => LAST_WORDS.iter().any(|word| last.is(word)) && !before.is("proxy"),
    }
}

pub(super) fn is_payload(name: &str) -> bool {
    PAYLOADS.contains(&name)
}

/// Split at all but letters and digits, and before a capital that follows a small letter.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let belong_together = |a: &u8, b: &u8| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let runs = name.as_bytes().chunk_by(belong_together).filter(|run| run[0].is_ascii_alphanumeric());
    runs.filter_map(|run| str::from_utf8(run).ok())
}

#[derive(Clone, Copy, Default)]
struct Word<'a> {
    whole: &'a str,
    /// Without the `s` of a plural, and the digits that tell several apart.
    stem: &'a str,
}

impl Word<'_> {
    fn new(whole: &str) -> Word<'_> {
        let letters = whole.trim_end_matches(|it: char| it.is_ascii_digit());
        Word { whole, stem: letters.strip_suffix(['s', 'S']).unwrap_or(letters) }
    }

    fn is(self, known: &str) -> bool {
        self.whole.eq_ignore_ascii_case(known) || self.stem.eq_ignore_ascii_case(known)
    }

    fn ends_in(self, ending: &str) -> bool {
        let start = self.stem.len().checked_sub(ending.len());
        start.is_some_and(|start| self.stem.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
    }
}

/// The value of something whose name says that it is secret. A switch, an empty value or an unknown with no
/// term tells nothing.
pub fn hidden(value: Value) -> Value {
    let is_empty =
        value.is_null() || value.as_str() == Some("") || value.elements().is_some_and(<[_]>::is_empty);
    if is_empty || !value.is_known() && value.term().is_none() || value.as_bool().is_some() {
        value
    } else {
        value.flagged(Flags::HIDDEN)
    }
}

/// An object that is a secret, with what it holds hidden.
pub fn with_payload_hidden(object: &Value) -> Value {
    with_hidden(object, is_payload, Value::clone)
}

/// Hides what keys at any depth give away, and the `value` beside a `name` that does. It walks the whole value.
pub fn with_named_parts_hidden(value: &Value) -> Value {
    let name = value.as_entries().and_then(|entries| entries.get("name").or(entries.get("key"))?.as_str());
    let is_secret = name.is_some_and(names_secret);
    with_hidden(value, |key| names_secret(key) || is_secret && is_payload(key), with_named_parts_hidden)
}

/// The same, but a value with nothing to hide stays the one that others share.
pub fn with_named_secrets_hidden(value: &Value) -> Value {
    Some(with_named_parts_hidden(value))
        .filter(|it| it.deep_flags().has(Flags::HIDDEN))
        .unwrap_or(value.clone())
}

fn with_hidden(value: &Value, is_secret: impl Fn(&str) -> bool, otherwise: fn(&Value) -> Value) -> Value {
    value.map_elements(|at, part| match value.as_entries() {
        Some(entries) if is_secret(&entries.keys[at]) => hidden(part.clone()),
        _ => otherwise(part),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_holds_a_secret_is_told_from_one_that_is_about_it() {
        let secret = "password master_password password_wo value_wo PGPASSWORD dbPassword db-pass pw secret_string \
            client_secret secrets secret_key secret_id token auth_token API_KEY private_key private_key_pem \
            credentials password2 primary_access_key tunnel1_preshared_key connection_string set_sensitive Db:Password";
        for name in secret.split(' ') {
            assert!(names_secret(name), "{name}");
        }
        let plain = "name key key_name kms_key_id hash_key public_key secret_arn secret_permissions password_length \
            password_wo_version http_tokens token_validity_units shared_credentials_files passthrough bypass \
            nonsensitive_values proxy_pass two secretary tokenizer access_key_id é _ token.actions.example.com:sub";
        for name in plain.split(' ').chain([""]) {
            assert!(!names_secret(name), "{name}");
        }
    }

    #[test]
    fn keys_and_names_hide_at_any_depth() {
        let object =
            |entries: &[(&str, Value)]| Value::object(entries.iter().map(|(k, v)| ((*k).into(), v.clone())));
        let pair = |name| object(&[("name", Value::string(name)), ("value", Value::string("v"))]);
        let value = object(&[
            ("env", Value::tuple(vec![pair("DB_PASSWORD"), pair("PORT")])),
            ("map", object(&[("apiToken", Value::number(1)), ("use_token", Value::bool(true))])),
        ]);
        assert_eq!(
            with_named_parts_hidden(&value).to_string(),
            r#"{ env = [{ name = "DB_PASSWORD", value = (hidden) }, { name = "PORT", value = "v" }], map = { apiToken = (hidden), use_token = true } }"#
        );
    }
}
