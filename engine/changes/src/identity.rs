//! Whether something that is worked out again can stand in for the earlier. Each field is named, so that a new one
//! cannot be left out.

use nigari_values::Value;

use crate::diff::{Facts, Item};
use crate::{Attributes, Decision, Object, Particulars};

/// Whether both are absent, or both are there and pass `test`.
pub fn both<T: ?Sized>(one: Option<&T>, other: Option<&T>, test: impl FnOnce(&T, &T) -> bool) -> bool {
    one.zip(other).map_or(one.is_none() == other.is_none(), |(one, other)| test(one, other))
}

fn are_identical<Name: PartialEq>(one: &[(Name, Value)], other: &[(Name, Value)]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(x, y)| x.0 == y.0 && x.1.is_identical(&y.1))
}

impl Decision {
    pub fn is_identical(&self, it: &Decision) -> bool {
        let Decision { action, reason, is_undecided, prior, particulars } = self;
        (action, reason, is_undecided) == (&it.action, &it.reason, &it.is_undecided)
            && both(prior.as_deref(), it.prior.as_deref(), Object::is_identical)
            && both(particulars.as_deref(), it.particulars(), Particulars::is_identical)
    }
}

impl Particulars {
    fn is_identical(&self, it: &Particulars) -> bool {
        let Particulars {
            previous_address,
            replace_paths,
            triggered_by,
            importing,
            deferral,
            differences,
            written_before,
            drifted_from,
            private,
            identity,
            applied,
        } = self;
        let values =
            [(importing, &it.importing), (written_before, &it.written_before), (applied, &it.applied)];
        (previous_address, triggered_by, deferral) == (&it.previous_address, &it.triggered_by, &it.deferral)
            && (replace_paths, differences, private) == (&it.replace_paths, &it.differences, &it.private)
            && values.iter().all(|(one, other)| both(one.as_ref(), other.as_ref(), Value::is_identical))
            && both(identity.as_deref(), it.identity.as_deref(), Value::is_identical)
            && both(drifted_from.as_deref(), it.drifted_from.as_deref(), Object::is_identical)
    }
}

impl Object {
    /// One that has yet to be decoded is identical to itself alone.
    fn is_identical(&self, it: &Object) -> bool {
        let Object {
            address,
            deposed,
            attributes,
            provider,
            schema_version,
            dependencies,
            private,
            identity,
            is_tainted,
            create_before_destroy,
            is_never_destroyed,
        } = self;
        let (Attributes::Value(value), Some(other)) = (attributes, it.decoded()) else {
            return std::ptr::eq(self, it);
        };
        (address, deposed, provider, private) == (&it.address, &it.deposed, &it.provider, &it.private)
            && (schema_version, is_tainted) == (&it.schema_version, &it.is_tainted)
            && (create_before_destroy, is_never_destroyed)
                == (&it.create_before_destroy, &it.is_never_destroyed)
            && dependencies.is_identical(&it.dependencies)
            && both(identity.as_deref(), it.identity.as_deref(), Value::is_identical)
            && value.is_identical(other)
    }
}

impl Item {
    pub fn is_identical(&self, it: &Item) -> bool {
        let Item { subject, body, open_blocks, settings, repetition, span, facts } = self;
        (subject, open_blocks, span) == (&it.subject, &it.open_blocks, &it.span)
            && both(body.as_ref(), it.body.as_ref(), Value::is_identical)
            && are_identical(settings, &it.settings)
            && are_identical(repetition, &it.repetition)
            && both(facts.as_deref(), it.facts.as_deref(), Facts::is_identical)
    }
}

impl Facts {
    fn is_identical(&self, it: &Facts) -> bool {
        let Facts { provider, result, was_read, ignore_changes, triggers, prevent_destroy, destroy } = self;
        (provider, ignore_changes, triggers) == (&it.provider, &it.ignore_changes, &it.triggers)
            && (was_read, prevent_destroy, destroy) == (&it.was_read, &it.prevent_destroy, &it.destroy)
            && result.is_identical(&it.result)
    }
}
