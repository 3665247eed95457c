//! `provider` blocks, and references to them.

use nigari_expressions::{Body, Evaluator, Expr, Slots};
use nigari_hcl_parser::{Step, StepKind};
use nigari_model::outline::{self, ProviderName, ProviderUse};
use nigari_model::{Code, Owner, Problem, ProviderSource, Span};
use nigari_values::{Type, Value};

use super::demands::public_primitive;
use super::expansion::Expansion;
use super::settings::version_constraint;
use crate::context::Context;
use crate::references::{Keyed, Place};
use crate::syntax::{Argument, Block, Declaration, attribute_name, check_name};

pub(crate) struct Provider {
    pub expansion: Expansion,
    pub slots: Slots,
    pub body: Body,
    pub missing_place: Span,
}

/// What chooses among the instances of a provider configuration.
pub(crate) struct ProviderKey(Box<Expr>);

impl ProviderKey {
    pub fn evaluate(&self, evaluator: &mut Evaluator<'_>) -> Value {
        public_primitive("key of a provider instance", &Type::String, &self.0, evaluator).certain_top()
    }
}

/// Takes out the `alias` of a `provider` block.
pub(crate) fn take_name(block: &mut Block, context: &mut Context) -> Option<ProviderName> {
    let local_name = block.label(0);
    check_local_name(&local_name, block.header, context);
    let Some(argument) = block.take("alias", context) else {
        return Some(ProviderName { local_name, alias: None });
    };
    let alias =
        context.constant_string(&argument).filter(|alias| check_name(alias, argument.span(), context))?;
    Some(ProviderName { local_name, alias: Some(alias) })
}

pub(crate) fn check_local_name(name: &str, span: Span, context: &mut Context) -> bool {
    let is_valid = ProviderSource::parse(name).is_some_and(|source| source.type_name() == name);
    if !is_valid {
        let detail = format!(
            "{name:?} cannot be the name of a provider. Use lower-case letters and digits, with single dashes \
             between them."
        );
        context.error(Code::InvalidProviderName, detail, span);
    }
    is_valid
}

impl Provider {
    pub fn compile(
        (name, mut written): (ProviderName, Declaration),
        index: u32,
        context: &mut Context,
    ) -> (outline::Provider, Provider) {
        for layer in written.layers_mut() {
            layer.forbid(
                "count",
                "A provider is repeated with `for_each` and an `alias`, not with `count`.",
                context,
            );
            layer.forbid("source", "A provider's `source` belongs in `required_providers`.", context);
            let detail = "A `provider` block does not take this. Remove it.";
            layer.forbid("depends_on", detail, context);
            layer.forbid_blocks("lifecycle", 0, detail, context);
            layer.forbid_blocks("locals", 0, detail, context);
        }
        let version = written.take("version", context);
        if let Some(version) = &version {
            version_constraint(version, context);
            let detail = "Move this constraint to the provider's entry in `required_providers`.";
            context.report(Problem::warning(Code::VersionInProviderBlock, detail).at(version.name));
        }
        let mut place = Place { keyed: Keyed::of(&written), ..Place::of(Owner::Provider(index)) };
        let mut expansion = Expansion::compile(&mut written, None, place, context);
        if let (Expansion::ForEach(for_each), None) = (&expansion, &name.alias) {
            let detail =
                "A provider's default configuration has one instance. Add an `alias` to use `for_each`.";
            context.error(Code::ForEachWithoutAlias, detail, for_each.span());
            (expansion, place.keyed) = (Expansion::Once, Keyed::Both);
        }
        written.layers_mut().for_each(|layer| layer.unescape(context));
        let mut slots = Slots::default();
        let body = context.body(written.layers(), place, &mut slots);
        let entry = outline::Provider {
            name,
            span: written.base.header,
            repeat: expansion.repeat(),
            is_empty: body.is_empty() && version.is_none(),
        };
        (entry, Provider { expansion, slots, body, missing_place: written.base.missing_place() })
    }
}

/// `aws`, `aws.alias` or `aws.alias[key]`.
pub(crate) fn reference(
    argument: Argument,
    place: Place,
    slots: &mut Slots,
    context: &mut Context,
) -> Option<(ProviderUse, Option<ProviderKey>)> {
    let (chosen, key) = parse_reference(argument, context)?;
    Some((chosen, key.map(|key| ProviderKey(context.instance_expression(&key, place, slots).into()))))
}

/// `aws` or `aws.alias`.
pub(crate) fn plain_reference(argument: Argument, context: &mut Context) -> Option<ProviderUse> {
    let (chosen, key) = parse_reference(argument, context)?;
    if let Some(key) = key {
        key.refuse("the name of a provider configuration with no key", "aws.west", context);
        return None;
    }
    Some(chosen)
}

fn parse_reference(argument: Argument, context: &mut Context) -> Option<(ProviderUse, Option<Argument>)> {
    const WANTED: &str = "the name of a provider configuration";
    const EXAMPLE: &str = "aws`, `aws.west` or `aws.by_region[each.key]";
    let argument = argument.unquoted(context);
    let written = argument.traversal(WANTED, EXAMPLE, context)?;
    let (alias, key) = match (written.steps.first().and_then(attribute_name), &written.steps[..]) {
        (_, []) => (None, None),
        (Some(alias), [_]) => (Some(alias.clone()), None),
        (Some(alias), [_, Step { kind: StepKind::Index(key), .. }]) => {
            (Some(alias.clone()), Some(argument.part(key.clone())))
        }
        _ => {
            argument.refuse(WANTED, EXAMPLE, context);
            return None;
        }
    };
    let name = ProviderName { local_name: written.root.text, alias };
    check_local_name(&name.local_name, written.span, context)
        .then(|| (ProviderUse { name, has_key: key.is_some(), span: written.span }, key))
}
