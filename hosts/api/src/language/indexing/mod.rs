//! Walks the blocks of a file to make a [`Document`] of it.

mod test_files;

use std::ops::Range;
use std::sync::Arc;

use nigari_hcl_parser::{Attribute, Block, Body, Expr, ExprKind, Name, Span, Step, StepKind};
use nigari_model::Enclosure;

use super::excerpt::Surroundings;
use super::nesting::{each_reference, flattened, naming_steps, root, traversal};
use super::source::{NESTING_DEPTH, Source};
use super::{Declaration, Document, Excerpt, Mention};

struct Indexer {
    source: Source,
    document: Document,
}

pub(super) fn index(file: &str, source: Source) -> Document {
    let parsed = source.files().0.parse(file.ends_with(".json"), NESTING_DEPTH);
    let errors = parsed.errors.into_iter().map(|error| source.syntax_error(error)).collect();
    let mut indexer = Indexer { source, document: Document { errors, ..Document::default() } };
    if file.trim_end_matches(".json").ends_with(".tfvars") {
        parsed.body.attributes.iter().for_each(|assignment| indexer.constant(assignment));
    } else if test_files::is_one(file) {
        indexer.test_file(parsed.body);
    } else {
        parsed.body.with_blocks(top_label_count).0.blocks.into_iter().for_each(|block| indexer.top(block));
    }
    let mut document = indexer.document;
    document.declarations.sort_by_key(|it| it.name.start);
    document.mentions.sort_by_key(|it| it.bytes.start);
    document
}

fn top_label_count(kind: &str) -> Option<usize> {
    match kind {
        "resource" | "data" | "ephemeral" => Some(2),
        "variable" | "output" | "module" | "provider" | "check" => Some(1),
        "locals" | "import" | "moved" | "removed" => Some(0),
        _ => None,
    }
}

/// Of the blocks that the language itself has. In JSON any other is read as an object.
fn inner_label_count(outer: &str, kind: &str) -> Option<usize> {
    match (outer, kind) {
        ("module" | "locals", _) => None,
        ("check", "data") => Some(2),
        (_, "dynamic" | "provisioner") => Some(1),
        ("dynamic", "content") | (_, "lifecycle" | "postcondition" | "connection") => Some(0),
        _ => None,
    }
}

fn argument<'a>(body: &'a Body, name: &str) -> Option<&'a Attribute> {
    body.attributes.iter().find(|it| it.name.text == name)
}

/// A JSON value as native syntax. Its strings are templates, or else hold bare references.
fn native(expr: &Expr, is_template: bool) -> Expr {
    let ExprKind::Json(node) = &expr.kind else { return expr.clone() };
    let read =
        if is_template { node.to_template_expr(NESTING_DEPTH) } else { node.to_native_expr(NESTING_DEPTH) };
    read.unwrap_or(Expr { kind: ExprKind::Invalid, span: expr.span })
}

fn without_quotes(label: &Name) -> Range<usize> {
    let bytes = label.span.range();
    if bytes.len() >= label.text.len() + 2 { bytes.start + 1..bytes.end - 1 } else { bytes }
}

fn attribute(step: &Step) -> Option<(String, Range<usize>)> {
    let StepKind::Attribute(name) = &step.kind else { return None };
    let end = step.span.end as usize;
    Some((name.to_string(), end.saturating_sub(name.len())..end))
}

impl Indexer {
    /// Both the name and the value stand for the variable, which alone knows its type and whether it is secret.
    fn constant(&mut self, Attribute { name, value }: &Attribute) {
        let variable = self.name_reference(&format!("var.{}", name.text), name, name.span.to(value.span));
        self.document.named.push((value.span.range(), variable));
        self.assigned(name);
    }

    fn assigned(&mut self, name: &Name) {
        let (address, bytes) = (Some(format!("var.{}", name.text)), without_quotes(name));
        self.document.mentions.push(Mention { address, bytes, attribute: None, binder: None });
    }

    /// Lets a name stand for what its address reads.
    fn name_reference(&mut self, address: &str, name: &Name, extent: Span) -> Excerpt {
        let (span, mut names) = (name.span, address.split('.').map(Into::into));
        let root = Expr { kind: ExprKind::Variable(names.next().unwrap_or_default()), span };
        let syntax =
            traversal(&root, names.map(|name| Step { kind: StepKind::Attribute(name), span }).collect());
        let excerpt = self.excerpt(syntax, &Arc::new(Surroundings { extent, ..Surroundings::default() }));
        self.document.named.push((without_quotes(name), excerpt.clone()));
        excerpt
    }

    fn excerpt(&self, syntax: Expr, surroundings: &Arc<Surroundings>) -> Excerpt {
        Excerpt { source: self.source.clone(), syntax: Arc::new(syntax), surroundings: surroundings.clone() }
    }

    fn locals(&mut self, body: &Body) {
        for local in &body.attributes {
            let (address, extent) =
                (format!("local.{}", local.name.text), local.name.span.to(local.value.span));
            let value = Some(self.name_reference(&address, &local.name, extent));
            self.expression(
                native(&local.value, true),
                &Arc::new(Surroundings { extent, ..Surroundings::default() }),
            );
            let (name, header, extent) = (without_quotes(&local.name), extent.range(), extent.range());
            let declaration = Declaration {
                address,
                name,
                header,
                extent,
                value,
                arguments: Vec::new(),
                is_repeated: false,
            };
            self.document.declarations.push(declaration);
        }
    }

    fn top(&mut self, Block { kind, labels, header, body }: Block) {
        let kind = kind.text.as_str();
        let body = body.with_blocks(|inner| inner_label_count(kind, inner)).0;
        let alias = argument(&body, "alias").map(|it| native(&it.value, true).kind);
        let address = match (kind, &labels[..], alias) {
            ("locals", ..) => return self.locals(&body),
            ("terraform", ..) => return,
            ("variable", [name], _) => Some(format!("var.{}", name.text)),
            ("provider", [name], Some(ExprKind::String(alias))) => {
                Some(format!("provider.{}.{alias}", name.text))
            }
            ("output" | "module" | "provider", [name], _) => Some(format!("{kind}.{}", name.text)),
            ("resource", [ty, name], _) => Some(format!("{}.{}", ty.text, name.text)),
            ("data" | "ephemeral", [ty, name], _) => Some(format!("{kind}.{}.{}", ty.text, name.text)),
            _ => None,
        };
        let extent = header.to(body.span);
        let whole = Arc::new(Surroundings { extent, ..Surroundings::default() });
        let block = address.clone().filter(|_| !matches!(kind, "variable" | "output"));
        let mut inside = Surroundings { block, extent, ..Surroundings::default() };
        for (name, keyword) in [("count", "count"), ("for_each", "each")] {
            let Some(repeat) = argument(&body, name) else { continue };
            let name = Name { text: keyword.into(), span: repeat.name.span };
            match kind {
                "import" => inside
                    .enclosures
                    .push(Enclosure::Iterator { name, collection: native(&repeat.value, true).into() }),
                _ => inside.keywords.push(name),
            }
        }
        let has_enabled = |it: &Block| it.kind.text == "lifecycle" && argument(&it.body, "enabled").is_some();
        let is_repeated = !inside.keywords.is_empty() || body.blocks.iter().any(has_enabled);
        let (inside, mut arguments) = (Arc::new(inside), Vec::new());
        for it in &body.attributes {
            let surroundings = if matches!(&*it.name.text, "count" | "for_each") { &whole } else { &inside };
            let value = self.argument(kind, it, surroundings);
            arguments.extend(value.map(|value| (it.name.text.to_string(), without_quotes(&it.name), value)));
        }
        body.blocks.into_iter().for_each(|block| self.inner(kind, block, &inside));

        let (Some(address), Some(label)) = (address, labels.last()) else { return };
        let name = without_quotes(label);
        let value = match kind {
            "provider" => None,
            "output" => arguments.iter().find(|(name, ..)| name == "value").map(|(.., value)| value.clone()),
            _ => Some(self.name_reference(&address, label, extent)),
        };
        self.document
            .named
            .extend(value.iter().filter(|_| kind == "output").map(|it| (name.clone(), it.clone())));
        let (header, extent) = (header.range(), extent.range());
        self.document.declarations.push(Declaration {
            address,
            name,
            header,
            extent,
            value,
            arguments,
            is_repeated,
        });
    }

    fn inner(&mut self, outer: &str, block: Block, surroundings: &Arc<Surroundings>) {
        if (outer, &*block.kind.text) == ("check", "data") {
            return self.top(block);
        }
        let kind = block.kind.text.as_str();
        let body = block.body.with_blocks(|inner| inner_label_count(kind, inner)).0;
        let mut inside = surroundings.clone();
        if matches!(kind, "postcondition" | "provisioner" | "connection") {
            Arc::make_mut(&mut inside).keywords.push(Name { text: "self".into(), span: block.kind.span });
        }
        if let ("dynamic", [label], Some(for_each)) = (kind, &block.labels[..], argument(&body, "for_each")) {
            let iterator =
                argument(&body, "iterator").and_then(|it| Some(root(&native(&it.value, false))?.0));
            let (name, collection) =
                (iterator.unwrap_or(label.clone()), native(&for_each.value, true).into());
            Arc::make_mut(&mut inside).enclosures.push(Enclosure::Iterator { name, collection });
        }
        for it in &body.attributes {
            let is_head = kind == "dynamic" && it.name.text == "for_each";
            self.argument(kind, it, if is_head { surroundings } else { &inside });
        }
        body.blocks.into_iter().for_each(|block| self.inner(kind, block, &inside));
    }

    /// `None` if it is written like an expression, and is none.
    fn argument(&mut self, block: &str, it: &Attribute, surroundings: &Arc<Surroundings>) -> Option<Excerpt> {
        match (block, it.name.text.as_str()) {
            ("variable" | "output", "type")
            | ("lifecycle", "ignore_changes")
            | ("dynamic", "iterator")
            | ("provisioner", "when" | "on_failure")
            | ("moved" | "removed", "from") => {}
            ("resource" | "data" | "ephemeral" | "import", "provider") => {
                self.provider(&native(&it.value, false))
            }
            ("module", "providers") => {
                if let ExprKind::Object(items) = native(&it.value, false).kind {
                    items.iter().for_each(|(_, given)| self.provider(given));
                }
            }
            (_, name) => {
                let is_bare = matches!(
                    (block, name),
                    (_, "depends_on" | "replace_triggered_by") | ("moved" | "import", "to")
                );
                let value = self.expression(native(&it.value, !is_bare), surroundings);
                self.document.named.push((without_quotes(&it.name), value.clone()));
                return Some(value);
            }
        }
        None
    }

    fn provider(&mut self, expr: &Expr) {
        let Some((name, steps)) = root(expr) else { return };
        let (address, end) = match steps.first().and_then(attribute) {
            Some((alias, bytes)) => (format!("provider.{}.{alias}", name.text), bytes.end),
            None => (format!("provider.{}", name.text), name.span.end as usize),
        };
        let bytes = name.span.start as usize..end;
        self.document.mentions.push(Mention { address: Some(address), bytes, attribute: None, binder: None });
    }

    fn expression(&mut self, syntax: Expr, surroundings: &Arc<Surroundings>) -> Excerpt {
        let mentions = &mut self.document.mentions;
        each_reference(&syntax, &mut surroundings.variables(), &mut |root, steps, variable| {
            let length = if variable.is_some() { 0 } else { naming_steps(&root.text) };
            let names = Vec::from_iter(steps.iter().take(length).map_while(attribute));
            let binder = variable.or(surroundings.keywords.iter().rfind(|it| it.text == root.text));
            let is_keyword = matches!(&*root.text, "count" | "each" | "self" | "path" | "terraform" | "tofu");
            let address = [&*root.text].into_iter().chain(names.iter().map(|(name, _)| name.as_str()));
            let address = Vec::from_iter(address.skip(usize::from(root.text == "resource"))).join(".");
            mentions.push(Mention {
                address: (binder.is_none() && !is_keyword && names.len() == length).then_some(address),
                bytes: root.span.start as usize
                    ..names.last().map_or(root.span.end as usize, |(_, at)| at.end),
                attribute: flattened(&steps[names.len()..]).into_iter().find_map(attribute),
                binder: binder.map(|name| name.span.range()),
            });
        });
        let excerpt = self.excerpt(syntax, surroundings);
        self.document.expressions.push(excerpt.clone());
        excerpt
    }
}
