//! Version 1 of the module registry protocol, and the discovery of its address.

use nigari_model::version::{Constraint, Version};
use serde_json::Value as Json;
use url::Url;

use crate::hosts::{Hosts, discovery_url};
use crate::http::{Http, Page};
use crate::source::{invalid_url, shown};

/// The address of one host's registry, and the token that may go there.
#[derive(Clone)]
pub(crate) struct Registry {
    base: Url,
    token: Option<String>,
}

impl Registry {
    pub fn of(host: &str, hosts: &Hosts, http: &Http) -> Result<Registry, String> {
        let token = hosts.token(host);
        let (base, token) = match hosts.registry(host) {
            Some(named) => (named.cloned(), token),
            None => {
                let url = discovery_url(host).ok_or("The registry's host has no valid name.")?;
                let page = http.page(&url, token)?;
                Registry::discovered(&url, &page).map(|(base, is_own)| (base, token.filter(|_| is_own)))?
            }
        };
        let base = base.ok_or_else(|| format!("The host {host} has no registry of modules."))?;
        Ok(Registry { base, token: token.map(String::from) })
    }

    /// Also says whether the host itself chose that address, and not one that it redirected to.
    fn discovered(asked: &Url, page: &Page) -> Result<(Option<Url>, bool), String> {
        let base = json(page)?["modules.v1"].as_str().map(|text| page.url.join(text)).transpose();
        let base = base.map_err(invalid_url)?;
        let is_own = base.iter().chain([&page.url]).any(|url| url.origin() == asked.origin());
        Ok((base, is_own))
    }

    /// As the registry spells them.
    pub fn versions(&self, module: &str, http: &Http) -> Result<Vec<String>, String> {
        let page = self.ask(module.split('/').chain(["versions"]), http)?;
        let document = json(&page)?;
        let entries = document["modules"][0]["versions"].as_array().into_iter().flatten();
        Ok(entries.filter_map(|entry| entry["version"].as_str().map(String::from)).collect())
    }

    /// The source of one version, and the URL that answered.
    pub fn location(&self, module: &str, version: &str, http: &Http) -> Result<(String, Url), String> {
        let page = self.ask(module.split('/').chain([version, "download"]), http)?;
        let in_body = json(&page).ok().and_then(|it| it["location"].as_str().map(String::from));
        let location = in_body.filter(|it| !it.is_empty()).or(page.module_location);
        Ok((location.ok_or_else(|| format!("{} names no location.", shown(&page.url)))?, page.url))
    }

    fn ask<'a>(&self, path: impl Iterator<Item = &'a str>, http: &Http) -> Result<Page, String> {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .map_err(|()| "The registry's address has no path.")?
            .pop_if_empty()
            .extend(path);
        http.page(&url, self.token.as_deref())
    }
}

fn json(page: &Page) -> Result<Json, String> {
    serde_json::from_slice(&page.body).map_err(|_| format!("{} did not answer in JSON.", shown(&page.url)))
}

/// The one version that a constraint names, if it is not a range.
pub(crate) fn exact(constraint: &str) -> Option<Version> {
    Version::parse(constraint.trim().trim_start_matches('=').trim_start())
}

/// The newest that is allowed. A prerelease is taken only where it is asked for exactly.
pub(crate) fn choose<'a>(offered: &'a [String], constraint: Option<&str>) -> Result<&'a str, String> {
    let parsed = constraint.map(|it| Constraint::parse(it).ok_or("The version constraint is not valid."));
    let (allowed, named) = (parsed.transpose()?, constraint.and_then(exact));
    let all = offered.iter().filter_map(|text| Some((Version::parse(text)?, text.as_str())));
    let released = all.filter(|(version, _)| !version.is_prerelease() || named.as_ref() == Some(version));
    let fitting =
        released.clone().filter(|(version, _)| allowed.as_ref().is_none_or(|it| it.allows(version)));
    fitting.max().map(|(_, text)| text).ok_or_else(|| match released.max() {
        Some((newest, _)) => format!("No version in the registry fits `version`. The newest is {newest}."),
        None => "The registry has no release of this module.".into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_release_that_fits_is_chosen() {
        let offered = ["1.9.0", "v1.10.0", "../x", "2.0.0", "3.0.0-rc1", "3.0.0-rc2"].map(String::from);
        for (constraint, expected) in [
            (None, Ok("2.0.0")),
            (Some("~> 1.2"), Ok("v1.10.0")),
            (Some("!= 2.0.0"), Ok("v1.10.0")),
            (Some("= 1.9"), Ok("1.9.0")),
            (Some("3.0.0-rc1"), Ok("3.0.0-rc1")),
            (Some(">= 3.0.0-rc1"), Err("No version in the registry fits `version`. The newest is 2.0.0.")),
        ] {
            assert_eq!(choose(&offered, constraint), expected.map_err(String::from));
        }
        assert_eq!(choose(&offered[4..], None).unwrap_err(), "The registry has no release of this module.");
    }

    #[test]
    fn only_the_host_itself_says_where_its_token_goes() {
        let asked = discovery_url("a.invalid").unwrap();
        for (answered, service, base, is_own) in [
            ("https://a.invalid/d/x.json", "m/", "https://a.invalid/d/m/", true),
            ("https://a.invalid/x.json", "https://api.invalid/", "https://api.invalid/", true),
            ("https://b.invalid/x.json", "/m/", "https://b.invalid/m/", false),
            ("https://b.invalid/x.json", "https://a.invalid/", "https://a.invalid/", true),
        ] {
            let body = format!(r#"{{"modules.v1": "{service}"}}"#).into();
            let page = Page { url: answered.parse().unwrap(), module_location: None, body };
            assert_eq!(Registry::discovered(&asked, &page), Ok((base.parse().ok(), is_own)));
        }
    }
}
