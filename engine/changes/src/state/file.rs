//! Reads state format 4. An object's attributes stay text until they are asked for.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use base64::Engine as _;
use nigari_model::{InstanceKey, ModuleAddress, ResourceAddress, ResourceMode};
use nigari_values::{Flags, PathStep, Provenance, normalize, quote};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::attributes::{Text, decode, decode_type};
use super::{Attributes, Object, ProviderAddress, State};

/// Why a state cannot be read. Its text holds none of the state's values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateError {
    kind: StateErrorKind,
    text: String,
}

/// What is the matter with a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateErrorKind {
    /// OpenTofu has encrypted it.
    Encrypted,
    /// It is cut short, or is no state.
    Damaged,
    /// It has no text. A state with no objects is no error.
    Empty,
    /// Its format is one from before Terraform 0.12.
    Older,
    /// Its format is one that this release does not know.
    Newer,
}

impl StateError {
    /// What is the matter.
    pub fn kind(&self) -> StateErrorKind {
        self.kind
    }

    #[doc(hidden)]
    pub fn damaged(how: impl fmt::Display) -> StateError {
        StateError { kind: StateErrorKind::Damaged, text: format!("the state is damaged: {how}") }
    }
}

impl fmt::Display for StateError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for StateError {}

/// What tells the formats apart.
#[derive(Deserialize)]
struct Head {
    version: Option<u64>,
    encrypted_data: Option<IgnoredAny>,
    format_version: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct File<'a> {
    version: u64,
    #[serde(borrow)]
    outputs: Option<BTreeMap<String, Output<'a>>>,
    /// Its absence would read as a state with nothing in it, so it must be there, if only as null.
    #[serde(borrow, deserialize_with = "Option::deserialize")]
    resources: Option<Vec<Resource<'a>>>,
}

#[derive(Deserialize)]
struct Output<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
    #[serde(borrow, rename = "type")]
    ty: &'a RawValue,
    #[serde(default)]
    sensitive: bool,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(borrow)]
    module: Option<Text<'a>>,
    mode: Text<'a>,
    #[serde(rename = "type")]
    type_name: Text<'a>,
    name: Text<'a>,
    provider: Option<Text<'a>>,
    instances: Vec<Instance<'a>>,
}

#[derive(Deserialize)]
struct Instance<'a> {
    #[serde(borrow)]
    index_key: Option<&'a RawValue>,
    status: Option<Text<'a>>,
    deposed: Option<Text<'a>>,
    provider: Option<Text<'a>>,
    #[serde(default)]
    schema_version: u32,
    attributes: Option<&'a RawValue>,
    attributes_flat: Option<IgnoredAny>,
    sensitive_attributes: Option<Vec<Vec<Step>>>,
    identity: Option<&'a RawValue>,
    #[serde(default)]
    identity_schema_version: u32,
    private: Option<Text<'a>>,
    dependencies: Option<Vec<Text<'a>>>,
    #[serde(default)]
    create_before_destroy: bool,
    #[serde(default)]
    skip_destroy: bool,
}

/// A name, or a key with its type.
#[derive(Deserialize)]
struct Step {
    value: serde_json::Value,
}

impl State {
    pub fn from_json(bytes: &[u8]) -> Result<State, StateError> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if bytes.trim_ascii().is_empty() {
            let text =
                "the state is empty: it has no text at all, as after a failed `tofu state pull`".into();
            return Err(StateError { kind: StateErrorKind::Empty, text });
        }
        let text = str::from_utf8(bytes).map_err(|error| {
            StateError::damaged(format_args!("byte {} is not UTF-8", error.valid_up_to()))
        })?;
        match serde_json::from_str::<File>(text) {
            Ok(file) if file.version == 4 => Reader::default().state(file),
            other => Err(refusal(text, other.err())),
        }
    }
}

fn refusal(text: &str, error: Option<serde_json::Error>) -> StateError {
    let (kind, text) = match serde_json::from_str::<Head>(text) {
        Ok(Head { encrypted_data: Some(_), .. }) => (
            StateErrorKind::Encrypted,
            "the state is encrypted; `tofu state pull` prints it in the clear".to_owned(),
        ),
        Ok(Head { version: Some(version @ ..=3), .. }) => (
            StateErrorKind::Older,
            format!("the state is in the older format {version}; `tofu state pull` prints it in format 4"),
        ),
        Ok(Head { version: Some(version @ 5..), .. }) => (
            StateErrorKind::Newer,
            format!("the state is in the newer format {version}, and only 4 is known"),
        ),
        Ok(Head { version: None, format_version: Some(_), .. }) => {
            return StateError::damaged("this is what `show -json` prints, not what `state pull` does");
        }
        Ok(Head { version: None, .. }) => return StateError::damaged("it does not say its `version`"),
        _ => return error.map_or_else(|| StateError::damaged("it is no state"), malformed),
    };
    StateError { kind, text }
}

/// The parser's own words may quote a value, so only the place is taken from it.
fn malformed(error: serde_json::Error) -> StateError {
    let what = match error.classify() {
        Category::Eof => "it is cut short",
        Category::Data => "a key is missing, repeated or of the wrong type",
        Category::Syntax | Category::Io => "it is not JSON",
    };
    StateError::damaged(format_args!("{what} at line {}, column {}", error.line(), error.column()))
}

/// Reads each address once, however many objects name it.
#[derive(Default)]
struct Reader {
    modules: FxHashMap<String, ModuleAddress>,
    providers: FxHashMap<String, Arc<ProviderAddress>>,
    dependencies: FxHashMap<String, Provenance>,
}

fn interned<T: Clone>(
    known: &mut FxHashMap<String, T>,
    text: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<T, StateError> {
    if let Some(found) = known.get(text) {
        return Ok(found.clone());
    }
    let parsed =
        parse(text).ok_or_else(|| StateError::damaged(format_args!("{} is no address", quote(text))))?;
    Ok(known.entry(text.into()).or_insert(parsed).clone())
}

impl Reader {
    fn state(mut self, file: File<'_>) -> Result<State, StateError> {
        let mut objects = Vec::new();
        for resource in file.resources.unwrap_or_default() {
            self.resource(resource, &mut objects)?;
        }
        objects.sort_by(|a, b| (&a.address, &a.deposed).cmp(&(&b.address, &b.deposed)));
        if let Some([twice, _]) =
            objects.array_windows().find(|[a, b]| (&a.address, &a.deposed) == (&b.address, &b.deposed))
        {
            return Err(StateError::damaged(format_args!("it holds {} twice", twice.address)));
        }
        let mut outputs = BTreeMap::new();
        for (name, output) in file.outputs.unwrap_or_default() {
            let value =
                decode_type(output.ty.get()).and_then(|ty| decode(output.value.get(), Some(&ty)).ok());
            let misfit =
                || StateError::damaged(format_args!("the output {} is not of its type", quote(&name)));
            let value = value.ok_or_else(misfit)?;
            if !value.is_null() {
                outputs.insert(
                    name,
                    value.flagged(if output.sensitive { Flags::SENSITIVE } else { Flags::NONE }),
                );
            }
        }
        Ok(State { objects: objects.into_iter().map(|object| (object.slot(), object)).collect(), outputs })
    }

    fn resource(&mut self, resource: Resource<'_>, objects: &mut Vec<Arc<Object>>) -> Result<(), StateError> {
        let is_instance = |module: &ModuleAddress| !module.is_placeholder();
        let module = resource.module.as_ref().map_or("", |it| &it.0);
        let module = interned(&mut self.modules, module, |text| text.parse().ok().filter(is_instance))?;
        let mode = match &*resource.mode.0 {
            "managed" => ResourceMode::Managed,
            "data" => ResourceMode::Data,
            "ephemeral" => return Ok(()),
            other => return Err(StateError::damaged(format_args!("{} is no mode", quote(other)))),
        };
        let names = [&*resource.type_name.0, &*resource.name.0];
        let is_stray =
            |it: char| it.is_control() || it.is_ascii() && !it.is_alphanumeric() && !"_-".contains(it);
        if let Some(name) = names.iter().find(|name| name.is_empty() || name.contains(is_stray)) {
            return Err(StateError::damaged(format_args!("{} is no name of a resource", quote(name))));
        }
        let block = ResourceAddress::new(module, mode, names[0], names[1]);
        for instance in resource.instances {
            objects.push(Arc::new(self.object(&block, resource.provider.as_ref(), instance)?));
        }
        Ok(())
    }

    fn object(
        &mut self,
        block: &ResourceAddress,
        provider: Option<&Text<'_>>,
        instance: Instance<'_>,
    ) -> Result<Object, StateError> {
        let damaged = |what: &str| StateError::damaged(format_args!("an instance of {block} {what}"));
        let key = instance.index_key.map_or(Some(InstanceKey::None), |raw| key(raw.get()));
        let text = match instance.attributes {
            Some(attributes) if attributes.get().starts_with('{') => attributes.get(),
            None if instance.attributes_flat.is_some() => {
                let text =
                    format!("the state holds {block} in an older form; applying it once rewrites that");
                return Err(StateError { kind: StateErrorKind::Older, text });
            }
            _ => return Err(damaged("has no attributes")),
        };
        let paths = instance.sensitive_attributes.filter(|paths| !paths.is_empty());
        let provider = instance.provider.as_ref().or(provider).ok_or_else(|| damaged("has no provider"))?;
        let private = instance.private.map(|it| base64::engine::general_purpose::STANDARD.decode(&*it.0));
        let identity = instance.identity.map(|it| decode(it.get(), None).map(Arc::new));
        let dependency = |text: &str| text.parse::<ResourceAddress>().ok().map(Provenance::of);
        let mut dependencies = Vec::new();
        for Text(text) in instance.dependencies.unwrap_or_default() {
            dependencies.push(interned(&mut self.dependencies, &text, dependency)?);
        }
        Ok(Object {
            address: block.with_key(key.ok_or_else(|| damaged("has a key that is no index or string"))?),
            deposed: instance.deposed.filter(|it| !it.0.is_empty()).map(|it| it.0.into()),
            attributes: Attributes::Json {
                text: text.into(),
                sensitive: paths.map(|paths| paths.iter().map(|steps| path(steps)).collect()),
                identity_version: Some(instance.identity_schema_version),
            },
            provider: interned(&mut self.providers, &provider.0, |it| {
                ProviderAddress::parse(it).map(Arc::new)
            })?,
            schema_version: instance.schema_version,
            dependencies: dependencies.into_iter().collect(),
            private: private
                .transpose()
                .map_err(|_| damaged("has private data that is not Base64"))?
                .map(Into::into),
            identity: identity.transpose().map_err(|_| damaged("has an identity that cannot be read"))?,
            is_tainted: match instance.status.as_ref().map_or("", |it| &it.0) {
                "" => false,
                "tainted" => true,
                _ => return Err(damaged("has an unknown status")),
            },
            create_before_destroy: instance.create_before_destroy,
            is_never_destroyed: instance.skip_destroy,
        })
    }
}

fn key(json: &str) -> Option<InstanceKey> {
    match json.parse() {
        Ok(index) => Some(InstanceKey::Index(index)),
        Err(_) => Some(normalize(&*serde_json::from_str::<Text>(json).ok()?.0).as_str().into()),
    }
}

/// As far as it can be followed: a member of a set has no step of its own.
fn path(steps: &[Step]) -> Vec<PathStep> {
    let step = |step: &Step| {
        let key = step.value.get("value").unwrap_or(&step.value);
        let index = || key.as_u64()?.try_into().ok().map(PathStep::Index);
        key.as_str().map(|name| PathStep::Name(normalize(name).to_string())).or_else(index)
    };
    steps.iter().map_while(step).collect()
}
