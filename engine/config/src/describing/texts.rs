//! Finds the syntax of a declaration again, once its tree is gone.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use nigari_hcl_parser::{self as ast, ExprKind, Statement, Words, parse_statement, skim};
use nigari_model::{Limits, Outline, Owner, ResourceMode, SourceFile};
use nigari_values::{ArcStr, normalize};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::files::is_override;
use crate::gather::label_count;

/// The files of a module. They are indexed when the first declaration is asked for.
#[derive(Default)]
pub(crate) struct Texts {
    pub limits: Limits,
    files: Vec<(ArcStr, Arc<SourceFile>)>,
    index: OnceLock<FxHashMap<String, SmallVec<[Layer; 1]>>>,
}

/// A block, or a local.
enum Layer {
    /// A file's position, and bytes in it.
    Text(usize, Range<usize>),
    Parsed(Box<ast::Body>),
}

impl Texts {
    pub fn new(mut files: Vec<(ArcStr, Arc<SourceFile>)>, limits: Limits) -> Texts {
        files.sort_by_key(|(name, _)| is_override(name));
        Texts { limits, files, index: OnceLock::new() }
    }

    /// The body of a declaration, and then those that override it.
    pub fn layers(&self, outline: &Outline, owner: Owner) -> impl Iterator<Item = ast::Body> {
        let layers =
            name_of(outline, owner).and_then(|name| self.index.get_or_init(|| self.index()).get(&name));
        layers.into_iter().flatten().filter_map(|layer| match layer {
            Layer::Parsed(body) => Some(ast::Body::clone(body)),
            Layer::Text(file, bytes) => {
                let text = self.files[*file].1.text.get(bytes.clone())?;
                Some(match parse_statement(text, self.limits.nesting_depth(), &mut Words::default())? {
                    Statement::Block(block) => block.body,
                    Statement::Attribute(local) => body_of(local),
                })
            }
        })
    }

    fn index(&self) -> FxHashMap<String, SmallVec<[Layer; 1]>> {
        let (mut index, depth) = (FxHashMap::<_, SmallVec<_>>::default(), self.limits.nesting_depth());
        for (position, (name, file)) in self.files.iter().enumerate() {
            let is_json = name.ends_with(".json");
            let skimmed = (!is_json && !file.is_damaged).then(|| skimmed(position, file, depth)).flatten();
            let layers = skimmed.unwrap_or_else(|| {
                let mut layers = Vec::new();
                let blocks = file.parse(is_json, depth).body.with_blocks(label_count).0.blocks;
                blocks.into_iter().for_each(|block| add_block(block, &mut layers));
                layers
            });
            layers.into_iter().for_each(|(name, layer)| index.entry(name).or_default().push(layer));
        }
        index
    }
}

fn skimmed(position: usize, file: &SourceFile, depth: usize) -> Option<Vec<(String, Layer)>> {
    let mut layers = Vec::new();
    skim(&file.text, depth, |block| {
        let text = |span: ast::Span| Layer::Text(position, span.range());
        match block.kind {
            "variable" => {}
            "resource" | "data" | "ephemeral" | "module" | "output"
                if block.labels.iter().all(|it| it.is_ascii()) =>
            {
                layers.push((name(block.kind, block.labels.iter().copied()), text(block.span)))
            }
            "locals" if block.is_only_arguments => layers
                .extend(block.arguments.iter().map(|(local, span)| (name("local", [*local]), text(*span)))),
            _ => match parse_statement(file.text.get(block.span.range())?, depth, &mut Words::default())? {
                Statement::Block(parsed) => add_block(parsed, &mut layers),
                Statement::Attribute(_) => return None,
            },
        }
        Some(())
    })?;
    Some(layers)
}

fn add_block(block: ast::Block, layers: &mut Vec<(String, Layer)>) {
    let (labels, parsed) =
        (block.labels.iter().map(|it| it.text.as_str()), |body| Layer::Parsed(Box::new(body)));
    match block.kind.text.as_str() {
        "locals" => {
            let locals = block.body.attributes.into_iter();
            layers.extend(locals.map(|local| (name("local", [&*local.name.text]), parsed(body_of(local)))));
        }
        "check" => {
            let sources = block.body.with_blocks(|kind| (kind == "data").then_some(2)).0.blocks;
            sources
                .into_iter()
                .filter(|it| it.kind.text == "data")
                .for_each(|source| add_block(source, layers));
        }
        "provider" => {
            let alias = block
                .body
                .attributes
                .iter()
                .find(|it| it.name.text == "alias")
                .and_then(|it| text_of(&it.value));
            layers.push((name("provider", labels.chain(alias.as_deref())), parsed(block.body)));
        }
        "output" => layers.push((normalize(name("output", labels)).to_string(), parsed(block.body))),
        kind => layers.push((name(kind, labels), parsed(block.body))),
    }
}

fn text_of(expr: &ast::Expr) -> Option<ArcStr> {
    match &expr.kind {
        ExprKind::String(text) => Some(text.clone()),
        ExprKind::Json(node) => text_of(&node.to_literal_expr().ok()?),
        _ => None,
    }
}

fn body_of(mut local: ast::Attribute) -> ast::Body {
    local.name.text = arcstr::literal!("value");
    ast::Body { attributes: vec![local], ..ast::Body::default() }
}

fn name<'a>(kind: &str, labels: impl IntoIterator<Item = &'a str>) -> String {
    labels.into_iter().fold(String::with_capacity(48) + kind, |name, label| name + "." + label)
}

fn name_of(outline: &Outline, owner: Owner) -> Option<String> {
    Some(match owner {
        Owner::Local(at) => name("local", [&*outline.locals[at as usize].name]),
        Owner::Output(at) => name("output", [&*outline.output_names[at as usize]]),
        Owner::Call(at) => name("module", [&*outline.calls[at as usize].name]),
        Owner::Provider(at) => {
            let own = &outline.providers[at as usize].name;
            name("provider", [&*own.local_name].into_iter().chain(own.alias.as_deref()))
        }
        Owner::Resource(at) => {
            let resource = &outline.resources[at as usize];
            let kind = match resource.mode {
                ResourceMode::Data => "data",
                ResourceMode::Ephemeral => "ephemeral",
                _ => "resource",
            };
            name(kind, [&*resource.type_name, &*resource.name])
        }
        _ => return None,
    })
}
