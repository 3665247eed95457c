//! The values of a host's excerpt, instance by instance, fit to be shown.

use std::sync::Arc;

use nigari_host::internal::{DiagnosticRecord, ReasonRecord, SampleRecord, locate, samples};
use nigari_host::{Cause, Error, Explanation, Samples};
use nigari_model::{
    Excerpt, InstanceKey, InstanceKeys, Limits, ModuleAddress, Repeat, Secrets, Sources, Span, Turn, hidden,
    with_named_secrets_hidden, with_spelled_secrets_hidden,
};
use nigari_nodes::navigate::{self, Attempt, declared, not_found};
use nigari_nodes::{Pass, Question, instance_count, key_at};
use nigari_values::{Flags, Value, View};

use crate::asking::Asking;
use crate::why::{self, Interest, Memory};

/// No more instances are searched for those that reach the excerpt.
const MOST_INSTANCES: usize = 10_000;

pub fn sample(
    module: &ModuleAddress,
    excerpt: &Excerpt,
    limit: usize,
    pass: &mut Pass<'_>,
) -> Attempt<Samples> {
    let (mut found, is_cut) = turns(module, excerpt, limit.saturating_add(1), pass)?;
    let is_cut = is_cut || found.len() > limit;
    found.truncate(limit);
    let screen = Screen::new(excerpt, pass);
    let record = |(instance, turn): (InstanceKey, Turn)| SampleRecord {
        instance,
        turns: turn.keys.iter().map(|(name, key)| (name.to_string(), screen.parts(key).into())).collect(),
        value: screen.whole(&turn.value).into(),
        is_reached: turn.is_reached,
        error: turn.error.map(|problem| screen.error(DiagnosticRecord::new(problem, &screen.sources)).into()),
    };
    Ok(samples(found.into_iter().map(record).map(Into::into).collect(), is_cut))
}

pub async fn explain(
    asking: Asking,
    module: ModuleAddress,
    excerpt: Arc<Excerpt>,
    position: usize,
) -> Result<Explanation, Error> {
    let memory = Arc::new(Memory::default());
    let first = asking.ask({
        let memory = memory.clone();
        move |pass| {
            let value_there = |pass: &mut Pass<'_>| -> Attempt<Value> {
                let (found, _) = turns(&module, &excerpt, position.saturating_add(1), pass)?;
                let turn = found.into_iter().nth(position).map(|(_, turn)| turn.value);
                turn.ok_or_else(|| not_found(format!("The expression has no sample {position}.")))
            };
            let screen = Screen::new(&excerpt, pass);
            let value = screen.whole(&value_there(pass)?);
            let legend = memory.label(pass);
            let provenance = value_there(pass)?.deep_provenance();
            let interest = if value.is_wholly_known() { Interest::of(&value) } else { Interest::Unknown };
            let mut reads = legend.take().used(&provenance);
            why::cut_at_secret_keys(&mut reads);
            why::keep_relevant(&mut reads, interest);
            let cause = match reads.is_empty() {
                false => Cause::Reads,
                true if value.deep_flags().has(Flags::ERROR) => Cause::Error,
                true => Cause::Expression,
            };
            let location = locate(&screen.sources, excerpt.file.id.span(excerpt.syntax.span));
            let address = location.as_ref().map(|it| it.text()).unwrap_or_default();
            Ok((
                ReasonRecord { address, value: value.into(), location, cause, reads: Vec::new() },
                reads,
                interest,
            ))
        }
    });
    why::follow(asking, memory, None, first.await?).await
}

/// At most `limit` turns, and whether instances were left unsearched.
fn turns(
    module: &ModuleAddress,
    excerpt: &Excerpt,
    limit: usize,
    pass: &mut Pass<'_>,
) -> Attempt<(Vec<(InstanceKey, Turn)>, bool)> {
    let frame = navigate::frame(module, pass)?;
    let code = frame.module();
    let Some(block) = &excerpt.block else {
        let found = code.sample(excerpt, (Repeat::Once, Value::UNKNOWN), limit, &mut pass.bare_scope(&frame));
        pass.ready()?;
        return Ok((found.into_iter().map(|turn| (InstanceKey::None, turn)).collect(), false));
    };
    let owner = declared(&frame.tree, block, pass)?;
    let (repeat, (_, family)) = (frame.repeat(owner), navigate::instances(&frame, block, pass)?);
    let keys = match (navigate::is_unexpanded(&family), repeat) {
        (false, _) => family.keys.clone(),
        (true, Repeat::Once) => Arc::new(InstanceKeys::One),
        // A call to a module that is not installed still has its keys.
        (true, _) => Arc::new(code.instances(owner, &mut pass.scope(&frame, owner)).keys),
    };
    let (mut reached, mut unreached, count) = (Vec::new(), None, instance_count(&keys));
    for position in 0..count.min(MOST_INSTANCES) {
        if reached.len() >= limit {
            break;
        }
        let this = match excerpt.has_self && position < family.nodes.len() {
            true => {
                let node = family.nodes.at(position);
                let value = pass.value(node, Question::Value, Span::default());
                pass.lens.as_mut().map_or(value.clone(), |lens| lens.value(&value, node, Span::default()))
            }
            false => Value::UNKNOWN,
        };
        let mut scope = pass.scope(&frame, owner).of_instance(&keys, position);
        for turn in code.sample(excerpt, (repeat, this), limit - reached.len(), &mut scope) {
            match turn.is_reached {
                true => reached.push((key_at(&keys, position), turn)),
                false => _ = unreached.get_or_insert((key_at(&keys, position), turn)),
            }
        }
    }
    if count == 0 {
        let imagined =
            code.sample(excerpt, (repeat, Value::UNKNOWN), 1, &mut pass.scope(&frame, owner)).pop();
        unreached = imagined.map(|turn| (InstanceKey::None, Turn { is_reached: false, ..turn }));
    }
    pass.ready()?;
    Ok((if reached.is_empty() { Vec::from_iter(unreached) } else { reached }, count > MOST_INSTANCES))
}

/// Hides what no mark does: a part of an expression has left the argument or call that would mark it.
struct Screen {
    sources: Arc<Sources>,
    is_in_secret: bool,
    /// What is masked in the text of the declaration.
    literals: Secrets,
    limits: Limits,
}

impl Screen {
    fn new(excerpt: &Excerpt, pass: &Pass<'_>) -> Screen {
        // The loader knows more than one file does, such as which argument goes to a sensitive variable.
        let loaded = pass.loaded.sources.of_copy(&excerpt.file).map(Arc::new);
        let (sources, id) = (loaded.unwrap_or_else(|| excerpt.sources.clone()), excerpt.file.id);
        let place = sources.place(id.span(excerpt.extent));
        let is_in_secret = excerpt.is_named_secret
            || place.is_some_and(|it| it.masks.is_in_secret(id.span(excerpt.syntax.span)));
        let literals = place.map(|it| it.masks.literals_in(it.span)).unwrap_or_default();
        Screen { sources, is_in_secret, literals, limits: pass.environment().limits }
    }

    fn whole(&self, value: &Value) -> Value {
        if self.is_in_secret { hidden(value.clone()) } else { self.parts(value) }
    }

    fn parts(&self, value: &Value) -> Value {
        self.texts(&with_spelled_secrets_hidden(&with_named_secrets_hidden(value)))
    }

    fn texts(&self, value: &Value) -> Value {
        let is_secret = match value.view() {
            _ if value.has(Flags::LANGUAGE) => return value.clone(),
            View::String(text) => self.gives_away(text),
            View::Number(number) => self.literals.holds(&number.to_string()),
            _ => value.as_entries().is_some_and(|it| it.keys.iter().any(|key| self.literals.holds(key))),
        };
        if is_secret { hidden(value.clone()) } else { value.map_elements(|_, part| self.texts(part)) }
    }

    fn gives_away(&self, text: &str) -> bool {
        let json = || nigari_functions::json::decode(text, &self.limits).ok();
        let has_secret = |json: Value| with_named_secrets_hidden(&json).deep_flags().has(Flags::HIDDEN);
        self.literals.hide_in(text) != text
            || text.trim_start().starts_with(['{', '[']) && json().is_some_and(has_secret)
    }

    fn error(&self, error: DiagnosticRecord) -> DiagnosticRecord {
        let detail = if self.is_in_secret { String::new() } else { self.literals.hide_in(&error.detail) };
        DiagnosticRecord { detail, values: Vec::new(), ..error }
    }
}
