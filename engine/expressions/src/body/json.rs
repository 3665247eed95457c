//! A member of a JSON body is a value or blocks, and only a schema can tell which. It is compiled once
//! into both readings, which share their strings.

use std::sync::Arc;

use nigari_hcl_parser::ast::{self, ExprKind, Name};
use nigari_hcl_parser::json::{Kind as JsonKind, Node};
use nigari_model::{Code, Problem, Span};
use nigari_values::Value;
use rustc_hash::FxHashSet;

use super::Block;
use super::compile::{DYNAMIC, Draft};
use crate::expr::Kind;
use crate::{Compiler, Expr};

const COMMENT: &str = "//";

impl Compiler<'_> {
    /// A node as a value, and as blocks if it has their shape.
    pub(super) fn json_readings(&mut self, node: &Arc<Node>) -> (Expr, Option<Vec<Block>>) {
        let span = self.span(node.span);
        let (value, blocks) = match &node.kind {
            JsonKind::Null => (Expr::constant(Value::NULL, span), Some(Vec::new())),
            JsonKind::Object(members) => {
                let (value, block) = self.json_object(members, span);
                (value, Some(vec![block]))
            }
            JsonKind::Array(elements) => {
                let (values, blocks): (Vec<_>, Vec<_>) =
                    elements.iter().map(|it| self.json_readings(it)).unzip();
                let are_bodies = elements.iter().all(|element| matches!(element.kind, JsonKind::Object(_)));
                let blocks = are_bodies.then(|| blocks.into_iter().flatten().flatten().collect());
                (Expr::new(self.tuple(values), span), blocks)
            }
            _ => (self.outermost(&as_expr(node), false), None),
        };
        let value = if value.as_constant().is_some() {
            value
        } else {
            Expr::new(Kind::Linked(Arc::new(value)), span)
        };
        (value, blocks)
    }

    fn json_object(&mut self, members: &[(Name, Arc<Node>)], span: Span) -> (Expr, Block) {
        let (mut draft, mut items) = (Draft::default(), Vec::new());
        let (mut seen, mut repeat, mut has_dynamic_blocks) = (FxHashSet::default(), None, false);
        for (name, node) in members {
            if name.text == DYNAMIC && holds_dynamic_blocks(node) {
                has_dynamic_blocks = true;
                let attribute = ast::Attribute { name: name.clone(), value: as_expr(node) };
                self.json_blocks(vec![attribute], 1)
                    .iter()
                    .for_each(|block| self.add_block(&mut draft, block));
                continue;
            }
            let key = Arc::new(Node { kind: JsonKind::String(name.text.clone()), span: name.span });
            let key = self.outermost(&as_expr(&key), false);
            if name.text == COMMENT {
                items.push([key, self.possible_comment(node)]);
                continue;
            }
            if !seen.insert(&name.text) {
                repeat.get_or_insert(self.span(name.span));
            }
            let (value, blocks) = self.json_readings(node);
            items.push([key, value.clone()]);
            self.add_argument(&mut draft, name, value, blocks);
        }
        let body = Arc::new(draft.finish());
        let value = match repeat {
            _ if has_dynamic_blocks => Expr::new(Kind::Blocks(body.clone()), span),
            Some(repeat) => Expr::failure(
                Problem::error(Code::KeyGivenTwice, "This object already has a value for this key."),
                repeat,
            ),
            None => Expr::new(self.object(items), span),
        };
        (
            value,
            Block { header: Span { end: span.start + 1, ..span }, for_each: None, labels: Vec::new(), body },
        )
    }

    /// In a block this is a comment, whose text must not be resolved. In a value it is then unknown.
    fn possible_comment(&mut self, node: &Arc<Node>) -> Expr {
        match node.to_template_expr(self.limits.nesting_depth()) {
            Ok(expr) if is_literal(&expr) => self.outermost(&expr, false),
            _ => Expr::constant(Value::UNKNOWN, self.span(node.span)),
        }
    }
}

fn as_expr(node: &Arc<Node>) -> ast::Expr {
    ast::Expr { kind: ExprKind::Json(node.clone()), span: node.span }
}

fn is_literal(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => true,
        ExprKind::Unary(_, operand) => is_literal(operand),
        ExprKind::Tuple(elements) => elements.iter().all(is_literal),
        ExprKind::Object(items) => items.iter().all(|(key, value)| is_literal(key) && is_literal(value)),
        _ => false,
    }
}

/// Whether it is `{"kind": {"for_each": …, "content": …}}`, with arrays where JSON syntax allows them.
fn holds_dynamic_blocks(node: &Node) -> bool {
    let is_block = |members: &[(Name, Arc<Node>)]| {
        ["for_each", "content"].iter().all(|part| members.iter().any(|(name, _)| name.text == *part))
    };
    all_objects(node, &|kinds| {
        !kinds.is_empty() && kinds.iter().all(|(_, blocks)| all_objects(blocks, &is_block))
    })
}

type Test<'a> = &'a dyn Fn(&[(Name, Arc<Node>)]) -> bool;

fn all_objects(node: &Node, test: Test<'_>) -> bool {
    let passes = |node: &Node| matches!(&node.kind, JsonKind::Object(members) if test(members));
    match &node.kind {
        JsonKind::Array(elements) => !elements.is_empty() && elements.iter().all(|element| passes(element)),
        _ => passes(node),
    }
}
