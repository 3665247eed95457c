use std::fmt;
use std::ops::Range;

use nigari_hcl_parser::finished;

use super::Excerpt;
use super::indexing::index;
use super::source::{NESTING_DEPTH, Source};
use crate::Diagnostic;

/// One file of a module, a variable file or a test file, parsed as far as it can be: what it declares, what it refers to,
/// and the expression at each place. Places are ranges of bytes in its text.
///
/// ```
/// # use nigari_api as nigari;
/// use nigari::language::Document;
///
/// let document = Document::parse("main.tf", "locals {\n  a = var.b.c\n  d = (\n}\n");
/// assert_eq!(document.declarations()[0].address(), "local.a");
/// assert_eq!(document.mentions()[0].address(), Some("var.b"));
/// assert_eq!(document.errors().len(), 1);
/// ```
#[derive(Default)]
pub struct Document {
    pub(super) declarations: Vec<Declaration>,
    pub(super) mentions: Vec<Mention>,
    /// Each name that stands for a value, with the expression that gives it.
    pub(super) named: Vec<(Range<usize>, Excerpt)>,
    /// The expression of each argument, at any depth.
    pub(super) expressions: Vec<Excerpt>,
    pub(super) errors: Vec<Diagnostic>,
}

/// A variable, local, output, resource, module call or provider configuration, or a `run` of a test file.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub(super) address: String,
    pub(super) name: Range<usize>,
    pub(super) header: Range<usize>,
    pub(super) extent: Range<usize>,
    pub(super) value: Option<Excerpt>,
    pub(super) arguments: Vec<(String, Range<usize>, Excerpt)>,
    pub(super) is_repeated: bool,
}

/// A reference as it is written, or the name of an assignment in a variable file or a test's `variables`.
#[derive(Clone, Debug)]
pub struct Mention {
    pub(super) address: Option<String>,
    pub(super) bytes: Range<usize>,
    pub(super) attribute: Option<(String, Range<usize>)>,
    pub(super) binder: Option<Range<usize>>,
}

impl Document {
    /// The ending of `file` says what it is: `.json` is JSON, `.tfvars` a variable file, and `.tftest.hcl` a test file.
    pub fn parse(file: &str, text: &str) -> Document {
        index(file, Source::new(file, text))
    }

    /// Parses native syntax that stops in the middle of an expression, as if all that is open there were closed.
    pub fn parse_unfinished(file: &str, text: &str) -> Document {
        Document::parse(file, &finished(text, NESTING_DEPTH))
    }

    /// Its syntax errors. What they spoil is left out of the rest.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// In the order written.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// In the order written.
    pub fn mentions(&self) -> &[Mention] {
        &self.mentions
    }

    /// The innermost expression that holds a byte. A traversal ends with the step that holds it.
    pub fn excerpt_at(&self, byte: usize) -> Option<Excerpt> {
        Some(self.expressions.iter().find(|it| it.bytes().contains(&byte))?.part_at(byte))
    }

    /// The name of a declaration or an argument that holds a byte, with the expression that gives its value.
    pub fn name_at(&self, byte: usize) -> Option<(Range<usize>, &Excerpt)> {
        self.named.iter().find(|(name, _)| name.contains(&byte)).map(|(name, value)| (name.clone(), value))
    }
}

impl Declaration {
    /// What it is called in its module: `var.x`, `output.o`, `data.aws_ami.base`, `provider.aws.eu`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Its name, or its last label without the quotes.
    pub fn name_bytes(&self) -> Range<usize> {
        self.name.clone()
    }

    /// A block's header, or the whole of a local.
    pub fn header_bytes(&self) -> Range<usize> {
        self.header.clone()
    }

    /// All of it.
    pub fn bytes(&self) -> Range<usize> {
        self.extent.clone()
    }

    /// An expression that gives its value: a reference to it, or an output's own.
    pub fn value(&self) -> Option<&Excerpt> {
        self.value.as_ref()
    }

    /// The name, the place of the name, and the expression of each of its own arguments. A `run` has only the `source`
    /// of its module.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = (&str, Range<usize>, &Excerpt)> {
        self.arguments.iter().map(|(name, bytes, value)| (name.as_str(), bytes.clone(), value))
    }

    /// Whether it has `count`, `for_each` or `enabled`.
    pub fn is_repeated(&self) -> bool {
        self.is_repeated
    }
}

impl Mention {
    /// The [address](Declaration::address) that it names, whether or not that is declared.
    pub fn address(&self) -> Option<&str> {
        self.address.as_deref()
    }

    /// As much of it as names something: `var.x` of `var.x.y`.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The first attribute after that, past any instance key, with its place: a module's output, say.
    pub fn attribute(&self) -> Option<(&str, Range<usize>)> {
        self.attribute.as_ref().map(|(name, bytes)| (name.as_str(), bytes.clone()))
    }

    /// For a loop's variable, an iterator, `count`, `each` or `self`: the name that brings it into scope.
    pub fn binder(&self) -> Option<Range<usize>> {
        self.binder.clone()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Document").field("declarations", &self.declarations).finish_non_exhaustive()
    }
}
