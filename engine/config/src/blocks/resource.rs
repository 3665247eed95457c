//! `resource`, `data` and `ephemeral` blocks.

use nigari_expressions::{Body, Evaluator, Slots};
use nigari_model::outline::{self, ProviderName, ProviderUse};
use nigari_model::{
    Code, Config, Decoding, Dependency, Owner, ResourceConfig, ResourceMode, Scope, Span, Symbol,
    names_secret, with_payload_hidden,
};
use nigari_values::{Flags, Marks, Value};

use super::expansion::{Expansion, ignore_in_override};
use super::lifecycle::{self, Policy};
use super::provider::{self, ProviderKey};
use super::provisioner::Provisioners;
use super::rules::{self, Rule, RuleKind};
use super::{action, depends_on};
use crate::context::Context;
use crate::module::Subject;
use crate::references::{Part, Place};
use crate::syntax::{Argument, Block, Declaration};

pub(crate) struct Resource {
    pub expansion: Expansion,
    pub slots: Slots,
    pub depends_on: Vec<Dependency>,
    pub provider_key: Option<ProviderKey>,
    pub body: Body,
    missing_place: Span,
    /// What it is given ends up in the plan or the state.
    is_stored: bool,
    /// The name of its type says that it is a secret.
    is_secret: bool,
    pub extras: Option<Box<Extras>>,
}

/// What most resources lack.
#[derive(Default)]
pub(crate) struct Extras {
    preconditions: Vec<Rule>,
    pub postconditions: Vec<Rule>,
    pub lifecycle: Option<Policy>,
    pub provisioners: Provisioners,
    pub action_triggers: Vec<action::Trigger>,
    /// The entries of `depends_on` that name the resource itself.
    siblings: Vec<Dependency>,
}

impl Resource {
    pub fn compile(
        mut written: Declaration,
        index: u32,
        context: &mut Context,
    ) -> (outline::Resource, Resource) {
        let mode = match written.base.kind.as_str() {
            "data" => ResourceMode::Data,
            "ephemeral" => ResourceMode::Ephemeral,
            _ => ResourceMode::Managed,
        };
        let (type_name, span, shape) =
            (written.base.label(0), written.base.header, context.names.shapes[index as usize]);
        let place = Place { keyed: shape.keyed, check: shape.check, ..Place::of(Owner::Resource(index)) };
        let (mut slots, mut extras) = (Slots::default(), Extras::default());

        let enabled = take_lifecycle(&mut written, context)
            .and_then(|lifecycle| extras.read_lifecycle(lifecycle, mode, place, &mut slots, context));
        let expansion = Expansion::compile(&mut written, enabled, place, context);
        let mut depends_on = depends_on::compile(&mut written, place, context);
        extras.siblings =
            depends_on.extract_if(.., |it| it.reference.symbol == Symbol::Resource(index)).collect();
        let chosen = written
            .take("provider", context)
            .and_then(|it| provider::reference(it, place, &mut slots, context));
        let (provider, provider_key) = chosen.unwrap_or_else(|| {
            let local_name = type_name.split('_').next().unwrap_or_default().into();
            (ProviderUse { name: ProviderName { local_name, alias: None }, has_key: false, span }, None)
        });
        if mode == ResourceMode::Managed {
            extras.provisioners = Provisioners::of_resource(&mut written, place, &mut slots, context);
        }
        for layer in written.layers_mut() {
            refuse_reserved(layer, mode, context);
            layer.unescape(context);
        }
        let body = context.body(written.layers(), place, &mut slots);

        let entry = outline::Resource {
            mode,
            type_name,
            name: written.base.label(1),
            span,
            repeat: expansion.repeat(),
            provider,
            has_depends_on: !depends_on.is_empty(),
            has_conditions: !extras.preconditions.is_empty() || !extras.postconditions.is_empty(),
            has_provisioners: !extras.provisioners.is_empty(),
            check: shape.check,
            policy: extras.lifecycle.as_ref().map(Policy::outline).unwrap_or_default(),
        };
        let has_extras = entry.has_conditions
            || entry.has_provisioners
            || extras.lifecycle.is_some()
            || !extras.action_triggers.is_empty()
            || !extras.siblings.is_empty();
        let resource = Resource {
            expansion,
            slots,
            depends_on,
            provider_key,
            body,
            missing_place: written.base.missing_place(),
            is_secret: names_secret(&entry.type_name),
            is_stored: mode != ResourceMode::Ephemeral,
            extras: has_extras.then(|| Box::new(extras)),
        };
        (entry, resource)
    }

    pub fn evaluate(
        &self,
        subject: Subject<'_>,
        decoding: Decoding<'_>,
        scope: &mut dyn Scope,
    ) -> ResourceConfig {
        let Some(extras) = &self.extras else {
            let body = subject.evaluating(scope, |mut evaluator| self.body(decoding, &mut evaluator));
            return ResourceConfig { body, lifecycle: None, other_reads: Marks::NONE };
        };
        let this = decoding.schema.map_or(Value::UNSEEN, |schema| Value::unknown(schema.ty().clone()));
        let (mut config, is_refused) = subject.evaluating(scope, |evaluator| {
            let mut evaluator = evaluator.with_self(this.clone());
            let mut verdict = rules::Verdict::default();
            // A condition is about an instance, so with none there is nothing for it to fail.
            match evaluator.scope().is_hypothetical() {
                true => rules::rehearse(&extras.preconditions, &mut verdict.reads, &mut evaluator),
                false => verdict = rules::run(&extras.preconditions, RuleKind::Precondition, &mut evaluator),
            }
            let mut other_reads = verdict.reads;
            let (body, lifecycle) = muted_if(verdict.is_failure, &mut evaluator, |evaluator| {
                let body = self.body(decoding, evaluator);
                (body, extras.lifecycle.as_ref().map(|it| Box::new(it.evaluate(&mut other_reads, evaluator))))
            });
            // An instance's postconditions report their errors when they are run on its result.
            let is_run_later = !evaluator.scope().is_hypothetical();
            muted_if(is_run_later || verdict.is_failure, &mut evaluator, |evaluator| {
                rules::rehearse(&extras.postconditions, &mut other_reads, evaluator);
            });
            (ResourceConfig { body, lifecycle, other_reads }, verdict.is_failure)
        });
        extras.provisioners.rehearse(subject, &this, &mut config.other_reads, scope);
        for entry in &extras.siblings {
            depends_on::read_siblings(entry, &mut config.other_reads, scope);
        }
        if is_refused {
            config.other_reads.flags |= Flags::ERROR;
        }
        config
    }

    fn body(&self, decoding: Decoding<'_>, evaluator: &mut Evaluator<'_>) -> Config {
        let mut config = evaluator.decode(&self.body, decoding, self.missing_place);
        if self.is_secret && decoding.schema.is_none() {
            config.value = with_payload_hidden(&config.value);
        }
        // Without a schema, any argument may be one that is write-only.
        if let Some(schema) = decoding.schema.filter(|_| self.is_stored) {
            evaluator.check_ephemeral(&self.body, &config.value, schema, self.missing_place);
        }
        config
    }
}

fn muted_if<'a, T>(
    is_muted: bool,
    evaluator: &mut Evaluator<'a>,
    run: impl FnOnce(&mut Evaluator<'a>) -> T,
) -> T {
    if is_muted { evaluator.muted(run) } else { run(evaluator) }
}

/// The `lifecycle` blocks of a declaration as one declaration. Its base is empty if only overrides have one.
pub(crate) fn take_lifecycle(written: &mut Declaration, context: &mut Context) -> Option<Declaration> {
    let base = written.base.take_block("lifecycle", context);
    let layers = written.overrides.iter_mut().filter_map(|layer| layer.take_block("lifecycle", context));
    let mut overrides: Vec<Block> = layers.collect();
    overrides.iter_mut().for_each(|layer| ignore_in_override("enabled", layer, context));
    let empty = |like: &Block| Block {
        kind: like.kind.clone(),
        labels: Vec::new(),
        header: like.header,
        body: Default::default(),
    };
    Some(Declaration { base: base.or_else(|| overrides.first().map(empty))?, overrides })
}

impl Extras {
    /// Gives back the `enabled` argument.
    fn read_lifecycle(
        &mut self,
        mut written: Declaration,
        mode: ResourceMode,
        place: Place,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Option<Argument> {
        let mut conditions = |kind, part| {
            let blocks = written.take_rules(kind, context);
            rules::compile(blocks, place.part(part), context, |context, it, place| {
                context.instance_expression(it, place, slots)
            })
        };
        self.preconditions = conditions("precondition", Part::Precondition);
        self.postconditions = conditions("postcondition", Part::Postcondition);
        if mode == ResourceMode::Managed {
            self.lifecycle = Policy::compile(&mut written, place, slots, context);
            let triggers = written.take_blocks("action_trigger", 0, context).into_iter();
            self.action_triggers =
                triggers.map(|block| action::Trigger::compile(block, place, context)).collect();
        }
        for layer in written.layers_mut() {
            let detail =
                "Only a `resource` block is ever changed or destroyed, so only it takes this argument.";
            lifecycle::ARGUMENTS.iter().for_each(|name| layer.forbid(name, detail, context));
            layer.forbid_blocks("action_trigger", 0, "Only a `resource` block can trigger actions.", context);
        }
        let enabled = written.base.take("enabled", context);
        let arguments = [&lifecycle::ARGUMENTS[..], &["enabled"]].concat();
        written.finish(&arguments, &["precondition", "postcondition", "action_trigger"], context);
        enabled
    }
}

/// With no schema, nothing else would notice these.
fn refuse_reserved(layer: &mut Block, mode: ResourceMode, context: &mut Context) {
    layer.forbid_blocks(
        "locals",
        0,
        "A `locals` block belongs at the top of a file. Move it there.",
        context,
    );
    layer.forbid("lifecycle", "`lifecycle` is a block: write `lifecycle {` with no `=`.", context);
    if mode == ResourceMode::Ephemeral || mode == ResourceMode::Data && !layer.body.is_json {
        layer.forbid_blocks("provisioner", 1, "Only a `resource` block can have provisioners.", context);
    }
    if mode == ResourceMode::Ephemeral {
        layer.forbid_blocks("connection", 0, "Only a `resource` block can have a connection.", context);
    }
    let is_generated_meta = |block: &mut nigari_hcl_parser::Block| {
        block.kind.text == "dynamic"
            && block.labels.first().is_some_and(|label| matches!(&*label.text, "lifecycle" | "provisioner"))
    };
    for block in layer.body.blocks.extract_if(.., is_generated_meta) {
        let detail = "`dynamic` cannot make `lifecycle` or `provisioner` blocks. Write the block out.";
        context.error(Code::BlockNotAllowed, detail, layer.header.file.span(block.header));
    }
}
