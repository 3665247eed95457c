//! The provider configuration that an object was made through.

use std::fmt;

use nigari_model::{InstanceKey, ModuleAddress, ProviderSource, parse_steps};

/// As a state writes it: `module.m.provider["HOST/NAMESPACE/TYPE"].alias["key"]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProviderAddress {
    pub module: ModuleAddress,
    pub source: ProviderSource,
    pub alias: Option<String>,
    pub key: InstanceKey,
}

impl ProviderAddress {
    /// The root module's default configuration.
    pub fn of(source: ProviderSource) -> ProviderAddress {
        ProviderAddress { module: ModuleAddress::root(), source, alias: None, key: InstanceKey::None }
    }

    pub(crate) fn implied(type_name: &str) -> ProviderAddress {
        ProviderAddress::of(ProviderSource::implied(type_name.split('_').next().unwrap_or_default()))
    }

    /// Also reads `provider.NAME.alias`, which Terraform 0.12 wrote, and an evaluation's own addresses.
    pub fn parse(text: &str) -> Option<ProviderAddress> {
        let (module, names) = parse_steps(text)?;
        let (source, rest) = match &names[..] {
            [(word, InstanceKey::Name(source)), rest @ ..] if word == "provider" => {
                (ProviderSource::parse(source).or_else(|| legacy(source))?, rest)
            }
            [(word, InstanceKey::None), (name, InstanceKey::None), rest @ ..] if word == "provider" => {
                (ProviderSource::implied(name), rest)
            }
            _ => return None,
        };
        let (alias, key) = match rest {
            [] => (None, InstanceKey::None),
            [(alias, key)] if !alias.is_empty() => (Some(alias.clone()), key.clone()),
            _ => return None,
        };
        Some(ProviderAddress { module, source, alias, key })
    }
}

/// An upgrade from 0.12 leaves `-` in place of the namespace.
fn legacy(source: &str) -> Option<ProviderSource> {
    source.rsplit_once("/-/").map(|(_, name)| ProviderSource::implied(name))
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.module.is_root() {
            write!(out, "{}.", self.module)?;
        }
        write!(out, "provider[\"{}\"]", self.source)?;
        self.alias.iter().try_for_each(|alias| write!(out, ".{alias}{}", self.key))
    }
}
