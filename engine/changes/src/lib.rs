//! The rules of planning: what becomes of a resource instance between its configuration and its result.
//!
//! Each is a plain function of values and schemas, whoever evaluates and whoever provides. `results` makes
//! and accepts a result, `contract` holds a provider to its configuration, `protection` follows secrets, `reads`
//! says what a data source waits for, and `built_in` is the provider that needs no plugin. All that follow a
//! nested schema do so through `walk`.

mod built_in;
mod contract;
mod declared;
pub mod diff;
mod moves;
mod protection;
mod reads;
mod results;
mod supplied;
mod walk;

pub use built_in::built_in_schema;
pub use contract::{first_breach, placed_steps};
pub use declared::removal;
pub use moves::{Moves, resolve_moves};
pub use protection::{secrets_of, shown, stored, stored_ephemerals, with_derived_hidden};
pub use reads::{Awaited, Reads};
pub use results::{accepted, after_failure, default_result, unread_value};
pub use supplied::{overlaid, supplied};
