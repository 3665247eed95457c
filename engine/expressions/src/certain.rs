//! What an expression reads whatever the values are, which can be asked for before it is evaluated.

use nigari_hcl_parser::BinaryOperator;
use nigari_model::{Span, Symbol};

use crate::expr::{Callee, Kind, Step, StepKind};
use crate::{Expr, Target};

impl Expr {
    /// Visits variables, locals, and resources of which an attribute is read. When in doubt, it leaves one out.
    pub(crate) fn certain_reads(&self, visit: &mut dyn FnMut(Symbol, Span)) {
        match &self.kind {
            Kind::Reference(reference) => {
                if let Target::Symbol(symbol @ (Symbol::Variable(_) | Symbol::Local(_))) = reference.target {
                    visit(symbol, reference.span);
                }
            }
            Kind::Traversal(source, steps) => match (source.as_reference(), &**steps) {
                (Some(reference), [Step { kind: StepKind::Attribute(_), .. }, ..])
                    if let Some(resource @ Symbol::Resource(_)) = reference.block() =>
                {
                    visit(resource, reference.span);
                }
                (Some(_), _) => source.certain_reads(visit),
                (None, _) => {}
            },
            Kind::Binary(BinaryOperator::And | BinaryOperator::Or, operands) => {
                operands[0].certain_reads(visit)
            }
            Kind::Conditional(parts) => parts[0].certain_reads(visit),
            Kind::Call(call) if call.expands_last || !matches!(call.callee, Callee::BuiltIn(..)) => {}
            // These functions may leave an instance unread, but not a name.
            Kind::Call(call) if matches!(call.callee, Callee::BuiltIn(_, Some(_))) => {
                let mut of_names = |symbol, span| {
                    if !matches!(symbol, Symbol::Resource(_)) {
                        visit(symbol, span);
                    }
                };
                call.arguments.iter().for_each(|argument| argument.certain_reads(&mut of_names));
            }
            Kind::Call(_)
            | Kind::Tuple(_)
            | Kind::Record(..)
            | Kind::Template(_)
            | Kind::Unary(..)
            | Kind::Binary(..) => self.each_child(&mut |child| child.certain_reads(visit)),
            _ => {}
        }
    }
}
