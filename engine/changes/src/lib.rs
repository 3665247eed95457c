//! The rules of planning: what becomes of a resource instance between its configuration and its result.
//!
//! Each is a plain function of values and schemas, whoever evaluates and whoever provides. `results` makes
//! and accepts a result, `contract` holds a provider to its configuration, `protection` follows secrets, `reads`
//! says what a data source waits for, and `built_in` is the provider that needs no plugin. All that follow a
//! nested schema do so through `walk`.
//!
//! Against a `state`, `moves` gives each object its address in a `baseline`. Then `ignoring`, `gzip` and
//! `proposal` make what a provider is asked, `verdict` turns its answer into an `action`, and `order` says
//! which goes first. `written` is what can be said with no provider.

mod action;
mod baseline;
mod built_in;
mod contract;
mod declared;
pub mod diff;
mod drift;
mod gzip;
mod identity;
mod ignoring;
mod likeness;
mod moves;
mod order;
mod proposal;
mod protection;
mod reads;
mod results;
mod state;
mod supplied;
mod verdict;
mod walk;
mod written;

pub use action::{Action, ActionReason, Decision, Deferral, Particulars};
pub use baseline::{Baseline, Basis};
pub use built_in::{built_in_import, built_in_object, built_in_schema};
pub use contract::{first_breach, placed_steps, with_empty_blocks};
pub use declared::{Declaration, block_of, call_named, child_named, declaration, removal};
pub use drift::with_blanks_respelt;
pub use gzip::with_stored_gzip;
pub use identity::both;
pub use ignoring::{doubtful_step, ignoring, ignoring_paths, miswritten_step};
pub use likeness::{Likeness, is_in_doubt, likeness, likeness_at, unseen};
pub use moves::{Moves, resolve_moves};
pub use order::{CreatingFirst, Dependencies};
pub use proposal::proposed;
pub use protection::{
    secrets_of, shown, stored, stored_ephemerals, with_derived_hidden, with_stored_secrets,
};
pub use reads::{Awaited, Reads};
pub use results::{Provided, Unprovided, accepted, after_failure, default_result, unread_value};
pub use state::{Attributes, Object, ProviderAddress, Slot, State, StateError, StateErrorKind, kept};
pub use supplied::{overlaid, supplied};
pub use verdict::{OutputDecision, Planned, Verdict};
pub use written::{differences, hidden_alike, written_part};
