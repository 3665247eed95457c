//! GET requests. Redirects are followed here, so that each step is judged and a token stays with its origin.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ureq::http::{HeaderValue, Response, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};
use url::{Host, Origin, Url};

use crate::Network;
use crate::retry::{Failure, with_retries};
use crate::source::{decoded, invalid_url, shown};

const MOST_REDIRECTS: usize = 10;
const LARGEST_PAGE: u64 = 32 << 20;

pub(crate) struct Http {
    direct: Agent,
    proxied: Option<Result<Agent, String>>,
    /// The domains that are reached directly.
    unproxied: Vec<String>,
    /// The origins that the user named, which may do without TLS.
    trusted: Vec<Origin>,
    size_limit: u64,
}

pub(crate) struct Page {
    /// After redirects.
    pub url: Url,
    /// The header that names a module's real source.
    pub module_location: Option<String>,
    pub body: Vec<u8>,
}

impl Http {
    pub fn new(network: &Network, trusted: Vec<Origin>) -> Http {
        let variable = |wanted| network.variables().rfind(|(name, _)| name.eq_ignore_ascii_case(wanted));
        let proxied = variable("HTTPS_PROXY").map(|(name, address)| match Proxy::new(address) {
            Ok(proxy) => Ok(agent(network, Some(proxy))),
            Err(_) => Err(format!("{name} is not the address of a proxy.")),
        });
        let domains = variable("NO_PROXY").into_iter().flat_map(|(_, list)| list.split(',').map(str::trim));
        let unproxied = domains.filter(|it| !it.is_empty()).map(str::to_lowercase).collect();
        Http { direct: agent(network, None), proxied, unproxied, trusted, size_limit: network.size_limit }
    }

    /// The token goes to the origin of `url` alone.
    pub fn page(&self, url: &Url, token: Option<&str>) -> Result<Page, String> {
        with_retries(|| {
            let ((url, response), mut body) = (self.get(url, token)?, Vec::new());
            let module_location = header(&response, "x-terraform-get").map(String::from);
            receive(&url, response, LARGEST_PAGE, &mut body)?;
            Ok(Page { url, module_location, body })
        })
    }

    /// Downloads into a file with no name in `folder`, and leaves it at its start.
    pub fn file(&self, url: &Url, folder: &Path) -> Result<File, String> {
        let unwritable = |error| format!("The download cannot be kept in {}: {error}.", folder.display());
        with_retries(|| {
            let mut file = tempfile::tempfile_in(folder).map_err(unwritable)?;
            let (url, response) = self.get(url, None)?;
            receive(&url, response, self.size_limit, &mut file)?;
            file.rewind().map_err(unwritable)?;
            Ok(file)
        })
    }

    fn get(&self, first: &Url, token: Option<&str>) -> Result<(Url, Response<Body>), Failure> {
        let mut url = first.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send(&url, token.filter(|_| url.origin() == first.origin()))?;
            match header(&response, "location").filter(|_| response.status().is_redirection()) {
                Some(next) => url = url.join(next).map_err(invalid_url)?,
                None if response.status().is_success() => return Ok((url, response)),
                None => return Err(refusal(&url, &response)),
            }
        }
        Err(format!("{} redirects more than {MOST_REDIRECTS} times.", shown(first)).into())
    }

    fn send(&self, url: &Url, token: Option<&str>) -> Result<Response<Body>, Failure> {
        let (mut bare, has_user) = (url.clone(), !url.username().is_empty() || url.password().is_some());
        _ = (bare.set_username(""), bare.set_password(None), bare.set_fragment(None));
        let mut request = self.agent_for(url)?.get(bare.as_str());
        let user = format!("{}:{}", decoded(url.username()), decoded(url.password().unwrap_or_default()));
        let basic = has_user.then(|| format!("Basic {}", BASE64_STANDARD.encode(user)));
        if let Some(credential) = token.map(|token| format!("Bearer {token}")).or(basic) {
            let unfit = |_| format!("The token for {} holds a character that cannot be sent.", shown(url));
            let mut value = HeaderValue::from_str(&credential).map_err(unfit)?;
            value.set_sensitive(true);
            request = request.header("authorization", value);
        }
        request.call().map_err(|error| {
            let message = |cause: &str| format!("{} cannot be reached: {cause}.", shown(url));
            match error {
                // This one quotes the whole URL.
                ureq::Error::BadUri(_) => message("it is not a valid URL").into(),
                ureq::Error::Io(error) => Failure::Passing(message(&error.to_string()), None),
                ureq::Error::Timeout(_) => Failure::Passing(message("it took too long to answer"), None),
                _ => Failure::Passing(message(&error.to_string()), None),
            }
        })
    }

    fn agent_for(&self, url: &Url) -> Result<&Agent, String> {
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let is_under = |domain: &String| {
            let ending = format!(".{}", domain.trim_start_matches(['*', '.']));
            domain == "*" || format!(".{}", url.host_str().unwrap_or_default()).ends_with(&ending)
        };
        match (url.scheme(), &self.proxied) {
            ("https", Some(agent)) if !is_loopback && !self.unproxied.iter().any(is_under) => {
                agent.as_ref().map_err(String::clone)
            }
            ("https", _) => Ok(&self.direct),
            ("http", _) if is_loopback || self.trusted.contains(&url.origin()) => Ok(&self.direct),
            _ => Err(format!("{} is not HTTPS, so anyone on the way could change the module.", shown(url))),
        }
    }
}

fn agent(network: &Network, proxy: Option<Proxy>) -> Agent {
    let roots = network.certificates.iter().map(|der| Certificate::from_der(der).to_owned());
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but the other provider is a large C build"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider.into())
        .root_certs(if roots.len() == 0 { RootCerts::WebPki } else { roots.into() });
    let configuration = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy)
        .user_agent(concat!("nigari/", env!("CARGO_PKG_VERSION")))
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_resolve(Some(network.patience))
        .timeout_connect(Some(network.patience))
        .timeout_per_read(Some(network.patience))
        .timeout_per_write(Some(network.patience))
        .timeout_global(Some(network.longest_transfer()));
    configuration.build().into()
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok().filter(|value| !value.is_empty())
}

fn receive(
    url: &Url,
    response: Response<Body>,
    limit: u64,
    into: &mut impl io::Write,
) -> Result<(), Failure> {
    let too_large = || format!("{} is larger than the limit of {limit} bytes.", shown(url)).into();
    if response.body().content_length().is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    match io::copy(&mut response.into_body().into_reader().take(limit.saturating_add(1)), into) {
        Ok(length) if length > limit => Err(too_large()),
        Ok(_) => Ok(()),
        Err(error) => Err(Failure::Passing(format!("The download of {} failed: {error}.", shown(url)), None)),
    }
}

/// The body is left out, since a server may repeat the request in it.
fn refusal(url: &Url, response: &Response<Body>) -> Failure {
    let status = response.status();
    let message = format!("{} answered {status}.", shown(url));
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => format!(
            "{message} A private registry takes a token from `TF_TOKEN_` and its host's name, or from the CLI \
             configuration."
        )
        .into(),
        _ if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
            let seconds = header(response, "retry-after").and_then(|text| text.parse().ok());
            Failure::Passing(message, seconds.map(Duration::from_secs))
        }
        _ => message.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_url_goes_direct_or_through_the_proxy_or_is_refused() {
        let network = Network::new([("https_proxy", "127.0.0.1:1"), ("NO_PROXY", "a.invalid, .B.invalid,")]);
        let http = Http::new(&network, vec![Url::parse("http://named.invalid").unwrap().origin()]);
        let is_proxied = |url| {
            http.agent_for(&Url::parse(url).unwrap()).ok().map(|agent| agent.config().proxy().is_some())
        };
        for url in ["https://a.invalid", "https://x.b.invalid", "http://[::1]:1", "http://named.invalid/m"] {
            assert_eq!(is_proxied(url), Some(false), "{url}");
        }
        assert_eq!(is_proxied("https://xa.invalid"), Some(true));
        for url in ["http://a.invalid", "http://named.invalid:81", "file:///m.zip", "ftp://localhost"] {
            assert_eq!(is_proxied(url), None, "{url}");
        }
    }
}
