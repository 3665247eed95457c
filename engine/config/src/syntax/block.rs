//! A block whose arguments and nested blocks are taken out one by one, until only mistakes are left.

use nigari_hcl_parser::{self as ast, is_identifier};
use nigari_model::{Code, FileId, Problem, Span, nearest, suggestion};
use nigari_values::ArcStr;
use rustc_hash::FxHashSet;

use super::argument::{Argument, is_null};
use crate::context::Context;

pub(crate) struct Block {
    pub kind: ArcStr,
    pub labels: Vec<ast::Name>,
    pub header: Span,
    pub body: ast::Body,
}

impl Block {
    pub fn new(block: ast::Block, file: FileId) -> Block {
        Block {
            kind: block.kind.text,
            labels: block.labels,
            header: file.span(block.header),
            body: block.body,
        }
    }

    pub fn label(&self, position: usize) -> ArcStr {
        self.labels.get(position).map(|label| label.text.clone()).unwrap_or_default()
    }

    /// Whether it has at least `wanted` labels. Any other number is reported.
    pub fn check_label_count(&self, wanted: usize, context: &mut Context) -> bool {
        if self.labels.len() != wanted {
            let labels = ["no label", "one label", "two labels"][wanted.min(2)];
            let form = ["", " \"NAME\"", " \"TYPE\" \"NAME\""][wanted.min(2)];
            let detail = format!("This block takes {labels}: write `{}{form} {{`.", self.kind);
            context.error(Code::WrongLabelCount, detail, self.header);
        }
        self.labels.len() >= wanted
    }

    /// Reports each label that no reference could spell.
    pub fn check_label_names(&self, context: &mut Context) {
        for label in &self.labels {
            check_name(&label.text, self.header.file.span(label.span), context);
        }
    }

    /// Where an argument that it lacks is reported: at its header, or in JSON at its closing brace.
    pub fn missing_place(&self) -> Span {
        let end = self.body.span.end;
        if self.body.is_json {
            Span { start: end.saturating_sub(1), end, ..self.header }
        } else {
            self.header
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.body.attributes.iter().any(|attribute| attribute.name.text == name)
    }

    /// Whether `name` may be set in a part of it that a syntax error made us skip.
    pub fn may_hide(&self, name: &str, context: &Context) -> bool {
        let is_inside = |gap: &ast::Span| self.header.start <= gap.end && gap.start <= self.body.span.end;
        context.names.may_be_skipped(name) && context.names.gaps(self.header.file).iter().any(is_inside)
    }

    /// Whether it has the argument, as anything but a plain `null`.
    pub fn sets(&self, name: &str) -> bool {
        self.body.attributes.iter().any(|attribute| attribute.name.text == name && !is_null(&attribute.value))
    }

    pub fn take(&mut self, name: &str, context: &mut Context) -> Option<Argument> {
        let file = self.header.file;
        let mut found = self.body.attributes.extract_if(.., |attribute| attribute.name.text == name);
        let first = Argument::new(found.next()?, file);
        found.for_each(|repeat| report_repeat(&repeat.name, file, context));
        Some(first)
    }

    pub fn require(&mut self, name: &str, context: &mut Context) -> Option<Argument> {
        let argument = self.take(name, context);
        if argument.is_none() {
            self.report_missing(name, context);
        }
        argument
    }

    /// Says nothing if the argument may be there, in skipped text or misspelt: those have their own errors.
    pub fn report_missing(&self, name: &str, context: &mut Context) {
        let is_misspelt = |attribute: &ast::Attribute| nearest(&attribute.name.text, [name]).is_some();
        if !self.may_hide(name, context) && !self.body.attributes.iter().any(is_misspelt) {
            let detail = format!("This `{}` block needs `{name}`. Add `{name} = ...` to it.", self.kind);
            context.error(Code::MissingRequiredArgument, detail, self.missing_place());
        }
    }

    /// Every argument that is left, each name once.
    pub fn take_all(&mut self, context: &mut Context) -> Vec<Argument> {
        let mut attributes = std::mem::take(&mut self.body.attributes);
        if self.body.is_json {
            let mut seen = FxHashSet::default();
            let repeats = attributes.extract_if(.., |attribute| !seen.insert(attribute.name.text.clone()));
            repeats.for_each(|repeat| report_repeat(&repeat.name, self.header.file, context));
        }
        attributes.into_iter().map(|attribute| Argument::new(attribute, self.header.file)).collect()
    }

    pub fn take_blocks(&mut self, kind: &str, labels: usize, context: &mut Context) -> Vec<Block> {
        if !self.body.is_json && self.body.blocks.iter().all(|block| block.kind.text != kind) {
            return Vec::new();
        }
        let file = self.header.file;
        let blocks: Vec<_> = if self.body.is_json {
            let attributes = self.body.attributes.extract_if(.., |it| it.name.text == kind).collect();
            let members = ast::Body { attributes, is_json: true, ..ast::Body::default() };
            let (unpacked, errors) = members.with_blocks(|_| Some(labels));
            errors.into_iter().for_each(|error| context.report(Problem::syntax(error, file)));
            unpacked.blocks
        } else {
            self.body.blocks.extract_if(.., |block| block.kind.text == kind).collect()
        };
        let blocks = blocks.into_iter().map(|block| Block::new(block, file));
        blocks.filter(|block| block.check_label_count(labels, context)).collect()
    }

    /// A block with no label, of which there may be only one.
    pub fn take_block(&mut self, kind: &str, context: &mut Context) -> Option<Block> {
        let mut blocks = self.take_blocks(kind, 0, context).into_iter();
        let first = blocks.next()?;
        for repeat in blocks {
            let detail =
                format!("A `{}` block takes one `{kind}` block. Merge this into the first.", self.kind);
            context.error(Code::RepeatedBlock, detail, repeat.header);
        }
        Some(first)
    }

    /// Takes out the blocks of one kind, and reports each.
    pub fn forbid_blocks(&mut self, kind: &str, labels: usize, detail: &str, context: &mut Context) {
        for block in self.take_blocks(kind, labels, context) {
            context.error(Code::BlockNotAllowed, detail, block.header);
        }
    }

    pub fn forbid(&mut self, name: &str, detail: &str, context: &mut Context) {
        if let Some(argument) = self.take(name, context) {
            context.error(Code::ArgumentNotAllowed, detail, argument.name);
        }
    }

    /// Moves in what the `_` block holds. Call it once the names that the language reserves are taken out.
    pub fn unescape(&mut self, context: &mut Context) {
        let Some(escaped) = self.take_block("_", context) else { return };
        let outside: FxHashSet<ArcStr> = self.body.attributes.iter().map(|it| it.name.text.clone()).collect();
        for attribute in escaped.body.attributes {
            if outside.contains(&attribute.name.text) {
                report_repeat(&attribute.name, self.header.file, context);
            } else {
                self.body.attributes.push(attribute);
            }
        }
        self.body.blocks.extend(escaped.body.blocks);
    }

    /// Reports all that is left, given the names of the arguments and blocks that it could have held.
    pub fn finish(&mut self, arguments: &[&str], blocks: &[&str], context: &mut Context) {
        let (kind, file) = (&self.kind, self.header.file);
        let near = |name: &str| suggestion(name, arguments.iter().chain(blocks).copied());
        for ast::Attribute { name: ast::Name { text, span }, .. } in self.body.attributes.drain(..) {
            let detail = match blocks.contains(&text.as_str()) {
                true => format!("`{text}` is a block: write `{text} {{` with no `=`."),
                false => format!("A `{kind}` block has no argument named {text:?}.{}", near(&text)),
            };
            context.error(Code::UnsupportedArgument, detail, file.span(span));
        }
        for ast::Block { kind: ast::Name { text, span }, .. } in self.body.blocks.drain(..) {
            let detail = match arguments.contains(&text.as_str()) {
                true => format!("`{text}` is an argument: write `{text} = ...`."),
                false => format!("A `{kind}` block cannot hold a {text:?} block.{}", near(&text)),
            };
            context.error(Code::UnsupportedBlock, detail, file.span(span));
        }
    }
}

pub(crate) fn check_name(name: &str, span: Span, context: &mut Context) -> bool {
    let is_valid = is_identifier(name);
    if !is_valid {
        let detail = format!(
            "{name:?} cannot be a name. Begin with a letter or `_`, and go on with letters, digits, `_` and `-`."
        );
        context.error(Code::InvalidName, detail, span);
    }
    is_valid
}

fn report_repeat(name: &ast::Name, file: FileId, context: &mut Context) {
    let detail = format!("This block already sets {:?}. Remove one of the two.", name.text);
    context.error(Code::ArgumentSetTwice, detail, file.span(name.span));
}
