//! Paths that are read from a resource, which its schema can rule out before there is any value.

use nigari_expressions::ONCE_BLOCK_IS_MADE;
use nigari_hcl_parser::{Step, StepKind};
use nigari_model::{Code, FileId, Problem, Span, suggestion};
use nigari_values::{ArcStr, Type, normalize};
use smallvec::SmallVec;

use crate::syntax::literal_key;

/// The steps into one instance, as far as they are literal. Never empty.
pub(crate) struct Use {
    parts: SmallVec<[(Part, Span); 1]>,
    /// It is in the content of a `dynamic` block, which may make no block.
    pub is_dormant: bool,
}

#[derive(PartialEq)]
enum Part {
    Attribute(ArcStr),
    Key(ArcStr),
    Position(Option<usize>),
}

impl Use {
    pub fn of(steps: &[Step], file: FileId) -> Option<Use> {
        let part = |step: &Step| match &step.kind {
            StepKind::Attribute(name) => Some(Part::Attribute(normalize(name.clone()))),
            _ => literal_key(step).map(|key| match key.as_string() {
                Some(text) => Part::Key(text.clone()),
                None => Part::Position(key.as_number().and_then(|number| number.to_usize())),
            }),
        };
        let parts: SmallVec<_> =
            steps.iter().map_while(|step| Some((part(step)?, file.span(step.span)))).collect();
        (!parts.is_empty()).then_some(Use { parts, is_dormant: false })
    }

    /// Whether it is the same path, wherever it is written.
    pub fn is_like(&self, other: &Use) -> bool {
        self.is_dormant == other.is_dormant
            && self.parts.iter().map(|it| &it.0).eq(other.parts.iter().map(|it| &it.0))
    }

    /// Why an instance of type `ty` cannot have this path.
    pub fn check(&self, resource_type: &str, ty: &Type) -> Option<Problem> {
        let problem = self.refusal(resource_type, ty)?;
        Some(if self.is_dormant { problem.dormant(ONCE_BLOCK_IS_MADE) } else { problem })
    }

    fn refusal(&self, resource_type: &str, mut ty: &Type) -> Option<Problem> {
        for (depth, (part, span)) in self.parts.iter().enumerate() {
            ty = match (ty, part) {
                (Type::Dynamic, _) => return None,
                (_, Part::Key(_) | Part::Position(_)) if depth == 0 => {
                    let detail = "An instance takes no further key. Write its attribute after a dot.";
                    return Some(part.refusal(detail.into(), *span));
                }
                (Type::Object(object), Part::Attribute(name) | Part::Key(name)) => match object.get(name) {
                    Some(attribute) => attribute,
                    None => {
                        let holder =
                            if depth == 0 { format!("A `{resource_type}`") } else { "This object".into() };
                        let near = suggestion(name, object.names().iter().map(ArcStr::as_str));
                        return Some(
                            part.refusal(format!("{holder} has no attribute named {name:?}.{near}"), *span),
                        );
                    }
                },
                (Type::Map(element), _) | (Type::List(element), Part::Position(_) | Part::Key(_)) => element,
                (Type::Tuple(tuple), Part::Position(position)) => tuple.elements().get((*position)?)?,
                (Type::Tuple(_), Part::Key(_)) => return None,
                _ => {
                    let advice = match ty {
                        Type::List(_) | Type::Tuple(_) => "Choose an element first, with `[0]` or `[*]`.",
                        Type::Set(_) => {
                            "Its elements have no positions: use `[*]`, `one` or a `for` expression."
                        }
                        _ => "Remove this step.",
                    };
                    let detail =
                        format!("The type of this is {}, which has no such part. {advice}", ty.describe());
                    return Some(part.refusal(detail, *span));
                }
            };
        }
        None
    }
}

impl Part {
    /// The summaries are the evaluator's, so that a mistake that both find is reported once.
    fn refusal(&self, detail: String, span: Span) -> Problem {
        let code =
            if matches!(self, Part::Attribute(_)) { Code::UnknownAttribute } else { Code::InvalidIndex };
        Problem::error(code, detail).at(span)
    }
}
