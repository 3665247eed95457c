use std::fmt;
use std::sync::Arc;

use nigari_changes::{ActionReason, Decision};
use nigari_model::{Places, ResourceAddress, ResourceMode, Sources, Span, with_named_parts_hidden};
use nigari_values::{PathStep, Provenance};

use crate::location::locate;
use crate::{Lifecycle, Location, Need, Provider, Value};

/// A resource instance or a placeholder, evaluated.
#[derive(Clone)]
pub struct ResourceInstance(pub(crate) Arc<InstanceRecord>);

#[derive(Clone)]
pub struct InstanceRecord {
    pub address: ResourceAddress,
    pub value: Value,
    /// What was written, where `value` does not show it: with no schema, or after a failure.
    pub written: Option<Value>,
    pub is_open: bool,
    pub schema_version: Option<u32>,
    pub outcome: Outcome,
    pub reason: Option<ActionReason>,
    /// Only against a state, and for a managed instance.
    pub decision: Option<Box<Decision>>,
    pub provider: ProviderInstance,
    pub requires: Provenance,
    pub waits_for: Provenance,
    pub lifecycle: Lifecycle,
    pub span: Span,
    pub notes: Option<Box<Notes>>,
}

/// What few instances have.
#[derive(Clone, Default)]
pub struct Notes {
    pub document: Option<Value>,
    pub needs: Vec<Need>,
    /// In one side of a diff, what is compared of it.
    pub item: Option<Box<nigari_changes::diff::Item>>,
}

/// How a resource instance got its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It was planned or applied; a data source was read; an ephemeral resource was opened.
    Resolved,
    /// A data source or ephemeral resource that has to wait for apply.
    PutOff,
    /// It has an error, or in apply something that it requires has.
    Failed,
}

impl ResourceInstance {
    /// Its address, which also tells whether it is a placeholder.
    pub fn address(&self) -> &ResourceAddress {
        &self.0.address
    }

    /// What an expression that refers to it gets.
    pub fn value(&self) -> &Value {
        &self.0.value
    }

    /// What a plan shows for it. That is its value, but if it is open or failed it is its body as
    /// written, with the nested blocks of each kind in a tuple.
    pub fn planned(&self) -> &Value {
        self.0.written.as_ref().unwrap_or(&self.0.value)
    }

    /// What to show people: [`planned`](ResourceInstance::planned), and if it is open, with the parts
    /// [hidden](Value::is_hidden) whose keys say that they are secret. `None` for an ephemeral resource and
    /// for a data source that was read, whose results can hold secrets that nothing marks.
    pub fn shown(&self) -> Option<Value> {
        match (self.address().mode(), self.outcome()) {
            (ResourceMode::Ephemeral, _) | (ResourceMode::Data, Outcome::Resolved) => None,
            _ if self.is_open() => Some(Value(with_named_parts_hidden(&self.planned().0))),
            _ => Some(self.planned().clone()),
        }
    }

    /// Whether it has no schema, so that an argument that is absent or null may yet get a value.
    pub fn is_open(&self) -> bool {
        self.0.is_open
    }

    /// How it got its value.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome
    }

    /// The provider instance that it belongs to.
    pub fn provider(&self) -> &ProviderInstance {
        &self.0.provider
    }

    /// The resource instances that it requires directly, each once. They are found as they are asked for.
    pub fn requires(&self) -> impl Iterator<Item = &ResourceAddress> {
        self.0.requires.origins().filter(|required| **required != self.0.address)
    }

    /// For a placeholder, the resource instances from which its unknown keys derive.
    pub fn waits_for(&self) -> impl Iterator<Item = &ResourceAddress> {
        self.0.waits_for.origins()
    }

    /// For a placeholder, the values that would make its keys known; for an unfinished
    /// [`document`](ResourceInstance::document), those that would finish it. They are sorted, and found only by
    /// [`Evaluation::plan_with_needs`](crate::Evaluation::plan_with_needs).
    pub fn needs(&self) -> &[Need] {
        self.0.notes.as_ref().map_or(&[], |notes| &notes.needs)
    }

    /// For a data source that writes a document and cannot be read yet, that document with its unknowns in place.
    pub fn document(&self) -> Option<&Value> {
        self.0.notes.as_ref()?.document.as_ref()
    }

    /// Its `lifecycle` block.
    pub fn lifecycle(&self) -> &Lifecycle {
        &self.0.lifecycle
    }

    /// The header of its block.
    pub fn location(&self) -> Option<Location> {
        locate(&self.0.provider.0.sources, self.0.span)
    }
}

impl fmt::Debug for ResourceInstance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("ResourceInstance");
        fields.field("address", self.address()).field("planned", &self.shown()).finish_non_exhaustive()
    }
}

wraps!(ResourceInstance, InstanceRecord);

pub fn requirements(instance: &ResourceInstance) -> &Provenance {
    &instance.0.requires
}

/// One configuration of a provider.
#[derive(Clone)]
pub struct ProviderInstance(pub(crate) Arc<ProviderRecord>);

#[derive(Clone)]
pub struct ProviderRecord {
    pub address: String,
    pub provider: Provider,
    pub config: Option<Value>,
    pub requires: Provenance,
    pub span: Option<Span>,
    pub places: Places,
    pub sources: Arc<Sources>,
}

impl ProviderInstance {
    /// Its address, unique in an evaluation: `provider.aws`, `module.m.provider.aws.by_region["eu"]`.
    pub fn address(&self) -> &str {
        &self.0.address
    }

    /// The provider that it configures.
    pub fn provider(&self) -> &Provider {
        &self.0.provider
    }

    /// Its configuration, which may hold unknowns. `None` if it is unknown which instance this is.
    pub fn config(&self) -> Option<&Value> {
        self.0.config.as_ref()
    }

    /// The resource instances that it requires directly, each once.
    pub fn requires(&self) -> impl Iterator<Item = &ResourceAddress> {
        self.0.requires.origins()
    }

    /// The header of its block; `None` for an implied empty configuration.
    pub fn location(&self) -> Option<Location> {
        locate(&self.0.sources, self.0.span?)
    }

    /// Where an argument or nested block is written: the place of the longest start of `path` that is.
    pub fn location_of<S: Into<PathStep>>(&self, path: impl IntoIterator<Item = S>) -> Option<Location> {
        let path: Vec<_> = path.into_iter().map(Into::into).collect();
        locate(&self.0.sources, self.0.places.find(&path)?)
    }
}

impl fmt::Debug for ProviderInstance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("ProviderInstance");
        fields.field("address", &self.address()).field("config", &self.config()).finish_non_exhaustive()
    }
}

wraps!(ProviderInstance, Arc<ProviderRecord>);

pub fn provider_requirements(instance: &ProviderInstance) -> &Provenance {
    &instance.0.requires
}

pub fn provider_span(instance: &ProviderInstance) -> Option<Span> {
    instance.0.span
}
