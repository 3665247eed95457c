//! JSON objects as bodies, and their members as blocks.

use std::collections::HashSet;
use std::mem;
use std::sync::Arc;

use super::{Kind, Node, parse};
use crate::body::repeated_argument;
use crate::error::MAX_ERRORS;
use crate::{Attribute, Block, Body, Expr, ExprKind, Name, Parsed, Span, SyntaxError};

/// Parses a file in JSON syntax. Text that is not JSON is skipped whole.
pub fn parse_json_body(text: &str, max_depth: usize) -> Parsed {
    let whole = Span { start: 0, end: u32::try_from(text.len()).unwrap_or(u32::MAX) };
    let root = parse(text, max_depth).and_then(|root| match root.kind {
        Kind::Object(_) | Kind::Array(_) => Ok(root),
        _ => Err(not_an_object(&root)),
    });
    match root {
        Ok(root) => {
            let mut errors = Vec::new();
            let body = body(&root, &mut errors);
            let skipped = errors.iter().map(|error| error.span).collect();
            errors.truncate(MAX_ERRORS);
            Parsed { body, errors, skipped }
        }
        Err(error) => {
            let body = Body { is_json: true, span: whole, ..Body::default() };
            Parsed { body, errors: vec![error], skipped: vec![whole] }
        }
    }
}

impl Body {
    /// In a JSON body, makes blocks of the attributes that `label_count` knows as kinds of block.
    /// Such a block's header is the bracket that opens its body. A native body is left as it is.
    pub fn with_blocks(mut self, label_count: impl Fn(&str) -> Option<usize>) -> (Body, Vec<SyntaxError>) {
        let mut errors = Vec::new();
        if !self.is_json {
            return (self, errors);
        }
        let mut seen = HashSet::new();
        for attribute in mem::take(&mut self.attributes) {
            match (label_count(&attribute.name.text), &attribute.value.kind) {
                (Some(count), ExprKind::Json(node)) => {
                    let (kind, blocks) = (&attribute.name, &mut self.blocks);
                    Unpacker { kind, labels: Vec::new(), blocks, errors: &mut errors }.unpack(node, count);
                }
                _ if seen.insert(attribute.name.text.clone()) => self.attributes.push(attribute),
                _ => errors.push(repeated_argument(&attribute.name)),
            }
        }
        errors.truncate(MAX_ERRORS);
        (self, errors)
    }
}

struct Unpacker<'a> {
    kind: &'a Name,
    labels: Vec<Name>,
    blocks: &'a mut Vec<Block>,
    errors: &'a mut Vec<SyntaxError>,
}

impl Unpacker<'_> {
    fn unpack(&mut self, node: &Node, labels_left: usize) {
        if labels_left == 0 {
            return match &node.kind {
                Kind::Null => {}
                Kind::Array(bodies) => bodies.iter().for_each(|body| self.add(body, node)),
                _ => self.add(node, node),
            };
        }
        let known_errors = self.errors.len();
        let members = members(node, self.errors);
        if members.is_empty() && self.errors.len() == known_errors {
            let detail =
                format!("Expected an object with a key for the label of each `{}` block.", self.kind.text);
            self.errors.push(SyntaxError::new("Block without a label", detail, node.span));
        }
        for (label, inner) in members {
            self.labels.push(label.clone());
            self.unpack(inner, labels_left - 1);
            self.labels.pop();
        }
    }

    /// `holder` is the body itself, or the array that it is in.
    fn add(&mut self, node: &Node, holder: &Node) {
        if !matches!(node.kind, Kind::Object(_) | Kind::Array(_) | Kind::Null) {
            return self.errors.push(not_an_object(node));
        }
        let header = Span { start: holder.span.start, end: holder.span.start + 1 };
        let body = body(node, self.errors);
        self.blocks.push(Block { kind: self.kind.clone(), labels: self.labels.clone(), header, body });
    }
}

fn body(node: &Node, errors: &mut Vec<SyntaxError>) -> Body {
    let attribute = |(name, value): &(Name, Arc<Node>)| Attribute {
        name: name.clone(),
        value: Expr { kind: ExprKind::Json(value.clone()), span: value.span },
    };
    let attributes = members(node, errors).into_iter().filter(|(name, _)| name.text != "//").map(attribute);
    Body { attributes: attributes.collect(), blocks: Vec::new(), is_json: true, span: node.span }
}

/// The members of an object, or of each object in an array. Null has none.
fn members<'a>(node: &'a Node, errors: &mut Vec<SyntaxError>) -> Vec<&'a (Name, Arc<Node>)> {
    let objects = match &node.kind {
        Kind::Null => Vec::new(),
        Kind::Array(elements) => elements.iter().map(Arc::as_ref).collect(),
        _ => vec![node],
    };
    let mut members = Vec::new();
    for object in objects {
        match &object.kind {
            Kind::Object(own) => members.extend(own),
            _ => errors.push(not_an_object(object)),
        }
    }
    members
}

fn not_an_object(node: &Node) -> SyntaxError {
    let detail = "Arguments, blocks and labels are written as a JSON object, or as an array of objects.";
    SyntaxError::new("Expected a JSON object", detail, node.span)
}
