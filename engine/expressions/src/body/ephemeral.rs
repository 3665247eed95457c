//! The check that a body keeps no ephemeral value.

use nigari_changes::stored_ephemerals;
use nigari_model::{Code, Problem, Schema, Span};
use nigari_values::{ArcStr, Marks, Value};

use super::Body;
use crate::Evaluator;

impl Evaluator<'_> {
    /// Reports each argument that puts an ephemeral value outside a write-only attribute.
    pub fn check_ephemeral(&mut self, body: &Body, value: &Value, schema: &Schema, header: Span) {
        for names in stored_ephemerals(value, schema) {
            let subject =
                names.last().map_or_else(|| "This".to_owned(), |name| format!("The argument {name:?}"));
            let detail = format!(
                "{subject} is kept in plans and states, so it cannot hold an ephemeral value. Only a write-only \
                 argument can."
            );
            let place = place_of(&names, body).unwrap_or(header);
            self.fail(place, &Marks::NONE, || Problem::error(Code::EphemeralValueNotAllowed, detail));
        }
        self.flush();
    }
}

/// Where the most of these names are first written, one inside another.
fn place_of(names: &[ArcStr], body: &Body) -> Option<Span> {
    let (mut bodies, mut place) = (vec![body], None);
    for name in names {
        let blocks: Vec<_> = bodies.iter().flat_map(|body| body.blocks(name)).collect();
        let argument = bodies.iter().find_map(|body| body.argument_span(name));
        place = argument.or(blocks.first().map(|block| block.header)).or(place);
        bodies = blocks.iter().map(|block| &*block.body).collect();
    }
    place
}
