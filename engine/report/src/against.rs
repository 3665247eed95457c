//! What a plan has only if it was made against a state.

use nigari_changes::Decision;
use nigari_values::{Flags, PathStep};

use crate::writer::Json;
use crate::{Instance, Listed};

/// An entry of `prior_state`: an object before its change, or a data source that was read.
pub(crate) struct Earlier<'a, R>(pub &'a R);

impl<R: Listed> Listed for Earlier<'_, R> {
    fn view(&self) -> Instance<'_> {
        let instance = self.0.view();
        match instance.decision.and_then(|it| it.prior.as_deref().zip(it.before())) {
            Some((prior, planned)) => Instance {
                planned,
                schema_version: Some(prior.schema_version),
                prior: Some(prior),
                ..instance
            },
            None => instance,
        }
    }
}

impl Json {
    /// The keys of a resource change that come before `change`.
    pub fn whereabouts(&mut self, decision: &Decision) -> &mut Json {
        if let Some(previous) = decision.particulars().and_then(|it| it.previous_address.as_ref()) {
            self.raw(",\"previous_address\":\"").escaped_display(previous).raw("\"");
        }
        self.text("deposed", decision.prior.as_ref().and_then(|prior| prior.deposed.as_deref()))
    }

    /// The keys of `change` that follow its values.
    pub fn particulars(&mut self, decision: &Decision) -> &mut Json {
        let Some(particulars) = decision.particulars() else { return self };
        self.paths("replace_paths", &particulars.replace_paths);
        match &particulars.importing {
            Some(it) if !it.is_wholly_known() => self.raw(",\"importing\":{\"unknown\":true}"),
            Some(it) => {
                let name = if it.as_str().is_some() { "id" } else { "identity" };
                self.raw(",\"importing\":{").key(name).known(it, Flags::EPHEMERAL).raw("}")
            }
            None => self,
        }
    }

    /// A key that is left out unless it has a path.
    pub fn paths(&mut self, name: &str, paths: &[Vec<PathStep>]) -> &mut Json {
        if paths.is_empty() {
            return self;
        }
        self.key(name).raw("[");
        for path in paths {
            self.comma().raw("[");
            for step in path {
                match step {
                    PathStep::Name(name) => self.comma().string(name),
                    PathStep::Index(index) => self.comma().integer(*index),
                    _ => self.comma().raw("null"),
                };
            }
            self.raw("]");
        }
        self.raw("]")
    }
}
