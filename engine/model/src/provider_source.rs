//! The global name of a provider.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use nigari_values::{ArcStr, literal};

/// The host of a provider or module address that names none. It is never contacted.
pub const DEFAULT_HOST: &str = "registry.opentofu.org";

/// Terraform's default, which serves the same packages under the same names.
pub const OTHER_DEFAULT_HOST: &str = "registry.terraform.io";

const BUILT_IN: ArcStr = literal!("terraform.io/builtin/terraform");

/// What follows the host of a provider or module address, if that is either of the default registries.
pub fn without_default_host(address: &str) -> Option<&str> {
    let (host, rest) = address.split_once('/')?;
    [DEFAULT_HOST, OTHER_DEFAULT_HOST].contains(&host).then_some(rest)
}

/// `host/namespace/type`, in lower case. It keeps its spelling, but the two default registries compare equal.
#[derive(Clone, Debug)]
pub struct ProviderSource(ArcStr);

impl ProviderSource {
    /// Reads `type`, `namespace/type` or `host/namespace/type`.
    pub fn parse(text: &str) -> Option<ProviderSource> {
        let text = text.to_lowercase();
        let (host, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [name] => (DEFAULT_HOST, "hashicorp", name),
            [namespace, name] => (DEFAULT_HOST, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return None,
        };
        let (machine, port) = host.split_once(':').unwrap_or((host, "0"));
        let is_host = machine.split('.').all(is_label) && port.parse::<u16>().is_ok();
        let is_valid = is_host && [namespace, name].iter().all(|part| is_label(part) && !part.contains("--"));
        is_valid.then(|| ProviderSource(format!("{host}/{namespace}/{name}").into()))
    }

    /// The provider that a local name stands for when `required_providers` does not say.
    pub fn implied(local_name: &str) -> ProviderSource {
        match local_name {
            "terraform" => ProviderSource(BUILT_IN),
            _ => ProviderSource(format!("{DEFAULT_HOST}/hashicorp/{}", local_name.to_lowercase()).into()),
        }
    }

    pub fn is_built_in(&self) -> bool {
        self.0 == BUILT_IN
    }

    pub fn type_name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn identity(&self) -> &str {
        without_default_host(&self.0).unwrap_or(&self.0)
    }
}

impl PartialEq for ProviderSource {
    fn eq(&self, other: &ProviderSource) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for ProviderSource {}

impl Hash for ProviderSource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl Ord for ProviderSource {
    fn cmp(&self, other: &ProviderSource) -> Ordering {
        self.identity().cmp(other.identity())
    }
}

impl PartialOrd for ProviderSource {
    fn partial_cmp(&self, other: &ProviderSource) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn is_label(text: &str) -> bool {
    !text.is_empty()
        && text.trim_matches('-') == text
        && text.chars().all(|it| it.is_alphanumeric() || it == '-')
}

impl fmt::Display for ProviderSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_registries_are_one_and_keep_their_spelling() {
        let on = |host: &str| ProviderSource::parse(&format!("{host}/hashicorp/aws")).unwrap();
        assert_eq!(on(OTHER_DEFAULT_HOST), ProviderSource::implied("aws"));
        assert_ne!(on("example.invalid"), ProviderSource::implied("aws"));
        assert!(on(OTHER_DEFAULT_HOST).as_str().starts_with(OTHER_DEFAULT_HOST));
    }

    #[test]
    fn short_forms_are_completed_and_bad_ones_refused() {
        assert_eq!(ProviderSource::parse("HashiCorp/AWS"), Some(ProviderSource::implied("aws")));
        assert!(ProviderSource::parse("terraform.io/builtin/terraform").unwrap().is_built_in());
        for bad in ["", "a/b/c/d", "../x/y", "a_b", "-a/b"] {
            assert_eq!(ProviderSource::parse(bad), None, "{bad}");
        }
    }
}
