//! One configuration of a provider.

use std::sync::Arc;

use nigari_host::internal::{ProviderRecord, schema_request};
use nigari_model::{Config, Decoding, Owner, Phase, Problem, ProviderSource, Span};
use nigari_values::{Flags, Value};

use super::host_reply::{self, Whereabouts};
use super::schema::{self, Lookup};
use super::{Member, Node};
use crate::pass::Pass;
use crate::protocol::Answer;

pub fn answer(member: &Member, pass: &mut Pass<'_>) -> Option<Answer> {
    let frame = &member.frame;
    let declared = &frame.outline().providers[member.index as usize];
    let source = frame.outline().provider_source(&declared.name.local_name);
    let lookup = schema_for(&source, declared.is_empty, pass)?;
    let decoding = Decoding { schema: lookup.schema(), wants_places: pass.run.host.is_present() };
    let mut config = frame.module().provider(
        member.index,
        decoding,
        &mut member.scope(Owner::Provider(member.index), pass),
    );
    pass.ready()?;
    config.value = validated(&source, &lookup, &config, Some(declared.span), pass)?;
    let mut marks = config.value.deep_marks();
    marks.add(&frame.marks);
    member.family.iter().for_each(|family| marks.add(&family.marks));
    Some(finish(
        ProviderRecord {
            address: Node::ProviderInstance(member.clone()).name().to_string(),
            provider: pass.loaded.provider(&source),
            config: Some(config.value.into()),
            requires: marks.provenance,
            span: Some(declared.span),
            places: config.places,
            sources: pass.loaded.sources.clone(),
        },
        pass,
    ))
}

/// The empty configuration of a provider that has no block, in the shape of its schema.
pub fn implied(source: &ProviderSource, bare: &ProviderRecord, pass: &mut Pass<'_>) -> Option<Answer> {
    let lookup = schema_for(source, true, pass)?;
    let (span, mut config) = (pass.loaded.provider_span(source), Config::default());
    if let Some(schema) = lookup.schema() {
        config.value = schema.empty_value();
        if let Some((name, _)) = schema.attributes.iter().find(|(_, attribute)| attribute.required) {
            let detail = format!("{source} needs the argument {name:?}. Add a provider block that sets it.");
            pass.report(Problem { span, ..Problem::error("Missing provider configuration", detail) });
        }
    }
    let value = validated(source, &lookup, &config, span, pass)?;
    let (address, provider, sources) = (bare.address.clone(), bare.provider.clone(), bare.sources.clone());
    let (places, config, requires) = (config.places, Some(value.into()), bare.requires.clone());
    Some(finish(ProviderRecord { address, provider, config, requires, span: None, places, sources }, pass))
}

/// Validation holds an empty configuration to nothing, since whoever calls the module may give the real one.
fn schema_for(source: &ProviderSource, is_empty: bool, pass: &mut Pass<'_>) -> Option<Lookup> {
    let lookup = schema::of_provider(source, pass)?;
    let is_excused = is_empty && pass.run.environment.phase == Phase::Validate && !lookup.has_failed();
    Some(if is_excused { Lookup::Open } else { lookup })
}

/// The configuration, flagged if it or the provider has an error.
fn validated(
    source: &ProviderSource,
    lookup: &Lookup,
    config: &Config,
    span: Option<Span>,
    pass: &mut Pass<'_>,
) -> Option<Value> {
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
    Some(config.value.clone().flagged(if has_failed { Flags::ERROR } else { Flags::NONE }))
}

fn finish(record: ProviderRecord, pass: &Pass<'_>) -> Answer {
    let record = Arc::new(record);
    pass.shard.log.borrow_mut().providers.push(record.clone().into());
    Answer::Provider(record)
}
