//! From a body's syntax to its arguments and kinds of blocks.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_hcl_parser::ast::{self, ExprKind};
use nigari_model::{Code, FileId, Problem, names_secret, suggestion};
use nigari_values::{ArcStr, Keys, Value, normalize};
use rustc_hash::FxHashSet;

use super::{Argument, Block, BlockKind, Body};
use crate::{Compiler, Expr};

pub(super) const DYNAMIC: &str = "dynamic";
const DYNAMIC_PARTS: [&str; 4] = ["for_each", "iterator", "labels", "content"];

/// A body under construction.
#[derive(Default)]
pub(super) struct Draft {
    arguments: BTreeMap<ArcStr, Argument>,
    kinds: BTreeMap<ArcStr, BlockKind>,
}

impl Compiler<'_> {
    /// A later layer replaces the arguments and the kinds of blocks that it shares with earlier ones.
    pub fn body(&mut self, layers: &[(&ast::Body, FileId)]) -> Body {
        let mut unpacked = Vec::new();
        for (body, file) in layers {
            self.file = *file;
            unpacked.push((self.with_dynamic_blocks(body), *file));
        }
        let mut draft = Draft::default();
        for (at, (body, file)) in unpacked.iter().enumerate() {
            let replaced: FxHashSet<&str> =
                unpacked[at + 1..].iter().flat_map(|(later, _)| names(later)).collect();
            self.file = *file;
            for attribute in body.attributes.iter().filter(|it| !replaced.contains(&*it.name.text)) {
                let (value, blocks) = match &attribute.value.kind {
                    ExprKind::Json(node) => self.json_readings(node),
                    _ => (self.outermost(&attribute.value, false), None),
                };
                self.add_argument(&mut draft, &attribute.name, value, blocks);
            }
            for block in body.blocks.iter().filter(|it| !replaced.contains(&*kind_of(it).text)) {
                self.add_block(&mut draft, block);
            }
        }
        draft.finish()
    }

    /// In JSON, `dynamic` is the one name that is sure to mean blocks without a schema.
    fn with_dynamic_blocks<'b>(&mut self, body: &'b ast::Body) -> Cow<'b, ast::Body> {
        if !body.is_json || body.attributes.iter().all(|attribute| attribute.name.text != DYNAMIC) {
            return Cow::Borrowed(body);
        }
        let (dynamic, attributes) = body.attributes.iter().cloned().partition(|it| it.name.text == DYNAMIC);
        let blocks = [body.blocks.clone(), self.json_blocks(dynamic, 1)].concat();
        Cow::Owned(ast::Body { attributes, blocks, is_json: true, span: body.span })
    }

    pub(super) fn json_blocks(&mut self, attributes: Vec<ast::Attribute>, labels: usize) -> Vec<ast::Block> {
        let (body, errors) =
            ast::Body { attributes, is_json: true, ..ast::Body::default() }.with_blocks(|_| Some(labels));
        errors.into_iter().for_each(|error| self.resolver.report(Problem::syntax(error, self.file)));
        body.blocks
    }

    pub(super) fn add_argument(
        &mut self,
        draft: &mut Draft,
        name: &ast::Name,
        value: Expr,
        blocks: Option<Vec<Block>>,
    ) {
        let (name, name_span) = (normalize(name.text.clone()), self.span(name.span));
        let Some(first) = draft.arguments.get_mut(&name) else {
            let is_secret = names_secret(&name);
            draft
                .arguments
                .insert(name.clone(), Argument { name, name_span, value, blocks, repeat: None, is_secret });
            return;
        };
        first.repeat.get_or_insert(name_span);
        first.blocks = first.blocks.take().zip(blocks).map(|(mut earlier, later)| {
            earlier.extend(later);
            earlier
        });
    }

    pub(super) fn add_block(&mut self, draft: &mut Draft, block: &ast::Block) {
        let compiled = if block.kind.text == DYNAMIC {
            self.dynamic_block(block)
        } else {
            let label =
                |label: &ast::Name| Expr::constant(Value::string(label.text.clone()), self.span(label.span));
            let labels = block.labels.iter().map(label).collect();
            let body = Arc::new(self.body(&[(&block.body, self.file)]));
            Block { header: self.span(block.header), for_each: None, labels, body }
        };
        if block.kind.text == DYNAMIC && block.labels.is_empty() {
            return;
        }
        let (name, name_span) = (normalize(kind_of(block).text.clone()), self.span(kind_of(block).span));
        let is_secret = names_secret(&name);
        let kind = draft.kinds.entry(name.clone()).or_insert(BlockKind {
            name,
            name_span,
            blocks: Vec::new(),
            is_secret,
        });
        kind.blocks.push(compiled);
    }

    /// A malformed one is reported, and stands for blocks that are unknown because of an error.
    fn dynamic_block(&mut self, block: &ast::Block) -> Block {
        let header = self.span(block.header);
        self.checked_dynamic_block(block).unwrap_or_else(|(detail, span)| {
            self.resolver.report(Problem::error(Code::InvalidDynamicBlock, detail).at(self.span(span)));
            let for_each = Some(Arc::new(Expr::constant(Value::ERROR, header)));
            Block { header, for_each, labels: Vec::new(), body: Arc::default() }
        })
    }

    fn checked_dynamic_block(&mut self, block: &ast::Block) -> Result<Block, (String, ast::Span)> {
        let [kind] = &block.labels[..] else {
            let span = block.labels.get(1).map_or(block.header, |extra| extra.span);
            return Err(("A dynamic block has one label: the kind of block to make.".into(), span));
        };
        let is_content = |attribute: &&ast::Attribute| block.body.is_json && attribute.name.text == "content";
        let unpacked =
            self.json_blocks(block.body.attributes.iter().filter(is_content).cloned().collect(), 0);
        let blocks: Vec<_> = block.body.blocks.iter().chain(&unpacked).collect();
        let attributes = || block.body.attributes.iter().filter(|attribute| !is_content(attribute));
        let stray_attribute =
            attributes().map(|it| &it.name).find(|it| !DYNAMIC_PARTS[..3].contains(&&*it.text));
        if let Some(stray) =
            stray_attribute.or(blocks.iter().map(|it| &it.kind).find(|it| it.text != "content"))
        {
            let offer = suggestion(&stray.text, DYNAMIC_PARTS.into_iter().filter(|part| stray.text != *part));
            let parts = "the arguments for_each, iterator and labels, and a `content` block";
            return Err((format!("A dynamic block holds only {parts}.{offer}"), stray.span));
        }
        let argument = |name: &str| attributes().find(|it| it.name.text == name).map(|it| &it.value);
        let Some(for_each) = argument("for_each") else {
            return Err(("Set `for_each` to the collection to make blocks from.".into(), block.header));
        };
        let content = match blocks[..] {
            [content] if content.labels.is_empty() => content,
            [content] => return Err(("A `content` block has no labels.".into(), content.header)),
            [] => return Err(("Add a `content` block, for the body of each block.".into(), block.header)),
            [_, second, ..] => return Err(("A dynamic block has only one `content`.".into(), second.header)),
        };
        let iterator = argument("iterator").map_or(Ok(kind.text.clone()), |expr| self.iterator_name(expr))?;
        let labels = argument("labels").map_or(Ok(Vec::new()), label_expressions)?;

        // OpenTofu looks up the names in every `for_each` and label, however deep, before it makes any block.
        let outer_mistakes = self.mistakes.take();
        let for_each = Some(Arc::new(self.outermost(for_each, true)));
        self.variables.push(iterator);
        let labels = labels.iter().map(|label| self.outermost(label, false)).collect();
        self.mistakes = Some(Vec::new());
        let body = self.body(&[(&content.body, self.file)]);
        let mistakes = std::mem::replace(&mut self.mistakes, outer_mistakes).unwrap_or_default();
        let body = Arc::new(Body { mistakes, ..body });
        self.variables.pop();
        Ok(Block { header: self.span(block.header), for_each, labels, body })
    }

    fn iterator_name(&self, expr: &ast::Expr) -> Result<ArcStr, (String, ast::Span)> {
        let refusal = || ("The iterator is one name, without quotes or dots.".to_owned(), expr.span);
        match &expr.kind {
            ExprKind::Variable(name) => Ok(name.clone()),
            ExprKind::Json(node) => {
                self.iterator_name(&node.to_native_expr(self.limits.nesting_depth()).map_err(|_| refusal())?)
            }
            _ => Err(refusal()),
        }
    }
}

fn label_expressions(list: &ast::Expr) -> Result<Vec<ast::Expr>, (String, ast::Span)> {
    use nigari_hcl_parser::json::Kind;
    match &list.kind {
        ExprKind::Tuple(labels) => Ok(labels.clone()),
        ExprKind::Json(node) if let Kind::Array(labels) = &node.kind => Ok(labels
            .iter()
            .map(|it| ast::Expr { kind: ExprKind::Json(it.clone()), span: it.span })
            .collect()),
        _ => Err(("Write the labels as a list in brackets, with one expression for each.".into(), list.span)),
    }
}

/// The kind of the blocks that a block stands for.
fn kind_of(block: &ast::Block) -> &ast::Name {
    block.labels.first().filter(|_| block.kind.text == DYNAMIC).unwrap_or(&block.kind)
}

fn names(body: &ast::Body) -> impl Iterator<Item = &str> {
    let attributes = body.attributes.iter().map(|attribute| &attribute.name);
    attributes.chain(body.blocks.iter().map(kind_of)).map(|name| name.text.as_str())
}

impl Draft {
    pub(super) fn finish(mut self) -> Body {
        // A JSON argument is blocks after all if a `dynamic` block makes more of its kind.
        for (name, kind) in &mut self.kinds {
            if let Some(blocks) = self.arguments.get_mut(name).and_then(|argument| argument.blocks.take()) {
                self.arguments.remove(name);
                kind.blocks.extend(blocks);
                kind.blocks.sort_by_key(|block| block.header.start);
            }
        }
        let (names, arguments) = Keys::sort(self.arguments);
        Body { names, arguments, kinds: self.kinds.into_values().collect(), mistakes: Vec::new() }
    }
}
