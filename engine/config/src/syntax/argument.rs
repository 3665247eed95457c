//! An argument as syntax: a list, a set of pairs, a keyword or a traversal.

use std::sync::Arc;

use nigari_hcl_parser::json::{Kind, Node};
use nigari_hcl_parser::{self as ast, ExprKind, Step, StepKind, parse_expression};
use nigari_model::{Code, FileId, Problem, Span};
use nigari_values::ArcStr;

use super::literal_key;
use crate::context::Context;

/// An argument's expression, or a part of it.
#[derive(Clone)]
pub(crate) struct Argument {
    /// The argument's name, and where that is.
    pub text: ArcStr,
    pub name: Span,
    pub expr: ast::Expr,
}

/// A name, and the attributes, indices and splats after it.
pub(crate) struct Traversal {
    pub root: ast::Name,
    pub steps: Vec<Step>,
    pub span: Span,
}

impl Argument {
    pub fn new(attribute: ast::Attribute, file: FileId) -> Argument {
        Argument { text: attribute.name.text, name: file.span(attribute.name.span), expr: attribute.value }
    }

    pub fn span(&self) -> Span {
        self.name.file.span(self.expr.span)
    }

    /// From the name to the end of the value.
    pub fn whole(&self) -> Span {
        Span { end: self.span().end.max(self.name.end), ..self.name }
    }

    pub fn part(&self, expr: ast::Expr) -> Argument {
        Argument { text: self.text.clone(), name: self.name, expr }
    }

    /// It stands where a syntax error has been reported.
    pub fn is_invalid(&self) -> bool {
        self.expr.kind == ExprKind::Invalid
    }

    pub fn is_null(&self) -> bool {
        is_null(&self.expr)
    }

    /// Reports that it does not have the form that `example` shows.
    pub fn refuse(&self, wanted: &str, example: &str, context: &mut Context) {
        if !self.is_invalid() {
            let detail = format!("Write {wanted} here, such as `{example}`.");
            context.error(Code::MalformedArgument.about(&*self.text), detail, self.span());
        }
    }

    /// The elements of a list that is written out in brackets.
    pub fn elements(&self, example: &str, context: &mut Context) -> Vec<Argument> {
        match &self.expr.kind {
            ExprKind::Tuple(elements) => return elements.iter().map(|it| self.part(it.clone())).collect(),
            ExprKind::Json(node) => {
                if let Kind::Array(elements) = &node.kind {
                    return elements.iter().map(|element| self.json_part(element.clone())).collect();
                }
            }
            _ => {}
        }
        self.refuse("a list in brackets", example, context);
        Vec::new()
    }

    /// The keys and values of an object that is written out in braces.
    pub fn pairs(&self) -> Option<Vec<(Argument, Argument)>> {
        match &self.expr.kind {
            ExprKind::Object(items) => Some(
                items.iter().map(|(key, value)| (self.part(key.clone()), self.part(value.clone()))).collect(),
            ),
            ExprKind::Json(node) => {
                let Kind::Object(members) = &node.kind else { return None };
                let pair = |(key, value): &(ast::Name, Arc<Node>)| {
                    let key = Arc::new(Node { kind: Kind::String(key.text.clone()), span: key.span });
                    (self.json_part(key), self.json_part(value.clone()))
                };
                Some(members.iter().map(pair).collect())
            }
            _ => None,
        }
    }

    fn json_part(&self, node: Arc<Node>) -> Argument {
        self.part(ast::Expr { span: node.span, kind: ExprKind::Json(node) })
    }

    /// A bare word, which JSON writes as a string.
    pub fn keyword(&self) -> Option<&str> {
        match &self.expr.kind {
            ExprKind::Variable(word) => Some(word),
            ExprKind::Json(node) => match &node.kind {
                Kind::String(word) => Some(word),
                _ => None,
            },
            _ => None,
        }
    }

    /// Reads a quoted keyword or reference, as the oldest configurations have them, as if it had no quotes.
    pub fn unquoted(mut self, context: &Context) -> Argument {
        let ExprKind::String(text) = &self.expr.kind else { return self };
        let Ok(mut inner) = parse_expression(text, context.options.limits.nesting_depth()) else {
            return self;
        };
        let span = self.expr.span;
        match &mut inner.kind {
            ExprKind::Variable(_) => {}
            ExprKind::Traversal(root, steps) if steps.iter().all(is_literal_step) => {
                root.span = span;
                for step in steps {
                    step.span = span;
                    if let StepKind::Index(key) = &mut step.kind {
                        key.span = span;
                    }
                }
            }
            _ => return self,
        }
        self.expr.kind = inner.kind;
        self
    }

    /// A traversal with no splat. If it is anything else, that is reported as not being `wanted`.
    pub fn traversal(&self, wanted: &str, example: &str, context: &mut Context) -> Option<Traversal> {
        let expr = match &self.expr.kind {
            ExprKind::Json(node) => match node.to_native_expr(context.options.limits.nesting_depth()) {
                Ok(expr) => expr,
                Err(error) => {
                    let detail = format!("Write {wanted} in this string with no `${{`, such as `{example}`.");
                    context.report(Problem { detail, ..Problem::syntax(error, self.name.file) });
                    return None;
                }
            },
            _ => self.expr.clone(),
        };
        let (root, steps) = match expr.kind {
            ExprKind::Traversal(root, steps) => (*root, steps),
            _ => (expr, Vec::new()),
        };
        // Where only a name can stand, a keyword is one: there is a provider called `null`.
        let name = match root.kind {
            ExprKind::Variable(text) => Some(text),
            ExprKind::Null => Some("null".into()),
            ExprKind::Bool(truth) => Some(truth.to_string().into()),
            _ => None,
        };
        match name {
            Some(text) if !steps.iter().any(|step| matches!(step.kind, StepKind::Splat(_))) => {
                Some(Traversal { root: ast::Name { text, span: root.span }, steps, span: self.span() })
            }
            _ => {
                self.refuse(wanted, example, context);
                None
            }
        }
    }

    /// A traversal whose keys are all literal.
    pub fn literal_traversal(&self, wanted: &str, example: &str, context: &mut Context) -> Option<Traversal> {
        let traversal = self.traversal(wanted, example, context)?;
        if traversal.steps.iter().all(is_literal_step) {
            return Some(traversal);
        }
        self.refuse(&format!("{wanted} whose keys are plain numbers or strings"), example, context);
        None
    }
}

fn is_literal_step(step: &Step) -> bool {
    matches!(step.kind, StepKind::Attribute(_)) || literal_key(step).is_some()
}

pub(super) fn is_null(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ExprKind::Json(node) => node.kind == Kind::Null,
        kind => *kind == ExprKind::Null,
    }
}
