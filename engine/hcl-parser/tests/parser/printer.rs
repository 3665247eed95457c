//! Writes a tree on one line, and checks every span on the way.

use nigari_hcl_parser::{
    Body, Expr, ExprKind, Name, Parsed, Span, Step, StepKind, SyntaxError, TemplatePart,
};

pub struct Printer<'a> {
    pub text: &'a str,
}

fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().filter(|item| !item.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Printer<'_> {
    /// Slicing panics on a span that is out of range, backwards or inside a character.
    fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    pub fn parsed(&self, parsed: Parsed) -> String {
        let errors = parsed.errors.iter().map(|error| self.error(error));
        let skipped = parsed.skipped.iter().map(|span| format!("skipped<{}>", self.slice(*span)));
        join([self.body(parsed.body), join(errors), join(skipped)])
    }

    pub fn error(&self, error: &SyntaxError) -> String {
        self.slice(error.span);
        let before = &self.text[..error.span.start as usize];
        let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        format!("!{}:{column} {}", before.matches('\n').count() + 1, error.summary)
    }

    fn name(&self, name: &Name) -> String {
        self.slice(name.span);
        name.text.to_string()
    }

    fn body(&self, body: Body) -> String {
        self.slice(body.span);
        let (body, errors) = body.with_blocks(|kind| match kind {
            "resource" => Some(2),
            "locals" | "lifecycle" => Some(0),
            _ => None,
        });
        let attributes = body
            .attributes
            .iter()
            .map(|it| format!("{}={}", self.name(&it.name), self.expression(&it.value)));
        let blocks = body.blocks.into_iter().map(|block| {
            self.slice(block.header);
            let labels = join(block.labels.iter().map(|label| self.name(label)));
            format!("{}{{{}}}", join([self.name(&block.kind), labels]), self.body(block.body))
        });
        join(attributes.chain(blocks).chain(errors.iter().map(|error| self.error(error))))
    }

    fn all(&self, expressions: &[Expr]) -> String {
        join(expressions.iter().map(|expression| self.expression(expression)))
    }

    fn header(&self, key: &Option<Name>, value: &Name, collection: &Expr) -> String {
        let names = join(key.iter().chain([value]).map(|name| self.name(name)));
        format!("for {names} in {}", self.expression(collection))
    }

    pub fn expression(&self, expression: &Expr) -> String {
        let written = self.slice(expression.span);
        match &expression.kind {
            ExprKind::Null => "#null".into(),
            ExprKind::Bool(value) => format!("#{value}"),
            ExprKind::Number(text) | ExprKind::Variable(text) => text.to_string(),
            ExprKind::String(text) => format!("'{text}'"),
            ExprKind::Template(parts) => format!("(template {})", self.parts(parts)),
            ExprKind::Interpolation(inner) => format!("(lone {})", self.expression(inner)),
            ExprKind::Parentheses(inner) => format!("({})", self.expression(inner)),
            ExprKind::Tuple(elements) => format!("[{}]", self.all(elements)),
            ExprKind::Object(items) => {
                let item = |(key, value): &(Expr, Expr)| {
                    format!("{}={}", self.expression(key), self.expression(value))
                };
                format!("{{{}}}", join(items.iter().map(item)))
            }
            ExprKind::Traversal(source, steps) => self.expression(source) + &self.steps(steps),
            ExprKind::Call(call) => {
                let ellipsis = if call.expands_last { "..." } else { "" };
                format!("{}({}{ellipsis})", self.name(&call.name), self.all(&call.arguments))
            }
            ExprKind::Unary(operator, operand) => format!("({operator:?} {})", self.expression(operand)),
            ExprKind::Binary(operator, operands) => format!("({operator:?} {})", self.all(&**operands)),
            ExprKind::Conditional(operands) => format!("(? {})", self.all(&**operands)),
            ExprKind::For(it) => {
                let key = join(it.key.iter().map(|key| format!("{} =>", self.expression(key))));
                let value = self.expression(&it.value) + if it.groups { "..." } else { "" };
                let condition =
                    join(it.condition.iter().map(|condition| format!("if {}", self.expression(condition))));
                format!(
                    "({}: {})",
                    self.header(&it.key_name, &it.value_name, &it.collection),
                    join([key, value, condition])
                )
            }
            ExprKind::Json(_) => format!("json<{written}>"),
            ExprKind::Invalid => "#invalid".into(),
        }
    }

    fn steps(&self, steps: &[Step]) -> String {
        let step = |step: &Step| {
            self.slice(step.span);
            match &step.kind {
                StepKind::Attribute(name) => format!(".{name}"),
                StepKind::Index(key) => format!("[{}]", self.expression(key)),
                StepKind::Splat(each) => format!("<*{}>", self.steps(each)),
            }
        };
        steps.iter().map(step).collect()
    }

    fn parts(&self, parts: &[TemplatePart]) -> String {
        join(parts.iter().map(|part| match part {
            TemplatePart::Text(text) => format!("'{text}'"),
            TemplatePart::Value(value) => self.expression(value),
            TemplatePart::If { condition, then, otherwise, span } => {
                self.slice(*span);
                format!(
                    "(if {} [{}] [{}])",
                    self.expression(condition),
                    self.parts(then),
                    self.parts(otherwise)
                )
            }
            TemplatePart::For { key_name, value_name, collection, body, span } => {
                self.slice(*span);
                format!("({} [{}])", self.header(key_name, value_name, collection), self.parts(body))
            }
        }))
    }
}
