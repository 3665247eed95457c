//! The parts of a plan that list resource instances.

use std::io::{self, Write};

use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode, Span};
use nigari_values::{Flags, Value};

use super::writer::Json;
use crate::{Location, Outcome, ResourceInstance};

/// The text that all the instances of one block share, made once for each run of them.
#[derive(Default)]
struct Block<'a> {
    of: Option<&'a ResourceAddress>,
    /// As far as the instance's key.
    address: Json,
    module: Json,
    names: Json,
    provider: Json,
    span: Option<Span>,
    range: Json,
}

impl<'a> Block<'a> {
    fn enter(&mut self, instance: &'a ResourceInstance) {
        let address = instance.address();
        if self.of.is_some_and(|last| identity(last) == identity(address)) {
            return;
        }
        if self.of.is_none_or(|last| last.module() != address.module()) {
            self.module.clear().escaped_display(address.module());
        }
        self.of = Some(address);
        self.address.clear().raw("{\"address\":\"").escaped_display(address.with_key(InstanceKey::None));
        self.names.clear().resource_names(address.mode(), address.type_name(), address.name());
        self.provider.clear().raw(",\"provider_name\":").string(instance.provider().provider().source());
    }

    fn write_head(&mut self, json: &mut Json, instance: &'a ResourceInstance, names_module: bool) {
        self.enter(instance);
        let address = instance.address();
        json.raw(self.address.as_str());
        match address.key() {
            InstanceKey::None => json.raw("\""),
            InstanceKey::Index(index) => json.raw("[").integer(*index).raw("]\""),
            key => json.escaped_display(key).raw("\""),
        };
        if names_module && !address.module().is_root() {
            json.raw(",\"module_address\":\"").raw(self.module.as_str()).raw("\"");
        }
        json.raw(self.names.as_str()).instance_key(",\"index\":", address.key());
        if *address.key() == InstanceKey::Unknown {
            json.raw(",\"index_unknown\":true");
        }
        json.raw(self.provider.as_str());
    }

    fn write_change(&mut self, json: &mut Json, instance: &'a ResourceInstance) {
        self.write_head(json, instance, true);
        let value = stored_value(instance);
        let action = match instance.address().mode() {
            ResourceMode::Data => "read",
            ResourceMode::Ephemeral => "open",
            _ => "create",
        };
        json.raw(",\"change\":{\"actions\":[\"").raw(action).raw("\"],\"before\":null,\"after\":");
        json.known(value, Flags::EPHEMERAL).raw(",\"after_unknown\":");
        if value.is_null() {
            json.raw("{}");
        } else {
            json.unknown(value, Flags::EPHEMERAL);
        }
        json.raw(",\"before_sensitive\":false,\"after_sensitive\":").sensitive(value).raw("}");
        if self.span.replace(instance.0.span) != Some(instance.0.span) {
            self.range.clear();
            if let Some(location) = instance.location() {
                self.range.raw(",\"range\":").range(&location);
            }
        }
        json.raw(self.range.as_str()).raw(if instance.is_open() { ",\"open\":true" } else { "" });
        json.raw(if instance.outcome() == Outcome::Failed { ",\"failed\":true}" } else { "}" });
    }
}

fn identity(address: &ResourceAddress) -> (&str, &str, ResourceMode, &ModuleAddress) {
    (address.name(), address.type_name(), address.mode(), address.module())
}

fn stored_value(instance: &ResourceInstance) -> &Value {
    match instance.address().mode() {
        ResourceMode::Ephemeral => const { &Value::NULL },
        _ => &instance.planned().0,
    }
}

fn is_change(instance: &&ResourceInstance) -> bool {
    let was_read = instance.address().mode() == ResourceMode::Data && instance.outcome() == Outcome::Resolved;
    !was_read && !instance.address().is_placeholder()
}

impl Json {
    pub fn resource_changes(&mut self, sorted: &[ResourceInstance], out: &mut dyn Write) -> io::Result<()> {
        let mut block = Block::default();
        self.key("resource_changes").raw("[");
        for instance in sorted.iter().filter(is_change) {
            block.write_change(self.comma(), instance);
            self.drain_if_full(out)?;
        }
        self.raw("]").key("deferred_changes").raw("[");
        for placeholder in sorted.iter().filter(|instance| instance.address().is_placeholder()) {
            self.comma().raw("{\"reason\":\"instance_count_unknown\",\"resource_change\":");
            block.write_change(self, placeholder);
            self.raw("}").drain_if_full(out)?;
        }
        self.raw("]");
        Ok(())
    }

    /// The tree of modules. Sorted instances come in the order of a walk down it.
    pub fn root_module(&mut self, sorted: &[ResourceInstance], out: &mut dyn Write) -> io::Result<()> {
        let (mut block, root) = (Block::default(), ModuleAddress::root());
        let mut path = vec![(&root, Listing::Nothing)];
        self.key("root_module").raw("{");
        for instance in sorted.iter().filter(is_change) {
            let module = instance.address().module();
            if path.last().is_some_and(|(current, _)| *current != module) {
                self.move_to(module, &mut path);
            }
            self.list(Listing::Resources, &mut path);
            block.write_head(self.comma(), instance, false);
            let value = stored_value(instance);
            if !value.is_null() {
                self.raw(",\"values\":").known(value, Flags::EPHEMERAL);
            }
            self.raw(",\"sensitive_values\":").sensitive(value).raw("}").drain_if_full(out)?;
        }
        self.leave_modules(0, &mut path);
        Ok(())
    }

    fn move_to<'a>(&mut self, module: &'a ModuleAddress, path: &mut Vec<(&'a ModuleAddress, Listing)>) {
        let mut wanted: Vec<_> = std::iter::successors(Some(module), |module| module.parent()).collect();
        wanted.reverse();
        let shared = path.iter().zip(&wanted).take_while(|((current, _), wanted)| current == *wanted).count();
        self.leave_modules(shared, path);
        for child in wanted.into_iter().skip(shared) {
            self.list(Listing::Children, path);
            self.comma().raw("{\"address\":\"").escaped_display(child).raw("\"");
            path.push((child, Listing::Nothing));
        }
    }

    fn leave_modules(&mut self, kept: usize, path: &mut Vec<(&ModuleAddress, Listing)>) {
        for (_, listing) in path.drain(kept..).rev() {
            self.raw(if listing == Listing::Nothing { "}" } else { "]}" });
        }
    }

    fn list(&mut self, wanted: Listing, path: &mut [(&ModuleAddress, Listing)]) {
        let Some((_, listing)) = path.last_mut().filter(|(_, listing)| *listing != wanted) else { return };
        self.raw(if *listing == Listing::Nothing { "" } else { "]" });
        self.key(if wanted == Listing::Resources { "resources" } else { "child_modules" }).raw("[");
        *listing = wanted;
    }

    pub fn resource_names(&mut self, mode: ResourceMode, type_name: &str, name: &str) -> &mut Json {
        self.raw(match mode {
            ResourceMode::Data => ",\"mode\":\"data\"",
            ResourceMode::Ephemeral => ",\"mode\":\"ephemeral\"",
            _ => ",\"mode\":\"managed\"",
        });
        self.raw(",\"type\":").string(type_name).raw(",\"name\":").string(name)
    }

    /// A known key after `lead`, or nothing.
    pub fn instance_key(&mut self, lead: &str, key: &InstanceKey) -> &mut Json {
        match key {
            InstanceKey::Index(index) => self.raw(lead).integer(*index),
            InstanceKey::Name(name) => self.raw(lead).string(name),
            _ => self,
        }
    }

    fn range(&mut self, location: &Location) -> &mut Json {
        self.raw("{\"filename\":").string(location.file());
        for (lead, position) in [(",\"start\":", location.start()), (",\"end\":", location.end())] {
            self.raw(lead)
                .raw("{\"line\":")
                .integer(position.line)
                .raw(",\"column\":")
                .integer(position.column);
            self.raw(",\"byte\":").integer(position.byte).raw("}");
        }
        self.raw("}")
    }
}

/// Which array of a module is being written.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Nothing,
    Resources,
    Children,
}
