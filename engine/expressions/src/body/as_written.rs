//! Evaluating a body that has no schema.

use nigari_model::{Code, Config, Limit, Places, Problem, hidden};
use nigari_values::{ArcStr, Marks, Term, Type, Value};

use super::{Block, Body, Context};
use crate::Evaluator;
use crate::evaluate::tracking;

impl Evaluator<'_> {
    pub(super) fn body_as_written(&mut self, body: &Body, context: Context<'_>) -> Config {
        let (mut places, mut block_names, mut marks) = (Places::default(), Vec::new(), Marks::NONE);
        let mut values = Vec::with_capacity(body.arguments.len());
        for argument in &body.arguments {
            self.secret_loops += u32::from(argument.is_secret);
            let (value, inside) = match &argument.blocks {
                Some(blocks) if argument.repeat.is_some() => {
                    block_names.push(argument.name.clone());
                    let blocks = self.blocks_as_written(&argument.name, blocks, context, &mut marks);
                    blocks.unwrap_or_else(|| (Value::tuple(Vec::new()), Places::default()))
                }
                _ => (self.argument(argument, context), Places::default()),
            };
            self.secret_loops -= u32::from(argument.is_secret);
            context.note(&mut places, &argument.name, argument.value.span, inside);
            values.push(if argument.is_secret { hidden(value) } else { value });
        }
        let mut entries: Vec<(ArcStr, Value)> = Vec::new();
        for kind in &body.kinds {
            if body.argument(&kind.name).is_some() {
                let detail =
                    format!("{:?} is also set as an argument. Write it in one of the two ways.", kind.name);
                let problem = || Problem::error(Code::ArgumentAndBlock, detail);
                entries.push((kind.name.clone(), self.fail(kind.name_span, &Marks::NONE, problem)));
            } else if let Some((value, inside)) =
                self.blocks_as_written(&kind.name, &kind.blocks, context, &mut marks)
            {
                context.note(&mut places, &kind.name, kind.blocks[0].header, inside);
                block_names.push(kind.name.clone());
                entries.push((kind.name.clone(), if kind.is_secret { hidden(value) } else { value }));
            }
        }
        let value = if context.is_imagined {
            // Only what it derives from is used.
            let parts = values.iter().chain(entries.iter().map(|(_, value)| value));
            let unknown = parts.fold(Value::UNKNOWN, |all, part| all.marked(&tracking(part)));
            self.traced(unknown, || {
                Term::same(Value::object(body.names.iter().cloned().zip(values).chain(entries)))
            })
        } else if entries.is_empty() {
            Value::object_of(body.names.clone(), values)
        } else {
            Value::object(body.names.iter().cloned().zip(values).chain(entries))
        };
        Config { value: value.marked(&marks), block_names, places }
    }

    /// With no blocks there is no value, so what decided that goes into `body_marks`.
    fn blocks_as_written(
        &mut self,
        kind: &str,
        blocks: &[Block],
        context: Context<'_>,
        body_marks: &mut Marks,
    ) -> Option<(Value, Places)> {
        let expansion = self.expand(blocks, context);
        if expansion.is_unknown {
            return Some((expansion.unknown(Type::Dynamic), Places::default()));
        }
        let Some((labels, header)) = expansion.blocks.first().map(|first| (first.labels.len(), first.header))
        else {
            body_marks.add(&expansion.marks);
            return None;
        };
        let marks = expansion.marks.clone();
        let (value, places) = match self.check_labels(kind, &expansion, labels) {
            Err(failure) => (failure, Places::default()),
            Ok(()) if labels > self.limits.nesting_depth() => {
                let problem = self.limits.exceeded(Limit::NestingDepth, "The number of this block's labels");
                (self.halt(problem, header), Places::default())
            }
            Ok(()) if labels > 0 => self.by_label(expansion.blocks, 0),
            Ok(()) => {
                let (bodies, places) = expansion.into_sequence(context.wants_places);
                (Value::tuple(bodies), places)
            }
        };
        Some((value.marked(&marks), places))
    }
}
