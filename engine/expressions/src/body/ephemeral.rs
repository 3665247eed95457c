//! The check that a body keeps no ephemeral value.

use nigari_model::{Nesting, Problem, Schema, Span};
use nigari_values::{Flags, Marks, Value};

use super::Body;
use crate::Evaluator;

impl Evaluator<'_> {
    /// Reports each argument that puts an ephemeral value outside a write-only attribute.
    pub fn check_ephemeral(&mut self, body: &Body, value: &Value, schema: &Schema, header: Span) {
        if value.deep_flags().has(Flags::EPHEMERAL) {
            self.check_object(&[body], value, schema, header);
            self.flush();
        }
    }

    /// `value` came from one of `bodies`, or, if there are none, from the argument at `place`.
    fn check_object(&mut self, bodies: &[&Body], value: &Value, schema: &Schema, place: Span) {
        let Some(entries) = value.as_entries().filter(|_| !value.has(Flags::EPHEMERAL)) else {
            return self.refuse_ephemeral(value, None, place);
        };
        for (name, part) in entries.iter().filter(|(_, part)| part.deep_flags().has(Flags::EPHEMERAL)) {
            let blocks: Vec<_> = bodies.iter().flat_map(|body| body.blocks(name)).collect();
            let inner: Vec<_> = blocks.iter().map(|block| &*block.body).collect();
            let argument = bodies.iter().find_map(|body| body.argument_span(name));
            let place = argument.or(blocks.first().map(|block| block.header)).unwrap_or(place);
            match schema.nested(name) {
                _ if schema.attributes.get(name).is_some_and(|it| it.write_only) => {}
                Some((Nesting::Single | Nesting::Group, body)) => {
                    self.check_object(&inner, part, body, place)
                }
                Some((_, body)) => self.check_each(&inner, part, body, place),
                None => self.refuse_ephemeral(part, Some(name), place),
            }
        }
    }

    fn check_each(&mut self, bodies: &[&Body], value: &Value, schema: &Schema, place: Span) {
        match value.elements().filter(|_| !value.has(Flags::EPHEMERAL)) {
            Some(elements) => {
                elements.iter().for_each(|element| self.check_object(bodies, element, schema, place))
            }
            None => self.refuse_ephemeral(value, None, place),
        }
    }

    fn refuse_ephemeral(&mut self, value: &Value, name: Option<&str>, place: Span) {
        if !value.deep_flags().has(Flags::EPHEMERAL) {
            return;
        }
        let subject = name.map_or_else(|| "This".to_owned(), |name| format!("The argument {name:?}"));
        let detail = format!(
            "{subject} is kept in plans and states, so it cannot hold an ephemeral value. Only a write-only \
             argument can."
        );
        self.fail(place, &Marks::NONE, || Problem::error("Ephemeral value not allowed", detail));
    }
}
