//! The addresses of nodes, in the author's own terms.

use std::fmt;

use nigari_model::{InstanceKey, ModuleAddress, Outline, Owner, ResourceAddress};

/// Sorts naturally, so that "the lowest address" is the one that a reader would call the first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub module: ModuleAddress,
    /// `var.x`, `data.a.b`; empty for the module instance itself.
    pub local: String,
    pub key: InstanceKey,
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.module.is_root() || self.local.is_empty() { "" } else { "." };
        write!(out, "{}{dot}{}{}", self.module, self.local, self.key)
    }
}

/// What a declaration is called inside its module.
pub fn local_name(outline: &Outline, owner: Owner) -> String {
    match owner {
        Owner::Variable(at) => format!("var.{}", outline.variables[at as usize].name),
        Owner::Local(at) => format!("local.{}", outline.locals[at as usize].name),
        Owner::Output(at) => format!("output.{}", outline.output_names[at as usize]),
        Owner::Resource(at) => {
            let resource = &outline.resources[at as usize];
            ResourceAddress::new(ModuleAddress::root(), resource.mode, &resource.type_name, &resource.name)
                .to_string()
        }
        Owner::Call(at) => format!("module.{}", outline.calls[at as usize].name),
        Owner::Provider(at) => {
            let name = &outline.providers[at as usize].name;
            let alias = name.alias.as_ref().map(|alias| format!(".{alias}"));
            format!("provider.{}{}", name.local_name, alias.unwrap_or_default())
        }
        Owner::Check(at) => format!("check.{}", outline.checks[at as usize].name),
        Owner::Import(_) => "import".into(),
        Owner::Removed(_) => "removed".into(),
    }
}

/// Every declaration that has a name.
pub fn declarations(outline: &Outline) -> impl Iterator<Item = Owner> {
    let kinds = [
        (Owner::Variable as fn(u32) -> Owner, outline.variables.len()),
        (Owner::Local, outline.locals.len()),
        (Owner::Output, outline.outputs.len()),
        (Owner::Resource, outline.resources.len()),
        (Owner::Call, outline.calls.len()),
        (Owner::Provider, outline.providers.len()),
    ];
    kinds.into_iter().flat_map(|(kind, count)| (0..count as u32).map(kind))
}
