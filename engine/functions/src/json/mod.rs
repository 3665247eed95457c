//! JSON text to values and back.

mod read;
mod write;

use nigari_values::Refinement;

pub use self::read::decode;
pub use self::write::encode;
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::text("jsonencode", &[any("val").nullable().unknown().dynamic()], jsonencode).that(Use::Encodes),
    Function::new("jsondecode", &[string("str")], Returns::Computed(type_from_prefix), |call| {
        decode(call.string(0), call.limits())
    }),
];

fn jsonencode(call: &Call) -> Outcome {
    let value = &call[0];
    if value.is_wholly_known() {
        return encode(value, call.limits()).map(Value::string);
    }
    let prefix = match value.ty() {
        _ if !value.range().not_null => None,
        Type::String => Some("\""),
        Type::Map(_) | Type::Object(_) => Some("{"),
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => Some("["),
        _ => None,
    };
    Ok(Value::unknown(Type::String)
        .refined(Refinement { prefix: prefix.map(ArcStr::from), ..Refinement::NOT_NULL }))
}

fn type_from_prefix(call: &Call) -> Result<Type, CallError> {
    match call[0].range().prefix.unwrap_or_default().trim_start().chars().next() {
        None | Some('{' | '[' | 'n') => Ok(Type::Dynamic),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(_) => Err(CallError::argument(0, "does not start as JSON does")),
    }
}
