//! Module source addresses, in the normal form that `tofu init` records.

use std::path::Path;

use crate::{DEFAULT_HOST, without_default_host};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceAddress {
    /// A clean path from the calling module, in the same package.
    Local(String),
    Remote(Remote),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remote {
    pub package: String,
    /// A clean path inside the package; empty for its top.
    pub subdirectory: String,
    /// Only a registry's packages have versions.
    pub is_registry: bool,
}

impl SourceAddress {
    /// The error is advice in whole sentences. It never repeats the address, which may hold credentials.
    pub fn parse(text: &str) -> Result<SourceAddress, &'static str> {
        if ["./", "../", ".\\", "..\\"].iter().any(|start| text.starts_with(start)) {
            return Ok(SourceAddress::Local(join("", &text.replace('\\', "/"))));
        }
        let (package, subdirectory) = split_subdirectory(text);
        let registry = registry_package(&package);
        let is_registry = registry.is_some();
        let expanded = registry.map_or_else(|| expand_shorthand(&package), Ok)?;
        let (package, implied) = split_subdirectory(&expanded);
        let subdirectory = join(implied, subdirectory);
        if leads_out(&subdirectory) {
            return Err("The path after `//` leads out of the package. It must name a directory inside it.");
        }
        Ok(SourceAddress::Remote(Remote { package, subdirectory, is_registry }))
    }
}

impl Remote {
    /// Whether both name one module, in either default registry, and however a query is ordered and escaped.
    pub fn is_same(&self, other: &Remote) -> bool {
        self.subdirectory == other.subdirectory && comparable(&self.package) == comparable(&other.package)
    }

    /// The directory, if the package is one on this machine.
    pub fn absolute_path(&self) -> Option<&Path> {
        self.package.strip_prefix("file://").map(Path::new).filter(|path| path.is_absolute())
    }
}

fn comparable(package: &str) -> (&str, Vec<Vec<u8>>) {
    let (location, query) = package.split_once('?').unwrap_or((package, ""));
    let mut parameters: Vec<_> = query.split('&').map(unescape).collect();
    parameters.sort();
    (without_default_host(location).unwrap_or(location), parameters)
}

fn unescape(text: &str) -> Vec<u8> {
    let mut parts = text.split('%');
    let mut bytes: Vec<u8> = parts.next().unwrap_or_default().into();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part.bytes().skip(2))),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    bytes
}

/// Joins two relative paths and resolves `.` and `..`. The start itself is the empty path.
pub fn join(base: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Whether a clean relative path leaves the directory that it starts in.
pub fn leads_out(path: &str) -> bool {
    path == ".." || path.starts_with("../")
}

/// Takes `//path` out of an address. A query stays with the package.
fn split_subdirectory(text: &str) -> (String, &str) {
    let (location, query) = split_query(text);
    let after_scheme = location.find("://").map_or(0, |at| at + 3);
    match location[after_scheme..].find("//").map(|at| after_scheme + at) {
        Some(at) => (format!("{}{query}", &location[..at]), &location[at + 2..]),
        None => (text.into(), ""),
    }
}

/// The query keeps its question mark.
fn split_query(text: &str) -> (&str, &str) {
    text.split_at(text.find('?').unwrap_or(text.len()))
}

fn registry_package(text: &str) -> Option<String> {
    let (host, namespace, name, system) = match text.split('/').collect::<Vec<_>>()[..] {
        [namespace, name, system] => (DEFAULT_HOST.into(), namespace, name, system),
        [host, namespace, name, system] => (registry_host(host)?, namespace, name, system),
        _ => return None,
    };
    let is_name = |text: &str| {
        (1..=64).contains(&text.len())
            && text.trim_matches(['-', '_']) == text
            && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
    };
    let is_system =
        is_name(system) && system.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    (is_name(namespace) && is_name(name) && is_system).then(|| format!("{host}/{namespace}/{name}/{system}"))
}

fn registry_host(text: &str) -> Option<String> {
    let host = text.strip_suffix(":443").unwrap_or(text).to_lowercase();
    let (machine, port) = host.split_once(':').unwrap_or((&host, "0"));
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|it| it.is_alphanumeric() || it == '-');
    let is_host = machine.contains('.') && machine.split('.').all(is_label) && port.parse::<u16>().is_ok();
    (is_host && !matches!(machine, "github.com" | "bitbucket.org")).then_some(host)
}

/// Turns an address into a URL, with `method::` in front where the scheme does not say how to fetch it.
fn expand_shorthand(text: &str) -> Result<String, &'static str> {
    let is_method = |method: &str| !method.is_empty() && method.chars().all(|it| it.is_ascii_alphanumeric());
    let (forced, address) = match text.split_once("::") {
        Some((method, address)) if is_method(method) => (Some(method), address),
        _ => (None, text),
    };
    let (location, query) = split_query(address);
    let (implied, url) = if Path::new(location).is_absolute() || location.starts_with('/') {
        (None, format!("file://{location}"))
    } else if has_scheme(location) {
        (None, location.into())
    } else {
        let (method, url) = hosted_url(location)?;
        (Some(method), url)
    };
    Ok(match forced.or(implied) {
        Some(method) => format!("{method}::{url}{query}"),
        None => format!("{url}{query}"),
    })
}

fn has_scheme(location: &str) -> bool {
    location.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|it: char| it.is_ascii_alphabetic())
            && scheme.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '+' | '-' | '.'))
    })
}

/// The method and URL of an address that starts with a well-known host.
fn hosted_url(location: &str) -> Result<(&'static str, String), &'static str> {
    if let Some((host, path)) = location.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        return Ok(("git", format!("ssh://git@{host}/{}", path.trim_start_matches('/'))));
    }
    let (host, path) = location.split_once('/').unwrap_or((location, ""));
    let repository = |path: &str| format!("https://{host}/{}.git", path.strip_suffix(".git").unwrap_or(path));
    match (host, &path.splitn(3, '/').collect::<Vec<_>>()[..]) {
        ("github.com", [owner, name, inside]) => {
            Ok(("git", format!("{}//{inside}", repository(&format!("{owner}/{name}")))))
        }
        ("github.com" | "bitbucket.org", [_, _, ..]) => Ok(("git", repository(path))),
        ("github.com" | "bitbucket.org", _) => Err("After this host, write the owner and the repository."),
        (_, [_, _, object]) if host.ends_with(".googleapis.com") && object.contains('/') => {
            Ok(("gcs", format!("https://www.googleapis.com/{path}")))
        }
        _ if host.ends_with(".amazonaws.com") && !path.is_empty() => {
            match host.split('.').collect::<Vec<_>>()[..] {
                [_, _, _] => Ok(("s3", format!("https://{location}"))),
                [bucket, _, _, _] | [bucket, "s3", _, _, _] => {
                    Ok(("s3", format!("https://{}/{bucket}/{path}", &host[bucket.len() + 1..])))
                }
                _ => Err("An S3 address starts like `BUCKET.s3.REGION.amazonaws.com/`."),
            }
        }
        _ => Err("Start a path to a directory with `./` or `../`. Any other source is a URL, or a registry \
                  address of the form `NAMESPACE/NAME/SYSTEM`."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remote(text: &str) -> Remote {
        match SourceAddress::parse(text) {
            Ok(SourceAddress::Remote(remote)) => remote,
            other => panic!("{text}: {other:?}"),
        }
    }

    #[test]
    fn local_paths_are_cleaned() {
        for (text, path) in [("./", ""), (".//m/", "m"), (".\\a\\..\\m", "m"), ("./a/../../m", "../m")] {
            assert_eq!(SourceAddress::parse(text), Ok(SourceAddress::Local(path.into())));
        }
    }

    #[test]
    fn shorthands_expand_to_a_form_that_stays_as_it_is() {
        let default = format!("{DEFAULT_HOST}/Org/net/aws");
        for (text, package, subdirectory) in [
            ("Org/net/aws//a/./b/", default.as_str(), "a/b"),
            ("Example.INVALID:443/o/n/s", "example.invalid/o/n/s", ""),
            ("github.com/o/r", "git::https://github.com/o/r.git", ""),
            ("github.com/o/r.git/a//b?ref=v1", "git::https://github.com/o/r.git?ref=v1", "a/b"),
            ("bitbucket.org/o/r//a", "git::https://bitbucket.org/o/r.git", "a"),
            ("git@example.invalid:o/r.git//a?ref=x", "git::ssh://git@example.invalid/o/r.git?ref=x", "a"),
            ("git::git@example.invalid:o/r", "git::ssh://git@example.invalid/o/r", ""),
            ("https://example.invalid/m.zip?u=//x", "https://example.invalid/m.zip?u=//x", ""),
            ("b.s3.eu-west-1.amazonaws.com/m.zip", "s3::https://s3.eu-west-1.amazonaws.com/b/m.zip", ""),
            ("b.s3-eu-west-1.amazonaws.com/m.zip", "s3::https://s3-eu-west-1.amazonaws.com/b/m.zip", ""),
            ("s3.amazonaws.com/b/m.zip", "s3::https://s3.amazonaws.com/b/m.zip", ""),
            ("www.googleapis.com/storage/v1/b/m", "gcs::https://www.googleapis.com/storage/v1/b/m", ""),
            ("/srv/modules//net", "file:///srv/modules", "net"),
        ] {
            let parsed = remote(text);
            assert_eq!((parsed.package.as_str(), parsed.subdirectory.as_str()), (package, subdirectory));
            assert_eq!(remote(package).package, package);
        }
    }

    #[test]
    fn other_text_is_no_address() {
        for text in ["", ".", "..", "m", "a/b", "a/b/C", "a/b/c/d", "a/b/c//../x", "github.com/o", "git::x"] {
            assert!(SourceAddress::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_query_matches_in_any_order_and_spelling() {
        let with = |query| remote(&format!("git::ssh://example.invalid/r?{query}"));
        assert!(with("ref=a/b&depth=1").is_same(&with("depth=1&ref=a%2Fb")));
        assert!(!with("ref=a").is_same(&with("ref=b")));
    }
}
