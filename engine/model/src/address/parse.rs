use std::fmt;
use std::str::FromStr;

use nigari_hcl_parser::{ExprKind, Step, StepKind, parse_expression};
use nigari_values::{normalize, quote};

use super::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode};

/// Text that is not an address of the kind that was wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AddressError {
    text: String,
    example: &'static str,
}

impl fmt::Display for AddressError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} is not an address like {}", quote(&self.text), self.example)
    }
}

impl std::error::Error for AddressError {}

/// An address nests only where a key is unknown, so this is room for any module depth in real use.
const MAX_NESTING: usize = 128;

/// Splits `module.a["k"].b.c[0]` into the module instance and the names after it, each with its key.
/// A key that follows another comes with an empty name.
pub fn parse_steps(text: &str) -> Option<(ModuleAddress, Vec<(String, InstanceKey)>)> {
    let mut names = Vec::new();
    if !text.is_empty() {
        let (root, steps) = match parse_expression(text, MAX_NESTING).ok()?.kind {
            ExprKind::Traversal(root, steps) => (root.kind, steps),
            root => (root, Vec::new()),
        };
        let ExprKind::Variable(root) = root else { return None };
        names.push((root.to_string(), InstanceKey::None));
        flatten(&steps, &mut names)?;
    }
    let (mut module, mut rest) = (ModuleAddress::root(), &names[..]);
    while let [(keyword, InstanceKey::None), (call, key), after @ ..] = rest
        && keyword == "module"
        && names.len() - rest.len() < 2 * MAX_NESTING
    {
        (module, rest) = (module.child(call, key.clone()), after);
    }
    Some((module, rest.to_vec()))
}

fn flatten(steps: &[Step], names: &mut Vec<(String, InstanceKey)>) -> Option<()> {
    for step in steps {
        let (key, inner) = match &step.kind {
            StepKind::Attribute(name) => {
                names.push((name.to_string(), InstanceKey::None));
                continue;
            }
            StepKind::Index(key) => match &key.kind {
                ExprKind::Number(digits) => (InstanceKey::Index(digits.parse().ok()?), &[][..]),
                ExprKind::String(name) => (normalize(name).as_str().into(), &[][..]),
                _ => return None,
            },
            StepKind::Splat(inner) => (InstanceKey::Unknown, &inner[..]),
        };
        match names.last_mut() {
            Some((_, slot @ InstanceKey::None)) => *slot = key,
            _ => names.push((String::new(), key)),
        }
        flatten(inner, names)?;
    }
    Some(())
}

impl FromStr for ModuleAddress {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<ModuleAddress, AddressError> {
        match parse_steps(text) {
            Some((module, rest)) if rest.is_empty() => Ok(module),
            _ => Err(AddressError { text: text.into(), example: "module.network[\"eu\"]" }),
        }
    }
}

impl FromStr for ResourceAddress {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<ResourceAddress, AddressError> {
        let error = || AddressError { text: text.into(), example: "module.network.aws_subnet.public[0]" };
        let (module, names) = parse_steps(text).ok_or_else(error)?;
        let mode = match names.first() {
            Some((keyword, InstanceKey::None)) if keyword == "data" => Some(ResourceMode::Data),
            Some((keyword, InstanceKey::None)) if keyword == "ephemeral" => Some(ResourceMode::Ephemeral),
            Some((keyword, InstanceKey::None)) if keyword == "resource" => Some(ResourceMode::Managed),
            _ => None,
        };
        match &names[usize::from(mode.is_some())..] {
            [(type_name, InstanceKey::None), (name, key)] => {
                let mode = mode.unwrap_or(ResourceMode::Managed);
                Ok(ResourceAddress::new(module, mode, type_name, name).with_key(key.clone()))
            }
            _ => Err(error()),
        }
    }
}
