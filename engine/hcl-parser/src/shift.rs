//! Changes every span of a tree, to make it count from somewhere else.

use std::sync::Arc;

use crate::json::{Kind, Node};
use crate::{Attribute, Block, Body, Expr, ExprKind, Name, Span, Step, StepKind, TemplatePart};

/// How far to move each span. One that would come before the start of the text stops there.
#[derive(Clone, Copy)]
pub enum Shift {
    Back(u32),
    Forward(u32),
}

impl Shift {
    pub fn span(self, span: &mut Span) {
        let moved = |byte: u32| match self {
            Shift::Back(distance) => byte.saturating_sub(distance),
            Shift::Forward(distance) => byte.saturating_add(distance),
        };
        *span = Span { start: moved(span.start), end: moved(span.end) };
    }

    pub fn block(self, block: &mut Block) {
        self.names([&mut block.kind].into_iter().chain(&mut block.labels));
        self.span(&mut block.header);
        self.body(&mut block.body);
    }

    pub fn body(self, body: &mut Body) {
        self.span(&mut body.span);
        body.attributes.iter_mut().for_each(|attribute| self.attribute(attribute));
        body.blocks.iter_mut().for_each(|block| self.block(block));
    }

    pub fn attribute(self, attribute: &mut Attribute) {
        self.span(&mut attribute.name.span);
        self.expr(&mut attribute.value);
    }

    pub fn names<'a>(self, names: impl IntoIterator<Item = &'a mut Name>) {
        names.into_iter().for_each(|name| self.span(&mut name.span));
    }

    pub fn expr(self, expr: &mut Expr) {
        self.span(&mut expr.span);
        match &mut expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => {}
            ExprKind::Variable(_) | ExprKind::Invalid => {}
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => {
                self.expr(inner);
            }
            ExprKind::Tuple(elements) => self.each(elements),
            ExprKind::Object(items) => self.each(items.iter_mut().flat_map(|(key, value)| [key, value])),
            ExprKind::Traversal(source, steps) => {
                self.expr(source);
                self.steps(steps);
            }
            ExprKind::Call(call) => {
                self.span(&mut call.name.span);
                self.each(&mut call.arguments);
            }
            ExprKind::Binary(_, operands) => self.each(&mut **operands),
            ExprKind::Conditional(parts) => self.each(&mut **parts),
            ExprKind::For(it) => {
                self.names(it.key_name.iter_mut().chain([&mut it.value_name]));
                self.each([&mut it.collection, &mut it.value]);
                self.each(it.key.iter_mut().chain(&mut it.condition));
            }
            ExprKind::Json(node) => self.json(node),
        }
    }

    fn each<'a>(self, parts: impl IntoIterator<Item = &'a mut Expr>) {
        parts.into_iter().for_each(|part| self.expr(part));
    }

    fn steps(self, steps: &mut [Step]) {
        for step in steps {
            self.span(&mut step.span);
            match &mut step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index(key) => self.expr(key),
                StepKind::Splat(each) => self.steps(each),
            }
        }
    }

    fn template(self, parts: &mut [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text(_) => {}
                TemplatePart::Value(value) => self.expr(value),
                TemplatePart::If { condition, then, otherwise, span } => {
                    self.span(span);
                    self.expr(condition);
                    self.template(then);
                    self.template(otherwise);
                }
                TemplatePart::For { key_name, value_name, collection, body, span } => {
                    self.span(span);
                    self.names(key_name.iter_mut().chain([value_name]));
                    self.expr(collection);
                    self.template(body);
                }
            }
        }
    }

    fn json(self, node: &mut Arc<Node>) {
        let node = Arc::make_mut(node);
        self.span(&mut node.span);
        match &mut node.kind {
            Kind::Array(elements) => elements.iter_mut().for_each(|element| self.json(element)),
            Kind::Object(members) => {
                for (name, value) in members {
                    self.span(&mut name.span);
                    self.json(value);
                }
            }
            Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => {}
        }
    }
}
