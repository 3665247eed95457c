//! Expressions and bodies: their compilation and evaluation.
//!
//! A [`Compiler`] turns syntax into an [`Expr`] or a [`Body`], asking a [`Resolver`] what each name means.
//! An [`Evaluator`] runs them over a scope. It knows nothing of modules, nodes or requests.
//!
//! An evaluation always gives a value. Where it fails, that is an unknown which stands for the error, with
//! the type that the result would have had if that is certain, since an untaken arm still lends its type.

mod body;
mod certain;
mod compile;
mod constant;
mod conversion;
mod evaluate;
mod expr;
mod facts;
mod resolver;
mod sharing;
mod type_constraint;
mod uses;

pub use body::{Body, ONCE_BLOCK_IS_MADE};
pub use compile::Compiler;
pub use constant::constant;
pub use conversion::{Refusal, convert_once, convert_within};
pub use evaluate::{Evaluator, Sampled};
pub use expr::{Expr, Serial};
pub use resolver::{Resolver, Target};
pub use sharing::Slots;
pub use type_constraint::type_constraint;
pub use uses::Uses;
