//! The blocks of one kind, with each `dynamic` block replaced by those that it makes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use nigari_model::{Code, Phase, Places, Problem, Span};
use nigari_values::{ArcStr, Flags, Keys, Marks, PathStep, Term, Type, Value, literal};

use super::{Block, Context, ONCE_BLOCK_IS_MADE};
use crate::Evaluator;
use crate::evaluate::{Arm, bound, element_key, tracking};

static ITERATOR_KEYS: LazyLock<Keys> =
    LazyLock::new(|| Keys::from_iter([literal!("key"), literal!("value")]));

#[derive(Default)]
pub(super) struct Expansion {
    pub blocks: Vec<Evaluated>,
    /// The tracking marks of what decided which blocks there are.
    pub marks: Marks,
    /// Then `blocks` has one entry in place of however many an unknown `for_each` makes.
    pub is_unknown: bool,
    size: u64,
    /// In a diff, each block with its labels, or each `dynamic` block that makes an unknown number.
    traces: Option<Vec<Value>>,
}

pub(super) struct Evaluated {
    pub labels: Vec<ArcStr>,
    pub header: Span,
    pub value: Value,
    pub places: Places,
}

impl Expansion {
    /// The unknown in place of all the blocks.
    pub fn unknown(&self, ty: Type) -> Value {
        let unknown = Value::unknown(ty).marked(&self.marks);
        let unknown =
            self.blocks.iter().fold(unknown, |unknown, block| unknown.marked(&tracking(&block.value)));
        self.traces
            .iter()
            .fold(unknown, |unknown, traces| unknown.traced(|| Term::other("blocks", &traces[..])))
    }

    /// The bodies in order, and their places by position.
    pub fn into_sequence(self, wants_places: bool) -> (Vec<Value>, Places) {
        let mut places = Places::default();
        let values = self.blocks.into_iter().enumerate().map(|(at, block)| {
            if wants_places {
                places.0.push((PathStep::Index(at), block.header, block.places));
            }
            block.value
        });
        (values.collect(), places)
    }
}

impl Evaluator<'_> {
    pub(super) fn expand(&mut self, blocks: &[Block], context: Context<'_>) -> Expansion {
        let mut expansion = Expansion { traces: self.is_tracing().then(Vec::new), ..Expansion::default() };
        for block in blocks {
            match &block.for_each {
                None => self.add_block(block, context, &mut expansion),
                Some(for_each) => {
                    let start = self.failures.checkpoint();
                    self.looping(for_each, |it, collection| {
                        let mut collection = it.in_certain_order(collection.certain_top());
                        if context.is_imagined && !it.knows_all_that_opentofu_does() {
                            collection = it.excused(start, ONCE_BLOCK_IS_MADE, collection);
                        }
                        it.add_dynamic_blocks(block, &collection, context, &mut expansion);
                    });
                }
            }
        }
        expansion.is_unknown |= self.is_halted();
        expansion.marks.flags |= if self.is_halted() { Flags::ERROR } else { Flags::NONE };
        expansion
    }

    /// OpenTofu evaluates a `for_each` inside an unknown one, but in a plan it may know that the outer one is empty.
    fn knows_all_that_opentofu_does(&mut self) -> bool {
        let scope = self.scope();
        scope.is_hypothetical() || scope.environment().strict || scope.environment().phase == Phase::Validate
    }

    fn add_dynamic_blocks(
        &mut self,
        block: &Block,
        collection: &Value,
        context: Context<'_>,
        expansion: &mut Expansion,
    ) {
        expansion.marks.add(&collection.marks().tracking());
        let context =
            Context { flags: context.flags | (collection.marks().flags & Flags::LANGUAGE), ..context };
        let iterator = |key, value| Value::object_of(ITERATOR_KEYS.clone(), vec![key, value]);
        let Some(elements) = collection.elements().filter(|_| !collection.has(Flags::PENDING)) else {
            expansion.is_unknown = true;
            let (arm, element) = match collection.marks().flags {
                flags if flags.has(Flags::PENDING) => (Arm::Pending, Value::STAND_IN),
                flags if flags.has(Flags::ERROR) => return,
                flags => (Arm::Taken, Value::UNKNOWN.flagged(flags & Flags::UNSEEN)),
            };
            let level = self.is_tracing().then(|| self.bind_level(usize::MAX));
            let variable = iterator(bound(element.clone(), level, true), bound(element, level, false));
            self.variables.push(variable.clone());
            // With a schema, OpenTofu plans even a block that is sure to be made without looking into it.
            let is_imagined = context.is_imagined || context.schema.is_some() || !collection.is_surely_some();
            self.in_arm(arm, |it| it.add_block(block, Context { is_imagined, ..context }, expansion));
            if let Some(last) = expansion.traces.iter_mut().flatten().last() {
                *last = Term::other("dynamic", [collection.clone(), variable, last.clone()]).into();
            }
            return self.unbind_level();
        };
        for (at, element) in elements.iter().enumerate() {
            if !self.admits_turns(1, block.header) {
                return;
            }
            self.variables.push(iterator(element_key(collection, at), element.clone()));
            self.add_block(block, context, expansion);
            self.variables.pop();
        }
    }

    fn add_block(&mut self, block: &Block, context: Context<'_>, expansion: &mut Expansion) {
        let (mut labels, mut operands) = (Vec::new(), Vec::new());
        for expr in &block.labels {
            let label =
                self.whole(expr).flagged(if block.for_each.is_some() { context.flags } else { Flags::NONE });
            let need = (Code::InvalidBlockLabel, &"A label must be a string" as _);
            let (Ok(mut label) | Err(mut label)) = self.required(label, &Type::String, expr.span, need);
            if label.has(Flags::DECLARED) {
                let detail =
                    "A label is shown in plans, so it cannot come from a sensitive or ephemeral value.";
                label = self.fail(expr.span, label.marks(), || Problem::error(need.0, detail));
            }
            operands.extend(self.is_tracing().then(|| label.clone()));
            let label = label.certain_top();
            expansion.marks.add(&label.marks().tracking());
            expansion.is_unknown |= !label.is_known();
            labels.push(label.as_string().cloned().unwrap_or_default());
        }
        let mut config = self.body(&block.body, context, block.header);
        if !context.is_imagined {
            block.body.mistakes.iter().for_each(|mistake| self.adopt(mistake.clone()));
        } else if !block.body.mistakes.is_empty() {
            config.value = config.value.deep_unflagged(Flags::ERROR);
        }
        if let Some(traces) = &mut expansion.traces {
            operands.push(config.value.clone());
            traces.push(Value::tuple(operands));
        }
        expansion.size = expansion.size.saturating_add(config.value.size());
        if self.admits(expansion.size, block.header) {
            expansion.blocks.push(Evaluated {
                labels,
                header: block.header,
                value: config.value,
                places: config.places,
            });
        }
    }

    /// Checks that each block of a kind has `wanted` labels, or else gives what stands for the error.
    pub(super) fn check_labels(
        &mut self,
        kind: &str,
        expansion: &Expansion,
        wanted: usize,
    ) -> Result<(), Value> {
        let mut outcome = Ok(());
        for block in expansion.blocks.iter().filter(|block| block.labels.len() != wanted) {
            let labels = match wanted {
                0 => "no labels".to_owned(),
                1 => "one label".to_owned(),
                _ => format!("{wanted} labels"),
            };
            let problem =
                || Problem::error(Code::WrongLabelCount, format!("Each `{kind}` block here has {labels}."));
            outcome = Err(self.fail(block.header, &Marks::NONE, problem));
        }
        outcome
    }

    /// The bodies by their labels from `depth` on, nested in objects. All have as many labels.
    pub(super) fn by_label(&mut self, mut blocks: Vec<Evaluated>, depth: usize) -> (Value, Places) {
        if blocks.first().is_some_and(|first| first.labels.len() <= depth) {
            let first = blocks.swap_remove(0);
            let Some(second) = blocks.iter().map(|block| block.header).min_by_key(|header| header.start)
            else {
                return (first.value, first.places);
            };
            let detail = "Another block of this kind has the same labels. Give each its own.";
            return (
                self.fail(second, &Marks::NONE, || Problem::error(Code::RepeatedBlock, detail)),
                first.places,
            );
        }
        let mut groups: BTreeMap<ArcStr, Vec<Evaluated>> = BTreeMap::new();
        blocks
            .into_iter()
            .for_each(|block| groups.entry(block.labels[depth].clone()).or_default().push(block));
        let mut places = Places::default();
        let entries: Vec<_> = groups
            .into_iter()
            .map(|(label, group)| {
                let header = group[0].header;
                let (value, inside) = self.by_label(group, depth + 1);
                places.0.push((PathStep::from(label.as_str()), header, inside));
                (label, value)
            })
            .collect();
        (Value::object(entries), places)
    }
}
