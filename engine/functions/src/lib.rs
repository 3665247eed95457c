//! The built-in functions, except `try` and `can`, which need their arguments unevaluated.

mod as_written;
mod call;
mod collections;
mod conversion;
mod crypto;
mod csv;
mod encoding;
mod error;
mod files;
mod format;
mod graphemes;
mod hashes;
mod invoke;
pub mod json;
mod letter_case;
mod network;
mod numeric;
mod paths;
mod position;
mod regex;
mod registry;
mod signature;
mod strings;
mod templates;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod tfvars;
mod time;
mod yaml;

pub use call::{Evaluator, Template, check_digits};
pub use error::{CallError, Place};
pub use files::digests::digests;
pub use invoke::call_host_function;
pub use registry::{lookup, names};
pub use signature::Function;

/// What every family of functions needs.
mod prelude {
    pub(crate) use nigari_values::{ArcStr, Flags, Number, Type, VALUE_SIZE, Value, View};

    pub(crate) use crate::CallError;
    pub(crate) use crate::as_written::Use;
    pub(crate) use crate::call::Call;
    pub(crate) use crate::signature::{
        Function, Outcome, Parameter, Returns, Ty, any, number, parameter, string,
    };
}
