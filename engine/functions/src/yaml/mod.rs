//! YAML 1.1 to values and back.
//!
//! The reader is our own because YAML 1.2 parsers refuse layouts that OpenTofu accepts, such as a closing
//! bracket or the rest of a quoted string at the start of a line.

mod cursor;
mod read;
mod resolve;
mod scalars;
mod write;

use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new("yamldecode", &[string("src")], Returns::Fixed(Ty::Any), |call| {
        read::decode(call.string(0), call.limits())
    }),
    Function::new("yamlencode", &[any("value").nullable().dynamic()], Returns::Fixed(Ty::String), yamlencode)
        .that(Use::Encodes),
];

fn yamlencode(call: &Call) -> Outcome {
    if !call[0].is_wholly_known() {
        return Ok(Value::unknown(Type::String));
    }
    call.check_digits(&call[0])?;
    write::encode(&call[0], call.limits()).map(Value::string)
}
