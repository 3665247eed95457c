//! When a data source is not read, or an ephemeral resource not opened, until apply.
//!
//! In a plan from an empty state every managed instance has a change pending.

use std::collections::HashMap;
use std::sync::Mutex;

use nigari_host::Request;
use nigari_model::{Nesting, ResourceAddress, ResourceMode, Schema};
use nigari_values::Value;

use crate::lock;

/// The kinds of resource found somewhere upstream.
#[derive(Clone, Copy, Default)]
struct Kinds {
    managed: bool,
    ephemeral: bool,
}

/// What lies upstream of each data source and ephemeral resource that has been seen.
#[derive(Default)]
pub struct Upstream(Mutex<HashMap<ResourceAddress, Kinds>>);

impl Upstream {
    /// Whether a data source or ephemeral resource has to wait. It is remembered for those downstream.
    pub fn holds_back(&self, request: &Request) -> bool {
        let address = request.address();
        let mut seen = lock(&self.0);
        let all = kinds(request.requires().chain(request.provider().requires()), |it| seen.get(it));
        seen.insert(address.clone(), all);
        let awaited = if request.has_conditions() {
            all
        } else {
            // Naming a resource awaits that alone. One from elsewhere comes through a module, named or
            // calling, and then all that is upstream of it counts.
            kinds(request.depends_on(), |it| seen.get(it).filter(|_| it.module() != address.module()))
        };
        awaited.managed
            || awaited.ephemeral && address.mode() == ResourceMode::Data
            || request.references().any(|it| it.mode() == ResourceMode::Managed)
            || !request.config().is_wholly_known()
    }
}

fn kinds<'a, 'b>(
    addresses: impl Iterator<Item = &'a ResourceAddress>,
    upstream_of: impl Fn(&ResourceAddress) -> Option<&'b Kinds>,
) -> Kinds {
    let mut found = Kinds::default();
    for address in addresses {
        let upstream = upstream_of(address).copied().unwrap_or_default();
        found.ephemeral |= upstream.ephemeral || address.mode() == ResourceMode::Ephemeral;
        found.managed |= upstream.managed || address.mode() == ResourceMode::Managed;
        // That holds back everything, so the rest need not be walked.
        if found.managed {
            break;
        }
    }
    found
}

/// The configuration, with an unknown for each computed attribute that it leaves null.
/// As in OpenTofu, the members of a set stay as they are written, since they have no other identity.
pub fn unread_value(config: &Value, schema: &Schema) -> Value {
    let Some(entries) = config.as_entries() else { return config.clone() };
    config.map_elements(|at, written| {
        let name = &entries.keys[at];
        match (schema.attributes.get(name), schema.nested(name)) {
            (Some(attribute), _) if attribute.computed && written.is_null() => {
                Value::unknown(attribute.ty.clone())
            }
            (_, Some((Nesting::Single | Nesting::Group, inside))) => unread_value(written, inside),
            (_, Some((Nesting::List | Nesting::Map, inside))) => {
                written.map_elements(|_, body| unread_value(body, inside))
            }
            _ => written.clone(),
        }
    })
}
