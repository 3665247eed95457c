//! A declaration as it is written, for those who read a configuration rather than evaluate it.
//!
//! No evaluation makes these: they are had from the text again, and only when someone asks.

use nigari_values::{ArcStr, Value};

use crate::{Nesting, Symbol};

/// With its overrides applied. A local or an output has its expression as the argument `value`.
#[derive(Default)]
pub struct Description {
    /// Without the arguments and blocks that the language itself takes.
    pub body: Body,
    pub count: Option<Expression>,
    pub for_each: Option<Expression>,
    pub depends_on: Vec<Traversal>,
    /// The type and the body of each.
    pub provisioners: Vec<(ArcStr, Body)>,
    /// Of a module call, as far as they are constant.
    pub source: Option<ArcStr>,
    pub version: Option<ArcStr>,
}

/// Sorted by name. A name comes again for the `dynamic` blocks of its kind.
#[derive(Default)]
pub struct Body(pub Vec<(ArcStr, Part)>);

pub enum Part {
    Argument(Expression),
    /// Each with its label, which is empty unless they make a map.
    Blocks(Nesting, Vec<(ArcStr, Body)>),
    /// Which blocks these make is not written, only what they read.
    Dynamic(Vec<Traversal>),
}

#[derive(Default)]
pub struct Expression {
    /// Its value, if that takes no reference and no function.
    pub constant: Option<Value>,
    pub references: Vec<Traversal>,
}

/// A reference, as far as its steps are literal.
#[derive(Clone)]
pub struct Traversal {
    pub subject: Subject,
    /// How the subject is written, without a key: `var.x`, `data.a.b`, `module.m`.
    pub name: String,
    /// The instance key of a resource or a module call.
    pub key: Option<Step>,
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Attribute(ArcStr),
    /// A string in brackets.
    Key(ArcStr),
    Index(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Declared(Symbol),
    /// `count.index`, `each.key` or `each.value`.
    Repetition,
    /// `self`, `path.module`, a provider's function, or a name that is not declared.
    Other,
}

impl Body {
    pub fn argument(&self, wanted: &str) -> Option<&Expression> {
        self.0.iter().find_map(|(name, part)| match part {
            Part::Argument(expression) if name == wanted => Some(expression),
            _ => None,
        })
    }

    /// Visits the references of the part that `path` leads to; with no path, all of them.
    pub fn each_reference<'a>(&'a self, path: &[Step], visit: &mut impl FnMut(&'a Traversal)) {
        let (wanted, inside) = match path {
            [Step::Attribute(name) | Step::Key(name), inside @ ..] => (Some(name.as_str()), inside),
            _ => (None, &[][..]),
        };
        for (_, part) in self.0.iter().filter(|(name, _)| wanted.is_none_or(|wanted| name == wanted)) {
            match part {
                Part::Argument(Expression { references, .. }) | Part::Dynamic(references) => {
                    references.iter().for_each(&mut *visit)
                }
                Part::Blocks(nesting, blocks) => {
                    let is_keyed = !matches!(nesting, Nesting::Single | Nesting::Group);
                    let inside = inside.get(usize::from(is_keyed)..).unwrap_or_default();
                    blocks.iter().for_each(|(_, body)| body.each_reference(inside, visit));
                }
            }
        }
    }
}
