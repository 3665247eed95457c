//! Errors and warnings, before their places are turned into lines.

use nigari_hcl_parser::{ErrorKind, SyntaxError};

use crate::{Code, FileId, Limit, Span, Topic};

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The configuration cannot be used as it is.
    Error,
    /// Worth knowing, but the result stands.
    Warning,
}

/// Problems with the same span and topic have the same cause, and are merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub severity: Severity,
    pub topic: Topic,
    /// A few words that name the cause, for people alone.
    pub summary: String,
    /// Whole sentences: what is wrong, and what to do.
    pub detail: String,
    pub span: Option<Span>,
    /// Where the value is written, for a problem that stands at the variable which refuses it.
    pub set_at: Option<Box<Span>>,
    /// Each reference in the failing expression, with a description of its value.
    pub values: Box<[(Span, String)]>,
    /// The limit that was passed, if that is the problem. Nothing catches or excuses such a one.
    pub limit: Option<Limit>,
    /// Though loading found it, it bears only on the answers that read the value which it is about.
    pub matters_if_read: bool,
}

impl Problem {
    pub fn error(topic: impl Into<Topic>, detail: impl Into<String>) -> Problem {
        let (topic, detail) = (topic.into(), detail.into());
        Problem {
            severity: Severity::Error,
            summary: topic.summary(),
            topic,
            detail,
            span: None,
            set_at: None,
            values: Box::default(),
            limit: None,
            matters_if_read: false,
        }
    }

    pub fn warning(topic: impl Into<Topic>, detail: impl Into<String>) -> Problem {
        Problem { severity: Severity::Warning, ..Problem::error(topic, detail) }
    }

    pub fn syntax(error: SyntaxError, file: FileId) -> Problem {
        let (topic, limit) = match error.kind {
            ErrorKind::Malformed => (Code::SyntaxError.about(&error.summary), None),
            ErrorKind::NotUtf8 => (Code::FileNotUtf8.into(), None),
            ErrorKind::RepeatedArgument => (Code::ArgumentSetTwice.into(), None),
            ErrorKind::RepeatedKey => (Code::KeyGivenTwice.into(), None),
            ErrorKind::TooDeep => (Code::NestingDepthLimit.into(), Some(Limit::NestingDepth)),
        };
        Problem {
            limit,
            summary: error.summary,
            ..Problem::error(topic, error.detail).at(file.span(error.span))
        }
    }

    /// The warning for an error in code that may never be evaluated. `when` says what would bring it out,
    /// as in "the block has an instance". It keeps its topic, so that the error itself can replace it.
    pub fn dormant(self, when: &str) -> Problem {
        if !self.is_error() || self.limit.is_some() {
            return self;
        }
        let detail = format!("{} This mistake waits for an input: it is an error once {when}.", self.detail);
        Problem { severity: Severity::Warning, detail, ..self }
    }

    pub fn at(self, span: Span) -> Problem {
        Problem { span: Some(span), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// A strict evaluation's error for what nigari otherwise takes.
pub fn beyond_opentofu(detail: impl Into<String>) -> Problem {
    Problem::error(Code::RefusedByOpentofu, detail)
}

/// A sentence, after a space, that offers the candidate nearest to a misspelt name; or nothing.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map(|nearest| format!(" Did you mean {nearest:?}?")).unwrap_or_default()
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (name.len() / 3).clamp(1, 3);
    let near = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance);
    let distance = |candidate: &str| strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase());
    let (distance, nearest) = near.map(|candidate| (distance(candidate), candidate)).min()?;
    (distance <= tolerance && distance < name.len()).then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::suggestion;

    #[test]
    fn only_a_near_name_is_offered() {
        assert_eq!(suggestion("regoin", ["zone", "region"]), " Did you mean \"region\"?");
        assert_eq!(suggestion("q", ["a"]), "");
        assert_eq!(suggestion("cidr", ["zone", "region"]), "");
    }
}
