//! What the user's own settings say about registries.

use std::collections::HashMap;
use std::io::ErrorKind;

use nigari_hcl_parser::read_settings;
use url::Url;

use crate::Network;

/// Both maps are by the [`normal`] name of a host.
#[derive(Default)]
pub(crate) struct Hosts {
    /// A `host` block takes the place of discovery, even if it names no registry.
    services: HashMap<String, Option<Url>>,
    tokens: HashMap<String, String>,
}

impl Hosts {
    pub fn of(network: &Network) -> Result<Hosts, String> {
        let mut hosts = Hosts::default();
        for file in &network.cli_configurations {
            let result = match std::fs::read(file) {
                Ok(bytes) => hosts.read(&String::from_utf8_lossy(&bytes)),
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                Err(error) => Err(error.to_string()),
            };
            result
                .map_err(|why| format!("The CLI configuration {} cannot be read: {why}.", file.display()))?;
        }
        for (name, token) in network.variables() {
            let host = name.strip_prefix("TF_TOKEN_").map(|host| host.replace("__", "-").replace('_', "."));
            hosts.tokens.extend(host.and_then(|host| normal(&host)).map(|host| (host, token.trim().into())));
        }
        Ok(hosts)
    }

    pub fn read(&mut self, text: &str) -> Result<(), String> {
        read_settings(text, |path, value| {
            let host = |name| normal(name).ok_or("is about something that is no host's name");
            match path {
                [block, name, key] if block == "credentials" && key == "token" => {
                    self.tokens.insert(host(name)?, value.trim().into());
                }
                [block, name, key, service] if block == "host" && key == "services" => {
                    let registry = self.services.entry(host(name)?).or_default();
                    if service == "modules.v1" {
                        let url = discovery_url(name).and_then(|base| base.join(&value).ok());
                        *registry = Some(url.ok_or("gives a registry something that is no URL")?);
                    }
                }
                _ => {}
            }
            Ok(())
        })
    }

    pub fn token(&self, host: &str) -> Option<&str> {
        self.tokens.get(&normal(host)?).map(String::as_str)
    }

    /// `None` if it is to be discovered.
    pub fn registry(&self, host: &str) -> Option<Option<&Url>> {
        self.services.get(&normal(host)?).map(Option::as_ref)
    }

    pub fn registries(&self) -> impl Iterator<Item = &Url> {
        self.services.values().flatten()
    }
}

pub(crate) fn discovery_url(host: &str) -> Option<Url> {
    let url = Url::parse(&format!("https://{host}/.well-known/terraform.json")).ok();
    url.filter(|_| !host.contains(['/', '\\', '@', '?', '#']))
}

/// In lower case and ASCII, with a port only if it is not the usual one.
fn normal(host: &str) -> Option<String> {
    discovery_url(host).map(|url| url.authority().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_belongs_to_one_host_and_port_and_the_environment_wins() {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            (
                "a.tfrc",
                "credentials \"A.invalid:443\" { token = \"a\" }\ncredentials \"b.invalid\" { token = \"x\" }",
            ),
            ("b.tfrc.json", r#"{"credentials": {"c.invalid:8443": {"token": "c"}}}"#),
        ];
        let variables = [("TF_TOKEN_b_invalid", "b"), ("TF_TOKEN_xn____caf__dma_invalid", "d\n")];
        let mut network = Network::new(variables).cli_configuration(folder.path().join("absent"));
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
            network = network.cli_configuration(folder.path().join(name));
        }
        let hosts = Hosts::of(&network).unwrap();
        let tokens = ["a.invalid", "b.invalid", "c.invalid:8443", "café.invalid"].map(|it| hosts.token(it));
        assert_eq!(tokens, ["a", "b", "c", "d"].map(Some));
        assert_eq!(["c.invalid", "a.invalid:8443", "x.a.invalid"].map(|it| hosts.token(it)), [None; 3]);
    }

    #[test]
    fn a_host_block_takes_the_place_of_discovery() {
        let mut hosts = Hosts::default();
        let text = r#"host "a.invalid" { services = { "modules.v1" = "/m/" } }
                      host "b.invalid" { services = { "providers.v1" = "/p/" } }"#;
        hosts.read(text).unwrap();
        let found = ["a.invalid", "b.invalid", "c.invalid"].map(|it| hosts.registry(it));
        assert_eq!(found, [Some(Url::parse("https://a.invalid/m/").ok().as_ref()), Some(None), None]);
        let mistake = hosts.read("\ncredentials \"a/b\" { token = \"secret\" }");
        assert_eq!(mistake.unwrap_err(), "line 2 is about something that is no host's name");
    }
}
