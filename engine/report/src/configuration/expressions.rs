//! Expressions and bodies, as their constant values and their references.

use nigari_model::description::{Body, Expression, Part, Step, Subject, Traversal};
use nigari_model::{Nesting, Symbol};
use nigari_values::Flags;

use crate::writer::Json;

impl Json {
    pub(super) fn expression(&mut self, expression: &Expression) -> &mut Json {
        self.raw("{");
        if let Some(constant) = &expression.constant {
            self.raw("\"constant_value\":").known(constant, Flags::EPHEMERAL);
        }
        if !expression.references.is_empty() {
            self.comma().raw("\"references\":[");
            expression.references.iter().for_each(|reference| self.reference(reference));
            self.raw("]");
        }
        self.raw("}")
    }

    /// A `count` or `for_each` of which nothing can be said is left out.
    pub(super) fn repetition(&mut self, key: &str, expression: Option<&Expression>) -> &mut Json {
        match expression.filter(|it| it.constant.is_some() || !it.references.is_empty()) {
            Some(expression) => self.key(key).expression(expression),
            None => self,
        }
    }

    /// The key `expressions`, unless there are none.
    pub(super) fn expressions(&mut self, body: &Body) -> &mut Json {
        let is_empty = body.0.iter().all(|(_, part)| matches!(part, Part::Dynamic(_)));
        if is_empty { self } else { self.comma().raw("\"expressions\":").body(body) }
    }

    pub(super) fn depends_on(&mut self, entries: &[Traversal]) -> &mut Json {
        if entries.is_empty() {
            return self;
        }
        self.key("depends_on").raw("[");
        entries.iter().for_each(|entry| self.prefix(entry, true, usize::from(reads_output(entry))));
        self.raw("]")
    }

    fn body(&mut self, body: &Body) -> &mut Json {
        self.raw("{");
        for (name, part) in &body.0 {
            match part {
                Part::Dynamic(_) => continue,
                Part::Argument(expression) => self.key(name).expression(expression),
                Part::Blocks(Nesting::Single | Nesting::Group, blocks)
                    if let [(_, only), ..] = &blocks[..] =>
                {
                    self.key(name).body(only)
                }
                Part::Blocks(Nesting::Map, blocks) => blocks
                    .iter()
                    .fold(self.key(name).raw("{"), |json, (label, it)| json.key(label).body(it))
                    .raw("}"),
                Part::Blocks(_, blocks) => blocks
                    .iter()
                    .fold(self.key(name).raw("["), |json, (_, it)| json.comma().body(it))
                    .raw("]"),
            };
        }
        self.raw("}")
    }

    /// The whole of a reference, and then each shorter start of it that names something.
    fn reference(&mut self, reference: &Traversal) {
        (0..=reference.steps.len()).rev().for_each(|steps| self.prefix(reference, true, steps));
        if reference.key.is_some() && !reads_output(reference) {
            self.prefix(reference, false, 0);
        }
    }

    fn prefix(&mut self, reference: &Traversal, has_key: bool, steps: usize) {
        self.comma().raw("\"").escaped(&reference.name);
        if let Some(key) = reference.key.as_ref().filter(|_| has_key) {
            self.step(key);
        }
        reference.steps.iter().take(steps).for_each(|step| self.step(step));
        self.raw("\"");
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Attribute(name) => self.raw(".").escaped(name),
            Step::Key(key) => self.raw("[\\\"").escaped(key).raw("\\\"]"),
            Step::Index(index) => self.raw("[").integer(*index).raw("]"),
        };
    }
}

fn reads_output(reference: &Traversal) -> bool {
    matches!(reference.subject, Subject::Declared(Symbol::Call(_))) && !reference.steps.is_empty()
}
