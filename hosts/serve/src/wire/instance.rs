//! Resource instances and provider instances.

use nigari_api::{self as api, InstanceKey, ResourceAddress};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Cause, Mode, Range, Step, Value, sorted_texts, texts};

written_by_name!(Outcome = api::Outcome: Resolved, PutOff, Failed);

#[derive(Serialize, JsonSchema)]
pub struct Address {
    address: String,
    /// Empty for the root module.
    module: String,
    mode: Mode,
    r#type: String,
    name: String,
    /// Null if it has none, or if it is not known.
    key: Option<Step>,
    /// Whether it stands for instances that are not known yet.
    placeholder: bool,
}

impl From<&ResourceAddress> for Address {
    fn from(address: &ResourceAddress) -> Address {
        Address {
            address: address.to_string(),
            module: address.module().to_string(),
            mode: address.mode().into(),
            r#type: address.type_name().into(),
            name: address.name().into(),
            key: match address.key() {
                InstanceKey::Index(index) => Some(Step::Index(*index)),
                InstanceKey::Name(name) => Some(Step::Name(name.to_string())),
                _ => None,
            },
            placeholder: address.is_placeholder(),
        }
    }
}

/// A resource instance or a placeholder, evaluated.
#[derive(Serialize, JsonSchema)]
pub struct Instance {
    #[serde(flatten)]
    address: Address,
    /// Its value; if it has failed, its body as written; and if it is open, that body with what a host or mock gave it.
    values: Value,
    /// False where `values` may hold secrets that nothing marks: a data source that was read, an ephemeral resource.
    printable: bool,
    /// It has no schema, so an argument that is absent or null may yet get a value.
    open: bool,
    outcome: Outcome,
    /// The address of its provider instance.
    provider: String,
    provider_source: String,
    range: Option<Range>,
    /// What a placeholder or an unfinished document waits for, if the plan was asked for `needs`.
    needs: Vec<Need>,
    /// The document of a data source that cannot be read yet, with its unknowns in place.
    document: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<Box<InstanceDetails>>,
}

#[derive(Serialize, JsonSchema)]
struct InstanceDetails {
    /// What an expression that refers to it gets.
    value: Value,
    /// The resource instances that it requires directly.
    requires: Vec<String>,
    /// For a placeholder, those from which its keys derive.
    waits_for: Vec<String>,
    lifecycle: Lifecycle,
}

#[derive(Serialize, JsonSchema)]
struct Need {
    address: String,
    cause: Cause,
}

impl Instance {
    pub fn new(it: &api::ResourceInstance, has_details: bool) -> Instance {
        let details = || InstanceDetails {
            value: Value::kept(it.value()),
            requires: sorted_texts(it.requires()),
            waits_for: sorted_texts(it.waits_for()),
            lifecycle: it.lifecycle().into(),
        };
        let need = |need: &api::Need| Need { address: need.address().into(), cause: need.cause().into() };
        let shown = it.shown();
        Instance {
            address: it.address().into(),
            values: Value::kept(&with_supplied(it, shown.as_ref().unwrap_or(it.planned()))),
            printable: shown.is_some(),
            open: it.is_open(),
            outcome: it.outcome().into(),
            provider: it.provider().address().into(),
            provider_source: it.provider().provider().source().into(),
            range: Range::of(it.location()),
            needs: it.needs().iter().map(need).collect(),
            document: it.document().map(Value::kept),
            details: has_details.then(|| Box::new(details())),
        }
    }
}

/// The library keeps the body of an open instance apart from its result. Here a second value would double each plan.
fn with_supplied(instance: &api::ResourceInstance, body: &api::Value) -> api::Value {
    if !instance.is_open() || instance.outcome() == api::Outcome::Failed {
        return body.clone();
    }
    // The attributes of an incomplete object are hidden by their names, as those of the body are.
    let result = instance.value().clone().incomplete();
    let is_supplied = |(name, part): &(&str, api::Value)| {
        body.get(*name).is_none_or(|written| part.is_wholly_known() && !part.is_open() && written != *part)
    };
    result.entries().filter(is_supplied).fold(body.clone(), |all, (name, part)| all.with(name, part))
}

/// A `lifecycle` block. Null stands for what is not known yet.
#[derive(Serialize, JsonSchema)]
pub struct Lifecycle {
    create_before_destroy: Option<bool>,
    prevent_destroy: Option<bool>,
    destroy: bool,
    /// `all` is one empty path.
    ignore_changes: Vec<Vec<Option<Step>>>,
    replace_triggered_by: Vec<Trigger>,
}

#[derive(Serialize, JsonSchema)]
struct Trigger {
    address: String,
    path: Vec<Option<Step>>,
}

impl From<&api::Lifecycle> for Lifecycle {
    fn from(it: &api::Lifecycle) -> Lifecycle {
        let trigger =
            |it: &api::Trigger| Trigger { address: it.address().to_string(), path: Step::path(it.path()) };
        Lifecycle {
            create_before_destroy: it.create_before_destroy(),
            prevent_destroy: it.prevent_destroy(),
            destroy: it.destroy(),
            ignore_changes: it.ignore_changes().map(Step::path).collect(),
            replace_triggered_by: it.replace_triggered_by().iter().map(trigger).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Provider {
    /// `HOST/NAMESPACE/TYPE`.
    source: String,
    version_constraints: Vec<String>,
}

impl From<&api::Provider> for Provider {
    fn from(it: &api::Provider) -> Provider {
        Provider { source: it.source().into(), version_constraints: texts(it.version_constraints()) }
    }
}

/// One configuration of a provider.
#[derive(Serialize, JsonSchema)]
pub struct ProviderInstance {
    address: String,
    #[serde(flatten)]
    provider: Provider,
    /// Null if it is unknown which instance this is.
    config: Option<Value>,
    requires: Vec<String>,
    range: Option<Range>,
}

impl ProviderInstance {
    pub fn new(it: &api::ProviderInstance, form: fn(&api::Value) -> Value) -> ProviderInstance {
        ProviderInstance {
            address: it.address().into(),
            provider: it.provider().into(),
            config: it.config().map(form),
            requires: sorted_texts(it.requires()),
            range: Range::of(it.location()),
        }
    }
}
