//! Type constraints, with the defaults of their optional attributes.

use std::collections::BTreeSet;

use nigari_hcl_parser::ast::{self, Call, ExprKind};
use nigari_model::{Code, FileId, Limits, Problem, suggestion};
use nigari_values::{ArcStr, Defaults, Flags, Type, Value, normalize};

use crate::{Refusal, constant, convert_within};

const KEYWORDS: [&str; 4] = ["string", "number", "bool", "any"];
const CONSTRUCTORS: [&str; 5] = ["list", "set", "map", "tuple", "object"];

/// Reads a variable's `type`. A part that is not valid is reported, and allows any value.
pub fn type_constraint(
    expr: &ast::Expr,
    file: FileId,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> (Type, Defaults) {
    match &expr.kind {
        ExprKind::Json(node) => match node.to_native_expr(limits.nesting_depth()) {
            Ok(native) => type_constraint(&native, file, limits, problems),
            Err(error) => {
                problems.push(Problem::syntax(error, file));
                (Type::Dynamic, Defaults::default())
            }
        },
        ExprKind::Variable(name) if name == "list" => (Type::list(Type::Dynamic), Defaults::default()),
        ExprKind::Variable(name) if name == "map" => (Type::map(Type::Dynamic), Defaults::default()),
        _ => Reader { file, limits, problems }.constraint(expr),
    }
}

struct Reader<'a> {
    file: FileId,
    limits: &'a Limits,
    problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    fn constraint(&mut self, expr: &ast::Expr) -> (Type, Defaults) {
        let mut defaults = Defaults::default();
        let ty = match &expr.kind {
            ExprKind::Variable(name) => self.keyword(name, expr.span),
            ExprKind::Call(call) if !call.expands_last => self.constructor(call, expr.span, &mut defaults),
            ExprKind::String(_) => {
                self.refuse("Write a type without quotes, as in `list(string)`.", expr.span)
            }
            ExprKind::Invalid => Type::Dynamic,
            _ => self.refuse("Expected a type, such as `string` or `list(number)`.", expr.span),
        };
        (ty, defaults)
    }

    fn refuse(&mut self, detail: impl Into<String>, span: ast::Span) -> Type {
        self.problems.push(Problem::error(Code::InvalidType, detail).at(self.file.span(span)));
        Type::Dynamic
    }

    fn keyword(&mut self, name: &str, span: ast::Span) -> Type {
        match name {
            "string" => Type::String,
            "number" => Type::Number,
            "bool" => Type::Bool,
            "any" => Type::Dynamic,
            _ if CONSTRUCTORS.contains(&name) => self.refuse(usage(name), span),
            _ => self.refuse(format!("There is no type named {name:?}.{}", suggestion(name, KEYWORDS)), span),
        }
    }

    fn constructor(&mut self, call: &Call, span: ast::Span, defaults: &mut Defaults) -> Type {
        let name = call.name.text.as_str();
        let argument = match (name, &call.arguments[..]) {
            ("optional", _) => {
                return self
                    .refuse("`optional` can only stand around the type of an object's attribute.", span);
            }
            _ if KEYWORDS.contains(&name) => {
                return self.refuse(format!("Write `{name}` alone: it takes no arguments."), span);
            }
            _ if !CONSTRUCTORS.contains(&name) => {
                let detail = format!("There is no type named {name:?}.{}", suggestion(name, CONSTRUCTORS));
                return self.refuse(detail, call.name.span);
            }
            (_, [argument]) => argument,
            _ => return self.refuse(usage(name), span),
        };
        match (name, &argument.kind) {
            ("list", _) => Type::list(self.part(argument, ArcStr::new(), defaults)),
            ("set", _) => Type::set(self.part(argument, ArcStr::new(), defaults)),
            ("map", _) => Type::map(self.part(argument, ArcStr::new(), defaults)),
            ("tuple", ExprKind::Tuple(elements)) => Type::tuple(
                elements.iter().enumerate().map(|(at, it)| self.part(it, at.to_string().into(), defaults)),
            ),
            ("object", ExprKind::Object(attributes)) => self.object(attributes, defaults),
            _ => self.refuse(usage(name), argument.span),
        }
    }

    /// Reads a constraint inside another, filing its defaults under `key`.
    fn part(&mut self, expr: &ast::Expr, key: ArcStr, outer: &mut Defaults) -> Type {
        let (ty, defaults) = self.constraint(expr);
        if !defaults.values.is_empty() || !defaults.children.is_empty() {
            outer.children.push((key, defaults));
        }
        ty
    }

    fn object(&mut self, items: &[(ast::Expr, ast::Expr)], defaults: &mut Defaults) -> Type {
        let (mut attributes, mut names) = (Vec::new(), BTreeSet::new());
        for (key, value) in items {
            let name = match &key.kind {
                // The tree has the same form for a quoted key, whose span also covers its quotes.
                ExprKind::String(name) if key.span.range().len() != name.len() + 2 => normalize(name.clone()),
                _ => {
                    self.refuse("Write the name of an attribute as a plain word, without quotes.", key.span);
                    continue;
                }
            };
            if !names.insert(name.clone()) {
                self.refuse(format!("The attribute {name:?} already has a type in this object."), key.span);
                continue;
            }
            attributes.push(match &value.kind {
                ExprKind::Call(call) if call.name.text == "optional" => {
                    (name.clone(), self.optional(name, call, value.span, defaults), true)
                }
                _ => (name.clone(), self.part(value, name, defaults), false),
            });
        }
        Type::object_with_optional(attributes)
    }

    fn optional(&mut self, name: ArcStr, call: &Call, span: ast::Span, defaults: &mut Defaults) -> Type {
        match &call.arguments[..] {
            [ty] => self.part(ty, name, defaults),
            [ty, default] => {
                let ty = self.part(ty, name.clone(), defaults);
                defaults.values.extend(self.default(default, &ty).map(|value| (name, value)));
                ty
            }
            _ => self.refuse("Write `optional(TYPE)` or `optional(TYPE, DEFAULT)`.", span),
        }
    }

    fn default(&mut self, expr: &ast::Expr, ty: &Type) -> Option<Value> {
        let value = constant(expr, self.file, self.limits, self.problems);
        if value.deep_flags().has(Flags::ERROR) {
            return None;
        }
        let problem = match convert_within(&value, ty, self.limits) {
            Ok(converted) => return Some(converted),
            Err(Refusal::Limit(problem)) => problem,
            Err(Refusal::Conversion(error)) => Problem::error(
                Code::InvalidOptionalDefault,
                format!("This default does not fit the attribute's type: {error}."),
            ),
        };
        self.problems.push(problem.at(self.file.span(expr.span)));
        None
    }
}

fn usage(constructor: &str) -> String {
    match constructor {
        "tuple" => {
            "Give the types of a tuple's elements in brackets, as in `tuple([string, number])`.".into()
        }
        "object" => {
            "Give the types of an object's attributes in braces, as in `object({ name = string })`.".into()
        }
        _ => format!("Give the one type of a {constructor}'s elements, as in `{constructor}(string)`."),
    }
}
