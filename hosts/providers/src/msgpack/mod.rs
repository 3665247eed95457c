//! Values in the MessagePack form that plugins exchange.
//!
//! The bytes hold no types: both sides know the type from a schema. Only where that leaves the type open is
//! a value paired with its type, in JSON. An unknown is an extension, which may hold its refinement.

mod decode;
mod encode;
mod reader;

use std::fmt;

pub use decode::decode;
pub use encode::encode;

/// How many collections deep a value may be, so that the codec fits on any thread's stack.
pub const MAX_DEPTH: u32 = 128;

/// The extension that holds a refinement, as a map with the keys below.
const REFINED_UNKNOWN: i8 = 12;
const IS_NULL: u64 = 1;
const PREFIX: u64 = 2;
const LOWER: u64 = 3;
const UPPER: u64 = 4;
const MIN_LENGTH: u64 = 5;
const MAX_LENGTH: u64 = 6;
/// Plugins refuse a longer refinement.
const MAX_REFINEMENT_BYTES: usize = 1024;

/// Why a value could not be written or read. It holds no part of the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Malformed,
    WrongType,
    TooDeep,
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Malformed => out.write_str("it is not valid MessagePack"),
            Error::WrongType => out.write_str("it does not have the type that the schema gives it"),
            Error::TooDeep => write!(out, "it is nested more than {MAX_DEPTH} levels deep"),
            Error::TooLarge => out.write_str("it is too large"),
        }
    }
}

impl std::error::Error for Error {}
