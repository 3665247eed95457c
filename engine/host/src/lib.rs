//! The traits and types that a host works with.
//!
//! `nigari` re-exports some of these types, and **each public method of one is then public API for good**. What only
//! nigari's own hosts need is a function in [`internal`], or belongs to a type that `nigari` leaves out. The engine's own types
//! stay behind wrappers, and the other packages reach them through [`internal`].

/// Lets nigari's other packages make a public type from its record.
macro_rules! wraps {
    ($public:ident, $record:ty) => {
        #[doc(hidden)]
        impl From<$record> for $public {
            fn from(record: $record) -> $public {
                $public(record.into())
            }
        }
    };
}

mod backend;
mod change;
mod deletion_order;
mod diagnostic;
mod diagnostic_serde;
pub mod diff;
mod documents;
mod error;
mod evaluation;
mod explanation;
mod files;
mod glue;
mod identity;
mod instance;
mod lifecycle;
mod location;
mod lossless;
mod module_instance;
mod module_sources;
mod need;
mod next_state;
mod object_request;
mod overrides;
mod pending;
mod plan;
mod plan_changes;
mod progress;
mod providers;
mod refactoring;
mod sample;
mod schema;
mod state;
mod target;
mod types;
mod value;
mod value_serde;
mod walk;

pub use change::{Change, OutputChange};
pub use diagnostic::{CycleEdge, Diagnostic};
pub use documents::PlanDocument;
pub use error::{Error, HostError};
pub use evaluation::Evaluation;
pub use explanation::{Cause, Explanation, Reason};
pub use files::{ConfinedFiles, DiskFiles, MemoryFiles};
pub use glue::{Glue, Request, Response};
pub use instance::{Outcome, ProviderInstance, ResourceInstance};
pub use lifecycle::{Lifecycle, Provisioner, Trigger};
pub use location::{Location, Position};
pub use lossless::{Lossless, Transient};
pub use module_instance::{Evaluated, ModuleInstance};
pub use module_sources::{ModuleSources, SourceRequest};
pub use need::Need;
pub use nigari_changes::{Action, ActionReason, Deferral, StateError, StateErrorKind};
pub use object_request::{ObjectRequest, Task};
pub use overrides::{Override, OverrideRequest, Overrides};
pub use pending::{Pending, Stream};
pub use plan::{Check, Plan};
pub use plan_changes::{Stage, Step};
pub use progress::{Event, Progress, Waiting};
pub use providers::{FunctionCall, Provider, Providers, SchemaRequest, ValidationRequest};
pub use refactoring::{Import, Moved, Refactoring, Removed};
pub use sample::{Sample, Samples};
pub use schema::Schema;
pub use state::{State, StateObject};
pub use target::Target;
pub use types::Type;
pub use value::{Kind, Value};

/// For nigari's other packages, which fill in the records behind the public types.
pub mod internal {
    pub use nigari_model::{Code, without_json_secrets};
    pub use nigari_model::{read_bytes, read_text};

    pub use crate::backend::Backend;
    pub use crate::change::{StoredRecord, decision};
    pub use crate::deletion_order::deletion_cycle;
    pub use crate::diagnostic::{DiagnosticRecord, EdgeRecord, coded_error, coded_warning, set_at};
    pub use crate::explanation::{ReasonRecord, explanation};
    pub use crate::glue::{DynGlue, RequestRecord, ResponseRecord, request};
    pub use crate::identity::{Placer, is_same_instance, is_same_provider};
    pub use crate::instance::provider_span;
    pub use crate::instance::{InstanceRecord, Notes, ProviderRecord, provider_requirements, requirements};
    pub use crate::lifecycle::{LifecycleRecord, ProvisionerRecord, TriggerRecord};
    pub use crate::location::{locate, location};
    pub use crate::module_instance::{evaluate_parsed, evaluated};
    pub use crate::module_sources::{DynModuleSources, source_request};
    pub use crate::need::NeedRecord;
    pub use crate::next_state::basis_for_applying;
    pub use crate::object_request::{ObjectRequestRecord, default_object};
    pub use crate::overrides::{OverrideRecord, OverrideRequestRecord};
    pub use crate::pending::{pending, stream};
    pub use crate::plan::{
        CheckRecord, ConfigurationRecord, PlanRecord, Schemas, waiting_instances, with_needs,
    };
    pub use crate::plan::{Item, TracedRecord};
    pub use crate::plan_changes::{AgainstRecord, is_unsettled, settle};
    pub use crate::progress::{progress, waiting};
    pub use crate::providers::{DynProviders, function_call, provider, schema_request, validation_request};
    pub use crate::refactoring::refactoring;
    pub use crate::sample::{SampleRecord, explain_sample, sample, samples};
    pub use crate::state::contents;
    pub use crate::target::{expected_outputs, expecting_outputs};
    pub use crate::value::holds_secret;
}
