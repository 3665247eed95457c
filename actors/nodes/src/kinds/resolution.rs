//! The result of a resource instance: from an override, from the host, or by default.

use std::sync::Arc;

use nigari_changes::{
    Object, Provided, Unprovided, accepted, is_in_doubt, overlaid, shown, stored, with_derived_hidden,
};
use nigari_host::Outcome;
use nigari_host::internal::{RequestRecord, ResponseRecord, schema_request, validation_request};
use nigari_model::{Code, Owner, Phase, Problem, ResourceAddress, ResourceMode, Symbol};
use nigari_runtime::Waiting;
use nigari_values::{Flags, Provenance, Referent, Value};

use super::overriding::{self, Overridden};
use super::reading;
use super::resource_instance::Ready;
use super::schema::Lookup;
use crate::{HostCall, HostReply, Loaded, Pass, Resolution};

/// One question about an instance. Against a state there may be several.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    /// Tells it from the instance's other calls to the host.
    pub key: &'static str,
    pub phase: Phase,
    pub config: &'a Value,
    pub prior: Option<&'a Arc<Object>>,
    pub replaces: Option<&'a Arc<Object>>,
    pub private: Option<&'a Arc<[u8]>>,
}

impl<'a> Asked<'a> {
    /// For a new object.
    pub fn anew(ready: &'a Ready<'_>, phase: Phase) -> Asked<'a> {
        Asked { key: "resolve", phase, config: &ready.body.value, prior: None, replaces: None, private: None }
    }
}

#[derive(Default)]
pub struct Resolved {
    /// `None` is a failure.
    pub response: Option<ResponseRecord>,
    pub overridden: Overridden,
}

impl Resolved {
    pub fn of(value: Value) -> Resolved {
        Resolved { response: Some(ResponseRecord::of(Provided::of(value))), ..Resolved::default() }
    }
}

pub fn outcome(response: &ResponseRecord, mode: ResourceMode) -> Outcome {
    if response.is_put_off && mode != ResourceMode::Managed { Outcome::PutOff } else { Outcome::Resolved }
}

pub fn needs_host(ready: &Ready<'_>, pass: &Pass<'_>) -> bool {
    let hosts = pass.loaded.hosts;
    hosts.has_glue || hosts.has_providers && !matches!(ready.lookup, Lookup::BuiltIn(_))
}

pub fn resolve(ready: &Ready<'_>, asked: Asked<'_>, pass: &mut Pass<'_>) -> Result<Resolved, Waiting> {
    let is_served = overriding::is_served(ready.member, pass.loaded);
    let overridden = if is_served { overriding::of_instance(ready, asked, pass)? } else { None };
    let response = respond(ready, asked, overridden.as_ref(), pass)?;
    Ok(Resolved { response, overridden: overridden.unwrap_or_default() })
}

fn respond(
    ready: &Ready<'_>,
    asked: Asked<'_>,
    overridden: Option<&Overridden>,
    pass: &mut Pass<'_>,
) -> Result<Option<ResponseRecord>, Waiting> {
    let (mode, schema) = (ready.address.mode(), ready.lookup.schema());
    let mut given = None;
    if overridden.is_none() && needs_host(ready, pass) {
        let (reads, loaded) = (direct_reads(ready, pass)?, pass.loaded);
        let waits = reading::waits_for_apply(ready.member, asked.config, &ready.requires.provenance, pass)?;
        let is_first = !ready.has_called_host.replace(true);
        let Some(reply) = pass.host(asked.key, || call(ready, asked, is_first, reads, waits, loaded))? else {
            return Ok(None);
        };
        ready.report(&reply, pass);
        if let HostReply::Checked(_, Some(response)) = &*reply {
            given = Some(response.clone());
        }
    }
    if pass.has_failed() {
        return Ok(None);
    }
    let mut response = match given {
        Some(mut response) => {
            response.provided.value =
                match accepted(&response.provided.value.untracked(), asked.config, schema) {
                    Ok(value) if mode == ResourceMode::Data => with_derived_hidden(&value, asked.config),
                    Ok(value) => value,
                    Err(reason) => {
                        pass.report(
                            Problem::error(Code::InvalidHostResult, reason).at(ready.declared().span),
                        );
                        return Ok(None);
                    }
                };
            response
        }
        None => by_default(ready, asked, overridden.and_then(|it| it.attributes.as_ref())),
    };
    let value = &mut response.provided.value;
    if let Lookup::Found(schema) = &ready.lookup {
        *value = stored(value, schema);
    }
    if mode == ResourceMode::Ephemeral {
        *value = value.clone().flagged(Flags::EPHEMERAL);
    }
    Ok(Some(response))
}

/// What is certain with no provider, and over that what an override supplies.
pub fn by_default(ready: &Ready<'_>, asked: Asked<'_>, supplied: Option<&Value>) -> ResponseRecord {
    let unprovided = Unprovided {
        address: &ready.address,
        phase: asked.phase,
        config: &asked.config.untracked(),
        block_names: &ready.body.block_names,
        schema: ready.lookup.schema(),
        is_built_in: matches!(ready.lookup, Lookup::BuiltIn(_)),
        prior: asked.prior.map(|it| &**it),
        replaces: asked.replaces.map(|it| &**it),
    };
    let mut provided = unprovided.result();
    if let Some(attributes) = supplied {
        provided.value = overlaid(&provided.value, attributes);
        provided.is_stand_in &= is_in_doubt(&provided.value);
    }
    ResponseRecord { is_put_off: supplied.is_none(), ..ResponseRecord::of(provided) }
}

/// The resources that the block names, and a set that holds the instances of them that count as read.
fn direct_reads(
    ready: &Ready<'_>,
    pass: &mut Pass<'_>,
) -> Result<(Vec<ResourceAddress>, Provenance), Waiting> {
    let frame = ready.member.frame;
    let (mut named, mut reads) = (Vec::new(), ready.requires.provenance.clone());
    let owner = Owner::Resource(ready.member.index);
    for reference in frame.module().references(owner).iter().filter(|reference| !reference.is_depends_on) {
        let Symbol::Resource(index) = reference.symbol else { continue };
        named.push(frame.resource_address(index));
        if ready.address.mode() != ResourceMode::Managed
            && !frame.module().leads_back(owner, reference.symbol)
        {
            let family = pass.instances(frame, Owner::Resource(index), reference.span);
            reads.add(&family.map(|family| family.origins()).unwrap_or_default());
        }
    }
    pass.ready().map(|()| (named, reads))
}

/// What is validated is the configuration as it is written, and only once.
fn call(
    ready: &Ready<'_>,
    asked: Asked<'_>,
    is_first: bool,
    (named, reads): (Vec<ResourceAddress>, Provenance),
    waits_for_apply: bool,
    loaded: &Loaded,
) -> HostCall {
    let (address, declared) = (&ready.address, ready.declared());
    let for_host = |config| nigari_host::Value::from(shown(config, ready.lookup.schema()));
    let config = for_host(asked.config);
    let block = schema_request(ready.provider.provider.clone(), Some((address.mode(), address.type_name())));
    let written = || if asked.prior.is_some() { for_host(&ready.body.value) } else { config.clone() };
    let validation =
        (is_first && loaded.hosts.knows(block.provider())).then(|| validation_request(block, written()));
    let request = RequestRecord {
        address: address.clone(),
        phase: asked.phase,
        config,
        prior: asked.prior.cloned().map(Into::into),
        replaces: asked.replaces.cloned().map(Into::into),
        private: asked.private.cloned(),
        block_names: ready.body.block_names.clone(),
        schema: ready.lookup.shared().cloned(),
        provider: loaded.placer().provider(ready.provider.clone().into()),
        requires: ready.requires.provenance.clone(),
        depends_on: ready.depends_on.clone(),
        reads,
        named,
        lifecycle: ready.lifecycle.clone(),
        has_conditions: declared.has_conditions,
        waits_for_apply,
        is_in_check: declared.check.is_some(),
        span: declared.span,
        places: ready.body.places.clone(),
        sources: loaded.sources.clone(),
    };
    HostCall::Resolve(Box::new(Resolution { validation, request, is_first }))
}
