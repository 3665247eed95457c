//! Whether code is sure to run, which decides what a mistake in it is.

use nigari_model::{CheckStatus, InstanceKeys, Instances, Problem};
use nigari_values::Flags;

/// Later variants override earlier ones, so that of nested blocks is the greatest on the way.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    /// It is in a placeholder that may turn out to have no instances.
    MayNotExist,
    /// What should have decided its instances has an error, which is the one to report.
    Undecided,
}

impl Doubt {
    pub fn of(instances: &Instances) -> Doubt {
        match instances.keys {
            InstanceKeys::Unknown(_) if instances.marks.flags.has(Flags::ERROR) => Doubt::Undecided,
            InstanceKeys::Unknown(_) if instances.may_be_empty => Doubt::MayNotExist,
            _ => Doubt::None,
        }
    }

    /// What is reported of an error that shows only when the code runs. One of a limit stays as it is.
    pub fn soften(self, error: Problem) -> Option<Problem> {
        let problem = if self == Doubt::None { error } else { error.dormant("it has an instance") };
        (self != Doubt::Undecided || problem.is_error()).then_some(problem)
    }

    /// A rule has not failed for an instance that may not exist.
    pub fn check(self, status: CheckStatus, message: Option<String>) -> (CheckStatus, Option<String>) {
        if self != Doubt::None && status > CheckStatus::Unknown {
            (CheckStatus::Unknown, None)
        } else {
            (status, message)
        }
    }
}
