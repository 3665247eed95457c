//! Results that need no provider: those that a user supplies, and those that can be worked out.
//!
//! Both are [`Overrides`](nigari_host::Overrides), so the engine knows nothing of either. The mocks of a test file
//! have the same reader and model, and only there is a value ever made up.

mod file;
mod generate;
mod mocks;
mod pure;
mod sources;
mod suggest;
mod table;
mod testing;

pub use mocks::Mocks;
pub use pure::{PureData, merged_policy};
pub use suggest::suggest_mocks;
pub use testing::{RunMocks, TestMocks};
