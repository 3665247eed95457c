//! What can be said of an expression without evaluating anything that it names.

use nigari_expressions::constant;
use nigari_hcl_parser::{BinaryOperator, Expr, ExprKind, Step, StepKind, TemplatePart};
use nigari_model::description::{self, Expression, Subject, Traversal};
use nigari_model::{FileId, Limits, ResourceMode, Symbol};
use nigari_values::{ArcStr, Value};

use crate::references::Names;

pub(super) struct Describer<'a> {
    names: &'a Names,
    limits: Limits,
    /// The variables of the loops and `dynamic` blocks around the place.
    bound: Vec<ArcStr>,
    found: Vec<Traversal>,
}

impl<'a> Describer<'a> {
    pub fn new(names: &'a Names, limits: Limits) -> Describer<'a> {
        Describer { names, limits, bound: Vec::new(), found: Vec::new() }
    }

    pub fn expression(&mut self, expr: &Expr) -> Expression {
        let may_be_constant = self.visit(expr);
        let constant = match &expr.kind {
            ExprKind::String(text) => Some(Value::string(text.clone())),
            _ => may_be_constant.then(|| constant(expr, FileId::default(), &self.limits, &mut Vec::new())),
        };
        Expression {
            constant: constant.filter(Value::is_wholly_known),
            references: std::mem::take(&mut self.found),
        }
    }

    /// The entries of a `depends_on`, which may be quoted.
    pub fn entries(&mut self, list: &Expr) -> Vec<Traversal> {
        if let Some(Expr { kind: ExprKind::Tuple(entries), .. }) = self.native(list) {
            for entry in entries {
                let unquoted = match &entry.kind {
                    ExprKind::String(text) => {
                        nigari_hcl_parser::parse_expression(text, self.limits.nesting_depth()).ok()
                    }
                    _ => None,
                };
                self.visit(&unquoted.unwrap_or(entry));
            }
        }
        std::mem::take(&mut self.found)
    }

    /// The same expression, with each string of JSON read as code.
    pub fn native(&self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            ExprKind::Json(node) => node.to_native_expr(self.limits.nesting_depth()).ok(),
            _ => Some(expr.clone()),
        }
    }

    pub fn binding<T>(
        &mut self,
        names: impl IntoIterator<Item = ArcStr>,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outside = self.bound.len();
        self.bound.extend(names);
        let result = inside(self);
        self.bound.truncate(outside);
        result
    }

    /// Notes its references, and is false if it plainly needs one of them, or a function.
    fn visit(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => true,
            ExprKind::Invalid => false,
            ExprKind::Variable(root) => self.reference(root, &[]),
            ExprKind::Traversal(source, steps) => {
                let is_source_constant = match &source.kind {
                    ExprKind::Variable(root) => self.reference(root, steps),
                    _ => self.visit(source),
                };
                is_source_constant & self.keys(steps)
            }
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => {
                self.visit(inner)
            }
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Tuple(elements) => self.all(elements),
            ExprKind::Object(items) => self.all(items.iter().flat_map(|(key, value)| [key, value])),
            ExprKind::Call(call) => {
                self.all(&call.arguments);
                if call.name.text.starts_with("provider::") {
                    let name = call.name.text.to_string();
                    self.found.push(Traversal {
                        subject: Subject::Other,
                        name,
                        key: None,
                        steps: Vec::new(),
                    });
                }
                false
            }
            ExprKind::Binary(BinaryOperator::And | BinaryOperator::Or, sides) => {
                self.visit(&sides[0]) | self.visit(&sides[1])
            }
            ExprKind::Binary(_, sides) => self.all(&**sides),
            ExprKind::Conditional(parts) => {
                self.visit(&parts[0]) & (self.visit(&parts[1]) | self.visit(&parts[2]))
            }
            ExprKind::For(it) => {
                let is_collection_constant = self.visit(&it.collection);
                let names = it.key_name.iter().chain([&it.value_name]).map(|name| name.text.clone());
                self.binding(names, |inside| {
                    inside.all(it.key.iter().chain([&it.value]).chain(&it.condition))
                });
                is_collection_constant
            }
            // As a constant its strings are plain text.
            ExprKind::Json(node) => {
                node.to_template_expr(self.limits.nesting_depth())
                    .iter()
                    .for_each(|expr| _ = self.visit(expr));
                true
            }
        }
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        exprs.into_iter().fold(true, |others, expr| self.visit(expr) & others)
    }

    fn keys(&mut self, steps: &[Step]) -> bool {
        steps.iter().fold(true, |others, step| match &step.kind {
            StepKind::Attribute(_) => others,
            StepKind::Index(key) => self.visit(key) & others,
            StepKind::Splat(each) => self.keys(each) & others,
        })
    }

    fn template(&mut self, parts: &[TemplatePart]) -> bool {
        parts.iter().fold(true, |others, part| match part {
            TemplatePart::Text(_) => others,
            TemplatePart::Value(expr) => self.visit(expr) & others,
            TemplatePart::If { condition, then, otherwise, .. } => {
                self.visit(condition) & (self.template(then) | self.template(otherwise)) & others
            }
            TemplatePart::For { key_name, value_name, collection, body, .. } => {
                let is_collection_constant = self.visit(collection);
                self.binding(key_name.iter().chain([value_name]).map(|name| name.text.clone()), |it| {
                    it.template(body)
                });
                is_collection_constant & others
            }
        })
    }

    fn reference(&mut self, root: &ArcStr, steps: &[Step]) -> bool {
        let is_bound = self.bound.contains(root);
        if !is_bound {
            self.found.extend(self.traversal(root, steps));
        }
        is_bound
    }

    fn traversal(&self, root: &ArcStr, steps: &[Step]) -> Option<Traversal> {
        let word =
            |at: usize| if let StepKind::Attribute(word) = &steps.get(at)?.kind { Some(word) } else { None };
        let declared = |symbol: Option<Symbol>| symbol.map_or(Subject::Other, Subject::Declared);
        let resource = |mode, type_name, name| {
            declared(self.names.resource(mode, type_name, name).map(Symbol::Resource))
        };
        let (subject, words, takes_key) = match root.as_str() {
            "self" => (Subject::Other, 0, false),
            "path" | "terraform" | "tofu" => (Subject::Other, 1, false),
            "count" | "each" => (Subject::Repetition, 1, false),
            "var" => (declared(self.names.variables.get(word(0)?).copied().map(Symbol::Variable)), 1, false),
            "local" => (declared(self.names.locals.get(word(0)?).copied().map(Symbol::Local)), 1, false),
            "module" => (declared(self.names.calls.get(word(0)?).copied().map(Symbol::Call)), 1, true),
            "data" => (resource(ResourceMode::Data, word(0)?, word(1)?), 2, true),
            "ephemeral" => (resource(ResourceMode::Ephemeral, word(0)?, word(1)?), 2, true),
            "resource" => (resource(ResourceMode::Managed, word(0)?, word(1)?), 2, true),
            _ => (resource(ResourceMode::Managed, root, word(0)?), 1, true),
        };
        let mut name = String::with_capacity(32);
        name += if root == "resource" { "" } else { root };
        for at in 0..words {
            name.extend([if name.is_empty() { "" } else { "." }, word(at)?]);
        }
        let has_key = takes_key && matches!(steps.get(words), Some(Step { kind: StepKind::Index(_), .. }));
        let mut literal = steps[words..].iter().map_while(literal_step).fuse();
        let key = if has_key { literal.next() } else { None };
        Some(Traversal { subject, name, key, steps: literal.collect() })
    }
}

fn literal_step(step: &Step) -> Option<description::Step> {
    match &step.kind {
        StepKind::Attribute(name) => Some(description::Step::Attribute(name.clone())),
        StepKind::Index(Expr { kind: ExprKind::String(key), .. }) => {
            Some(description::Step::Key(key.clone()))
        }
        StepKind::Index(Expr { kind: ExprKind::Number(digits), .. }) => {
            digits.parse().ok().map(description::Step::Index)
        }
        _ => None,
    }
}
