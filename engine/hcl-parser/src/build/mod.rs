//! Makes the syntax tree from the grammar's pairs, and finds the mistakes that the grammar lets through.

mod literal_text;
mod operand;
mod operators;
mod template;

use std::cell::Cell;

use crate::error::{Depth, Result};
use crate::grammar::{Pair, range};
use crate::source::Source;
use crate::{Name, Span, SyntaxError};

pub(crate) use operand::{is_well_formed_number, object_key};
pub(crate) use operators::binary_operator;
pub(crate) use template::Form;

pub(crate) struct Builder<'a> {
    source: Source<'a>,
    depth: Depth,
    /// The levels of nesting in the tallest thing built since `measure` was entered.
    height: Cell<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(source: Source<'a>, depth: Depth) -> Self {
        Self { source, depth, height: Cell::new(0) }
    }

    pub fn span(&self, pair: &Pair<'_>) -> Span {
        self.source.span(range(pair))
    }

    pub fn name(&self, pair: &Pair<'_>) -> Name {
        Name { text: pair.as_str().into(), span: self.span(pair) }
    }

    /// The next pair, where the grammar promises one.
    pub fn next<'p>(&self, pairs: &mut impl Iterator<Item = Pair<'p>>) -> Result<Pair<'p>> {
        pairs.next().ok_or_else(|| self.malformed())
    }

    /// Stands in for a panic, should the grammar and the builder ever disagree.
    fn malformed(&self) -> SyntaxError {
        SyntaxError::new("Invalid syntax", "This text could not be understood.", self.source.whole())
    }

    /// Runs `build`, and gives the height of what it built.
    fn measure<T>(&self, build: impl FnOnce() -> Result<T>) -> Result<(T, usize)> {
        let siblings = self.height.replace(0);
        let built = build()?;
        Ok((built, self.height.replace(siblings)))
    }

    fn record_height(&self, height: usize, span: Span) -> Result<()> {
        self.height.set(self.height.get().max(height));
        self.depth.check(height, span)
    }

    /// Runs `build` for something that is one level of nesting around its parts.
    fn nested<T>(&self, span: Span, build: impl FnOnce() -> Result<T>) -> Result<T> {
        let (built, height) = self.measure(build)?;
        self.record_height(height + 1, span)?;
        Ok(built)
    }
}
