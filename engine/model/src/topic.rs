//! What makes two problems in one place the same mistake.

use nigari_values::ArcStr;

use crate::{Code, Secrets};

/// A code and, where several mistakes in one place can share that code, which of them is meant: the kind of
/// block that there are too few of, say. Problems are merged and ordered by this, never by their messages.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Topic {
    pub code: Code,
    subject: Option<ArcStr>,
}

impl Code {
    /// For a code whose summary names a subject. That of a host, a provider or the parser is its whole summary.
    pub fn about(self, subject: impl Into<ArcStr>) -> Topic {
        Topic { code: self, subject: Some(subject.into()) }
    }
}

impl From<Code> for Topic {
    fn from(code: Code) -> Topic {
        Topic { code, subject: None }
    }
}

impl Topic {
    /// A host may have put a secret into the subject.
    pub fn without(self, secrets: &Secrets) -> Topic {
        Topic { subject: self.subject.map(|subject| secrets.hide_in(&subject).into()), ..self }
    }

    pub(crate) fn summary(&self) -> String {
        match &self.subject {
            Some(subject) => self.code.summary().replace("{}", subject),
            None => self.code.summary().into(),
        }
    }
}
