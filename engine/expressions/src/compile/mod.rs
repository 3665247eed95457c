//! From the syntax tree to compiled expressions.

mod literals;
mod names;

use nigari_hcl_parser::ast::{self, ExprKind, TemplatePart};
use nigari_model::{FileId, Limits, Problem, Span};
use nigari_values::{ArcStr, Value};

use crate::expr::{For, Kind, Serial};
use crate::sharing::Position;
use crate::{Expr, Resolver, Slots};

pub struct Compiler<'a> {
    pub(crate) resolver: &'a mut dyn Resolver,
    pub(crate) limits: Limits,
    pub(crate) file: FileId,
    slots: Option<&'a mut Slots>,
    /// The loop and iterator variables in scope, the innermost last.
    pub(crate) variables: Vec<ArcStr>,
    /// References and calls are errors, and JSON strings are plain text.
    pub(crate) is_constant: bool,
    /// In the content of a `dynamic` block: the errors of its references so far.
    pub(crate) mistakes: Option<Vec<Problem>>,
    /// The functions that are called, if someone wants to know.
    pub(crate) calls: Option<Vec<(ArcStr, Span)>>,
    /// The same of the conditions of conditionals.
    pub(crate) conditions: Option<Vec<Span>>,
}

impl<'a> Compiler<'a> {
    pub fn new(resolver: &'a mut dyn Resolver, limits: &Limits) -> Compiler<'a> {
        Compiler {
            resolver,
            limits: *limits,
            file: FileId::default(),
            slots: None,
            variables: Vec::new(),
            is_constant: false,
            mistakes: None,
            calls: None,
            conditions: None,
        }
    }

    /// For a repeated block: what is the same for all its instances goes into `slots`.
    pub fn sharing(self, slots: &'a mut Slots) -> Compiler<'a> {
        Compiler { slots: Some(slots), ..self }
    }

    pub fn expression(&mut self, expr: &ast::Expr, file: FileId) -> Expr {
        self.file = file;
        self.outermost(expr, false)
    }

    /// Compiles an expression that is part of no other.
    pub(crate) fn outermost(&mut self, expr: &ast::Expr, is_lazy: bool) -> Expr {
        let mut compiled = self.compile(expr);
        if let Some(slots) = &mut self.slots {
            slots.share(
                &mut compiled,
                Position { variables: self.variables.len(), is_lazy, is_caught: false },
            );
        }
        compiled
    }

    pub(crate) fn span(&self, span: ast::Span) -> Span {
        self.file.span(span)
    }

    fn compile(&mut self, expr: &ast::Expr) -> Expr {
        let span = self.span(expr.span);
        let kind = match &expr.kind {
            ExprKind::Null => Kind::Constant(Value::NULL),
            ExprKind::Bool(truth) => Kind::Constant(Value::bool(*truth)),
            ExprKind::Number(digits) => self.number(digits, span),
            ExprKind::String(text) => Kind::Constant(Value::string(text.clone())),
            ExprKind::Template(parts) => return self.template(parts, span),
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) => {
                return Expr { span, ..self.compile(inner) };
            }
            ExprKind::Variable(_) => return self.traversal(expr, &[]),
            ExprKind::Traversal(source, steps) => return self.traversal(source, steps),
            ExprKind::Tuple(elements) => {
                let elements = elements.iter().map(|element| self.compile(element)).collect();
                self.tuple(elements)
            }
            ExprKind::Object(items) => {
                let items = items.iter().map(|(key, value)| [self.key(key), self.compile(value)]).collect();
                self.object(items)
            }
            ExprKind::Call(call) => self.call(call, span),
            ExprKind::Unary(operator, operand) => literals::unary(*operator, self.compile(operand)),
            ExprKind::Binary(operator, operands) => Kind::Binary(*operator, self.compile_each(operands)),
            ExprKind::Conditional(parts) => {
                let parts = self.compile_each(parts);
                self.conditional(parts)
            }
            ExprKind::For(it) => self.for_expression(it),
            ExprKind::Json(node) => return self.json_expression(node),
            ExprKind::Invalid => Kind::Constant(Value::ERROR),
        };
        Expr::new(kind, span)
    }

    fn compile_each<const N: usize>(&mut self, parts: &[ast::Expr; N]) -> Box<[Expr; N]> {
        Box::new(parts.each_ref().map(|part| self.compile(part)))
    }

    fn conditional(&mut self, parts: Box<[Expr; 3]>) -> Kind {
        if let Some(conditions) = &mut self.conditions {
            conditions.push(parts[0].span);
        }
        Kind::Conditional(parts)
    }

    fn json_expression(&mut self, node: &nigari_hcl_parser::json::Node) -> Expr {
        let reading = match self.is_constant {
            true => node.to_literal_expr(),
            false => node.to_template_expr(self.limits.nesting_depth()),
        };
        match reading {
            Ok(expr) => self.compile(&expr),
            Err(error) => {
                self.resolver.report(Problem::syntax(error, self.file));
                Expr::constant(Value::ERROR, self.span(node.span))
            }
        }
    }

    fn for_expression(&mut self, it: &ast::For) -> Kind {
        let collection = self.compile(&it.collection);
        let outer = self.bind(it.key_name.as_ref(), &it.value_name);
        let key = it.key.as_ref().map(|key| self.compile(key));
        let value = self.compile(&it.value);
        let condition = it.condition.as_ref().map(|condition| self.compile(condition));
        self.variables.truncate(outer);
        let binds_key = it.key_name.is_some();
        Kind::For(Box::new(For {
            serial: Serial::fresh(),
            collection,
            binds_key,
            key,
            value,
            groups: it.groups,
            condition,
        }))
    }

    /// Brings a loop's variables into scope, and says how many there were before.
    fn bind(&mut self, key: Option<&ast::Name>, value: &ast::Name) -> usize {
        let outer = self.variables.len();
        self.variables.extend(key.into_iter().chain([value]).map(|name| name.text.clone()));
        outer
    }

    fn template(&mut self, parts: &[TemplatePart], span: Span) -> Expr {
        match parts {
            [] => Expr::constant(Value::string(""), span),
            [text @ TemplatePart::Text(_)] => self.template_part(text, span),
            _ => {
                Expr::new(Kind::Template(parts.iter().map(|it| self.template_part(it, span)).collect()), span)
            }
        }
    }

    fn template_part(&mut self, part: &TemplatePart, whole: Span) -> Expr {
        match part {
            TemplatePart::Text(text) => Expr::constant(Value::string(text.clone()), whole),
            TemplatePart::Value(expr) => self.compile(expr),
            TemplatePart::If { condition, then, otherwise, span } => {
                let span = self.span(*span);
                let parts =
                    [self.compile(condition), self.template(then, span), self.template(otherwise, span)];
                Expr::new(self.conditional(Box::new(parts)), span)
            }
            TemplatePart::For { key_name, value_name, collection, body, span } => {
                let (span, collection) = (self.span(*span), self.compile(collection));
                let outer = self.bind(key_name.as_ref(), value_name);
                let value = self.template(body, span);
                self.variables.truncate(outer);
                let binds_key = key_name.is_some();
                let it = For {
                    serial: Serial::fresh(),
                    collection,
                    binds_key,
                    key: None,
                    value,
                    groups: false,
                    condition: None,
                };
                Expr::new(Kind::Join(Box::new(Expr::new(Kind::For(Box::new(it)), span))), span)
            }
        }
    }
}
