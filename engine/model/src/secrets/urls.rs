//! Finds the credentials that a URL carries.

use std::ops::Range;

use super::names::names_secret;

/// The user and password of each URL in `text`, and the value of each parameter that is named like a secret.
pub(super) fn credentials_in_urls(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (at, _) in text.match_indices("://").filter(|(at, _)| *at > 0) {
        if at < end {
            continue;
        }
        let start = at + 3;
        end = text[start..]
            .find(|it: char| it.is_whitespace() || it == '"')
            .map_or(text.len(), |it| start + it);
        let (place, query) = text[start..end].split_once('?').unwrap_or((&text[start..end], ""));
        // Over ssh, a user alone is only a name.
        let is_secret = |user: &&str| user.contains(':') || !text[..at].ends_with("ssh");
        let user = place.split('/').next().and_then(|it| it.rsplit_once('@')).map(|(user, _)| user);
        found.extend(user.filter(is_secret).map(|user| start..start + user.len()));
        let mut next = end - query.len();
        for parameter in query.split('&') {
            if let Some((name, _)) = parameter.split_once('=')
                && (names_secret(name) || is_key_or_signature(name))
            {
                found.push(next + name.len() + 1..next + parameter.len());
            }
            next += parameter.len() + 1;
        }
    }
    found
}

fn is_key_or_signature(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["key", "sig", "signature", "credential", "secret"].iter().any(|end| name.ends_with(end))
}

/// `text` with three asterisks for each of those.
pub fn without_url_credentials(text: &str) -> String {
    let (mut shown, mut next) = (String::new(), 0);
    for range in credentials_in_urls(text) {
        shown.extend([&text[next..range.start], "***"]);
        next = range.end;
    }
    shown + &text[next..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_credentials_are_taken_out() {
        for (text, expected) in [
            ("git::https://me:é@x@a.invalid/r@1?ref=v1", "git::https://***@a.invalid/r@1?ref=v1"),
            ("for 'https://token@a.invalid': no", "for 'https://***@a.invalid': no"),
            ("ssh://git@a.invalid/r?sshkey=a2V5&ref=v1 b", "ssh://git@a.invalid/r?sshkey=***&ref=v1 b"),
            ("[\"a://b?sig=1\",\"a://b?access_token=2\"]", "[\"a://b?sig=***\",\"a://b?access_token=***\"]"),
            ("a://b?u=c://d&X-Amz-Signature=3 ://", "a://b?u=c://d&X-Amz-Signature=*** ://"),
        ] {
            assert_eq!(super::without_url_credentials(text), expected);
        }
    }
}
