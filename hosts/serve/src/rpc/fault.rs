//! Why a request has no result.

use std::fmt::Display;

use lsp_server::{ErrorCode, ResponseError};
use nigari_api::{Diagnostic, Error};
use schemars::JsonSchema;
use serde::Serialize;

use crate::wire;

/// The name of an error's code.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ErrorName")]
#[repr(i32)]
pub enum Kind {
    ParseError = ErrorCode::ParseError as i32,
    InvalidRequest = ErrorCode::InvalidRequest as i32,
    MethodNotFound = ErrorCode::MethodNotFound as i32,
    InvalidParams = ErrorCode::InvalidParams as i32,
    InternalError = ErrorCode::InternalError as i32,
    Cancelled = ErrorCode::RequestCanceled as i32,
    Cycle = 1,
    Abandoned = 2,
    NotFound = 3,
    Incomplete = 4,
    Conversion = 5,
    UnknownHandle = 6,
    InvalidInput = 7,
    UnsupportedVersion = 8,
}

pub struct Fault {
    message: String,
    data: FaultData,
}

/// The `data` of an error.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ErrorData")]
pub struct FaultData {
    name: Kind,
    /// What is wrong with an input, where it has places.
    diagnostics: Vec<wire::Diagnostic>,
}

impl Kind {
    pub fn because(self, message: impl Display) -> Fault {
        Fault { message: message.to_string(), data: FaultData { name: self, diagnostics: Vec::new() } }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        let kind = match error {
            Error::Cancelled => Kind::Cancelled,
            Error::Cycle => Kind::Cycle,
            Error::Abandoned => Kind::Abandoned,
            Error::NotFound(_) => Kind::NotFound,
            Error::Incomplete(_) => Kind::Incomplete,
            Error::Conversion(_) => Kind::Conversion,
            _ => Kind::InternalError,
        };
        kind.because(error)
    }
}

impl From<Vec<Diagnostic>> for Fault {
    fn from(diagnostics: Vec<Diagnostic>) -> Fault {
        let message =
            diagnostics.iter().find(|it| it.is_error()).map(ToString::to_string).unwrap_or_default();
        Fault { message, data: FaultData { name: Kind::InvalidInput, diagnostics: wire::all(&diagnostics) } }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Fault {
        vec![diagnostic].into()
    }
}

impl From<Fault> for ResponseError {
    fn from(Fault { message, data }: Fault) -> ResponseError {
        ResponseError { code: data.name as i32, message, data: serde_json::to_value(data).ok() }
    }
}
