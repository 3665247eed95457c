use std::fmt;
use std::str::FromStr;

use nigari_model::{AddressError, InstanceKey, ModuleAddress, ResourceAddress, ResourceMode};

use crate::Location;

/// A resource or a module call, as an override names it: `module.net["eu"].data.aws_vpc.main`.
///
/// A step with no key, or with `[*]`, stands for all the instances there.
#[derive(Clone, Debug)]
pub struct Target {
    steps: Vec<(String, InstanceKey)>,
    mode: Option<ResourceMode>,
    outputs: Vec<String>,
    location: Option<Location>,
}

impl Target {
    /// Each block on the way, under its name in its own module (`module.net`, `data.aws_vpc.main`), with its key.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = (&str, &InstanceKey)> {
        self.steps.iter().map(|(name, key)| (name.as_str(), key))
    }

    /// The mode of the resource, or `None` for a module call.
    pub fn mode(&self) -> Option<ResourceMode> {
        self.mode
    }

    /// Says where it is written, for the error if it matches nothing.
    #[must_use]
    pub fn written_at(self, location: Location) -> Target {
        Target { location: Some(location), ..self }
    }

    /// Where it is written.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }
}

/// Names outputs that a module is expected to have. The plan has a warning for each that it lacks.
pub fn expecting_outputs<S: Into<String>>(target: Target, names: impl IntoIterator<Item = S>) -> Target {
    Target { outputs: names.into_iter().map(Into::into).collect(), ..target }
}

pub fn expected_outputs(target: &Target) -> impl Iterator<Item = &str> {
    target.outputs.iter().map(String::as_str)
}

impl From<&ModuleAddress> for Target {
    fn from(module: &ModuleAddress) -> Target {
        let steps = module.steps().map(|(call, key)| (format!("module.{call}"), key.clone())).collect();
        Target { steps, mode: None, outputs: Vec::new(), location: None }
    }
}

impl From<&ResourceAddress> for Target {
    fn from(address: &ResourceAddress) -> Target {
        let mut target = Target { mode: Some(address.mode()), ..address.module().into() };
        let block =
            ResourceAddress::new(ModuleAddress::root(), address.mode(), address.type_name(), address.name());
        target.steps.push((block.to_string(), address.key().clone()));
        target
    }
}

impl FromStr for Target {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Target, AddressError> {
        match text.parse::<ModuleAddress>() {
            Ok(module) if !module.is_root() => Ok((&module).into()),
            _ => Ok((&text.parse::<ResourceAddress>()?).into()),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut steps = self.steps().enumerate();
        steps.try_for_each(|(at, (name, key))| write!(out, "{}{name}{key}", if at == 0 { "" } else { "." }))
    }
}
