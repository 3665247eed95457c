//! Functions that change a value's type or its marks.

use nigari_values::{can_convert, convert};

use crate::prelude::*;
use crate::signature::Parameter;

const CONVERTED: &[Parameter] = &[any("v").nullable().dynamic().marked().passes_elements()];
const ANYTHING: Parameter = any("value").nullable().unknown().dynamic().marked().passes_elements();
const ANY: Returns = Returns::Fixed(Ty::Any);

macro_rules! conversion {
    ($name:literal, $ty:expr) => {
        Function::new($name, CONVERTED, Returns::Computed(|call| target(call, $ty)), |call| to(call, $ty))
            .that(Use::Knows)
    };
}

pub(crate) static FUNCTIONS: &[Function] = &[
    conversion!("tobool", Ty::Bool),
    conversion!("tolist", Ty::List(&Ty::Any)),
    conversion!("tomap", Ty::Map(&Ty::Any)),
    conversion!("tonumber", Ty::Number),
    conversion!("toset", Ty::Set(&Ty::Any)),
    conversion!("tostring", Ty::String),
    Function::new("sensitive", &[ANYTHING], ANY, |call| Ok(call[0].clone().flagged(Flags::SENSITIVE)))
        .that(Use::Knows),
    Function::new("nonsensitive", &[ANYTHING], ANY, |call| {
        Ok(call[0].clone().unflagged(Flags::SENSITIVE | Flags::HIDDEN))
    })
    .that(Use::Knows),
    Function::new("issensitive", &[ANYTHING], Returns::Fixed(Ty::Bool), is_sensitive)
        .not_null()
        .that(Use::Knows),
    Function::new("ephemeralasnull", &[ANYTHING], ANY, |call| Ok(without_ephemeral(&call[0])))
        .that(Use::Knows),
];

fn target(call: &Call, wanted: Ty) -> Result<Type, CallError> {
    let (given, wanted) = (call[0].ty(), wanted.to_type());
    if can_convert(&given, &wanted) || call[0].has(Flags::UNSEEN) && convert(&call[0], &wanted).is_ok() {
        return Ok(wanted);
    }
    let mismatch = format!("expected {}, found {}", wanted.describe(), given.describe());
    Err(CallError::argument(0, "has the wrong type").detail(mismatch))
}

fn to(call: &Call, wanted: Ty) -> Outcome {
    if matches!(wanted, Ty::String) {
        call.check_digits(&call[0])?;
    }
    convert(&call[0], &wanted.to_type()).map_err(|error| CallError::conversion(0, error))
}

/// An unknown may yet turn out to be sensitive.
fn is_sensitive(call: &Call) -> Outcome {
    Ok(if call[0].is_known() {
        Value::bool(call[0].has(Flags::SENSITIVE))
    } else {
        Value::unknown(Type::Bool)
    })
}

fn without_ephemeral(value: &Value) -> Value {
    let replacement = match value.view() {
        // It may turn out to be ephemeral, and so null, whatever else was known of it.
        View::Unknown => Value::unknown(value.ty()),
        _ if value.has(Flags::EPHEMERAL) => Value::null(value.ty()).marked(&value.deep_marks().tracking()),
        _ if value.is_wholly_known() && !value.deep_flags().has(Flags::EPHEMERAL) => return value.clone(),
        _ => return value.map_elements(|_, part| without_ephemeral(part)),
    };
    replacement.marked(value.marks()).unflagged(Flags::EPHEMERAL)
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::testing::{call, check, evaluate};

    #[test]
    fn conversions_check_the_type_of_an_unknown() {
        check(&[
            ("tostring(unknown.bool)", "unknown.string"),
            ("tonumber(unknown.bool)", "error"),
            ("tolist(unknown.map)", "error"),
            (r#"tobool("True")"#, "error"),
            ("tostring(1e20000)", "limit"),
            (r#"tolist([secret(1), "a"])"#, r#"tolist([secret("1"), "a"])"#),
        ]);
    }

    #[test]
    fn sensitivity_is_about_the_value_itself() {
        check(&[
            ("[issensitive(sensitive([1])), issensitive([sensitive(1)])]", "[true, false]"),
            ("issensitive(sensitive(unknown.any))", "unknown.bool"),
            ("nonsensitive(sensitive([sensitive(1)]))", "[secret(1)]"),
        ]);
    }

    #[test]
    fn ephemeral_parts_become_null_and_keep_their_other_marks() {
        let parts = evaluate(r#"["a", secret(1), unknown.bool, true]"#).unwrap();
        let marked = parts.map_elements(|at, part| {
            part.clone().flagged(if at < 3 { Flags::EPHEMERAL } else { Flags::NONE })
        });
        let result = call("ephemeralasnull", &[marked]).unwrap();
        assert_eq!(result.to_string(), "[null, (sensitive), (unknown), true]");
        assert_eq!((result.ty(), result.deep_flags()), (parts.ty(), Flags::SENSITIVE));
    }
}
