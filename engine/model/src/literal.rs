//! The object literals in an expression, whose attributes a type may have no place for.

use nigari_hcl_parser::ast::{self, ExprKind};
use nigari_hcl_parser::json;
use nigari_values::{ArcStr, Type, normalize};

use crate::{Code, FileId, Problem, Span, suggestion};

/// An expression, as far as its text shows the attributes of what it gives.
///
/// Only what is written in place counts: a value from elsewhere may well have more attributes on purpose.
#[derive(Clone, Debug, Default)]
pub enum Literal {
    /// No object literal shows in it.
    #[default]
    Opaque,
    /// A key that is computed has no name.
    Object(Box<[(Option<ArcStr>, Span, Literal)]>),
    Tuple(Box<[Literal]>),
    /// A `for`, with what each of its elements is.
    Each(Box<Literal>),
    Either(Box<[Literal; 2]>),
}

impl Literal {
    pub fn of(expr: &ast::Expr, file: FileId) -> Literal {
        match &expr.kind {
            ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner) => Literal::of(inner, file),
            ExprKind::Object(items) => {
                let name = |key: &ast::Expr| {
                    if let ExprKind::String(name) = &key.kind { Some(normalize(name.clone())) } else { None }
                };
                Literal::Object(
                    items
                        .iter()
                        .map(|(key, value)| (name(key), file.span(key.span), Literal::of(value, file)))
                        .collect(),
                )
            }
            ExprKind::Tuple(elements) => Literal::tuple(elements.iter().map(|it| Literal::of(it, file))),
            ExprKind::For(it) if it.groups => {
                Literal::Each(Literal::Each(Literal::of(&it.value, file).into()).into())
            }
            ExprKind::For(it) => Literal::Each(Literal::of(&it.value, file).into()),
            ExprKind::Conditional(parts) => {
                Literal::Either([1, 2].map(|arm| Literal::of(&parts[arm], file)).into())
            }
            ExprKind::Json(node) => Literal::of_json(node, file),
            _ => Literal::Opaque,
        }
    }

    fn of_json(node: &json::Node, file: FileId) -> Literal {
        match &node.kind {
            json::Kind::Object(members) => {
                let name = |key: &ArcStr| (!key.contains('{') && key != "//").then(|| normalize(key.clone()));
                let member = |(key, value): &(ast::Name, _)| {
                    (
                        name(&key.text),
                        file.span(key.span),
                        Literal::of_json(std::sync::Arc::as_ref(value), file),
                    )
                };
                Literal::Object(members.iter().map(member).collect())
            }
            json::Kind::Array(elements) => {
                Literal::tuple(elements.iter().map(|it| Literal::of_json(it, file)))
            }
            _ => Literal::Opaque,
        }
    }

    fn tuple(elements: impl Iterator<Item = Literal>) -> Literal {
        let elements: Box<[_]> = elements.collect();
        if elements.iter().all(|it| matches!(it, Literal::Opaque)) {
            Literal::Opaque
        } else {
            Literal::Tuple(elements)
        }
    }

    /// A warning for each attribute that conversion to `ty` drops. None names one if the value is secret.
    pub fn dropped_by(&self, ty: &Type, is_secret: bool) -> Vec<Problem> {
        let mut warnings = Vec::new();
        self.find_dropped(ty, &mut |name, span, names| {
            let which = match is_secret {
                true => "of this name, so this value is dropped.".to_owned(),
                false => format!(
                    "{name:?}, so this value is dropped.{}",
                    suggestion(name, names.iter().map(ArcStr::as_str))
                ),
            };
            let detail = format!("The variable's type has no attribute {which}");
            warnings.push(Problem::warning(Code::IgnoredAttribute, detail).at(span));
        });
        warnings
    }

    fn find_dropped(&self, ty: &Type, found: &mut dyn FnMut(&str, Span, &[ArcStr])) {
        match (self, ty, ty.element()) {
            (Literal::Either(arms), ..) => arms.iter().for_each(|arm| arm.find_dropped(ty, found)),
            (Literal::Object(items), Type::Object(object), _) => {
                for (name, span, value) in items {
                    let Some(name) = name else { continue };
                    match object.get(name) {
                        Some(attribute) => value.find_dropped(attribute, found),
                        None => found(name, *span, object.names()),
                    }
                }
            }
            (Literal::Object(items), _, Some(element)) => {
                items.iter().for_each(|(.., value)| value.find_dropped(element, found));
            }
            (Literal::Tuple(elements), _, Some(element)) => {
                elements.iter().for_each(|it| it.find_dropped(element, found))
            }
            (Literal::Tuple(elements), Type::Tuple(tuple), _) => {
                elements.iter().zip(tuple.elements()).for_each(|(it, ty)| it.find_dropped(ty, found));
            }
            (Literal::Each(value), _, Some(element)) => value.find_dropped(element, found),
            _ => {}
        }
    }
}
