//! What a function declares, so that its body need not deal with nulls, unknowns, marks or open values.

use nigari_values::{Type, Value};

use crate::CallError;
use crate::as_written::Use;
use crate::call::Call;

pub(crate) type Outcome = Result<Value, CallError>;

/// A built-in function.
pub struct Function {
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static [Parameter],
    pub(crate) variadic: Option<Parameter>,
    pub(crate) returns: Returns,
    pub(crate) body: fn(&Call) -> Outcome,
    pub(crate) is_never_null: bool,
    pub(crate) is_impure: bool,
    may_read_clock: bool,
    pub(crate) usage: Use,
}

/// The type of the unknown that a call gives when its body cannot run.
pub(crate) enum Returns {
    Fixed(Ty),
    Computed(fn(&Call) -> Result<Type, CallError>),
}

/// A type that can be written in a constant.
#[derive(Clone, Copy)]
pub(crate) enum Ty {
    Any,
    String,
    Number,
    Bool,
    List(&'static Ty),
    Set(&'static Ty),
    Map(&'static Ty),
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub ty: Ty,
    pub allows_null: bool,
    pub allows_unknown: bool,
    pub allows_dynamic: bool,
    pub allows_marked: bool,
    pub passes_elements: bool,
    pub is_decisive: bool,
}

impl Function {
    pub(crate) const fn new(
        name: &'static str,
        parameters: &'static [Parameter],
        returns: Returns,
        body: fn(&Call) -> Outcome,
    ) -> Function {
        Function {
            name,
            parameters,
            variadic: None,
            returns,
            body,
            is_never_null: false,
            is_impure: false,
            may_read_clock: false,
            usage: Use::Decides,
        }
    }

    /// A function that always gives a string.
    pub(crate) const fn text(
        name: &'static str,
        parameters: &'static [Parameter],
        body: fn(&Call) -> Outcome,
    ) -> Function {
        Function::new(name, parameters, Returns::Fixed(Ty::String), body).not_null()
    }

    pub(crate) const fn variadic(self, parameter: Parameter) -> Function {
        Function { variadic: Some(parameter), ..self }
    }

    /// An unknown result is known not to be null.
    pub(crate) const fn not_null(self) -> Function {
        Function { is_never_null: true, ..self }
    }

    /// The result is unknown until changes are applied.
    pub(crate) const fn impure(self) -> Function {
        Function { is_impure: true, ..self }
    }

    /// Says what it does with values as written. Unless it says otherwise, it decides by them.
    pub(crate) const fn that(self, usage: Use) -> Function {
        Function { usage, ..self }
    }

    /// It reads the clock, or renders a template that could.
    pub(crate) const fn timed(self) -> Function {
        Function { may_read_clock: true, ..self }
    }

    pub fn may_read_clock(&self) -> bool {
        self.may_read_clock
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether two calls with the same arguments can give different results.
    pub fn is_impure(&self) -> bool {
        self.is_impure
    }

    pub fn gives_text(&self) -> bool {
        matches!(self.returns, Returns::Fixed(Ty::String))
    }

    /// For each position, whether it converts the argument to a string or to a list of strings.
    pub fn takes_text(&self) -> impl Iterator<Item = bool> {
        self.parameters().map(|parameter| matches!(parameter.ty, Ty::String | Ty::List(Ty::String)))
    }

    pub(crate) fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().chain(self.variadic.iter().cycle())
    }
}

impl Ty {
    pub fn to_type(self) -> Type {
        match self {
            Ty::Any => Type::Dynamic,
            Ty::String => Type::String,
            Ty::Number => Type::Number,
            Ty::Bool => Type::Bool,
            Ty::List(element) => Type::list(element.to_type()),
            Ty::Set(element) => Type::set(element.to_type()),
            Ty::Map(element) => Type::map(element.to_type()),
        }
    }

    /// Whether a value of type `ty` needs no conversion.
    pub fn fits(self, ty: &Type) -> bool {
        match (self, ty) {
            (Ty::Any, _)
            | (Ty::String, Type::String)
            | (Ty::Number, Type::Number)
            | (Ty::Bool, Type::Bool) => true,
            (Ty::List(wanted), Type::List(element))
            | (Ty::Set(wanted), Type::Set(element))
            | (Ty::Map(wanted), Type::Map(element)) => wanted.fits(element),
            _ => false,
        }
    }
}

pub(crate) const fn parameter(name: &'static str, ty: Ty) -> Parameter {
    Parameter {
        name,
        ty,
        allows_null: false,
        allows_unknown: false,
        allows_dynamic: false,
        allows_marked: false,
        passes_elements: false,
        is_decisive: false,
    }
}

pub(crate) const fn string(name: &'static str) -> Parameter {
    parameter(name, Ty::String)
}

pub(crate) const fn number(name: &'static str) -> Parameter {
    parameter(name, Ty::Number)
}

pub(crate) const fn any(name: &'static str) -> Parameter {
    parameter(name, Ty::Any)
}

impl Parameter {
    pub const fn nullable(self) -> Parameter {
        Parameter { allows_null: true, ..self }
    }

    /// The body runs even if the argument is unknown.
    pub const fn unknown(self) -> Parameter {
        Parameter { allows_unknown: true, ..self }
    }

    /// The argument may be of no particular type. Otherwise that makes the result so too, and unknown.
    pub const fn dynamic(self) -> Parameter {
        Parameter { allows_dynamic: true, ..self }
    }

    /// The body sees sensitive and ephemeral marks, and decides which the result gets.
    pub const fn marked(self) -> Parameter {
        Parameter { allows_marked: true, ..self }
    }

    /// The result depends on the argument's elements only by holding some of them, with their own marks.
    /// A body that cannot tell which must add the tracking marks of all.
    pub const fn passes_elements(self) -> Parameter {
        Parameter { passes_elements: true, ..self }
    }

    /// The argument is a key, a path or a pattern: it decides, whatever the function does with the others.
    pub const fn decisive(self) -> Parameter {
        Parameter { is_decisive: true, ..self }
    }
}
