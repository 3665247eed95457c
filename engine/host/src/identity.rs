//! The records that a workspace carries from one update to the next.

use std::sync::Arc;

use nigari_changes::diff::Item;
use nigari_changes::{Decision, both};
use nigari_model::Sources;

use crate::change::Subject;
use crate::instance::{InstanceRecord, Notes, ProviderRecord};
use crate::{Change, ProviderInstance, ResourceInstance, Value};

fn are_identical(one: Option<&Value>, other: Option<&Value>) -> bool {
    both(one, other, |one, other| one.0.is_identical(&other.0))
}

/// Whether nothing can tell the two apart. Each field is named, so that a new one cannot be left out.
pub fn is_same_instance(one: &ResourceInstance, other: &ResourceInstance) -> bool {
    let InstanceRecord {
        address,
        value,
        written,
        is_open,
        schema_version,
        outcome,
        reason,
        decision,
        provider,
        requires,
        waits_for,
        lifecycle,
        span,
        notes,
    } = &*one.0;
    let it = &*other.0;
    // Needs are added only to a plan's copy.
    let item = notes.as_deref().and_then(|Notes { document: _, needs: _, item }| item.as_deref());
    (address, is_open, schema_version, outcome) == (&it.address, &it.is_open, &it.schema_version, &it.outcome)
        && (reason, lifecycle, span) == (&it.reason, &it.lifecycle, &it.span)
        && both(decision.as_deref(), it.decision.as_deref(), Decision::is_identical)
        && both(item, it.notes.as_ref().and_then(|notes| notes.item.as_deref()), Item::is_identical)
        && value.0.is_identical(&it.value.0)
        && are_identical(written.as_ref(), it.written.as_ref())
        && are_identical(one.document(), other.document())
        && is_same_provider(&provider.0, &it.provider.0)
        && requires.is_identical(&it.requires)
        && waits_for.is_identical(&it.waits_for)
}

/// The same for provider instances, whichever version of the files their places are counted in.
pub fn is_same_provider(one: &ProviderRecord, other: &ProviderRecord) -> bool {
    let ProviderRecord { address, provider, config, requires, span, places, sources: _ } = one;
    std::ptr::eq(one, other)
        || (address, provider, span, places) == (&other.address, &other.provider, &other.span, &other.places)
            && are_identical(config.as_ref(), other.config.as_ref())
            && requires.is_identical(&other.requires)
}

/// Gives records that an earlier update made the places that their blocks have in these files.
pub struct Placer {
    sources: Arc<Sources>,
    /// Neighbours mostly share their provider instance: the last one, and the same placed.
    last: Option<[ProviderInstance; 2]>,
}

impl Placer {
    pub fn new(sources: Arc<Sources>) -> Placer {
        Placer { sources, last: None }
    }

    pub fn instance(&mut self, mut instance: ResourceInstance) -> ResourceInstance {
        if !Arc::ptr_eq(&instance.0.provider.0.sources, &self.sources) {
            let record = Arc::make_mut(&mut instance.0);
            record.provider = self.provider(record.provider.clone());
        }
        instance
    }

    pub fn change(&mut self, change: Change) -> Change {
        Change(match change.0 {
            Subject::Instance(instance) => Subject::Instance(self.instance(instance)),
            Subject::Stored(mut record) => {
                if !Arc::ptr_eq(&record.sources, &self.sources) {
                    Arc::make_mut(&mut record).sources = self.sources.clone();
                }
                Subject::Stored(record)
            }
        })
    }

    pub fn provider(&mut self, provider: ProviderInstance) -> ProviderInstance {
        match &self.last {
            _ if Arc::ptr_eq(&provider.0.sources, &self.sources) => provider,
            Some([last, placed]) if Arc::ptr_eq(&last.0, &provider.0) => placed.clone(),
            _ => {
                let record = ProviderRecord { sources: self.sources.clone(), ..(*provider.0).clone() };
                self.last.insert([provider, Arc::new(record).into()])[1].clone()
            }
        }
    }
}
