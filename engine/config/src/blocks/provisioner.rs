//! `provisioner` and `connection` blocks, which are evaluated for the host and never run.

use nigari_expressions::{Evaluator, Expr, Slots, convert_within};
use nigari_model::{
    Code, Owner, Problem, Provisioner, Scope, Span, Symbol, When, beyond_opentofu, suggestion,
};
use nigari_values::{ArcStr, Marks, Type, Value};

use super::demands::{failed, misfit};
use super::provisioner_schemas::{CONNECTION, FlatSchema, Kind, PROVISIONERS};
use super::rules::add_reads;
use crate::context::Context;
use crate::module::Subject;
use crate::references::{Part, Place};
use crate::screen::{Screen, Screened};
use crate::syntax::{Block, Declaration};

#[derive(Default)]
pub(crate) struct Provisioners {
    blocks: Vec<ProvisionerBlock>,
    /// The resource's own.
    connection: Option<Arguments>,
    /// They name their own resource, which has `count` or `for_each`.
    read_siblings: bool,
    /// Where they do so with no literal key.
    own_block_read: Option<Span>,
}

struct ProvisionerBlock {
    type_name: ArcStr,
    span: Span,
    when: When,
    continues_on_failure: bool,
    arguments: Arguments,
    connection: Option<Arguments>,
}

/// A body with no nested blocks.
struct Arguments {
    /// `None` for a provisioner that is not built in.
    schema: Option<&'static FlatSchema>,
    written: Vec<(ArcStr, Type, Expr)>,
}

impl Provisioners {
    pub fn of_resource(
        written: &mut Declaration,
        place: Place,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Provisioners {
        let connection =
            written.layers_mut().filter_map(|layer| layer.take_block("connection", context)).last();
        let blocks = written.take_blocks("provisioner", 1, context);
        Provisioners::compile(blocks, connection, place, slots, context)
    }

    pub fn compile(
        blocks: Vec<Block>,
        connection: Option<Block>,
        place: Place,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Provisioners {
        let (own_reads, has_connection) = (context.found.own_reads, connection.is_some());
        let compile = |block| ProvisionerBlock::compile(block, has_connection, place, slots, context);
        let blocks: Vec<_> = blocks.into_iter().map(compile).collect();
        // A connection that no provisioner uses is never looked at.
        let connection = connection.filter(|_| !blocks.is_empty()).map(|mut connection| {
            let when = blocks.iter().map(|block| block.when).find(|when| *when == When::Destroy);
            let place = place_at(when.unwrap_or(When::Create), place);
            check_presence(&connection, &CONNECTION, context);
            Arguments::of_connection(&mut connection, place, slots, context)
        });
        let (read_siblings, own_block_read) =
            (context.found.own_reads > own_reads, context.found.own_block_read.take());
        Provisioners { blocks, connection, read_siblings, own_block_read }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The place of the first that runs after a creation.
    pub fn first_on_create(&self) -> Option<Span> {
        self.blocks.iter().find(|block| block.when == When::Create).map(|block| block.span)
    }

    pub fn evaluate(
        &self,
        subject: Subject<'_>,
        when: When,
        this: &Value,
        scope: &mut dyn Scope,
    ) -> Vec<Provisioner> {
        self.evaluating(subject, this, scope, |evaluator| self.values(Some(when), evaluator))
    }

    /// Adds what they read to `reads`. They may never run, so only an error that no input could avoid is reported.
    pub fn rehearse(&self, subject: Subject<'_>, this: &Value, reads: &mut Marks, scope: &mut dyn Scope) {
        if self.is_empty() {
            return;
        }
        self.refuse_mutual_reads(subject.owner, scope);
        let is_hypothetical = scope.is_hypothetical();
        let (values, has_errors) = self.evaluating(subject, this, scope, |evaluator| match is_hypothetical {
            true => (self.values(None, evaluator), false),
            false => (evaluator.muted(|evaluator| self.values(None, evaluator)), evaluator.error_count() > 0),
        });
        values.iter().flat_map(|it| [&it.config, &it.connection]).for_each(|value| add_reads(reads, value));
        if has_errors {
            let mut scope = Screened { inner: scope, screen: Screen::Inputs(subject.module) };
            subject.evaluating(&mut scope, |evaluator| {
                self.values(None, &mut evaluator.with_self(this.clone()))
            });
        }
    }

    fn refuse_mutual_reads(&self, owner: Owner, scope: &mut dyn Scope) {
        if let (Owner::Resource(resource), Some(span)) = (owner, self.own_block_read)
            && scope.environment().strict
            && scope
                .read(Symbol::Resource(resource), span)
                .as_handle()
                .is_some_and(|all| all.referent.count() > 1)
        {
            let detail = "For OpenTofu this makes each instance wait for all the others. Write `self`.";
            scope.report(beyond_opentofu(detail).at(span));
        }
    }

    fn evaluating<T>(
        &self,
        subject: Subject<'_>,
        this: &Value,
        scope: &mut dyn Scope,
        run: impl FnOnce(&mut Evaluator<'_>) -> T,
    ) -> T {
        let run = |evaluator: Evaluator<'_>| run(&mut evaluator.with_self(this.clone()));
        match subject.owner {
            Owner::Resource(resource) if self.read_siblings => {
                let screen = Screen::OwnInstance { resource, this: this.clone(), siblings: None };
                subject.evaluating(&mut Screened { inner: scope, screen }, run)
            }
            _ => subject.evaluating(scope, run),
        }
    }

    /// Those that run at `when`, or else all.
    fn values(&self, when: Option<When>, evaluator: &mut Evaluator<'_>) -> Vec<Provisioner> {
        let mut shared = None;
        let value = |block: &ProvisionerBlock| {
            let shared =
                shared.get_or_insert_with(|| self.connection.as_ref().map(|it| it.values(evaluator)));
            let own = block.connection.as_ref().map(|connection| connection.values(evaluator));
            let connection = match (shared.clone(), own) {
                (None, None) => Value::NULL,
                (shared, own) => object(Some(&CONNECTION), shared.into_iter().chain(own).flatten()),
            };
            Provisioner {
                type_name: block.type_name.clone(),
                config: object(block.arguments.schema, block.arguments.values(evaluator)),
                connection,
                continues_on_failure: block.continues_on_failure,
                span: block.span,
            }
        };
        self.blocks.iter().filter(|block| when.is_none_or(|when| when == block.when)).map(value).collect()
    }
}

/// What the schema has and `values` lacks is null. The last of a repeated name wins.
fn object(schema: Option<&FlatSchema>, values: impl IntoIterator<Item = (ArcStr, Value)>) -> Value {
    let nulls = schema
        .iter()
        .flat_map(|schema| schema.arguments)
        .map(|(name, kind)| ((*name).into(), Value::null(kind.ty())));
    Value::object(nulls.chain(values))
}

fn place_at(when: When, place: Place) -> Place {
    place.part(if when == When::Destroy { Part::DestroyProvisioner } else { Part::Provisioner })
}

impl ProvisionerBlock {
    fn compile(
        mut block: Block,
        inherits_connection: bool,
        place: Place,
        slots: &mut Slots,
        context: &mut Context,
    ) -> ProvisionerBlock {
        let (type_name, span) = (block.label(0), block.header);
        let schema = PROVISIONERS.iter().find(|(name, _)| *name == type_name).map(|(_, schema)| schema);
        if schema.is_none() {
            let near = suggestion(&type_name, PROVISIONERS.iter().map(|(name, _)| *name));
            let detail = format!(
                "There is no provisioner {type_name:?}, only `local-exec`, `remote-exec` and `file`.{near}"
            );
            context.unsupported(Code::UnsupportedProvisioner, detail, span);
        }
        let when = if is_second(&mut block, "when", ["create", "destroy"], context) {
            When::Destroy
        } else {
            When::Create
        };
        let continues_on_failure = is_second(&mut block, "on_failure", ["fail", "continue"], context);
        let place = place_at(when, place);
        let connection = block.take_block("connection", context).map(|mut connection| {
            if !inherits_connection {
                check_presence(&connection, &CONNECTION, context);
            }
            Arguments::of_connection(&mut connection, place, slots, context)
        });
        block.unescape(context);
        schema.inspect(|schema| check_presence(&block, schema, context));
        let arguments = Arguments::compile(&mut block, schema, place, slots, context);
        ProvisionerBlock { type_name, span, when, continues_on_failure, arguments, connection }
    }
}

/// Whether an argument is the second of two keywords. The first is its default.
fn is_second(block: &mut Block, name: &str, [first, second]: [&str; 2], context: &mut Context) -> bool {
    let Some(argument) = block.take(name, context).map(|argument| argument.unquoted(context)) else {
        return false;
    };
    if argument.keyword().is_none_or(|word| word != first && word != second) {
        argument.refuse(&format!("`{first}` or `{second}`"), &format!("{name} = {second}"), context);
    }
    argument.keyword() == Some(second)
}

fn check_presence(block: &Block, schema: &FlatSchema, context: &mut Context) {
    if let Some(name) = schema.required.filter(|name| !block.has(name)) {
        block.report_missing(name, context);
    }
    let is_misspelt = |name: &str| !schema.arguments.iter().any(|(known, _)| *known == name);
    let is_in_doubt = block.body.attributes.iter().any(|attribute| is_misspelt(&attribute.name.text))
        || schema.alternatives.iter().any(|name| block.may_hide(name, context));
    if !schema.alternatives.is_empty()
        && !is_in_doubt
        && schema.alternatives.iter().filter(|name| block.sets(name)).count() != 1
    {
        let detail =
            format!("Set exactly one of `{}` in this provisioner.", schema.alternatives.join("`, `"));
        context.error(Code::WrongArgumentCombination, detail, block.header);
    }
}

impl Arguments {
    fn of_connection(block: &mut Block, place: Place, slots: &mut Slots, context: &mut Context) -> Arguments {
        let arguments = Arguments::compile(block, Some(&CONNECTION), place, slots, context);
        if let Some((.., expr)) = arguments.written.iter().find(|(name, ..)| name == "type")
            && expr.as_constant().and_then(Value::as_str) == Some("winrm")
        {
            let detail = "OpenTofu is dropping WinRM. Connect to Windows with `type = \"ssh\"`.";
            context.report(Problem::warning(Code::DeprecatedConnectionType, detail).at(expr.span()));
        }
        arguments
    }

    fn compile(
        block: &mut Block,
        schema: Option<&'static FlatSchema>,
        place: Place,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Arguments {
        let typed: Vec<_> = match schema {
            Some(schema) => {
                let take = |(name, kind): &(&str, Kind)| Some((block.take(name, context)?, kind.ty()));
                let typed = schema.arguments.iter().filter_map(take).collect();
                let names: Vec<_> = schema.arguments.iter().map(|(name, _)| *name).collect();
                block.finish(&names, &[], context);
                typed
            }
            None => block.take_all(context).into_iter().map(|argument| (argument, Type::Dynamic)).collect(),
        };
        let written = typed.into_iter().map(|(argument, ty)| {
            let expr = context.instance_expression(&argument, place, slots);
            (argument.text, ty, expr)
        });
        Arguments { schema, written: written.collect() }
    }

    fn values(&self, evaluator: &mut Evaluator<'_>) -> Vec<(ArcStr, Value)> {
        let value = |(name, ty, expr): &(ArcStr, Type, Expr)| {
            let value = evaluator.evaluate(expr);
            let converted = convert_within(&value, ty, &evaluator.scope().environment().limits);
            let converted = converted.unwrap_or_else(|refusal| {
                let problem = misfit(refusal, Code::WrongArgumentType, &format!("The value of `{name}`"));
                evaluator.report_about(problem.at(expr.span()), expr);
                failed(&value)
            });
            (name.clone(), converted)
        };
        self.written.iter().map(value).collect()
    }
}
