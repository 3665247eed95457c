//! One configuration of a provider.

use std::sync::Arc;

use nigari_changes::shown;
use nigari_host::internal::{DiagnosticRecord, ProviderRecord, schema_request};
use nigari_model::outline::ProviderName;
use nigari_model::{Code, Config, Decoding, Owner, Phase, Problem, ProviderSource, Span};
use nigari_runtime::{NodeId, Waiting};
use nigari_values::{Flags, Value};

use super::host_reply::{self, Whereabouts};
use super::schema::{self, Lookup};
use crate::{Answer, Finding, Member, Name, Node, Pass, Revision, Standalone};

pub fn answer(member: Member<'_>, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let frame = member.frame;
    let declared = &frame.outline().providers[member.index as usize];
    let source = frame.outline().provider_source(&declared.name.local_name);
    let lookup = schema_for(&source, declared.is_empty, pass)?;
    let decoding = Decoding { schema: lookup.schema(), wants_places: pass.loaded.hosts.has_any() };
    let given = match frame.address.is_root() {
        true => supplied(&declared.name, &source, Some(declared.span), pass)?,
        false => None,
    };
    let mut config = Config::default();
    if given.is_none() {
        let owner = Owner::Provider(member.index);
        config = frame.module().provider(member.index, decoding, &mut member.scope(owner, pass));
        pass.ready()?;
    }
    config.value =
        given.map_or_else(|| validated(&source, &lookup, &config, Some(declared.span), pass), Ok)?;
    let mut marks = config.value.deep_marks();
    marks.add(&frame.marks);
    marks.add(&member.family.marks);
    Ok(finish(
        ProviderRecord {
            address: Node::ProviderInstance(member).name().to_string(),
            provider: pass.loaded.provider(&source),
            config: Some(shown(&config.value, lookup.schema()).into()),
            requires: marks.provenance,
            span: Some(declared.span),
            places: config.places,
            sources: pass.loaded.sources.clone(),
        },
        pass,
    ))
}

/// The empty configuration of a provider that has no block, in the shape of its schema.
struct Implied(ProviderSource, Arc<ProviderRecord>);

/// Its node, unless there is no schema to be had, so that `bare` serves as it is.
pub fn implied(source: &ProviderSource, bare: &Arc<ProviderRecord>, pass: &Pass<'_>) -> Option<NodeId> {
    let node = || pass.standalone(bare.address.clone(), || Implied(source.clone(), bare.clone())).at(0);
    pass.loaded.hosts.knows(&bare.provider).then(node)
}

impl Standalone for Implied {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        empty(&self.0, &self.1, pass)
    }

    fn is_outdated(&self, _: &Revision) -> bool {
        false
    }

    fn is_gone(&self, revision: &Revision) -> bool {
        revision.has_other_provider(&self.0)
    }

    fn name(&self) -> Name {
        Name { local: self.1.address.clone(), ..Name::default() }
    }
}

fn empty(source: &ProviderSource, bare: &ProviderRecord, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
    let lookup = schema_for(source, true, pass)?;
    let (span, mut config) = (pass.loaded.provider_span(source), Config::default());
    let given = supplied(&bare.address.trim_start_matches("provider.").into(), source, span, pass)?;
    if let (Some(schema), None) = (lookup.schema(), &given) {
        config.value = schema.empty_value();
        if let Some((name, _)) = schema.attributes.iter().find(|(_, attribute)| attribute.required) {
            let detail = format!("{source} needs the argument {name:?}. Add a provider block that sets it.");
            pass.report(Problem { span, ..Problem::error(Code::MissingProviderConfiguration, detail) });
        }
    }
    let value = given.map_or_else(|| validated(source, &lookup, &config, span, pass), Ok)?;
    let (address, provider, sources) = (bare.address.clone(), bare.provider.clone(), bare.sources.clone());
    let (places, config, requires) = (config.places, Some(value.into()), bare.requires.clone());
    Ok(finish(ProviderRecord { address, provider, config, requires, span: None, places, sources }, pass))
}

/// What the host gives in place of a configuration of the root module.
fn supplied(
    name: &ProviderName,
    source: &ProviderSource,
    span: Option<Span>,
    pass: &mut Pass<'_>,
) -> Result<Option<Value>, Waiting> {
    if !pass.environment().supplied_providers.contains(name) {
        return Ok(None);
    }
    let (name, lookup) = (name.to_string(), schema::of_provider(source, pass)?);
    let host = pass.loaded.overrides.iter().find(|it| it.providers().contains(&name));
    Ok(Some(
        match host.map_or(Ok(None), |it| it.configure(&name, lookup.shared().cloned().map(Into::into))) {
            Ok(Some(value)) => {
                let config = Config { value: Value::from(value).untracked(), ..Config::default() };
                validated(source, &lookup, &config, span, pass)?
            }
            Ok(None) => lookup.schema().map_or(Value::object([]), |schema| schema.empty_value()),
            Err(refusal) => {
                let place = refusal
                    .location()
                    .map(|it| format!("In the configuration at {it}: "))
                    .unwrap_or_default();
                let refusal = DiagnosticRecord::from(refusal);
                pass.report(Problem { span, ..Problem::error(refusal.topic, place + &refusal.detail) });
                Value::ERROR
            }
        },
    ))
}

/// Validation holds an empty configuration to nothing, since whoever calls the module may give the real one.
fn schema_for(source: &ProviderSource, is_empty: bool, pass: &mut Pass<'_>) -> Result<Lookup, Waiting> {
    let lookup = schema::of_provider(source, pass)?;
    let is_excused = is_empty && pass.environment().phase == Phase::Validate && !lookup.has_failed();
    Ok(if is_excused { Lookup::Open } else { lookup })
}

/// The configuration, flagged if it or the provider has an error.
fn validated(
    source: &ProviderSource,
    lookup: &Lookup,
    config: &Config,
    span: Option<Span>,
    pass: &mut Pass<'_>,
) -> Result<Value, Waiting> {
    if lookup.schema().is_some() && !pass.has_failed() {
        let block = schema_request(pass.loaded.provider(source), None);
        let at = Whereabouts {
            span,
            places: &config.places,
            config: &config.value,
            provider: None,
            provider_span: span,
        };
        host_reply::validate(block, &at, pass)?;
    }
    let has_failed = pass.has_failed() || lookup.has_failed();
    Ok(config.value.clone().flagged(if has_failed { Flags::ERROR } else { Flags::NONE }))
}

fn finish(record: ProviderRecord, pass: &mut Pass<'_>) -> Answer {
    let record = Arc::new(record);
    pass.effects.finding = Some(Finding::Provider(record.clone()));
    Answer::Provider(record)
}
