//! The parts of a plan that list resource instances.

use std::io::{self, Write};

use nigari_changes::{Action, ActionReason, Decision, Deferral, Object};
use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode, SourceFile, Sources, Span};
use nigari_values::{Flags, Value};

use crate::writer::Json;

/// A resource instance or placeholder. It is all borrowed, so threads that write share no counter.
pub struct Instance<'a> {
    pub address: &'a ResourceAddress,
    /// The provider's source address.
    pub provider: &'a str,
    pub planned: &'a Value,
    pub sources: &'a Sources,
    /// The header of its block.
    pub span: Option<Span>,
    pub is_open: bool,
    /// Whether it is a data source that was read, and so no change.
    pub was_read: bool,
    pub has_failed: bool,
    pub document: Option<&'a Value>,
    pub needs: Vec<&'a str>,
    /// `None` with no schema.
    pub schema_version: Option<u32>,
    pub reason: Option<ActionReason>,
    pub action: Action,
    /// `None` with no state.
    pub decision: Option<&'a Decision>,
    /// Only in `prior_state`.
    pub prior: Option<&'a Object>,
}

/// What a plan can list.
pub trait Listed: Sync {
    fn view(&self) -> Instance<'_>;
}

impl Instance<'_> {
    pub(crate) fn deferral(&self) -> Option<Deferral> {
        self.decision?.particulars()?.deferral
    }

    pub(crate) fn stored_value(&self) -> &Value {
        match self.address.mode() {
            ResourceMode::Ephemeral => const { &Value::NULL },
            _ => self.planned,
        }
    }
}

/// The text that neighbouring instances share, made once for each run of them.
#[derive(Default)]
pub(crate) struct Block<'a> {
    of: Option<&'a ResourceAddress>,
    /// As far as the block's name.
    address: Json,
    module: Json,
    /// The mode and the type.
    kind: Json,
    name: Json,
    source: &'a str,
    provider: Json,
    span: Option<Option<Span>>,
    range: Json,
}

impl<'a> Block<'a> {
    fn enter(&mut self, instance: &Instance<'a>) {
        let address = instance.address;
        let last = self.of.replace(address);
        if last.is_none_or(|last| kind_of(last) != kind_of(address)) {
            let (type_name, mode, module) = kind_of(address);
            self.module.clear().escaped_display(module);
            self.address.clear().raw("{\"address\":\"").raw(self.module.as_str());
            self.address.raw(if module.is_root() { "" } else { "." });
            self.address.escaped_display(ResourceAddress::new(ModuleAddress::root(), mode, type_name, ""));
            self.kind.clear().resource_kind(mode, type_name);
        }
        if last.is_none_or(|last| last.name() != address.name()) {
            self.name.clear().escaped(address.name());
        }
        if std::mem::replace(&mut self.source, instance.provider) != instance.provider || last.is_none() {
            self.provider.clear().raw(",\"provider_name\":").string(instance.provider);
        }
    }

    pub fn write_head(&mut self, json: &mut Json, instance: &Instance<'a>, names_module: bool) {
        self.enter(instance);
        let address = instance.address;
        json.raw(self.address.as_str()).raw(self.name.as_str());
        match address.key() {
            InstanceKey::None => json.raw("\""),
            InstanceKey::Index(index) => json.raw("[").integer(*index).raw("]\""),
            key => json.escaped_display(key).raw("\""),
        };
        if names_module && !address.module().is_root() {
            json.raw(",\"module_address\":\"").raw(self.module.as_str()).raw("\"");
        }
        json.raw(self.kind.as_str()).raw(",\"name\":\"").raw(self.name.as_str()).raw("\"");
        json.instance_key(",\"index\":", address.key());
        if *address.key() == InstanceKey::Unknown {
            json.raw(",\"index_unknown\":true");
        }
        json.raw(self.provider.as_str()).flag("placeholder", address.is_placeholder());
    }

    fn write_change(&mut self, json: &mut Json, instance: &Instance<'a>) {
        self.write_head(json, instance, true);
        let value = instance.stored_value();
        let decision = instance.decision;
        let before = decision.and_then(Decision::before).unwrap_or(const { &Value::NULL });
        if let Some(decision) = decision {
            json.whereabouts(decision);
        }
        json.raw(",\"change\":{\"actions\":").actions(instance.action).raw(",\"before\":");
        json.known(before, Flags::EPHEMERAL).raw(",\"after\":");
        json.known(value, Flags::EPHEMERAL).raw(",\"after_unknown\":");
        if value.is_null() {
            json.raw("{}");
        } else {
            json.unknown(value, Flags::EPHEMERAL);
        }
        json.raw(",\"before_sensitive\":").sensitive(before).raw(",\"after_sensitive\":").sensitive(value);
        if let Some(decision) = decision {
            json.particulars(decision);
        }
        json.raw("}").text("action_reason", instance.reason.map(ActionReason::name));
        if let Some(decision) = decision.filter(|it| it.is_undecided) {
            json.flag("undecided", true)
                .paths("differences", decision.particulars().map_or(&[], |it| &it.differences));
        }
        if self.span.replace(instance.span) != Some(instance.span) {
            self.range.clear();
            if let Some(place) = instance.span.and_then(|span| instance.sources.place(span)) {
                self.range.raw(",\"range\":").range(place.name, place.file, place.span);
            }
        }
        json.raw(self.range.as_str()).raw(if instance.is_open { ",\"open\":true" } else { "" });
        if let Some(document) = instance.document {
            json.key("document").masked(document);
        }
        if !instance.needs.is_empty() {
            json.key("needs").raw("[");
            instance.needs.iter().for_each(|need| _ = json.comma().string(need));
            json.raw("]");
        }
        json.raw(if instance.has_failed { ",\"failed\":true}" } else { "}" });
    }
}

fn kind_of(address: &ResourceAddress) -> (&str, ResourceMode, &ModuleAddress) {
    (address.type_name(), address.mode(), address.module())
}

impl Json {
    /// An array with the change of each instance, or if `is_deferred` with the reason for that around it.
    pub fn changes(
        &mut self,
        sorted: &[&impl Listed],
        is_deferred: bool,
        threads: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.raw("[").in_parts(sorted.len(), threads, out, |part, json, out| {
            let mut block = Block::default();
            part.into_iter().try_for_each(|at| {
                let instance = sorted[at].view();
                json.raw(if at == 0 { "" } else { "," });
                if is_deferred {
                    let reason = instance.deferral().unwrap_or(Deferral::UnknownInstances).name();
                    json.raw("{\"reason\":").string(reason).raw(",\"resource_change\":");
                }
                block.write_change(json, &instance);
                json.raw(if is_deferred { "}" } else { "" }).drain_if_full(out)
            })
        })?;
        self.raw("]");
        Ok(())
    }

    pub fn actions(&mut self, action: Action) -> &mut Json {
        action
            .names()
            .iter()
            .fold(self.raw("["), |json, name| json.comma().raw("\"").raw(name).raw("\""))
            .raw("]")
    }

    pub fn resource_kind(&mut self, mode: ResourceMode, type_name: &str) -> &mut Json {
        self.raw(match mode {
            ResourceMode::Data => ",\"mode\":\"data\"",
            ResourceMode::Ephemeral => ",\"mode\":\"ephemeral\"",
            _ => ",\"mode\":\"managed\"",
        });
        self.raw(",\"type\":").string(type_name)
    }

    pub fn schema_version(&mut self, version: Option<u32>) -> &mut Json {
        if let Some(version) = version { self.raw(",\"schema_version\":").integer(version) } else { self }
    }

    /// A known key after `lead`, or nothing.
    pub fn instance_key(&mut self, lead: &str, key: &InstanceKey) -> &mut Json {
        match key {
            InstanceKey::Index(index) => self.raw(lead).integer(*index),
            InstanceKey::Name(name) => self.raw(lead).string(name),
            _ => self,
        }
    }

    fn range(&mut self, name: &str, file: &SourceFile, span: Span) -> &mut Json {
        self.raw("{\"filename\":").string(name);
        for (lead, byte) in [(",\"start\":{\"line\":", span.start), (",\"end\":{\"line\":", span.end)] {
            self.raw(lead).integer(file.line(byte)).raw(",\"column\":").integer(file.column(byte));
            self.raw(",\"byte\":").integer(byte).raw("}");
        }
        self.raw("}")
    }
}
