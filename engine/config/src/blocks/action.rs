//! Terraform's `action` blocks, and the `action_trigger` blocks that name them. No action is ever run.

use nigari_expressions::{Body, Evaluator, Expr, Slots};
use nigari_hcl_parser::{Step, StepKind};
use nigari_model::outline::ProviderUse;
use nigari_model::{Code, Decoding, Span};
use nigari_values::Type;

use super::demands::{key, public_primitive};
use super::expansion::Expansion;
use super::provider;
use crate::context::Context;
use crate::references::{Keyed, Place};
use crate::syntax::{Argument, Block, Declaration, attribute_name};

const EVENTS: [&str; 4] = ["before_create", "after_create", "before_update", "after_update"];

/// An `action` block. It is only checked, so nothing waits for what it reads.
pub(crate) struct Action {
    expansion: Expansion,
    config: Option<Body>,
    header: Span,
}

impl Action {
    /// Also gives the provider configuration that it names.
    pub fn compile(mut written: Declaration, context: &mut Context) -> (Option<ProviderUse>, Action) {
        let (place, mut slots) = (Place { keyed: Keyed::of(&written), ..Place::default() }, Slots::default());
        let expansion = Expansion::compile(&mut written, None, place, context);
        let provider = written
            .take("provider", context)
            .and_then(|it| provider::reference(it, place, &mut slots, context));
        let layers: Vec<_> =
            written.layers_mut().filter_map(|layer| layer.take_block("config", context)).collect();
        let config = (!layers.is_empty()).then(|| context.body(layers.iter(), place, &mut slots));
        written.finish(&["count", "for_each", "provider"], &["config"], context);
        (provider.map(|(used, _)| used), Action { expansion, config, header: written.base.header })
    }

    pub fn check(&self, evaluator: &mut Evaluator<'_>) {
        self.expansion.instances(evaluator);
        if let Some(config) = &self.config {
            evaluator.decode(config, Decoding::default(), self.header);
        }
    }
}

/// The expressions of an `action_trigger` block. They are only checked, so their resource does not wait for them.
pub(crate) struct Trigger {
    condition: Option<Expr>,
    /// Those that choose the instances of its actions.
    keys: Vec<Expr>,
}

impl Trigger {
    pub fn compile(mut block: Block, place: Place, context: &mut Context) -> Trigger {
        let mut seen = Vec::new();
        for event in entries(&mut block, "events", "[after_create]", context) {
            match EVENTS.into_iter().find(|known| event.keyword() == Some(known)) {
                None => event.refuse(&format!("one of `{}`", EVENTS.join("`, `")), "after_create", context),
                Some(known) if seen.contains(&known) => {
                    event.refuse("each event once", "[after_create]", context)
                }
                Some(known) => seen.push(known),
            }
        }
        let actions = entries(&mut block, "actions", "[action.aws_lambda_invoke.notify]", context);
        let keys: Vec<_> = actions.iter().filter_map(|entry| key_of_action(entry, context)).collect();
        let condition = block.take("condition", context);
        block.finish(&["events", "actions", "condition"], &[], context);
        let references = context.found.references.len();
        let mut compile = |argument: &Argument| context.expression(argument, place);
        let trigger = Trigger {
            condition: condition.as_ref().map(&mut compile),
            keys: keys.iter().map(compile).collect(),
        };
        context.found.references.truncate(references);
        trigger
    }

    pub fn check(&self, evaluator: &mut Evaluator<'_>) {
        self.condition
            .iter()
            .for_each(|expr| _ = public_primitive("condition", &Type::Bool, expr, evaluator));
        self.keys.iter().for_each(|expr| _ = key("key", expr, evaluator));
    }
}

/// The elements of a list that must be there, and must not be empty.
fn entries(block: &mut Block, name: &str, example: &str, context: &mut Context) -> Vec<Argument> {
    let Some(list) = block.require(name, context) else { return Vec::new() };
    let (entries, is_broken) = context.watching(|context| list.elements(example, context));
    if entries.is_empty() && !is_broken {
        list.refuse("at least one entry", example, context);
    }
    entries
}

/// Checks a reference to an instance of an action, and gives its key if it has one.
fn key_of_action(entry: &Argument, context: &mut Context) -> Option<Argument> {
    const WANTED: &str = "a reference to an action of this module";
    const EXAMPLE: &str = "action.aws_lambda_invoke.notify";
    let written = entry.traversal(WANTED, EXAMPLE, context)?;
    let name = |at: usize| written.steps.get(at).and_then(attribute_name).cloned();
    let (action, key) = match (written.root.text.as_str(), name(0).zip(name(1)), written.steps.get(2..)) {
        ("action", Some(action), Some([])) => (action, None),
        ("action", Some(action), Some([Step { kind: StepKind::Index(key), .. }])) => (action, Some(key)),
        _ => {
            entry.refuse(WANTED, EXAMPLE, context);
            return None;
        }
    };
    let (type_name, name) = &action;
    context.found.has_searched = true;
    let (code, detail) = match (context.names.actions.get(&action), key) {
        (None, _) if context.names.excuse("", name).is_some() => return None,
        (None, _) => {
            (Code::UndeclaredAction, format!("This module has no `action {type_name:?} {name:?}` block."))
        }
        (Some(Keyed::No), Some(_)) => {
            (Code::UnexpectedInstanceKey, "This action is a single instance, so it takes no key.".into())
        }
        (Some(Keyed::Count | Keyed::ForEach), None) => {
            (Code::MissingInstanceKey, "This action is repeated. Choose one instance with `[KEY]`.".into())
        }
        _ => return key.map(|key| entry.part(key.clone())),
    };
    context.error(code, detail, written.span);
    None
}
