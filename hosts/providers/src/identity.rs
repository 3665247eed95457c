//! An object's identity on its way to and from a plugin.

use nigari_host::{Diagnostic, StateObject};
use nigari_values::{Type, Value, convert};

use crate::calls::{decode, encode_or_refuse};
use crate::objects::refused;
use crate::process::Process;
use crate::protocol::{Identity, Stored};
use crate::provider::Plugin;

/// The schema of the identities of one resource type.
pub struct IdentityType {
    pub version: u32,
    /// What an `import` block may leave out is optional in it.
    pub constraint: Type,
}

impl IdentityType {
    pub fn encoded(&self, identity: &Value, type_name: &str) -> Result<Identity, Diagnostic> {
        let unfit = |error| refused(format!("This is not the identity of a {type_name}: {error}."));
        let typed = convert(identity, &self.constraint).map_err(unfit)?;
        Ok(Identity { value: Some(encode_or_refuse(&typed, &self.constraint.without_optional())?) })
    }

    pub fn decoded(&self, identity: Identity) -> Option<Value> {
        let value = decode(identity.value, &self.constraint.without_optional()).ok();
        value.filter(|it| it.is_wholly_known() && !it.is_null())
    }
}

/// What goes with an object. A provider must do without an identity, so one that does not fit is left out.
pub async fn to_send(object: &StateObject, plugin: &Plugin, process: &Process) -> Option<Identity> {
    let (identity, type_name) = (object.identity()?, object.address().type_name());
    plugin.identity_type(process, type_name).await?.encoded(&identity.into(), type_name).ok()
}

/// The identity of an object from a file, with the version of its schema.
pub fn as_stored(object: &StateObject) -> Option<(Stored, u32)> {
    let json = serde_json::to_vec(&object.identity()?).ok()?;
    Some((Stored { json: json.into() }, object.identity_version()?))
}
