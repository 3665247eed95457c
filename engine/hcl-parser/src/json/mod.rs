//! JSON syntax. What a JSON value means depends on where it stands, so it is kept as a [`Node`] until
//! the caller picks a reading.

pub(crate) mod body;
mod reader;
mod readings;

use std::sync::Arc;

use arcstr::ArcStr;

use crate::{Name, Span};

pub use reader::parse;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Null,
    Bool(bool),
    /// As written, with its sign.
    Number(ArcStr),
    String(ArcStr),
    Array(Vec<Arc<Node>>),
    /// In source order, with repeated keys.
    Object(Vec<(Name, Arc<Node>)>),
}
