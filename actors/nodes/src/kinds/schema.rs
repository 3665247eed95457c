//! The schema of one kind of block, which the host is asked for once.

use std::sync::Arc;

use nigari_changes::built_in_schema;
use nigari_host::SchemaRequest;
use nigari_host::internal::schema_request;
use nigari_model::{Code, ModuleTree, Problem, ProviderSource, ResourceMode, Schema, Span};
use nigari_runtime::Waiting;

use crate::{Answer, HostCall, HostReply, Name, Pass, Question, Revision, Standalone};

pub enum Lookup {
    BuiltIn(&'static Arc<Schema>),
    Found(Arc<Schema>),
    /// There is none, so the block is open.
    Open,
    /// The provider has no such type, for this reason. The module's checker reports it at each block.
    Refused(String),
    /// The provider could not be had, which is already reported.
    Failed,
}

impl Lookup {
    pub fn schema(&self) -> Option<&Schema> {
        self.shared().map(|schema| &**schema)
    }

    pub fn shared(&self) -> Option<&Arc<Schema>> {
        match self {
            Lookup::BuiltIn(schema) => Some(schema),
            Lookup::Found(schema) => Some(schema),
            _ => None,
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self, Lookup::Refused(_) | Lookup::Failed)
    }
}

pub fn of_resource(tree: &ModuleTree, index: u32, pass: &mut Pass<'_>) -> Result<Lookup, Waiting> {
    let declared = &tree.module.outline().resources[index as usize];
    of_type(&tree.routes[index as usize].source, declared.mode, &declared.type_name, pass)
}

pub fn of_type(
    source: &ProviderSource,
    mode: ResourceMode,
    type_name: &str,
    pass: &mut Pass<'_>,
) -> Result<Lookup, Waiting> {
    if source.is_built_in() {
        let refused = || Lookup::Refused("the built-in provider has no such type".into());
        return Ok(built_in_schema(mode, type_name).map_or_else(refused, Lookup::BuiltIn));
    }
    look_up(source, Some((mode, type_name)), pass)
}

/// A provider that no resource uses is left open, so that the host has no reason to start it.
pub fn of_provider(source: &ProviderSource, pass: &mut Pass<'_>) -> Result<Lookup, Waiting> {
    if source.is_built_in() || !pass.loaded.has_resources(source) {
        return Ok(Lookup::Open);
    }
    look_up(source, None, pass)
}

fn look_up(
    source: &ProviderSource,
    of: Option<(ResourceMode, &str)>,
    pass: &mut Pass<'_>,
) -> Result<Lookup, Waiting> {
    if !pass.loaded.hosts.has_providers {
        return Ok(Lookup::Open);
    }
    let describe =
        || SchemaOf { source: source.clone(), request: schema_request(pass.loaded.provider(source), of) };
    let node = pass.standalone(format!("{source} {of:?}"), describe).at(0);
    let Answer::Host(reply) = pass.ask(node, Question::Value, Span::default())? else {
        return Ok(Lookup::Failed);
    };
    Ok(match &**reply {
        HostReply::Schema(Some(schema)) => Lookup::Found(schema.clone()),
        HostReply::Failed(reason) => Lookup::Refused(reason.clone()),
        _ => Lookup::Open,
    })
}

struct SchemaOf {
    source: ProviderSource,
    request: SchemaRequest,
}

impl Standalone for SchemaOf {
    fn answer(&self, pass: &mut Pass<'_>) -> Result<Answer, Waiting> {
        let (source, failed) = (&self.source, Answer::Failed(Default::default()));
        let is_providers_own = self.request.resource_type().is_none();
        if !is_providers_own && of_provider(source, pass)?.has_failed() {
            return Ok(failed);
        }
        let reply = pass.host("schema", || HostCall::Schema(self.request.clone()))?;
        if let (Some(HostReply::Failed(reason)), true) = (reply.as_deref(), is_providers_own) {
            let detail = match reason.contains(source.as_str()) {
                true => reason.clone(),
                false => format!("{source} cannot be used: {reason}"),
            };
            let problem = Problem::error(Code::ProviderNotAvailable, detail);
            pass.report(Problem { span: pass.loaded.provider_span(source), ..problem });
            return Ok(failed);
        }
        Ok(reply.map_or(failed, Answer::Host))
    }

    fn is_outdated(&self, _: &Revision) -> bool {
        false
    }

    fn is_gone(&self, revision: &Revision) -> bool {
        revision.has_other_provider(&self.source)
    }

    fn name(&self) -> Name {
        let of = self.request.resource_type().map_or(self.source.as_str(), |(_, type_name)| type_name);
        Name { local: format!("the schema of {of}"), ..Name::default() }
    }

    fn is_hypothetical(&self) -> bool {
        true
    }
}
