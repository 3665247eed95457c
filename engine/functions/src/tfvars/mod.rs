//! The functions of the built-in provider, which turn values into HCL and back.

mod write;

use nigari_hcl_parser::{ErrorKind, is_identifier, parse_body};
use nigari_model::Limit;
use nigari_values::normalize;

use self::write::Lines;
use crate::position::describe_position;
use crate::prelude::*;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new(
        "provider::terraform::encode_expr",
        &[any("value")],
        Returns::Fixed(Ty::String),
        encode_expr,
    )
    .that(Use::Encodes),
    Function::new(
        "provider::terraform::encode_tfvars",
        &[any("value")],
        Returns::Fixed(Ty::String),
        encode_tfvars,
    )
    .that(Use::Encodes),
    Function::new(
        "provider::terraform::decode_tfvars",
        &[string("src")],
        Returns::Fixed(Ty::Any),
        decode_tfvars,
    ),
];

fn encode_expr(call: &Call) -> Outcome {
    encode(call, |lines| lines.value(&call[0]))
}

fn encode_tfvars(call: &Call) -> Outcome {
    let View::Object(variables) = call[0].view() else {
        return Err(CallError::argument(0, "must be an object"));
    };
    if let Some(name) = variables.keys.iter().find(|name| !is_identifier(name)) {
        return Err(
            CallError::argument(0, "has a key that cannot be a variable's name").detail(format!("{name:?}"))
        );
    }
    encode(call, |lines| lines.attributes(variables))
}

fn encode(call: &Call, write: impl FnOnce(&mut Lines) -> Result<(), CallError>) -> Outcome {
    if !call[0].is_wholly_known() {
        return Ok(Value::unknown(Type::String));
    }
    call.check_digits(&call[0])?;
    let mut lines = Lines::new(call.limits());
    write(&mut lines)?;
    lines.finish().map(Value::string)
}

fn decode_tfvars(call: &Call) -> Outcome {
    let (source, limits) = (call.string(0), call.limits());
    let parsed = parse_body(source, limits.nesting_depth());
    if let Some(error) = parsed.errors.first() {
        if error.kind == ErrorKind::TooDeep {
            return Err(CallError::limit(limits.exceeded(Limit::NestingDepth, "This text")));
        }
        let position = describe_position(source, error.span.start as usize);
        return Err(
            CallError::argument(0, "is not valid HCL").detail(format!("at {position}: {}", error.detail))
        );
    }
    if !parsed.body.blocks.is_empty() {
        return Err(CallError::argument(0, "must hold only assignments, not blocks"));
    }
    let (mut variables, mut size) = (Vec::new(), 0);
    for attribute in &parsed.body.attributes {
        let value = call.evaluator.borrow_mut().constant(&attribute.value, source)?;
        size += value.size();
        call.reserve(size)?;
        variables.push((normalize(attribute.name.text.clone()), value));
    }
    Ok(Value::object(variables))
}
