//! Results that need no provider: those that a user supplies, and those that can be worked out.
//!
//! Both are [`Overrides`](nigari_host::Overrides), so the engine knows nothing of either.

mod file;
mod mocks;
mod pure;
mod suggest;
mod table;

pub use mocks::Mocks;
pub use pure::{PureData, merged_policy};
pub use suggest::suggest_mocks;
