//! An expression that a host has picked out of a file, to learn the values that it takes there.

use std::sync::Arc;

use nigari_hcl_parser::{self as ast, Expr, Name};
use nigari_values::{ArcStr, Value};

use crate::{Problem, SourceFile, Sources};

/// It holds the host's own syntax, which need not be that of the module in which it is evaluated.
pub struct Excerpt {
    pub file: Arc<SourceFile>,
    /// The file alone.
    pub sources: Arc<Sources>,
    pub syntax: Expr,
    /// The outermost first.
    pub enclosures: Vec<Enclosure>,
    /// The name of its block, if it reads that block's `count`, `each` or `self`.
    pub block: Option<String>,
    pub has_self: bool,
    /// It ends in an attribute whose name says that it is secret.
    pub is_named_secret: bool,
    /// The whole declaration that it stands in.
    pub extent: ast::Span,
}

/// Something around an expression that gives it names, or decides whether it is evaluated.
#[derive(Clone)]
pub enum Enclosure<E = Expr> {
    Loop {
        key: Option<Name>,
        value: Name,
        collection: E,
    },
    /// A `dynamic` block's: one name for an object of `key` and `value`.
    Iterator {
        name: Name,
        collection: E,
    },
    /// An arm of a conditional, or the `if` of a loop.
    Guard {
        condition: E,
        holds: bool,
    },
}

impl<E> Enclosure<E> {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        let names = match self {
            Enclosure::Loop { key, value, .. } => [key.as_ref(), Some(value)],
            Enclosure::Iterator { name, .. } => [Some(name), None],
            Enclosure::Guard { .. } => [None, None],
        };
        names.into_iter().flatten()
    }

    /// The collection or the condition, which stands outside the enclosure's own names.
    pub fn head(&self) -> &E {
        let (Enclosure::Loop { collection: head, .. }
        | Enclosure::Iterator { collection: head, .. }
        | Enclosure::Guard { condition: head, .. }) = self;
        head
    }

    pub fn with_head<T>(&self, head: T) -> Enclosure<T> {
        match self {
            Enclosure::Loop { key, value, .. } => {
                Enclosure::Loop { key: key.clone(), value: value.clone(), collection: head }
            }
            Enclosure::Iterator { name, .. } => Enclosure::Iterator { name: name.clone(), collection: head },
            Enclosure::Guard { holds, .. } => Enclosure::Guard { condition: head, holds: *holds },
        }
    }
}

/// What an excerpt is in one turn of all the loops around it.
pub struct Turn {
    /// Each loop's variable, with the key of the element that it holds.
    pub keys: Vec<(ArcStr, Value)>,
    pub value: Value,
    /// False if a guard or an empty loop keeps evaluation from coming here.
    pub is_reached: bool,
    pub error: Option<Problem>,
}
