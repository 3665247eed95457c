//! Turns what a host says about a block into problems, in their places and with no secret in them.

use nigari_host::SchemaRequest;
use nigari_host::internal::{DiagnosticRecord, ProviderRecord, coded_error, validation_request};
use nigari_model::{Code, Places, Problem, Secrets, Span};
use nigari_runtime::Waiting;
use nigari_values::Value;

use crate::{HostCall, HostReply, Pass};

/// The block that a host was asked about.
pub struct Whereabouts<'a> {
    pub span: Option<Span>,
    pub places: &'a Places,
    pub config: &'a Value,
    pub provider: Option<&'a ProviderRecord>,
    /// Where what is said of the provider goes, if `provider` has no block to take it.
    pub provider_span: Option<Span>,
}

/// Has the host validate a configuration, if there is one to do it, and reports what it finds.
pub fn validate(block: SchemaRequest, at: &Whereabouts<'_>, pass: &mut Pass<'_>) -> Result<(), Waiting> {
    if pass.loaded.hosts.knows(block.provider()) {
        let call = || HostCall::Validate(validation_request(block, at.config.clone().into()));
        let reply = pass.host("validate", call)?;
        pass.effects
            .problems
            .extend(reply.iter().flat_map(|reply| at.problems(reply)).map(|(problem, _)| problem));
    }
    Ok(())
}

impl Whereabouts<'_> {
    /// Each with whether it is about the block's own arguments, rather than the host or the provider.
    pub fn problems(&self, reply: &HostReply) -> Vec<(Problem, bool)> {
        let diagnostics = match reply {
            HostReply::Failed(reason) => vec![coded_error(Code::HostFailed, reason)],
            HostReply::Checked(found, response) => found
                .iter()
                .chain(response.iter().flat_map(|response| &response.diagnostics))
                .cloned()
                .collect(),
            HostReply::Schema(_) | HostReply::Value(_) => Vec::new(),
        };
        let problem = |diagnostic: DiagnosticRecord| {
            let is_mistake = !diagnostic.is_about_provider && matches!(reply, HostReply::Checked(..));
            (self.problem(diagnostic), is_mistake)
        };
        diagnostics.into_iter().map(Into::into).map(problem).collect()
    }

    fn problem(&self, diagnostic: DiagnosticRecord) -> Problem {
        let (places, header) = match self.provider {
            Some(provider) if diagnostic.is_about_provider => {
                (&provider.places, provider.span.or(self.provider_span))
            }
            None if diagnostic.is_about_provider => (self.places, self.provider_span),
            _ => (self.places, self.span),
        };
        let mut secrets = Secrets::default();
        let provider_config = self.provider.and_then(|provider| provider.config.clone()).map(Value::from);
        provider_config.iter().chain([self.config]).for_each(|value| secrets.add_marked(value));
        Problem {
            severity: diagnostic.severity,
            span: places.find(&diagnostic.path).or(header),
            ..Problem::error(diagnostic.topic.without(&secrets), secrets.hide_in(&diagnostic.detail))
        }
    }
}
