//! `templatefile` and `templatestring`. The evaluator does the rendering.

use nigari_hcl_parser::is_identifier;
use nigari_values::Entries;

use crate::Template;
use crate::files::{contents, text_of};
use crate::prelude::*;

const VARIABLES: Parameter = any("vars");

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::new(
        "templatefile",
        &[string("path").marked().decisive(), VARIABLES],
        Returns::Fixed(Ty::Any),
        templatefile,
    )
    .that(Use::Picks)
    .timed(),
    Function::new(
        "templatestring",
        &[string("data").marked().decisive(), VARIABLES.marked()],
        Returns::Fixed(Ty::Any),
        templatestring,
    )
    .that(Use::Picks)
    .timed(),
];

fn templatefile(call: &Call) -> Outcome {
    match contents(call)? {
        Some(bytes) => render(call, text_of(call, &bytes)?, Some(call.string(0))),
        None => Ok(Value::UNKNOWN.marked(call[0].marks())),
    }
}

fn templatestring(call: &Call) -> Outcome {
    render(call, call.string(0), None)
}

fn render(call: &Call, text: &str, path: Option<&str>) -> Outcome {
    let rendered =
        call.evaluator.borrow_mut().render(&Template { text, path, variables: variables(call)? })?;
    Ok(rendered.marked(call[0].marks()).marked(call[1].marks()))
}

fn variables<'a>(call: &Call<'a>) -> Result<Entries<'a>, CallError> {
    let variables =
        call.arguments[1].as_entries().ok_or_else(|| CallError::argument(1, "must be a map or an object"))?;
    match variables.keys.iter().find(|name| !is_identifier(name)) {
        Some(name) => {
            Err(CallError::argument(1, "has a key that cannot be a variable's name")
                .detail(format!("{name:?}")))
        }
        None => Ok(variables),
    }
}
