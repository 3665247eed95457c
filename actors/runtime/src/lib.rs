//! A memo of keyed nodes. Each is an actix actor that works an answer out once, from answers that it
//! gets by message, and a supervisor finds the requests that wait for one another.
//!
//! It knows no kind of node: keys, answers and effects are the types of a [`Program`].

mod actor;
mod asks;
mod checks;
mod groups;
mod letter;
mod memo;
mod placement;
mod pool;
mod program;
mod reads;
mod run;
mod seating;
mod shard;
mod supervisor;

pub use letter::Reply;
pub use memo::{Fate, Memo, Records, Regrouping};
pub use placement::{NodeId, Nodes, Shape};
pub use pool::{Pool, STACK_SIZE};
pub use program::{Answer, Check, Group, Program, Protocol, Question, Verdict};
pub use reads::{Reads, Waiting};
pub use run::{Counts, Run};
pub use seating::{NodeList, Seating};
pub use supervisor::{Cycle, Edge, OpenRequest, Wait};

/// For a lock that guards nothing that a panic could leave half changed.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
