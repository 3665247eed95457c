//! Describes a declaration from its text, which is parsed again for the purpose.

mod expressions;
mod texts;

use std::collections::BTreeMap;

use nigari_hcl_parser::{self as ast, ExprKind};
use nigari_model::description::{Body, Description, Expression, Part, Traversal};
use nigari_model::{Nesting, Owner, Schema};
use nigari_values::{ArcStr, Type, Value, convert};

use self::expressions::Describer;
pub(crate) use self::texts::Texts;
use crate::module::HclModule;

/// The arguments that the language takes for itself in each kind of block.
fn meta_arguments(owner: Owner) -> &'static [&'static str] {
    match owner {
        Owner::Resource(_) => &["count", "for_each", "depends_on", "provider"],
        Owner::Call(_) => &["count", "for_each", "depends_on", "providers", "source", "version"],
        Owner::Provider(_) => &["for_each", "alias", "version"],
        _ => &["depends_on"],
    }
}

fn meta_labels(kind: &str) -> Option<usize> {
    match kind {
        "provisioner" => Some(1),
        "lifecycle" | "connection" | "precondition" | "_" => Some(0),
        _ => None,
    }
}

pub(crate) fn describe(module: &HclModule, owner: Owner, schema: Option<&Schema>) -> Description {
    let (mut description, mut merged) = (Description::default(), ast::Body::default());
    let describer = &mut Describer::new(&module.names, module.texts.limits);
    for layer in module.texts.layers(&module.outline, owner) {
        let (mut layer, mut provisioners) = (layer.with_blocks(meta_labels).0, Vec::new());
        let is_meta = |it: &mut ast::Attribute| meta_arguments(owner).contains(&it.name.text.as_str());
        for ast::Attribute { name, value } in layer.attributes.extract_if(.., is_meta) {
            let mut text = || describer.expression(&value).constant?.as_string().cloned();
            match name.text.as_str() {
                "source" => description.source = text(),
                "version" => description.version = text(),
                "count" => description.count = Some(describer.expression(&value)),
                "for_each" => description.for_each = Some(describer.expression(&value)),
                "depends_on" => description.depends_on = describer.entries(&value),
                _ => {}
            }
        }
        let meta: Vec<_> =
            layer.blocks.extract_if(.., |block| meta_labels(&block.kind.text).is_some()).collect();
        for block in meta {
            match (block.kind.text.as_str(), block.labels.first()) {
                ("provisioner", Some(kind)) => {
                    provisioners.push((kind.text.clone(), provisioner(block.body, describer)))
                }
                ("_", _) => overlay(&mut layer, block.body),
                _ => {}
            }
        }
        if !provisioners.is_empty() {
            description.provisioners = provisioners;
        }
        overlay(&mut merged, with_nested_blocks(layer, schema));
    }
    Description { body: body(merged, schema, describer), ..description }
}

fn provisioner(written: ast::Body, describer: &mut Describer<'_>) -> Body {
    let mut written = written.with_blocks(meta_labels).0;
    written.attributes.retain(|it| !matches!(it.name.text.as_str(), "when" | "on_failure"));
    written.blocks.clear();
    body(written, None, describer)
}

/// An argument replaces the one of its name, and blocks all those of their kind.
fn overlay(base: &mut ast::Body, over: ast::Body) {
    if base.attributes.is_empty() && base.blocks.is_empty() {
        return *base = over;
    }
    base.attributes.retain(|old| over.attributes.iter().all(|new| new.name.text != old.name.text));
    base.blocks.retain(|old| over.blocks.iter().all(|new| kind_of(new) != kind_of(old)));
    base.attributes.extend(over.attributes);
    base.blocks.extend(over.blocks);
}

fn kind_of(block: &ast::Block) -> &ArcStr {
    block
        .labels
        .first()
        .filter(|_| block.kind.text == "dynamic")
        .map_or(&block.kind.text, |label| &label.text)
}

/// In JSON only a schema tells blocks from arguments.
fn with_nested_blocks(written: ast::Body, schema: Option<&Schema>) -> ast::Body {
    let labels = |kind: &str| match kind {
        "dynamic" => Some(1),
        _ => schema?.blocks.get(kind).map(|block| usize::from(block.nesting == Nesting::Map)),
    };
    written.with_blocks(labels).0
}

fn body(written: ast::Body, schema: Option<&Schema>, describer: &mut Describer<'_>) -> Body {
    let written = with_nested_blocks(written, schema);
    let argument =
        |it: &ast::Attribute| (it.name.text.clone(), Part::Argument(describer.expression(&it.value)));
    let mut parts: Vec<_> = written.attributes.iter().map(argument).collect();
    let mut kinds: BTreeMap<ArcStr, Vec<(ArcStr, Body)>> = BTreeMap::new();
    for block in written.blocks {
        let kind = kind_of(&block).clone();
        let inside = schema.and_then(|schema| schema.blocks.get(&kind)).map(|it| &*it.body);
        if block.kind.text == "dynamic" {
            parts.push((kind.clone(), Part::Dynamic(dynamic(block.body, kind, inside, describer))));
        } else {
            let label = block.labels.first().map(|label| label.text.clone()).unwrap_or_default();
            kinds.entry(kind).or_default().push((label, body(block.body, inside, describer)));
        }
    }
    for (kind, blocks) in kinds {
        let part = match schema.map(|schema| (schema.blocks.get(&kind), schema.attributes.get(&kind))) {
            Some((Some(block), _)) => Part::Blocks(block.nesting, blocks),
            Some((None, Some(attribute))) => Part::Argument(as_argument(blocks, &attribute.ty)),
            _ => Part::Blocks(Nesting::List, blocks),
        };
        parts.push((kind, part));
    }
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    Body(parts)
}

fn dynamic(
    written: ast::Body,
    kind: ArcStr,
    schema: Option<&Schema>,
    describer: &mut Describer<'_>,
) -> Vec<Traversal> {
    let (written, mut references) =
        (written.with_blocks(|kind| (kind == "content").then_some(0)).0, Vec::new());
    let argument = |name: &str| written.attributes.iter().find(|it| it.name.text == name).map(|it| &it.value);
    references.extend(argument("for_each").into_iter().flat_map(|it| describer.expression(it).references));
    let iterator = argument("iterator").and_then(|name| match describer.native(name)?.kind {
        ExprKind::Variable(name) => Some(name),
        _ => None,
    });
    describer.binding([iterator.unwrap_or(kind)], |describer| {
        for content in written.blocks {
            body(content.body, schema, describer).each_reference(&[], &mut |it| references.push(it.clone()));
        }
    });
    references
}

/// Some providers take blocks for an argument that is a collection of objects.
fn as_argument(blocks: Vec<(ArcStr, Body)>, ty: &Type) -> Expression {
    let mut references = Vec::new();
    blocks.iter().for_each(|(_, body)| body.each_reference(&[], &mut |it| references.push(it.clone())));
    let constant = constant_blocks(&blocks, ty).and_then(|value| convert(&value, ty).ok());
    Expression { constant, references }
}

fn constant_blocks(blocks: &[(ArcStr, Body)], ty: &Type) -> Option<Value> {
    let (Type::List(element) | Type::Set(element)) = ty else { return None };
    let Type::Object(object) = &**element else { return None };
    let attribute = |body: &Body, name: &ArcStr, ty: &Type| match body.0.iter().find(|(own, _)| own == name) {
        None => Some(Value::null(ty.clone())),
        Some((_, Part::Argument(expression))) => expression.constant.clone(),
        Some((_, Part::Blocks(_, blocks))) => constant_blocks(blocks, ty),
        Some((_, Part::Dynamic(_))) => None,
    };
    let each = blocks.iter().map(|(_, body)| {
        let attributes = object.iter().map(|(name, ty)| Some((name.clone(), attribute(body, name, ty)?)));
        attributes.collect::<Option<Vec<_>>>().map(Value::object)
    });
    each.collect::<Option<_>>().map(Value::tuple)
}
