//! The compiled form of an expression.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use nigari_functions::Function;
use nigari_hcl_parser::{BinaryOperator, UnaryOperator};
use nigari_model::{Problem, ProviderSource, Span, Symbol};
use nigari_values::{ArcStr, Keys, Value};

use crate::facts::Facts;
use crate::sharing::Slot;
use crate::{Body, Target};

/// An expression whose references, loop variables and built-in functions are resolved.
#[derive(Clone)]
pub struct Expr {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
    /// The same without any parentheses or lone interpolation around it.
    pub(crate) bare_span: Span,
    pub(crate) facts: Facts,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Constant(Value),
    /// A literal past the digits limit: it may be computed with, but not written out.
    LongNumber(Value),
    Reference(Box<Reference>),
    /// A position in the stack of loop and iterator variables.
    Variable(usize),
    Tuple(Box<[Expr]>),
    /// An object whose keys are constant and distinct, with its values in their order.
    Record(Keys, Box<[Expr]>),
    Object(Box<[[Expr; 2]]>),
    Template(Box<[Expr]>),
    /// The strings of a template's `for`, run together.
    Join(Box<Expr>),
    /// Only the last step can be a splat.
    Traversal(Box<Expr>, Box<[Step]>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
    Shared(Arc<Slot>),
    /// A part of a JSON value, which its readings as a value and as blocks have in common.
    Linked(Arc<Expr>),
    /// A JSON object that holds `dynamic` blocks.
    Blocks(Arc<Body>),
    /// An error that counts only if evaluation reaches it.
    Failure(Box<Problem>),
}

#[derive(Clone)]
pub(crate) struct Reference {
    pub target: Target,
    /// How a resource or module call is written, for messages. Empty for any other target.
    pub text: ArcStr,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum StepKind {
    Attribute(ArcStr),
    Index(Expr),
    Splat(Box<[Step]>),
}

#[derive(Clone)]
pub(crate) struct Call {
    pub callee: Callee,
    pub name: ArcStr,
    pub name_span: Span,
    pub closing_parenthesis: Span,
    pub arguments: Box<[Expr]>,
    pub expands_last: bool,
    pub effort: Effort,
}

/// What the time of a call grows with, besides the size of what it makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Nothing: it picks one value, or passes it on.
    Picks,
    /// Nothing, but what it makes can be large: it moves or converts elements.
    Rebuilds,
    /// The size of its arguments.
    Reads,
    /// The same, unless there is an index of its first argument.
    Searches,
    ReadsFile,
    Renders,
}

impl Effort {
    pub fn of(callee: &Callee) -> Effort {
        let Callee::BuiltIn(function, lazy) = callee else { return Effort::Reads };
        match function.name() {
            "length" | "element" | "lookup" | "sensitive" | "nonsensitive" | "issensitive" => Effort::Picks,
            "tolist" | "tomap" | "toset" => Effort::Rebuilds,
            "contains" | "index" => Effort::Searches,
            _ if lazy.is_some() => Effort::Rebuilds,
            name if name.starts_with("file") => Effort::ReadsFile,
            name if name.starts_with("template") => Effort::Renders,
            _ => Effort::Reads,
        }
    }
}

/// Tells one piece of compiled code from all others, for as long as the process lives.
#[derive(Clone, Copy)]
pub struct Serial(u64);

impl Serial {
    pub fn fresh() -> Serial {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Serial(NEXT.fetch_add(1, Relaxed))
    }
}

impl From<Serial> for u64 {
    fn from(serial: Serial) -> u64 {
        serial.0
    }
}

#[derive(Clone)]
pub(crate) enum Callee {
    Try,
    Can,
    BuiltIn(&'static Function, Option<LazyFunction>),
    /// `convert`, whose second argument is a type and so is not among the call's.
    Convert(Box<(nigari_values::Type, nigari_values::Defaults, Serial)>),
    /// With the function's name, without its namespace.
    Provider(ProviderSource, ArcStr),
    /// One of the host's, or none at all: only an evaluation can tell.
    Other,
    /// What is wrong with it was reported when it was compiled.
    Invalid,
}

/// A function that can work on a collection without reading all of its elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LazyFunction {
    Length,
    Keys,
    Values,
    Element,
    Lookup,
    /// It only moves the elements of its first argument: `slice`, `reverse`, `one`.
    MovesFirst,
    /// The same of its second: `zipmap`.
    MovesSecond,
    /// The same of all: `concat`, `merge`, `coalescelist`.
    MovesAll,
}

impl LazyFunction {
    pub fn moves_elements(self) -> bool {
        matches!(self, LazyFunction::MovesFirst | LazyFunction::MovesSecond | LazyFunction::MovesAll)
    }
}

#[derive(Clone)]
pub(crate) struct For {
    pub serial: Serial,
    pub collection: Expr,
    /// The key's variable, if there is one, comes before the value's on the stack.
    pub binds_key: bool,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub condition: Option<Expr>,
}

impl Expr {
    pub(crate) fn new(kind: Kind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, bare_span: span, facts: Facts::default() };
        expr.facts = Facts::of(&expr);
        expr
    }

    pub fn constant(value: Value, span: Span) -> Expr {
        Expr::new(Kind::Constant(value), span)
    }

    pub(crate) fn failure(problem: Problem, span: Span) -> Expr {
        Expr::new(Kind::Failure(Box::new(problem)), span)
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// The value of a literal, or of a collection of literals.
    pub fn as_constant(&self) -> Option<&Value> {
        if let Kind::Constant(value) = &self.kind { Some(value) } else { None }
    }

    pub(crate) fn as_reference(&self) -> Option<&Reference> {
        if let Kind::Reference(reference) = &self.kind { Some(reference) } else { None }
    }

    /// Where a complaint about it as a function's argument goes.
    pub(crate) fn span_as_argument(&self) -> Span {
        let start = match &self.kind {
            Kind::Shared(slot) => return slot.expr.span_as_argument(),
            Kind::Binary(_, operands) => operands[0].span_as_argument().start,
            Kind::Conditional(parts) => parts[0].span_as_argument().start,
            Kind::Traversal(_, steps) if let [.., Step { kind: StepKind::Splat(_), span }] = **steps => {
                span.start
            }
            _ => self.bare_span.start,
        };
        Span { start, ..self.bare_span }
    }

    /// Whether it only picks out a value that exists already.
    pub(crate) fn is_read(&self) -> bool {
        match &self.kind {
            Kind::Traversal(source, _) => source.is_read(),
            kind => {
                matches!(kind, Kind::Constant(_) | Kind::Reference(_) | Kind::Variable(_) | Kind::Shared(_))
            }
        }
    }

    /// Visits the expressions that stand directly in this one.
    pub(crate) fn each_child<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        match &self.kind {
            Kind::Constant(_) | Kind::LongNumber(_) | Kind::Reference(_) | Kind::Variable(_) => {}
            Kind::Blocks(_) | Kind::Failure(_) => {}
            Kind::Tuple(parts) | Kind::Record(_, parts) | Kind::Template(parts) => {
                parts.iter().for_each(visit)
            }
            Kind::Object(items) => items.iter().flatten().for_each(visit),
            Kind::Join(inner) | Kind::Unary(_, inner) => visit(inner),
            Kind::Traversal(source, steps) => {
                visit(source);
                each_key(steps, visit);
            }
            Kind::Call(call) => call.arguments.iter().for_each(visit),
            Kind::Binary(_, operands) => operands.iter().for_each(visit),
            Kind::Conditional(parts) => parts.iter().for_each(visit),
            Kind::For(it) => {
                [&it.collection]
                    .into_iter()
                    .chain(&it.key)
                    .chain([&it.value])
                    .chain(&it.condition)
                    .for_each(visit);
            }
            Kind::Shared(slot) => visit(&slot.expr),
            Kind::Linked(inner) => visit(inner),
        }
    }

    /// Visits each symbol that is read anywhere in it.
    pub(crate) fn each_symbol(&self, visit: &mut dyn FnMut(Symbol, Span)) {
        match self.as_reference() {
            Some(Reference { target: Target::Symbol(symbol), span, .. }) => visit(*symbol, *span),
            _ => self.each_child(&mut |child| child.each_symbol(visit)),
        }
    }
}

/// Visits the expressions in the brackets of `steps`.
pub(crate) fn each_key<'e>(steps: &'e [Step], visit: &mut dyn FnMut(&'e Expr)) {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(_) => {}
            StepKind::Index(key) => visit(key),
            StepKind::Splat(each) => each_key(each, visit),
        }
    }
}

impl Reference {
    /// The resource or module call that it names.
    pub fn block(&self) -> Option<Symbol> {
        match self.target {
            Target::Symbol(symbol @ (Symbol::Resource(_) | Symbol::Call(_))) => Some(symbol),
            _ => None,
        }
    }
}

impl Call {
    /// Whether the argument at a position may be given with its handles unresolved.
    pub fn takes_handles(&self, at: usize) -> bool {
        match self.callee {
            Callee::BuiltIn(_, Some(LazyFunction::MovesAll)) => true,
            Callee::BuiltIn(_, Some(LazyFunction::MovesSecond)) => at == 1,
            Callee::BuiltIn(_, Some(_)) => at == 0,
            _ => false,
        }
    }
}
