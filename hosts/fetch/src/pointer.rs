//! A URL that is no archive, and answers with the real source.

use url::Url;

use crate::http::Http;
use crate::source::shown;

/// OpenTofu's name for the question, and the older one that most servers know.
const NAMES: [&str; 2] = ["tofu-get", "terraform-get"];

/// The address, and the URL that answered.
pub(crate) fn follow(http: &Http, mut url: Url) -> Result<(String, Url), String> {
    url.query_pairs_mut().extend_pairs(NAMES.map(|name| (name, "1")));
    let page = http.page(&url, None)?;
    let advice = "For an archive, add `?archive=zip`; for a repository, start with `git::`.";
    let address = page.module_location.or_else(|| in_page(&String::from_utf8_lossy(&page.body)));
    Ok((address.ok_or_else(|| format!("{} names no module. {advice}", shown(&url)))?, page.url))
}

/// The `content` of the `meta` element with one of those names.
pub(crate) fn in_page(html: &str) -> Option<String> {
    let tags = html.split('<').filter_map(|tag| tag.split('>').next()?.split_at_checked(4));
    let mut elements = tags.filter(|(name, _)| name.eq_ignore_ascii_case("meta")).map(|(_, rest)| rest);
    let element = elements.find(|it| attribute(it, "name").is_some_and(|name| NAMES.contains(&name)))?;
    Some(attribute(element, "content")?.replace("&amp;", "&"))
}

fn attribute<'a>(mut text: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        let (name, rest) = text.split_once('=')?;
        let rest = rest.trim_start();
        let (value, rest) = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].split_once(quote)?,
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        if name.split_whitespace().last()?.eq_ignore_ascii_case(wanted) {
            return Some(value);
        }
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_element_is_found_however_it_is_written() {
        for (html, expected) in [
            (r#"<meta charset="utf-8"><meta name="tofu-get" content="a?b=c&amp;d" />"#, Some("a?b=c&d")),
            ("<META\ncontent = 'a b' hidden NAME=terraform-get>", Some("a b")),
            (r#"<meta name="go-import" content="a"><p name="tofu-get" content="a">"#, None),
            (r#"<meta name="tofu-get" content="a"#, None),
        ] {
            assert_eq!(super::in_page(html).as_deref(), expected, "{html}");
        }
    }
}
