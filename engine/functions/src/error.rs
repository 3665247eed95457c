//! Why a call failed.

use std::borrow::Cow;
use std::fmt::Display;

use nigari_model::{Code, Problem};
use nigari_values::ConversionError;

/// The part of a call that an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Call,
    Argument(usize),
    MissingArgument,
}

#[derive(Clone, Debug)]
pub struct CallError(Box<Failure>);

#[derive(Clone, Debug)]
enum Failure {
    Limit(Problem),
    Refusal(Refusal),
}

#[derive(Clone, Debug)]
struct Refusal {
    place: Place,
    code: Code,
    /// The start of the sentence, which names the function and the argument.
    subject: String,
    /// Never holds any part of an argument.
    message: Cow<'static, str>,
    /// May quote the arguments.
    detail: Option<String>,
    is_about_shared_type: bool,
}

impl CallError {
    fn refusal(place: Place, code: Code, message: Cow<'static, str>) -> CallError {
        let refusal = Refusal {
            place,
            code,
            subject: String::new(),
            message,
            detail: None,
            is_about_shared_type: false,
        };
        CallError(Box::new(Failure::Refusal(refusal)))
    }

    /// `message` starts with a verb: "must be a list".
    pub fn argument(position: usize, message: &'static str) -> CallError {
        CallError::refusal(Place::Argument(position), Code::InvalidFunctionArgument, message.into())
    }

    pub fn general(message: &'static str) -> CallError {
        CallError::refusal(Place::Call, Code::FunctionCallFailed, message.into())
    }

    pub(crate) fn no_shared_type() -> CallError {
        let mut error = CallError::general("the values have no type in common");
        if let Failure::Refusal(refusal) = &mut *error.0 {
            refusal.is_about_shared_type = true;
        }
        error
    }

    pub(crate) fn is_about_shared_type(&self) -> bool {
        matches!(&*self.0, Failure::Refusal(refusal) if refusal.is_about_shared_type)
    }

    pub fn limit(problem: Problem) -> CallError {
        CallError(Box::new(Failure::Limit(problem)))
    }

    pub fn conversion(position: usize, error: ConversionError) -> CallError {
        let message = format!("has the wrong type: {error}");
        CallError::refusal(Place::Argument(position), Code::InvalidFunctionArgument, message.into())
    }

    pub(crate) fn count(wanted: usize, is_variadic: bool, given: usize) -> CallError {
        let (place, code) = if given < wanted {
            (Place::MissingArgument, Code::TooFewFunctionArguments)
        } else {
            (Place::Argument(wanted), Code::TooManyFunctionArguments)
        };
        let (least, plural) =
            (if is_variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
        CallError::refusal(
            place,
            code,
            format!("it takes {least}{wanted} argument{plural}, not {given}").into(),
        )
    }

    /// Adds particulars. They are left out if any argument is sensitive or ephemeral.
    pub fn detail(mut self, detail: impl Display) -> CallError {
        if let Failure::Refusal(refusal) = &mut *self.0 {
            refusal.detail = Some(detail.to_string());
        }
        self
    }

    /// Says which function failed, and the parameter if the error is about one.
    pub(crate) fn named(mut self, function: &str, parameter: Option<&str>) -> CallError {
        if let Failure::Refusal(refusal) = &mut *self.0 {
            refusal.subject = match parameter {
                Some(parameter) => format!("The argument {parameter:?} of {function} "),
                None => format!("The call to {function} failed: "),
            };
        }
        self
    }

    pub(crate) fn concealed_if(mut self, is_secret: bool) -> CallError {
        if let (Failure::Refusal(Refusal { detail: Some(detail), .. }), true) = (&mut *self.0, is_secret) {
            *detail = "the particulars are hidden, since an argument is sensitive or ephemeral".to_owned();
        }
        self
    }

    /// Whether a limit was passed, which `try` and `can` never catch.
    pub fn is_limit(&self) -> bool {
        matches!(*self.0, Failure::Limit(_))
    }

    pub fn place(&self) -> Place {
        match &*self.0 {
            Failure::Limit(_) => Place::Call,
            Failure::Refusal(refusal) => refusal.place,
        }
    }

    /// The problem, without its span.
    pub fn into_problem(self) -> Problem {
        match *self.0 {
            Failure::Limit(problem) => problem,
            Failure::Refusal(Refusal { code, subject, message, detail, .. }) => {
                let detail =
                    detail.map(|detail| format!(": {}", detail.trim_end_matches('.'))).unwrap_or_default();
                Problem::error(code, format!("{subject}{}{detail}.", message.trim_end_matches('.')))
            }
        }
    }
}
