use std::fmt;

use nigari_expressions::{Refusal, convert_within};
use nigari_values::{self as values, Defaults};

use super::source::limits;
use crate::{Error, Type, Value};

/// A type, with the defaults of its optional attributes.
#[derive(Clone)]
pub struct TypeConstraint {
    pub(super) ty: values::Type,
    pub(super) defaults: Defaults,
}

impl TypeConstraint {
    /// The type, without the defaults.
    pub fn ty(&self) -> Type {
        self.ty.clone().into()
    }

    /// Fills in the defaults and converts the value, as a variable of this type does.
    pub fn convert(&self, value: &Value) -> Result<Value, Error> {
        match convert_within(&self.defaults.apply(&value.clone().into()), &self.ty, &limits()) {
            Ok(converted) => Ok(converted.into()),
            Err(Refusal::Conversion(error)) => Err(Error::Conversion(error.to_string())),
            Err(Refusal::Limit(problem)) => Err(Error::Conversion(problem.detail)),
        }
    }
}

impl fmt::Debug for TypeConstraint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("TypeConstraint").field(&self.ty()).finish()
    }
}
