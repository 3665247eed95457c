//! The nodes, and the parts of an instance's pass, that exist only against a state.

mod decision;
mod fate;
mod imports;
mod leftover;
mod pending;
mod prior;

pub use decision::{Decided, decide};
pub use imports::listed as listed_imports;
pub use leftover::{check_all as check_leftovers, request_targeted as request_leftovers};
pub use pending::{has_pending_change, sum_up};
