//! A declaration between being found and being compiled.

use nigari_hcl_parser::{self as ast, Shift, Statement, Words, parse_statement};
use nigari_model::{FileId, Numbering, SourceFile, Span};

use crate::context::Context;
use crate::references::Keyed;
use crate::syntax::{Argument, Block, Declaration};

/// `Tree` is a [`Declaration`], or the [`Argument`] of a local.
pub(crate) enum Written<'a, Tree = Declaration> {
    Unparsed(Unparsed<'a>),
    Parsed(Box<Tree>),
}

/// The text of one declaration, which skimming took for sound.
pub(crate) struct Unparsed<'a> {
    text: &'a str,
    /// Where the text starts: in its file, and once it is anchored in itself.
    pub start: Span,
    keyed: Keyed,
}

impl<'a> Unparsed<'a> {
    pub fn new(file: &'a SourceFile, span: ast::Span, keyed: Keyed) -> Option<Unparsed<'a>> {
        Some(Unparsed { text: file.text.get(span.range())?, start: file.id.span(span), keyed })
    }
}

/// Syntax that becomes one declaration.
pub(crate) trait Syntax: Sized {
    /// How many blocks are around it.
    const LEVEL: usize;

    fn from_statement(statement: Statement, text: FileId) -> Option<Self>;

    /// Takes the place of a text that did not parse, in a compilation that is then thrown away.
    fn stand_in() -> Self;
}

/// Syntax whose spans can be made to count from its own start, so that they hold wherever it is moved.
pub(crate) trait Anchor {
    fn anchor(&mut self, numbering: &mut Numbering, context: &mut Context);
}

impl<Tree: Syntax> Written<'_, Tree> {
    pub fn parse(self, max_depth: usize, words: &mut Words) -> Option<Tree> {
        match self {
            Written::Parsed(tree) => Some(*tree),
            Written::Unparsed(Unparsed { text, start, .. }) => {
                let statement = parse_statement(text, max_depth.checked_sub(Tree::LEVEL)?, words)?;
                Tree::from_statement(statement, start.file)
            }
        }
    }
}

impl Written<'_> {
    pub fn keyed(&self) -> Keyed {
        match self {
            Written::Unparsed(unparsed) => unparsed.keyed,
            Written::Parsed(declaration) => Keyed::of(declaration),
        }
    }
}

impl Syntax for Declaration {
    const LEVEL: usize = 0;

    fn from_statement(statement: Statement, text: FileId) -> Option<Declaration> {
        let Statement::Block(block) = statement else { return None };
        Some(Declaration::new(Block::new(block, text)))
    }

    fn stand_in() -> Declaration {
        let (kind, header, body) = Default::default();
        Declaration::new(Block { kind, labels: Vec::new(), header, body })
    }
}

impl Syntax for Argument {
    const LEVEL: usize = 1;

    fn from_statement(statement: Statement, text: FileId) -> Option<Argument> {
        let Statement::Attribute(attribute) = statement else { return None };
        Some(Argument::new(attribute, text))
    }

    fn stand_in() -> Argument {
        let (text, name, span) = Default::default();
        Argument { text, name, expr: ast::Expr { kind: ast::ExprKind::Invalid, span } }
    }
}

impl<Tree: Anchor> Anchor for Written<'_, Tree> {
    fn anchor(&mut self, numbering: &mut Numbering, context: &mut Context) {
        match self {
            Written::Unparsed(Unparsed { start, .. }) => *start = numbering.anchor(*start),
            Written::Parsed(tree) => tree.anchor(numbering, context),
        }
    }
}

impl Anchor for Declaration {
    fn anchor(&mut self, numbering: &mut Numbering, context: &mut Context) {
        self.layers_mut().for_each(|layer| layer.anchor(numbering, context));
    }
}

impl Anchor for Block {
    fn anchor(&mut self, numbering: &mut Numbering, context: &mut Context) {
        // In JSON the last label comes before the header, and the other labels are shared with other blocks.
        let label = self.labels.last().map_or(u32::MAX, |label| label.span.start);
        let whole = Span { start: label.min(self.header.start), end: self.body.span.end, ..self.header };
        let (file, shift) = (numbering.anchor(whole).file, Shift::Back(whole.start));
        context.names_mut().anchor_gaps(whole, file);
        shift.names(&mut self.labels);
        shift.body(&mut self.body);
        self.header =
            Span { file, start: self.header.start - whole.start, end: self.header.end - whole.start };
    }
}

impl Anchor for Argument {
    fn anchor(&mut self, numbering: &mut Numbering, _: &mut Context) {
        let whole = numbering.anchor(self.whole());
        Shift::Back(self.name.start).expr(&mut self.expr);
        self.name = Span { end: self.name.end - self.name.start, ..whole };
    }
}
