//! Finds the credentials that a URL carries.

use std::ops::Range;

use super::names::names_secret;

/// Keeps URLs that are nested in each other from costing the square of their length.
const DEEPEST_BRACES: usize = 16;

/// The user and password of each URL in `text`, and the value of each parameter that is named like a secret.
pub(super) fn credentials_in_urls(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (at, _) in text.match_indices("://").filter(|(at, _)| *at > 0) {
        if at < end {
            continue;
        }
        let start = at + 3;
        let url = url_at(&text[start..]);
        // Another URL may stand in an interpolation.
        end = text[start..].find(ends_url).map_or(text.len(), |it| start + it);
        let (place, query) = url.split_once('?').unwrap_or((&url, ""));
        // Over ssh, a user alone is only a name.
        let is_secret = |user: &&str| user.contains(':') || !text[..at].ends_with("ssh");
        let user = place.split('/').next().and_then(|it| it.rsplit_once('@')).map(|(user, _)| user);
        found.extend(user.filter(is_secret).map(|user| start..start + user.len()));
        let mut next = start + url.len() - query.len();
        for parameter in query.split('&') {
            if let Some((name, _)) = parameter.split_once('=')
                && (names_secret(name) || is_key_or_signature(name))
            {
                found.push(next + name.len() + 1..next + parameter.len());
            }
            next += parameter.len() + 1;
        }
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
        overlaps
    });
    found
}

fn ends_url(letter: char) -> bool {
    letter.is_whitespace() || letter == '"'
}

/// The URL that `text` starts with. What is interpolated is blanked, since its quotes and signs are not the URL's.
fn url_at(text: &str) -> String {
    let (mut url, mut depth) = (String::new(), 0_usize);
    for letter in text.chars() {
        match letter {
            '\n' => break,
            '{' if depth == DEEPEST_BRACES => break,
            '{' if depth > 0 || url.ends_with('$') => depth += 1,
            '}' if depth > 0 => depth -= 1,
            _ if depth == 0 && ends_url(letter) => break,
            _ => {}
        }
        match depth {
            0 => url.push(letter),
            _ => url.extend(std::iter::repeat_n('_', letter.len_utf8())),
        }
    }
    url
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
            (r#""a://me:${up ? "é/" : "b"}@c/${"d"}" e"#, r#""a://***@c/${"d"}" e"#),
            (r#""a://${b("c")}?token=${"d"}""#, r#""a://${b("c")}?token=***""#),
            (r#""a://${f("b://u:p@c")}/?key=${g("d://u:p@e")}""#, r#""a://${f("b://***@c")}/?key=***""#),
            ("a://b?u=c://d&X-Amz-Signature=3 ://", "a://b?u=c://d&X-Amz-Signature=*** ://"),
        ] {
            assert_eq!(super::without_url_credentials(text), expected);
        }
    }
}
