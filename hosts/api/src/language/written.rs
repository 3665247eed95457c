//! The shape of an expression, for one that is read as it is written, as `depends_on` is, or is taken apart.

use std::sync::Arc;

use nigari_expressions::Uses;
use nigari_hcl_parser::{
    BinaryOperator, Expr, ExprKind, Step, StepKind, TemplatePart, json, parse_expression,
};

use super::Expression;
use super::source::{NESTING_DEPTH, limits};

impl Expression {
    /// The text of a keyword, or of a reference with only attributes and literal keys: `plan`, `aws_vpc.v[0]`.
    /// It may be in quotes, as it must be in JSON.
    pub fn as_reference(&self) -> Option<String> {
        let quoted = match &self.syntax.kind {
            ExprKind::String(text) => Some(text),
            ExprKind::Json(node) if let json::Kind::String(text) = &node.kind => Some(text),
            _ => None,
        };
        let parsed = quoted.map(|text| parse_expression(text, NESTING_DEPTH)).transpose().ok()?;
        let mut syntax = parsed.unwrap_or_else(|| Expr::clone(&self.syntax));
        let root = match &mut syntax {
            Expr { kind: ExprKind::Traversal(root, _), .. } => root,
            whole => whole,
        };
        // It is the name of a provider too.
        if root.kind == ExprKind::Null {
            root.kind = ExprKind::Variable("null".into());
        }
        let mut references = Uses::of_expression(&syntax, self.source.id(), &limits()).references.into_iter();
        let (text, span) = references.next()?;
        ((span.start, span.end) == (syntax.span.start, syntax.span.end)).then_some(text)
    }

    /// The elements of a list that is written out in brackets.
    pub fn elements(&self) -> Option<Vec<Expression>> {
        match &self.syntax.kind {
            ExprKind::Tuple(elements) => Some(elements.iter().map(|it| self.inside(it.clone())).collect()),
            ExprKind::Json(node) if let json::Kind::Array(elements) = &node.kind => {
                Some(elements.iter().map(|it| self.inside(of_json(it))).collect())
            }
            _ => None,
        }
    }

    /// The keys and values of an object that is written out in braces.
    pub fn entries(&self) -> Option<Vec<(Expression, Expression)>> {
        let pair = |key, value| (self.inside(key), self.inside(value));
        match &self.syntax.kind {
            ExprKind::Object(items) => {
                Some(items.iter().map(|it| pair(it.0.clone(), it.1.clone())).collect())
            }
            ExprKind::Json(node) if let json::Kind::Object(members) = &node.kind => {
                let members = members.iter().map(|(key, value)| {
                    pair(Expr { kind: ExprKind::String(key.text.clone()), span: key.span }, of_json(value))
                });
                Some(members.collect())
            }
            _ => None,
        }
    }

    /// The expressions that stand directly in it, in the order written. Of a loop that is only its collection,
    /// so each has a value wherever the whole has. Parentheses, and a JSON string, have what is inside as their part.
    pub fn parts(&self) -> Vec<Expression> {
        let of_template = |part: &TemplatePart| match part {
            TemplatePart::Text(_) => None,
            TemplatePart::Value(it)
            | TemplatePart::If { condition: it, .. }
            | TemplatePart::For { collection: it, .. } => Some(it.clone()),
        };
        let key = |step: &Step| if let StepKind::Index(key) = &step.kind { Some(key.clone()) } else { None };
        let parts = match &self.syntax.kind {
            ExprKind::Template(parts) => parts.iter().filter_map(of_template).collect(),
            ExprKind::Interpolation(it) | ExprKind::Parentheses(it) | ExprKind::Unary(_, it) => {
                vec![Expr::clone(it)]
            }
            ExprKind::Tuple(elements) => elements.clone(),
            ExprKind::Object(items) => items.iter().flat_map(|it| [it.0.clone(), it.1.clone()]).collect(),
            ExprKind::Traversal(source, steps) => {
                // The root of a reference is no value by itself.
                let source = Some(Expr::clone(source)).filter(|it| !matches!(it.kind, ExprKind::Variable(_)));
                source.into_iter().chain(steps.iter().filter_map(key)).collect()
            }
            ExprKind::Call(call) => call.arguments.clone(),
            ExprKind::Binary(_, operands) => operands.to_vec(),
            ExprKind::Conditional(parts) => parts.to_vec(),
            ExprKind::For(it) => vec![it.collection.clone()],
            ExprKind::Json(node) => {
                return node.to_template_expr(NESTING_DEPTH).map_or(Vec::new(), |it| self.inside(it).parts());
            }
            _ => Vec::new(),
        };
        parts.into_iter().map(|it| self.inside(it)).collect()
    }

    /// The two sides of an `==`.
    pub fn as_equality(&self) -> Option<[Expression; 2]> {
        match &self.syntax.kind {
            ExprKind::Binary(BinaryOperator::Equal, sides) => Some(sides.clone().map(|it| self.inside(it))),
            _ => None,
        }
    }

    fn inside(&self, syntax: Expr) -> Expression {
        let mut part = self.clone();
        part.syntax = Arc::new(syntax);
        part
    }
}

fn of_json(node: &Arc<json::Node>) -> Expr {
    Expr { kind: ExprKind::Json(node.clone()), span: node.span }
}
