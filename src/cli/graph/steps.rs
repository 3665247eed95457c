//! Addresses of any kind of node, as names with their keys.

use nigari::InstanceKey;
use nigari_model::parse_steps;

pub struct Steps(Vec<(String, InstanceKey)>);

impl Steps {
    pub fn parse(address: &str) -> Option<Steps> {
        let (module, rest) = parse_steps(address)?;
        let call = |(name, key): (&str, &InstanceKey)| {
            [("module".into(), InstanceKey::None), (name.into(), key.clone())]
        };
        Some(Steps(module.steps().flat_map(call).chain(rest).collect())).filter(|steps| !steps.0.is_empty())
    }

    /// Whether the other is this, or lies in it. A name with no key stands for all its instances.
    pub fn holds(&self, other: &Steps) -> bool {
        let covers =
            |((name, key), (other_name, other_key)): (&(String, InstanceKey), &(String, InstanceKey))| {
                name == other_name && (*key == InstanceKey::None || key == other_key)
            };
        self.0.len() <= other.0.len() && self.0.iter().zip(&other.0).all(covers)
    }

    /// What all instances of one block have in common.
    pub fn into_names(self) -> Vec<String> {
        self.0.into_iter().map(|(name, _)| name).collect()
    }
}
