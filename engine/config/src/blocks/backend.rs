//! `backend` and `cloud` blocks, which are checked and never contacted.

use std::iter::once;

use nigari_expressions::{Body, Evaluator, Slots};
use nigari_model::{Code, Config, Decoding, Problem, Span, outline};
use nigari_values::{ArcStr, Flags};

use crate::context::Context;
use crate::references::Place;
use crate::syntax::Block;

pub(crate) struct Backend {
    /// Its label, or `cloud`.
    kind: ArcStr,
    body: Body,
    header: Span,
}

impl Backend {
    /// What it finds is kept apart, since only the root module's block counts.
    pub fn compile(block: &Block, context: &mut Context) -> (outline::Backend, Backend) {
        let outer = std::mem::take(&mut context.found);
        let body = context.body(once(block), Place::default(), &mut Slots::default());
        let found = std::mem::replace(&mut context.found, outer);
        let entry =
            outline::Backend { span: block.header, references: found.references, problems: found.problems };
        let kind = block.labels.first().map_or_else(|| "cloud".into(), |label| label.text.clone());
        (entry, Backend { kind, body, header: block.header })
    }

    /// Its mistakes are left for [`Backend::check`] to report.
    pub fn evaluate(&self, evaluator: &mut Evaluator<'_>) -> (ArcStr, Config) {
        (self.kind.clone(), evaluator.muted(|it| it.decode(&self.body, Decoding::default(), self.header)))
    }

    pub fn check(&self, evaluator: &mut Evaluator<'_>) {
        if evaluator
            .decode(&self.body, Decoding::default(), self.header)
            .value
            .deep_flags()
            .has(Flags::SENSITIVE)
        {
            let detail = "A backend's arguments are stored in plain text, so none can be sensitive. Give the \
                          backend its secrets through the environment.";
            evaluator.report(Problem::error(Code::SensitiveBackend, detail).at(self.header));
        }
    }
}
