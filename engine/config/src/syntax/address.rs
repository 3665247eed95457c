//! The addresses that `moved`, `removed` and `import` blocks hold.

use nigari_hcl_parser::{self as ast, ExprKind, Step, StepKind};
use nigari_model::{Endpoint, InstanceKey, ModuleAddress, ResourceAddress, ResourceMode};
use nigari_values::{ArcStr, Number, Value, View};

use super::Traversal;

/// No module lies deeper, and a longer address would be dropped by too deep a recursion.
const MAX_CALLS: usize = 1024;

/// Module calls, and perhaps a resource in the last of them, each with an optional key of type `Key`.
#[derive(Clone)]
pub(crate) struct Address<Key> {
    pub calls: Vec<(ArcStr, Option<Key>)>,
    pub resource: Option<AddressedResource<Key>>,
}

#[derive(Clone)]
pub(crate) struct AddressedResource<Key> {
    pub mode: ResourceMode,
    pub type_name: ArcStr,
    pub name: ArcStr,
    pub key: Option<Key>,
}

pub(crate) fn attribute_name(step: &Step) -> Option<&ArcStr> {
    if let StepKind::Attribute(name) = &step.kind { Some(name) } else { None }
}

/// The key of an index that is a plain string or number.
pub(crate) fn literal_key(step: &Step) -> Option<Value> {
    let StepKind::Index(key) = &step.kind else { return None };
    match &key.kind {
        ExprKind::String(text) => Some(Value::string(text.clone())),
        ExprKind::Number(digits) => Number::parse(digits).map(Value::number),
        _ => None,
    }
}

impl<'a> Address<&'a Step> {
    pub fn parse(traversal: &'a Traversal) -> Option<Address<&'a Step>> {
        let mut names: Vec<(&ArcStr, Option<&Step>)> = vec![(&traversal.root.text, None)];
        for step in &traversal.steps {
            match (attribute_name(step), names.last_mut()) {
                (Some(name), _) => names.push((name, None)),
                (None, Some((_, key @ None))) => *key = Some(step),
                _ => return None,
            }
        }
        let (mut calls, mut rest) = (Vec::new(), &names[..]);
        while let [(keyword, None), (call, key), after @ ..] = rest
            && *keyword == "module"
        {
            calls.push((ArcStr::clone(call), *key));
            rest = after;
        }
        if calls.len() > MAX_CALLS {
            return None;
        }
        let (mode, rest) = match rest {
            [] => return Some(Address { calls, resource: None }),
            [(keyword, None), rest @ ..] if *keyword == "data" => (ResourceMode::Data, rest),
            [(keyword, None), rest @ ..] if *keyword == "ephemeral" => (ResourceMode::Ephemeral, rest),
            _ => (ResourceMode::Managed, rest),
        };
        let [(type_name, None), (name, key)] = *rest else { return None };
        let resource = AddressedResource { mode, type_name: type_name.clone(), name: name.clone(), key };
        Some(Address { calls, resource: Some(resource) })
    }

    /// Each key's expression.
    pub fn expressions(&self) -> Option<Address<&'a ast::Expr>> {
        self.map_keys(|step| if let StepKind::Index(key) = &step.kind { Some(key) } else { None })
    }
}

impl<Key> Address<Key> {
    /// `None` if `change` fails for any key.
    pub fn map_keys<New>(&self, mut change: impl FnMut(&Key) -> Option<New>) -> Option<Address<New>> {
        let mut changed = |key: &Option<Key>| key.as_ref().map_or(Some(None), |key| change(key).map(Some));
        let calls = self.calls.iter().map(|(name, key)| Some((name.clone(), changed(key)?)));
        let calls = calls.collect::<Option<_>>()?;
        let resource = match &self.resource {
            Some(AddressedResource { mode, type_name, name, key }) => {
                let (type_name, name) = (type_name.clone(), name.clone());
                Some(AddressedResource { mode: *mode, type_name, name, key: changed(key)? })
            }
            None => None,
        };
        Some(Address { calls, resource })
    }

    pub fn without_keys(&self) -> Option<Endpoint> {
        Some(self.map_keys(|_| Some(InstanceKey::None))?.endpoint())
    }

    pub fn has_keys(&self) -> bool {
        self.ends_in_key() || self.calls.iter().any(|(_, key)| key.is_some())
    }

    fn ends_in_key(&self) -> bool {
        match &self.resource {
            Some(resource) => resource.key.is_some(),
            None => self.calls.last().is_some_and(|(_, key)| key.is_some()),
        }
    }
}

impl Address<InstanceKey> {
    fn module(&self) -> ModuleAddress {
        let calls = self.calls.iter();
        calls.fold(ModuleAddress::root(), |parent, (call, key)| {
            parent.child(call, key.clone().unwrap_or_default())
        })
    }

    pub fn resource_address(&self) -> Option<ResourceAddress> {
        let resource = self.resource.as_ref()?;
        let address = ResourceAddress::new(self.module(), resource.mode, &resource.type_name, &resource.name);
        Some(address.with_key(resource.key.clone().unwrap_or_default()))
    }

    pub fn endpoint(&self) -> Endpoint {
        self.resource_address().map_or_else(|| Endpoint::Module(self.module()), Endpoint::Resource)
    }
}

/// The key that a string, a whole number or an unknown stands for.
pub(crate) fn instance_key(key: &Value) -> Option<InstanceKey> {
    match key.view() {
        View::String(name) => Some(name.as_str().into()),
        View::Number(index) => index.to_usize().map(InstanceKey::Index),
        View::Unknown => Some(InstanceKey::Unknown),
        _ => None,
    }
}
