//! The literals that are written to be secret, which no snippet of source may show.

use nigari_hcl_parser::json::{Kind, Node};
use nigari_hcl_parser::{self as ast, Body, Expr, ExprKind, Parsed, Step, StepKind, TemplatePart};
use nigari_model::{SourceFile, Span};
use nigari_values::ArcStr;
use rustc_hash::FxHashSet;

use crate::files::File;

/// The literals in the arguments of `sensitive(...)`.
pub(crate) fn in_calls(source: &SourceFile, parsed: &Parsed, depth: usize) -> Vec<Span> {
    if !mentions_flag(&source.text) {
        return Vec::new();
    }
    let mut search = Search { source, depth, found: Vec::new() };
    search.body(&parsed.body);
    parsed.skipped.iter().for_each(|span| search.unparsed(*span));
    search.found
}

/// Adds the defaults of secret variables and the values of secret outputs, and hands all to the files.
/// One file may make secret what another one writes.
pub(crate) fn declare(files: &mut [File<'_>]) {
    let name = |block: &ast::Block| Some((block.kind.text.clone(), block.labels.first()?.text.clone()));
    let mut secret = FxHashSet::<(ArcStr, ArcStr)>::default();
    for File { source, parsed, .. } in &*files {
        let holds_flag = |span: &&ast::Span| source.text.get(span.range()).is_some_and(mentions_flag);
        let lost_flags: Vec<_> = parsed.skipped.iter().filter(holds_flag).collect();
        let is_secret =
            |block: &&ast::Block| has_flag(block) || lost_flags.iter().any(|it| touches(block, it));
        secret.extend(parsed.body.blocks.iter().filter(is_candidate).filter(is_secret).filter_map(name));
    }
    for File { source, parsed, secrets, .. } in files {
        for block in parsed.body.blocks.iter().filter(is_candidate) {
            if !name(block).is_some_and(|name| secret.contains(&name)) {
                continue;
            }
            let mut spans = Vec::new();
            for ast::Attribute { name, value } in &block.body.attributes {
                match name.text.as_str() {
                    "default" => spans.push(value.span),
                    "value" => plain_literals(value, &mut spans),
                    _ => {}
                }
            }
            spans.extend(parsed.skipped.iter().filter(|span| touches(block, span)));
            secrets.extend(spans.into_iter().map(|span| source.id.span(span)));
        }
        source.set_secrets(std::mem::take(secrets));
    }
}

fn is_candidate(block: &&ast::Block) -> bool {
    matches!(block.kind.text.as_str(), "variable" | "output")
}

fn touches(block: &ast::Block, span: &ast::Span) -> bool {
    span.start <= block.body.span.end && block.header.start < span.end
}

fn mentions_flag(text: &str) -> bool {
    text.contains("sensitive") || text.contains("ephemeral")
}

/// A flag that is anything but a plain `false` counts, since a mistake in it must not reveal the value.
fn has_flag(block: &ast::Block) -> bool {
    let is_false = |expr: &Expr| match &expr.kind {
        ExprKind::Json(node) => node.kind == Kind::Bool(false),
        kind => *kind == ExprKind::Bool(false),
    };
    let is_flag =
        |it: &ast::Attribute| matches!(&*it.name.text, "sensitive" | "ephemeral") && !is_false(&it.value);
    block.body.attributes.iter().any(is_flag)
}

/// The literals that end up in the value as they are written.
fn plain_literals(expr: &Expr, found: &mut Vec<ast::Span>) {
    match &expr.kind {
        ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_) | ExprKind::Invalid => {
            found.push(expr.span)
        }
        ExprKind::Parentheses(inner) | ExprKind::Interpolation(inner) | ExprKind::Unary(_, inner) => {
            plain_literals(inner, found);
        }
        ExprKind::Tuple(elements) => elements.iter().for_each(|element| plain_literals(element, found)),
        ExprKind::Object(items) => items.iter().for_each(|(_, value)| plain_literals(value, found)),
        ExprKind::Conditional(parts) => parts[1..].iter().for_each(|arm| plain_literals(arm, found)),
        ExprKind::Json(node) => json_leaves(node, &mut |leaf| {
            if !matches!(&leaf.kind, Kind::String(text) if text.contains("${")) {
                found.push(leaf.span);
            }
        }),
        _ => {}
    }
}

fn json_leaves(node: &Node, visit: &mut dyn FnMut(&Node)) {
    match &node.kind {
        Kind::Array(elements) => elements.iter().for_each(|element| json_leaves(element, visit)),
        Kind::Object(members) => members.iter().for_each(|(_, value)| json_leaves(value, visit)),
        _ => visit(node),
    }
}

struct Search<'a> {
    source: &'a SourceFile,
    depth: usize,
    found: Vec<Span>,
}

impl Search<'_> {
    fn body(&mut self, body: &Body) {
        body.attributes.iter().for_each(|attribute| self.expr(&attribute.value, false));
        body.blocks.iter().for_each(|block| self.body(&block.body));
    }

    /// In text that could not be parsed, all that follows the start of a call may be secret, and so may the
    /// rest of each line that sets a default.
    fn unparsed(&mut self, span: ast::Span) {
        let Some(text) = self.source.text.get(span.range()).filter(|text| mentions_flag(text)) else {
            return;
        };
        let mut hide = |start: usize, end: usize| {
            let (start, end) = (span.start + start as u32, span.start + end as u32);
            self.found.push(self.source.id.span(ast::Span { start, end }));
        };
        if let Some((_, rest)) = text.split_once("sensitive(") {
            hide(text.len() - rest.len(), text.len());
        }
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            end += line.len();
            if let Some((_, rest)) = line.split_once("default") {
                hide(end - rest.len(), end);
            }
        }
    }

    fn expr(&mut self, expr: &Expr, is_secret: bool) {
        let mut visit = |part: &Expr| self.expr(part, is_secret);
        match &expr.kind {
            ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_) | ExprKind::Template(_)
                if is_secret =>
            {
                self.found.push(self.source.id.span(expr.span));
            }
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Interpolation(inner) | ExprKind::Parentheses(inner) | ExprKind::Unary(_, inner) => {
                visit(inner)
            }
            ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Object(items) => items.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            ExprKind::Binary(_, operands) => operands.iter().for_each(visit),
            ExprKind::Conditional(parts) => parts.iter().for_each(visit),
            ExprKind::For(it) => {
                [&it.collection, &it.value].into_iter().chain(&it.key).chain(&it.condition).for_each(visit);
            }
            ExprKind::Traversal(source, steps) => {
                visit(source);
                self.steps(steps);
            }
            ExprKind::Call(call) => {
                let is_secret = is_secret || matches!(&*call.name.text, "sensitive" | "core::sensitive");
                call.arguments.iter().for_each(|argument| self.expr(argument, is_secret));
            }
            ExprKind::Json(node) => json_leaves(node, &mut |leaf| {
                if matches!(&leaf.kind, Kind::String(text) if text.contains("sensitive")) {
                    match leaf.to_template_expr(self.depth) {
                        Ok(template) => self.expr(&template, false),
                        Err(_) => self.unparsed(leaf.span),
                    }
                }
            }),
            ExprKind::Invalid => self.unparsed(expr.span),
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
        }
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Attribute(_) => {}
                StepKind::Index(key) => self.expr(key, false),
                StepKind::Splat(steps) => self.steps(steps),
            }
        }
    }

    fn template(&mut self, parts: &[TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text(_) => {}
                TemplatePart::Value(expr) => self.expr(expr, false),
                TemplatePart::If { condition, then, otherwise, .. } => {
                    self.expr(condition, false);
                    self.template(then);
                    self.template(otherwise);
                }
                TemplatePart::For { collection, body, .. } => {
                    self.expr(collection, false);
                    self.template(body);
                }
            }
        }
    }
}
