//! Bodies: the arguments and nested blocks of a resource, provider or provisioner.

mod as_written;
mod compile;
mod ephemeral;
mod expansion;
mod json;
mod with_schema;

use std::sync::Arc;

use nigari_model::{Code, Config, Cost, Decoding, Places, Problem, Schema, Span, Symbol};
use nigari_values::{ArcStr, Flags, Keys, Marks, PathStep, Term, Value};

use crate::evaluate::{size_of_copy, tracking};
use crate::{Evaluator, Expr};

/// When a mistake in the content of a `dynamic` block becomes an error; see [`Problem::dormant`].
pub const ONCE_BLOCK_IS_MADE: &str = "the `dynamic` block around it makes a block";

#[derive(Default)]
pub struct Body {
    names: Keys,
    /// Parallel to `names`.
    arguments: Vec<Argument>,
    kinds: Vec<BlockKind>,
    /// Of a `dynamic` block's content: the references that name nothing, which are errors if a block is made.
    mistakes: Vec<Problem>,
}

struct Argument {
    name: ArcStr,
    name_span: Span,
    value: Expr,
    /// The same JSON value as blocks, if it has their shape.
    blocks: Option<Vec<Block>>,
    /// Where JSON sets it again, which only blocks may do.
    repeat: Option<Span>,
    /// Its name says so.
    is_secret: bool,
}

/// The blocks of one kind, `dynamic` ones included, in source order.
struct BlockKind {
    name: ArcStr,
    name_span: Span,
    blocks: Vec<Block>,
    /// Its name says so.
    is_secret: bool,
}

#[derive(Clone)]
struct Block {
    header: Span,
    /// That of a `dynamic` block, whose labels and body have the iterator as one more variable.
    for_each: Option<Arc<Expr>>,
    labels: Vec<Expr>,
    body: Arc<Body>,
}

/// What a body inherits from the blocks around it.
#[derive(Clone, Copy)]
struct Context<'a> {
    schema: Option<&'a Schema>,
    wants_places: bool,
    /// The marks of the language on the `for_each` of enclosing blocks, which pass to each argument.
    flags: Flags,
    /// The body is in a `dynamic` block whose `for_each` is unknown, so its mistakes are only warnings.
    is_imagined: bool,
}

impl Context<'_> {
    const AS_WRITTEN: Context<'static> =
        Context { schema: None, wants_places: false, flags: Flags::NONE, is_imagined: false };

    fn note(&self, places: &mut Places, name: &str, span: Span, inside: Places) {
        if self.wants_places {
            places.0.push((PathStep::from(name), span, inside));
        }
    }
}

impl Body {
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.kinds.is_empty()
    }

    /// The place of an argument's value.
    pub fn argument_span(&self, name: &str) -> Option<Span> {
        self.argument(name).map(|argument| argument.value.span)
    }

    /// Visits some of what its own arguments read whatever the values are.
    pub fn certain_reads(&self, visit: &mut dyn FnMut(Symbol, Span)) {
        self.arguments.iter().for_each(|argument| argument.value.certain_reads(visit));
    }

    fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.get(self.names.position(name)?)
    }

    fn kind(&self, name: &str) -> Option<&BlockKind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    /// The blocks of a kind, or the JSON argument that can be read as such.
    fn blocks(&self, name: &str) -> &[Block] {
        let written = self.kind(name).map(|kind| &kind.blocks);
        written.or_else(|| self.argument(name)?.blocks.as_ref()).map_or(&[], Vec::as_slice)
    }
}

impl Evaluator<'_> {
    /// Evaluates a body. What it lacks is reported at `header`.
    pub fn decode(&mut self, body: &Body, decoding: Decoding<'_>, header: Span) -> Config {
        let Decoding { schema, wants_places } = decoding;
        let config = self.body(body, Context { schema, wants_places, ..Context::AS_WRITTEN }, header);
        self.meter.add(Cost::of(config.value.size(), size_of_copy(&config.value)));
        self.flush();
        config
    }

    /// The arguments of a body that may hold no blocks, as an object.
    pub fn attributes(&mut self, body: &Body) -> Value {
        for kind in &body.kinds {
            let detail = format!("Only arguments can stand here. To set one, write `{} = …`.", kind.name);
            self.fail(kind.name_span, &Marks::NONE, || Problem::error(Code::UnexpectedBlock, detail));
        }
        let values =
            body.arguments.iter().map(|argument| self.argument(argument, Context::AS_WRITTEN)).collect();
        self.flush();
        Value::object_of(body.names.clone(), values)
    }

    pub(crate) fn nested_json_body(&mut self, body: &Body, span: Span) -> Value {
        self.body(body, Context::AS_WRITTEN, span).value
    }

    fn body(&mut self, body: &Body, context: Context<'_>, header: Span) -> Config {
        let mut config = match context.schema {
            Some(schema) => self.body_with_schema(body, schema, context, header),
            None => self.body_as_written(body, context),
        };
        self.meter.cost.make(config.value.own_size());
        if let Err(problem) = crate::conversion::check_extent(&config.value, &self.limits) {
            self.halt(problem, header);
            config.value = config.value.map_elements(|_, _| Value::ERROR);
        }
        config
    }

    fn argument(&mut self, argument: &Argument, context: Context<'_>) -> Value {
        let expr = &argument.value;
        let may_repeat = context.schema.is_none() && argument.blocks.is_some();
        if let Some(span) = argument.repeat.filter(|_| !may_repeat) {
            let detail = format!("The argument {:?} already has a value in this block.", argument.name);
            return self.fail(span, &Marks::NONE, || Problem::error(Code::ArgumentGivenTwice, detail));
        }
        let start = self.failures.checkpoint();
        let mut value = self.result(expr.span, |it| it.whole(expr));
        if context.is_imagined {
            value = self.excused(start, ONCE_BLOCK_IS_MADE, value);
            // OpenTofu does not evaluate such content, so it holds none of it to the schema's types.
            value = self.traced(Value::UNKNOWN.marked(&tracking(&value)), || Term::same(value.clone()));
        }
        value.flagged(context.flags)
    }
}
