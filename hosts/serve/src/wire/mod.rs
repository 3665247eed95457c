//! What the library's types look like in JSON. Their doc comments are the schema's descriptions.

/// An enum whose variants the host names, and that stand for the library's of the same names.
macro_rules! read_by_name {
    ($name:ident: $($variant:ident),*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variant),* }

        impl From<$name> for nigari_api::$name {
            fn from(name: $name) -> Self {
                match name { $($name::$variant => Self::$variant),* }
            }
        }
    };
}

/// The same in the other direction. A variant that the library adds is `other` until it is listed.
macro_rules! written_by_name {
    ($name:ident = $library:ty: $($variant:ident),*) => {
        #[derive(Clone, Copy, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($variant,)* Other }

        impl From<$library> for $name {
            fn from(name: $library) -> Self {
                [$((<$library>::$variant, Self::$variant)),*]
                    .into_iter()
                    .find_map(|(known, own)| (known == name).then_some(own))
                    .unwrap_or(Self::Other)
            }
        }
    };
}

mod answers;
mod diagnostic;
mod diff;
mod instance;
mod plan;
mod schema;
mod state;
mod value;

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

pub use answers::{Evaluated, Progress, Provisioner, Reason, Refactoring, Waiting};
pub use diagnostic::{Diagnostic, HostDiagnostic, Range};
pub use diff::Comparison;
pub use instance::{Address, Instance, Lifecycle, Provider, ProviderInstance};
use nigari_api::{self as api, InstanceKey, PathStep};
pub use plan::{Part, Plan};
pub use schema::Schema;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use state::{Change, State, StateObject};
pub use value::{Bytes, Type, Value};

use crate::rpc::{Fault, Kind};

read_by_name!(Phase: Validate, Plan, Apply);
read_by_name!(When: Create, Destroy);
read_by_name!(Limit: FileSize, NestingDepth, ModuleDepth, Nodes, ValueSize, NumberDigits, Iterations, TotalMemory, TotalWork);
written_by_name!(RequestPhase = api::Phase: Validate, Plan, Apply);
written_by_name!(Task = api::Task: Upgrade, Move, Refresh, Import, Delete);
written_by_name!(Mode = api::ResourceMode: Managed, Data, Ephemeral);
written_by_name!(Cause = api::Cause: Reads, Expression, Input, Default, Unset, DeclaredSensitive, Provider, Instances, MissingModule, Supplied, Error);

/// An instance key, or one step of a path inside a value.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Step {
    Index(usize),
    Name(String),
}

impl Step {
    /// A step that is not known is `None`.
    pub fn path(path: &[PathStep]) -> Vec<Option<Step>> {
        let step = |step: &PathStep| match step {
            PathStep::Index(index) => Some(Step::Index(*index)),
            PathStep::Name(name) => Some(Step::Name(name.clone())),
            _ => None,
        };
        path.iter().map(step).collect()
    }
}

impl From<Step> for PathStep {
    fn from(step: Step) -> PathStep {
        match step {
            Step::Index(index) => PathStep::Index(index),
            Step::Name(name) => PathStep::Name(name),
        }
    }
}

impl From<Step> for InstanceKey {
    fn from(step: Step) -> InstanceKey {
        match step {
            Step::Index(index) => index.into(),
            Step::Name(name) => name.as_str().into(),
        }
    }
}

pub fn all<'a, T: 'a, W: From<&'a T>>(items: impl IntoIterator<Item = &'a T>) -> Vec<W> {
    items.into_iter().map(W::from).collect()
}

pub fn texts<I: IntoIterator<Item: Display>>(items: I) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// For addresses that the library gives in no set order.
pub fn sorted_texts<T: Display + Ord>(items: impl Iterator<Item = T>) -> Vec<String> {
    texts(std::collections::BTreeSet::from_iter(items))
}

pub fn path_texts(paths: &[PathBuf]) -> Vec<String> {
    texts(paths.iter().map(|path| path.display()))
}

pub fn address<A: FromStr<Err: Display>>(text: &str) -> Result<A, Fault> {
    text.parse().map_err(|error| Kind::InvalidParams.because(error))
}
