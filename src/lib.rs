//! Evaluates OpenTofu and Terraform configurations: exactly, concurrently, and with no providers or
//! credentials unless you supply them.
//!
//! ```
//! use nigari::{Engine, Options};
//!
//! let engine = Engine::new()?;
//! let plan = engine.evaluate(Options::new("examples/platform")).plan().wait()?;
//! for instance in plan.resources() {
//!     println!("{} = {}", instance.address(), instance.planned());
//! }
//! # assert!(plan.instance_count() > 0 && !plan.has_errors());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Engine`] and [`Options`]. An [`Evaluation`] answers questions, and [`Glue`] lets a host give
//! each resource instance its result. In async code, `.await` an answer instead of calling `wait`.
#![warn(missing_docs)]

/// What an edit to a configuration will do, told with no state and no credentials.
pub mod diff {
    pub use nigari_host::diff::{Change, Diff, Entry, Kind, Side, Status, Warning, WarningKind};
}

/// Remote modules, from registries, git and archives.
#[cfg(feature = "fetch")]
pub mod fetch {
    pub use nigari_fetch::{Fetcher, Network};
}

/// A git revision as [`Files`], with no checkout.
#[cfg(feature = "git")]
pub mod git {
    pub use nigari_git::{GitError, Repository, Revision};
}

/// The language on its own, with no modules, no engine and no threads.
///
/// Parse an [`Expression`](language::Expression) or a [`Body`](language::Body), look at what it uses, and evaluate it in a
/// [`Scope`](language::Scope) of your own.
///
/// ```
/// use nigari::Value;
/// use nigari::language::{Expression, Scope};
///
/// let expression = Expression::parse("rule", r#"upper("${team.name}-prod")"#)?;
/// assert_eq!(expression.references()[0].text(), "team.name");
///
/// let scope = Scope::new().value("team", Value::object([("name", "payments")]));
/// assert_eq!(scope.evaluate(&expression).value.as_str(), Some("PAYMENTS-PROD"));
/// # Ok::<(), nigari::Diagnostic>(())
/// ```
///
/// All of it runs on the caller's thread. So that a stack of 2 MiB is enough, syntax and values may nest
/// 48 levels deep here, and no deeper.
pub mod language {
    pub use nigari_api::language::{
        Block, Body, Expression, Scope, TypeConstraint, Use, function_names, is_incomplete,
    };
}

/// Supplied values, and data sources that need no provider.
#[cfg(feature = "mocks")]
pub mod mocks {
    pub use nigari_mocks::{Mocks, PureData, suggest_mocks};
}

/// Real provider plugins, and their saved schemas.
#[cfg(feature = "providers")]
pub mod plugins {
    pub use nigari_providers::{Plugins, Schemas};
}

/// Runs the test files of modules.
#[cfg(feature = "test")]
pub mod test {
    pub use nigari_test::{Coverage, FileReport, Point, PointKind, Report, RunReport, Status, Tests};
}

pub use nigari_api::{Changes, Engine, Options, Update, Workspace};
pub use nigari_host::diff::Diff;
pub use nigari_host::{
    Action, ActionReason, Change, Deferral, ObjectRequest, OutputChange, Stage, State, StateError,
    StateErrorKind, StateObject, Step, Task,
};
pub use nigari_host::{
    Cause, Check, ConfinedFiles, CycleEdge, Diagnostic, DiskFiles, Error, Evaluated, Evaluation, Event,
    Explanation, FunctionCall, Glue, HostError, Import, Kind, Lifecycle, Location, Lossless, MemoryFiles,
    ModuleInstance, ModuleSources, Moved, Need, Outcome, Override, OverrideRequest, Overrides, Pending, Plan,
    Position, Progress, Provider, ProviderInstance, Providers, Provisioner, Reason, Refactoring, Removed,
    Request, ResourceInstance, Response, Schema, SchemaRequest, SourceRequest, Stream, Target, Trigger, Type,
    ValidationRequest, Value, Waiting,
};
pub use nigari_model::{
    AddressError, CheckStatus, FileKind, Files, InstanceKey, Limit, ModuleAddress, Nesting, Phase,
    ResourceAddress, ResourceMode, Severity, When,
};
pub use nigari_values::PathStep;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(all(doctest, feature = "fetch"))]
#[doc = include_str!("../docs/modules.md")]
struct RemoteModulesGuide;

#[cfg(all(doctest, feature = "git"))]
#[doc = include_str!("../docs/diff.md")]
struct DiffGuide;

#[cfg(all(doctest, feature = "mocks"))]
#[doc = include_str!("../docs/mocks.md")]
struct MocksGuide;

#[cfg(all(doctest, feature = "test"))]
#[doc = include_str!("../docs/testing.md")]
struct TestingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/live.md")]
struct LiveGuide;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
