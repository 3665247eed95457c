//! The schema of one kind of block, which the host is asked for once.

use std::sync::Arc;

use nigari_host::SchemaRequest;
use nigari_host::internal::built_in_schema;
use nigari_model::{ModuleTree, Problem, ProviderSource, Schema, Span};

use crate::host::HostReply;
use crate::pass::Pass;
use crate::protocol::{Answer, Question};

pub enum Lookup {
    BuiltIn(&'static Schema),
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

pub fn of_resource(tree: &ModuleTree, index: u32, pass: &mut Pass<'_>) -> Option<Lookup> {
    let (declared, source) =
        (&tree.module.outline().resources[index as usize], &tree.routes[index as usize].source);
    if source.is_built_in() {
        let refused = || Lookup::Refused("the built-in provider has no such type".into());
        return Some(
            built_in_schema(declared.mode, &declared.type_name)
                .map_or_else(refused, |it| Lookup::BuiltIn(it)),
        );
    }
    if pass.run.host.providers.is_none() {
        return Some(Lookup::Open);
    }
    look_up(pass.loaded.schema_node(pass.run, source, Some((declared.mode, &declared.type_name))), pass)
}

/// A provider that no resource uses is left open, so that the host has no reason to start it.
pub fn of_provider(source: &ProviderSource, pass: &mut Pass<'_>) -> Option<Lookup> {
    if pass.run.host.providers.is_none() || source.is_built_in() || !pass.loaded.has_resources(source) {
        return Some(Lookup::Open);
    }
    look_up(pass.loaded.schema_node(pass.run, source, None), pass)
}

fn look_up(node: crate::registry::NodeId, pass: &mut Pass<'_>) -> Option<Lookup> {
    let Answer::Host(reply) = pass.ask(node, Question::Value, Span::default())? else {
        return Some(Lookup::Failed);
    };
    Some(match &**reply {
        HostReply::Schema(Some(schema)) => Lookup::Found(schema.clone()),
        HostReply::Failed(reason) => Lookup::Refused(reason.clone()),
        _ => Lookup::Open,
    })
}

pub fn answer(source: &ProviderSource, request: &SchemaRequest, pass: &mut Pass<'_>) -> Option<Answer> {
    let failed = Answer::Failed(Default::default());
    let is_providers_own = request.resource_type().is_none();
    if !is_providers_own && of_provider(source, pass)?.has_failed() {
        return Some(failed);
    }
    let (providers, request) = (pass.run.host.providers.clone()?, request.clone());
    let reply = pass.host("schema", |_| {
        Box::pin(async move {
            let found = providers.schema(request).await;
            found.map_or_else(
                |error| HostReply::Failed(error.to_string()),
                |it| HostReply::Schema(it.map(Into::into)),
            )
        })
    })?;
    if let (Some(HostReply::Failed(reason)), true) = (reply.as_deref(), is_providers_own) {
        let detail = match reason.contains(source.as_str()) {
            true => reason.clone(),
            false => format!("{source} cannot be used: {reason}"),
        };
        let problem = Problem::error("Provider not available", detail);
        pass.report(Problem { span: pass.loaded.provider_span(source), ..problem });
        return Some(failed);
    }
    Some(reply.map_or(failed, Answer::Host))
}
