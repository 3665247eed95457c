//! The syntax tree. Every span is a range of bytes in the text that was parsed.

use std::sync::Arc;

use arcstr::ArcStr;

use crate::json;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

/// An identifier, or a block's label with its escapes decoded.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: ArcStr,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// In source order. Names are unique in native syntax; JSON may repeat them.
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    /// JSON cannot tell a block from an attribute, so all are attributes until `Body::with_blocks`.
    pub is_json: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    /// From the kind to the last label.
    pub header: Span,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The digits as written.
    Number(ArcStr),
    /// A quoted string or heredoc with no interpolation or directive, decoded.
    String(ArcStr),
    /// Always gives a string. Strip markers and heredoc indentation are already applied.
    Template(Vec<TemplatePart>),
    /// A template that is one interpolation and nothing else, and so keeps its value's type.
    Interpolation(Box<Expr>),
    Variable(ArcStr),
    Parentheses(Box<Expr>),
    Tuple(Vec<Expr>),
    /// A key that is a bare identifier (`true` and `null` too) is already a `String`.
    Object(Vec<(Expr, Expr)>),
    /// At least one step. The source is not itself a traversal.
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// The condition, the true arm and the false arm.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
    /// A JSON value, whose meaning depends on where it stands.
    Json(Arc<json::Node>),
    /// Stands where a syntax error has been reported.
    Invalid,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Attribute(ArcStr),
    /// `[key]`, or the older `.0`.
    Index(Expr),
    /// `[*]` or `.*`, with the steps that apply to each element. Later steps apply to the whole.
    Splat(Vec<Step>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// With its namespaces, joined by `::` without spaces.
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub key_name: Option<Name>,
    pub value_name: Name,
    pub collection: Expr,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePart {
    Text(ArcStr),
    Value(Expr),
    If { condition: Expr, then: Vec<TemplatePart>, otherwise: Vec<TemplatePart>, span: Span },
    For { key_name: Option<Name>, value_name: Name, collection: Expr, body: Vec<TemplatePart>, span: Span },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}
