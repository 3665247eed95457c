//! The built-in functions, except `try` and `can`, which need their arguments unevaluated.

mod call;
mod collections;
mod conversion;
mod error;
mod graphemes;
mod invoke;
mod numeric;
mod registry;
mod signature;
#[cfg(test)]
mod testing;

pub use call::{Evaluator, Template, check_digits};
pub use error::{CallError, Place};
pub use invoke::call_host_function;
pub use registry::{lookup, names};
pub use signature::Function;

/// What every family of functions needs.
mod prelude {
    pub(crate) use nigari_values::{ArcStr, Flags, Number, Type, VALUE_SIZE, Value, View};

    pub(crate) use crate::CallError;
    pub(crate) use crate::call::Call;
    pub(crate) use crate::signature::{Function, Open, Outcome, Returns, Ty, any, number, parameter, string};
}
