//! `module` blocks.

use nigari_expressions::{Expr, Slots};
use nigari_model::outline::{self, ProviderUse};
use nigari_model::{Code, Dependency, Literal, Owner};
use nigari_values::{ArcStr, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::depends_on;
use super::expansion::Expansion;
use super::provider::{self, ProviderKey};
use super::resource::take_lifecycle;
use crate::context::Context;
use crate::references::{Keyed, Part, Place};
use crate::syntax::{Argument, Declaration};

pub(crate) struct Call {
    pub expansion: Expansion,
    pub slots: Slots,
    pub depends_on: Vec<Dependency>,
    pub source: Expr,
    pub version: Option<Expr>,
    pub arguments: Vec<Expr>,
    /// Parallel to the outline's `providers`.
    pub provider_keys: Vec<Option<ProviderKey>>,
}

impl Call {
    pub fn compile(mut written: Declaration, index: u32, context: &mut Context) -> (outline::Call, Call) {
        let span = written.base.header;
        let place = Place { keyed: Keyed::of(&written), ..Place::of(Owner::Call(index)) };
        let mut slots = Slots::default();
        if !written.base.has("source") && !written.base.may_hide("source", context) {
            let detail =
                "This `module` block needs `source`. Add `source = \"./DIRECTORY\"` or an address to it.";
            context.error(Code::MissingRequiredArgument, detail, written.base.missing_place());
        }
        let mut whole = |name| {
            written.take(name, context).map(|it| context.expression(&it, place.part(Part::Whole(name))))
        };
        let source = whole("source").unwrap_or_else(|| Expr::constant(Value::ERROR, span));
        let version = whole("version");

        let enabled = take_lifecycle(&mut written, context).and_then(|mut lifecycle| {
            let enabled = lifecycle.base.take("enabled", context);
            lifecycle.finish(&["enabled"], &[], context);
            enabled
        });
        let expansion = Expansion::compile(&mut written, enabled, place, context);
        let depends_on = depends_on::compile(&mut written, place, context);
        let (providers, provider_keys) =
            providers(&mut written, place, &mut slots, context).into_iter().unzip();
        let arguments =
            take_arguments(&mut written, context).into_iter().zip(0..).map(|(argument, position)| {
                let repetition_reads = context.found.repetition_reads;
                let expr = context.instance_expression(
                    &argument,
                    Place { argument: Some(position), ..place },
                    &mut slots,
                );
                let entry = outline::Argument {
                    span: argument.whole(),
                    literal: Literal::of(&argument.expr, argument.name.file),
                    name: argument.text,
                    reads_repetition: context.found.repetition_reads > repetition_reads,
                    is_true: expr.as_constant().and_then(Value::as_bool) == Some(true),
                };
                (entry, expr)
            });
        let (declared, arguments) = arguments.unzip();

        let entry = outline::Call {
            name: written.base.label(0),
            span,
            repeat: expansion.repeat(),
            missing_place: written.base.missing_place(),
            source: source.span(),
            version: version.as_ref().map(Expr::span),
            arguments: declared,
            providers,
            has_depends_on: !depends_on.is_empty(),
        };
        (entry, Call { expansion, slots, depends_on, source, version, arguments, provider_keys })
    }
}

/// All that is left sets the child's variables.
fn take_arguments(written: &mut Declaration, context: &mut Context) -> Vec<Argument> {
    let (mut arguments, mut positions) = (Vec::new(), FxHashMap::<ArcStr, usize>::default());
    for layer in written.layers_mut() {
        layer.unescape(context);
        for block in layer.body.blocks.drain(..) {
            let (name, span) = (block.kind.text, layer.header.file.span(block.kind.span));
            let detail = format!(
                "A `module` block cannot hold a {name:?} block. To set a variable, write `{name} = {{`."
            );
            context.error(Code::UnsupportedBlock, detail, span);
            context.skip(name);
        }
        for argument in layer.take_all(context) {
            match *positions.entry(argument.text.clone()).or_insert(arguments.len()) {
                position if position < arguments.len() => arguments[position] = argument,
                _ => arguments.push(argument),
            }
        }
    }
    arguments
}

type Passed = ((ProviderUse, ProviderUse), Option<ProviderKey>);

/// The entries of the last `providers` that has any.
fn providers(
    written: &mut Declaration,
    place: Place,
    slots: &mut Slots,
    context: &mut Context,
) -> Vec<Passed> {
    let mut pairs = Vec::new();
    for layer in written.layers_mut() {
        let Some(argument) = layer.take("providers", context) else { continue };
        match argument.pairs() {
            Some(own) if own.is_empty() => {}
            Some(own) => pairs = own,
            None => argument.refuse("an object in braces", "{ aws = aws.west }", context),
        }
    }
    let mut seen = FxHashSet::default();
    let passed = |(inner, outer)| {
        let (inner, outer) =
            (provider::plain_reference(inner, context), provider::reference(outer, place, slots, context));
        let (inner, (outer, key)) = inner.zip(outer)?;
        if !seen.insert(inner.name.clone()) {
            context.error(
                Code::ProviderPassedTwice,
                "This name already has an entry. Remove one of the two.",
                inner.span,
            );
            return None;
        }
        Some(((inner, outer), key))
    };
    pairs.into_iter().filter_map(passed).collect()
}
