//! What a source address asks for. Nothing that passes here can be taken for an option or a command.

use nigari_model::module_source::SourceAddress;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::archive::Format;
use crate::checksum::Checksum;

const FORMATS: [(&str, Option<Format>); 8] = [
    ("zip", Some(Format::Zip)),
    ("tar.gz", Some(Format::TarGzip)),
    ("tgz", Some(Format::TarGzip)),
    ("tar", Some(Format::Tar)),
    ("tar.bz2", None),
    ("tbz2", None),
    ("tar.xz", None),
    ("txz", None),
];

#[derive(Debug, PartialEq)]
pub(crate) enum Source {
    /// A host, and `NAMESPACE/NAME/SYSTEM`.
    Registry(String, String),
    Git(Repository),
    Archive(Url, Format, Option<Checksum>),
    /// A page that names the real source.
    Pointer(Url),
    /// One on this machine, which needs no fetching.
    Directory,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Repository {
    pub url: Url,
    pub revision: Option<String>,
}

impl Source {
    /// Also gives the path after `//`. What a server answered may be relative to the URL that it answered.
    pub fn parse(text: &str, answered: Option<&Url>) -> Result<(Source, String), String> {
        if text.contains(char::is_control) {
            return Err("The address holds a control character.".into());
        }
        let base = answered.filter(|_| ["/", "./", "../"].iter().any(|start| text.starts_with(start)));
        let joined = base.map(|base| base.join(text).map_err(invalid_url)).transpose()?;
        let SourceAddress::Remote(remote) = SourceAddress::parse(joined.as_ref().map_or(text, Url::as_str))?
        else {
            return Ok((Source::Directory, String::new()));
        };
        let source = match remote.package.split_once('/') {
            Some((host, module)) if remote.is_registry => Source::Registry(host.into(), module.into()),
            _ => Source::of_url(&remote.package)?,
        };
        Ok((source, remote.subdirectory))
    }

    fn of_url(text: &str) -> Result<Source, String> {
        let forced = text.split_once("::").filter(|(method, _)| method.chars().all(char::is_alphanumeric));
        let mut url = Url::parse(forced.map_or(text, |(_, url)| url)).map_err(invalid_url)?;
        url.set_fragment(None);
        match (forced.map_or(url.scheme(), |(method, _)| method), url.scheme()) {
            ("git", "https" | "http" | "ssh" | "git" | "file") => Repository::at(url).map(Source::Git),
            ("git", _) => Err("A git address must start with https, http, ssh, git or file.".into()),
            ("http" | "https", "http" | "https") => Source::on_the_web(url),
            ("file", "file") => Ok(Source::Directory),
            (method, _) => Err(format!(
                "Only registries, git and HTTPS are fetched, and this source needs {method}. Run `tofu init` to \
                 install it."
            )),
        }
    }

    fn on_the_web(mut url: Url) -> Result<Source, String> {
        let (forced, checksum) = (take_parameter(&mut url, "archive"), take_parameter(&mut url, "checksum"));
        let is_named = |name: &str| match &forced {
            Some(forced) => forced == name,
            None => url.path().strip_suffix(name).is_some_and(|rest| rest.ends_with('.')),
        };
        let invalid =
            "`checksum` must be md5, sha1, sha256 or sha512, a colon, and the digest in hexadecimal.";
        let checksum = checksum.map(|text| Checksum::parse(&text).ok_or(invalid)).transpose()?;
        match FORMATS.iter().find(|(name, _)| is_named(name)) {
            Some((_, Some(format))) => Ok(Source::Archive(url, *format, checksum)),
            None if checksum.is_some() => Err("Only an archive can have a `checksum`.".into()),
            None if forced.is_none_or(|it| it == "false") => Ok(Source::Pointer(url)),
            _ => {
                Err("Only zip, tar and tar.gz archives are unpacked. Run `tofu init` to install this one."
                    .into())
            }
        }
    }
}

impl Repository {
    fn at(mut url: Url) -> Result<Repository, String> {
        let revision = take_parameter(&mut url, "ref").filter(|name| !name.is_empty());
        // No history is kept, so every depth gives the same files.
        if take_parameter(&mut url, "depth").is_some_and(|depth| depth.parse::<u32>().is_err()) {
            return Err("`depth` must be a whole number.".into());
        }
        if take_parameter(&mut url, "sshkey").is_some() {
            return Err(
                "A key in the source is not used. Remove `sshkey`, and give the key to ssh's agent.".into()
            );
        }
        let is_special = |it: char| it.is_control() || it.is_whitespace() || ":*?[\\".contains(it);
        if revision.as_ref().is_some_and(|name| name.starts_with('-') || name.contains(is_special)) {
            return Err("`ref` must name a branch, a tag or a commit.".into());
        }
        // The host and the user reach the command line of ssh, and through its settings perhaps a shell.
        let is_plain = |text: &str| {
            !text.starts_with('-')
                && text.chars().all(|it| it.is_ascii_alphanumeric() || "-._+@".contains(it))
        };
        let is_host_plain = !matches!(url.host(), Some(Host::Domain(name)) if !is_plain(name));
        let is_user_plain = url.scheme().starts_with("http") || is_plain(&decoded(url.username()));
        let has_path = url.path().starts_with('/') && (url.has_host() || url.scheme() == "file");
        if !is_host_plain || !is_user_plain || !has_path || decoded(url.as_str()).contains(char::is_control) {
            return Err(
                "A git address needs a plain host and a path, as in `ssh://git@example.com/a.git`.".into()
            );
        }
        Ok(Repository { url, revision })
    }
}

/// The other parameters stay as they are spelt, since a signature may cover them.
fn take_parameter(url: &mut Url, name: &str) -> Option<String> {
    let value_of = |pair: &str| Some(decoded(pair.strip_prefix(name)?.strip_prefix('=')?));
    let value = url.query()?.split('&').find_map(value_of)?;
    let others = Vec::from_iter(url.query()?.split('&').filter(|pair| value_of(pair).is_none())).join("&");
    url.set_query(Some(others.as_str()).filter(|query| !query.is_empty()));
    Some(value)
}

pub(crate) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

pub(crate) fn invalid_url(error: url::ParseError) -> String {
    format!("The address is not a valid URL: {error}.")
}

/// An address without its user, password and query, any of which may be a credential.
pub(crate) fn shown(address: impl AsRef<str>) -> String {
    let (scheme, rest) = address.as_ref().split_once("://").unwrap_or(("", address.as_ref()));
    // A password that was not escaped may hold any character.
    let rest = match rest.split_once('?') {
        Some((before, query)) if query.contains('@') && !before.contains('/') => "",
        Some((before, _)) => before,
        None => rest,
    };
    let place = rest.rsplit('@').next().unwrap_or_default();
    if scheme.is_empty() { place.into() } else { format!("{scheme}://{place}") }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(text: &str) -> Result<String, String> {
        let base = Url::parse("https://r.invalid/v1/o/n/s/1.0.0/download").unwrap();
        let (source, inside) = Source::parse(text, Some(&base))?;
        let described = match source {
            Source::Registry(host, module) => format!("{module} at {host}"),
            Source::Git(Repository { url, revision }) => {
                format!("git {url} {}", revision.unwrap_or_default())
            }
            Source::Archive(url, format, _) => format!("{format:?} {url}"),
            Source::Pointer(url) => format!("page {url}"),
            Source::Directory => "directory".into(),
        };
        Ok(format!("{} {inside}", described.trim_end()).trim_end().into())
    }

    #[test]
    fn the_usual_spellings_are_read() {
        for (text, expected) in [
            ("r.invalid:8443/o/n/s//m", "o/n/s at r.invalid:8443 m"),
            ("github.com/O/r//m?ref=v1&depth=1", "git https://github.com/O/r.git v1 m"),
            ("git@g.invalid:o/r.git?ref=a%2Fb+c", "git ssh://git@g.invalid/o/r.git a/b+c"),
            ("git::ssh://me@[::1]:22/r?ref=", "git ssh://me@[::1]:22/r"),
            ("git://g.invalid/r", "git git://g.invalid/r"),
            ("git::/srv/r.git", "git file:///srv/r.git"),
            ("https://a.invalid/m.tgz//m", "TarGzip https://a.invalid/m.tgz m"),
            ("https::https://a.invalid/m?s=a%20b+&archive=zip&t", "Zip https://a.invalid/m?s=a%20b+&t"),
            ("https://a.invalid/m.zip?archive=false", "page https://a.invalid/m.zip"),
            ("https://a.invalid/unzip", "page https://a.invalid/unzip"),
            ("./m.zip//*", "Zip https://r.invalid/v1/o/n/s/1.0.0/m.zip *"),
            ("/files/m.tar", "Tar https://r.invalid/files/m.tar"),
            ("file:///srv/m", "directory"),
        ] {
            assert_eq!(read(text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn what_could_become_an_option_or_a_command_is_refused() {
        for text in [
            "git::ext::true",
            "git::helper://g.invalid/r",
            "git::--version",
            "git::ssh:-V",
            "git::ssh://-V/r",
            "git::ssh://%2DV/r",
            "git::ssh://%2DV@g.invalid/r",
            "git::ssh://$(true)@g.invalid/r",
            "git::ssh://a;true/r",
            "git@-V:r",
            "git::https://g.invalid/r%0Ahost=other",
            "git::https://g.invalid/r\n",
            "git::https://g.invalid/r?ref=--help",
            "git::https://g.invalid/r?ref=%2Dh",
            "git::https://g.invalid/r?ref=a:b",
            "git::https://g.invalid/r?depth=--help",
            "git::https://g.invalid/r?sshkey=a2V5",
            "https://a.invalid/m.zip//../x",
            "https://a.invalid/m?archive=rar",
            "https://a.invalid/m.zip?checksum=none",
            "https::file:///srv/m.zip",
            "hg::https://h.invalid/r",
        ] {
            assert!(read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn no_credential_is_shown() {
        for (text, expected) in [
            ("git::https://me:se@cret@g.invalid/r?token=secret", "git::https://g.invalid/r"),
            ("https://me:se/cret@a.invalid/m.zip", "https://a.invalid/m.zip"),
            ("https://me:se?cret@a.invalid/m.zip", "https://"),
            ("https://a.invalid/m.zip?user=a@b&key=secret", "https://a.invalid/m.zip"),
            ("r.invalid/o/n/s", "r.invalid/o/n/s"),
        ] {
            assert_eq!(shown(text), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_read_or_refused(
            text in "(git::)?(ssh://|https://|git@|file:)(-|a|é|\\.|/|//|@|:|%2D|%0A|\\?ref=|&|<meta |\"|\\{){0,9}",
        ) {
            crate::check_readers(&text);
        }
    }
}
