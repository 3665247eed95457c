//! Evaluating a body as a provider's schema describes it.

use std::sync::Arc;

use nigari_model::{
    AttributeSchema, BlockSchema, Code, Config, Nesting, Places, Problem, Schema, Span, suggestion,
};
use nigari_values::{ArcStr, Flags, Marks, Term, Type, Value};

use super::expansion::Expansion;
use super::{Argument, Block, Body, Context};
use crate::evaluate::typed;
use crate::{Evaluator, Expr};

impl Evaluator<'_> {
    pub(super) fn body_with_schema(
        &mut self,
        body: &Body,
        schema: &Schema,
        context: Context<'_>,
        header: Span,
    ) -> Config {
        let (mut places, mut missing) = (Places::default(), Vec::new());
        let mut values = Vec::with_capacity(schema.keys().len());
        let mut attributes = schema.attributes.iter().peekable();
        let mut used = 0;
        for name in schema.keys().iter() {
            let attribute = attributes.next_if(|(next, _)| *next == name).map(|(_, attribute)| attribute);
            let as_blocks =
                attribute.filter(|_| body.kind(name).is_some()).and_then(|it| blocks_for(it, schema));
            let value = if let Some(block) = as_blocks.as_ref().or_else(|| schema.blocks.get(name)) {
                let is_written =
                    body.kind(name).is_some() || body.argument(name).is_some_and(|it| it.blocks.is_some());
                used += usize::from(is_written);
                let blocks = body.blocks(name);
                let (value, inside) = self.blocks_with_schema(name, blocks, block, context, header);
                if let Some(first) = blocks.first() {
                    context.note(&mut places, name, first.header, inside);
                }
                // An argument for which no block is made has been left out, which is not the same as empty.
                match attribute.filter(|_| value.elements().is_some_and(<[Value]>::is_empty)) {
                    Some(attribute) => Value::null(attribute.ty.clone()).marked(value.marks()),
                    None => value,
                }
            } else {
                match (attribute, body.argument(name)) {
                    (Some(attribute), Some(argument)) => {
                        used += 1;
                        context.note(&mut places, name, argument.value.span, Places::default());
                        self.argument_with_schema(argument, attribute, context)
                    }
                    (Some(attribute), None) if attribute.required => {
                        missing.push(name.as_str());
                        typed(&Value::ERROR, attribute.ty.clone())
                    }
                    (attribute, _) => {
                        attribute.map_or(Value::NULL, |attribute| Value::null(attribute.ty.clone()))
                    }
                }
            };
            values.push(value);
        }
        // The pass will run again, so its object would be thrown away.
        if values.iter().any(|value| value.has(Flags::PENDING)) {
            return Config { value: Value::STAND_IN, block_names: Vec::new(), places };
        }
        let mut value = Value::object_of(schema.keys().clone(), values);
        if !missing.is_empty() {
            self.fail(header, &Marks::NONE, || missing_arguments(&missing));
        }
        if used < body.arguments.len() + body.kinds.len() {
            self.refuse_strays(body, schema);
            value = value.flagged(Flags::ERROR);
        }
        Config { value, block_names: Vec::new(), places }
    }

    fn argument_with_schema(
        &mut self,
        argument: &Argument,
        attribute: &AttributeSchema,
        context: Context<'_>,
    ) -> Value {
        let (value, earlier) = (self.argument(argument, context), self.failures.len());
        if value.deep_flags().has(Flags::PENDING) {
            return Value::STAND_IN;
        }
        let name = &argument.name;
        // An unknown may turn out to be null.
        let is_set = value.is_known() && !value.is_null();
        let outcome = if attribute.computed && !attribute.optional && !attribute.required && is_set {
            let detail =
                format!("The provider decides the value of {name:?}, so it cannot be set. Remove it.");
            Err(self
                .fail(argument.name_span, value.marks(), || Problem::error(Code::ReadOnlyAttribute, detail)))
        } else {
            let need = format_args!("This does not fit the argument {name:?}");
            let written = self.is_tracing().then(|| value.clone());
            let outcome =
                self.converted(value, &attribute.ty, argument.value.span, (Code::WrongArgumentType, &need));
            outcome.map(|it| {
                written.iter().fold(it, |it, written| it.traced(|| Term::conversion(written, &attribute.ty)))
            })
        };
        outcome.unwrap_or_else(|failure| {
            self.describe_failures(earlier, &argument.value);
            typed(&failure, attribute.ty.clone())
        })
    }

    /// Reports each argument and kind of block that the schema has no place for.
    fn refuse_strays(&mut self, body: &Body, schema: &Schema) {
        let offer = |name: &str| suggestion(name, schema.keys().iter().map(ArcStr::as_str));
        for Argument { name, name_span, blocks, .. } in &body.arguments {
            let detail = match (schema.attributes.get(name), schema.blocks.get(name)) {
                (Some(attribute), _)
                    if body.kind(name).is_some() && blocks_for(attribute, schema).is_some() =>
                {
                    format!("{name:?} is also written as blocks. Write it in one of the two ways.")
                }
                (Some(_), _) => continue,
                (_, Some(_)) if blocks.is_some() => continue,
                (_, Some(_)) => {
                    format!("{name:?} is a kind of block. Write `{name} {{ … }}`, or an object in JSON.")
                }
                _ => format!("There is no argument named {name:?} here.{}", offer(name)),
            };
            self.fail(*name_span, &Marks::NONE, || Problem::error(Code::UnknownArgument, detail));
        }
        for kind in body.kinds.iter().filter(|kind| !schema.blocks.contains_key(&kind.name)) {
            let name = &kind.name;
            let detail = match schema.attributes.get(name) {
                Some(attribute) if blocks_for(attribute, schema).is_some() => continue,
                Some(_) => format!("{name:?} is an argument. Write `{name} = …`."),
                None => format!("There is no kind of block named {name:?} here.{}", offer(name)),
            };
            for block in &kind.blocks {
                self.fail(block.header, &Marks::NONE, || Problem::error(Code::UnknownBlock, detail.clone()));
            }
        }
    }

    fn blocks_with_schema(
        &mut self,
        kind: &str,
        blocks: &[Block],
        schema: &BlockSchema,
        context: Context<'_>,
        parent: Span,
    ) -> (Value, Places) {
        let context = Context { schema: Some(&schema.body), ..context };
        let is_labelled = schema.nesting == Nesting::Map;
        let mut expansion = match is_labelled {
            true => self.expand(&blocks.iter().flat_map(labelled).collect::<Vec<_>>(), context),
            false => self.expand(blocks, context),
        };
        let checked = self.check_labels(kind, &expansion, usize::from(is_labelled));
        if let Err(failure) = checked.and_then(|()| self.check_count(kind, &expansion, schema, parent)) {
            return (expansion.unknown(schema.ty()).marked(failure.marks()), Places::default());
        }
        let (marks, element) = (expansion.marks.clone(), schema.body.ty());
        let (value, places) = match schema.nesting {
            Nesting::Single | Nesting::Group => match expansion.blocks.pop() {
                Some(block) if expansion.is_unknown && self.is_tracing() => {
                    let all = expansion.unknown(schema.ty());
                    (block.value.retraced(|| Term::same(all)), block.places)
                }
                Some(block) => (block.value, block.places),
                None if expansion.is_unknown => (expansion.unknown(schema.ty()), Places::default()),
                None => (schema.absent_value(), Places::default()),
            },
            _ if expansion.is_unknown => (expansion.unknown(schema.ty()), Places::default()),
            Nesting::Map => {
                let (object, places) = self.by_label(expansion.blocks, 0);
                match object.as_entries().filter(|_| !element.has_dynamic()) {
                    Some(it) => (Value::map_of(element.clone(), it.keys.clone(), it.values.to_vec()), places),
                    None => (object, places),
                }
            }
            Nesting::Set => {
                // A set has its own order, so only a lone block keeps its position.
                let wants_places = context.wants_places && expansion.blocks.len() == 1;
                let (bodies, places) = expansion.into_sequence(wants_places);
                let written = self.is_tracing().then(|| Value::tuple(bodies.clone()));
                let set = Value::set(element.clone(), bodies);
                (
                    written.iter().fold(set, |set, it| set.traced(|| Term::conversion(it, &schema.ty()))),
                    places,
                )
            }
            _ => {
                let (bodies, places) = expansion.into_sequence(context.wants_places);
                (
                    if element.has_dynamic() {
                        Value::tuple(bodies)
                    } else {
                        Value::list(element.clone(), bodies)
                    },
                    places,
                )
            }
        };
        (value.marked(&marks), places)
    }

    fn check_count(
        &mut self,
        kind: &str,
        expansion: &Expansion,
        schema: &BlockSchema,
        parent: Span,
    ) -> Result<(), Value> {
        let (least, most) = match schema.nesting {
            Nesting::Single => (schema.min_items.min(1), 1),
            Nesting::Group => (0, 1),
            Nesting::Map => return Ok(()),
            _ if expansion.is_unknown => return Ok(()),
            _ => (schema.min_items, if schema.max_items == 0 { usize::MAX } else { schema.max_items }),
        };
        let (topic, bound, span) = match expansion.blocks.get(most) {
            Some(extra) => (Code::TooManyBlocks.about(kind), format!("at most {most}"), extra.header),
            None if expansion.blocks.len() < least => {
                (Code::TooFewBlocks.about(kind), format!("at least {least}"), parent)
            }
            None => return Ok(()),
        };
        let detail = format!("The provider takes {bound} here, and there are {}.", expansion.blocks.len());
        Err(self.fail(span, &expansion.marks, || Problem::error(topic, detail)))
    }
}

fn missing_arguments(names: &[&str]) -> Problem {
    let names: Vec<_> = names.iter().map(|name| format!("{name:?}")).collect();
    let noun = if names.len() == 1 { "argument" } else { "arguments" };
    Problem::error(
        Code::MissingRequiredArgument,
        format!("This block must set the {noun} {}.", names.join(", ")),
    )
}

/// In JSON, a block's label is the key of one more object around its body.
fn labelled(block: &Block) -> Vec<Block> {
    let by_key = block.body.arguments.iter().map(|argument| {
        let label = Expr::constant(Value::string(argument.name.clone()), argument.name_span);
        let bodies = argument.blocks.as_ref()?.iter();
        Some(bodies.map(|body| Block { labels: vec![label.clone()], ..body.clone() }).collect::<Vec<_>>())
    });
    let is_unlabelled =
        block.labels.is_empty() && block.for_each.is_none() && !block.body.arguments.is_empty();
    let unpacked = by_key.collect::<Option<Vec<_>>>().filter(|_| is_unlabelled);
    unpacked.map_or_else(|| vec![block.clone()], |blocks| blocks.concat())
}

/// Providers built on the older SDK take a list or set of objects in the form of blocks too.
fn blocks_for(attribute: &AttributeSchema, schema: &Schema) -> Option<BlockSchema> {
    let (nesting, object) = match &attribute.ty {
        Type::List(element) if let Type::Object(object) = &**element => (Nesting::List, object),
        Type::Set(element) if let Type::Object(object) = &**element => (Nesting::Set, object),
        _ => return None,
    };
    if !fits_older_sdk(schema) {
        return None;
    }
    let mut body = Schema::default();
    let optional = |ty: &Type| AttributeSchema { optional: true, ..AttributeSchema::new(ty.clone()) };
    body.attributes = object.iter().map(|(name, ty)| (name.clone(), optional(ty))).collect();
    Some(BlockSchema { nesting, body: Arc::new(body), min_items: 0, max_items: 0 })
}

/// Whether the schema uses nothing that the older SDK cannot express.
fn fits_older_sdk(schema: &Schema) -> bool {
    let is_expressible = |attribute: &AttributeSchema| match &attribute.ty {
        ty if attribute.nested.is_some() || ty.has_dynamic() => false,
        Type::Tuple(_) | Type::Object(_) => false,
        Type::Map(element) => !matches!(**element, Type::Object(_)),
        _ => true,
    };
    schema.attributes.values().all(is_expressible)
        && schema.blocks.values().all(|block| fits_older_sdk(&block.body))
}
