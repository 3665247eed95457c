use std::fmt;
use std::sync::Arc;

use nigari_expressions::{Uses, type_constraint};
use nigari_hcl_parser::{Expr, ExprKind, json, parse_expression};
use nigari_model::Problem;

use super::source::{NESTING_DEPTH, Source, limits};
use super::{TypeConstraint, Use};
use crate::{Diagnostic, Location};

/// A parsed expression. A clone is O(1).
#[derive(Clone)]
pub struct Expression {
    pub(super) syntax: Arc<Expr>,
    pub(super) source: Source,
}

impl Expression {
    /// Parses native syntax. `file` is the name that places and diagnostics show.
    pub fn parse(file: &str, text: &str) -> Result<Expression, Diagnostic> {
        let source = Source::new(file, text);
        // A heredoc's marker counts only once its line has ended.
        let syntax = parse_expression(text, NESTING_DEPTH)
            .or_else(|error| parse_expression(&format!("{text}\n"), NESTING_DEPTH).map_err(|_| error))
            .map_err(|error| source.syntax_error(error))?;
        Ok(Expression { syntax: Arc::new(syntax), source })
    }

    /// Parses a JSON value, whose strings are templates. A mistake in one of those shows when it is evaluated.
    pub fn parse_json(file: &str, text: &str) -> Result<Expression, Diagnostic> {
        let source = Source::new(file, text);
        let node = json::parse(text, NESTING_DEPTH).map_err(|error| source.syntax_error(error))?;
        Ok(Expression { syntax: Arc::new(Expr { span: node.span, kind: ExprKind::Json(node) }), source })
    }

    /// Where it is written.
    pub fn location(&self) -> Location {
        self.source.locate(self.syntax.span)
    }

    /// What it refers to, in the order written. The variables of its own loops are left out.
    pub fn references(&self) -> Vec<Use> {
        self.source.references(self.uses())
    }

    /// The functions that it calls, in the order written, whether or not they exist.
    pub fn function_calls(&self) -> Vec<Use> {
        self.source.calls(self.uses())
    }

    /// Reads it as the `type` of a `variable` block is read: `map(object({ size = optional(number, 1) }))`.
    pub fn type_constraint(&self) -> Result<TypeConstraint, Diagnostic> {
        let mut problems = Vec::new();
        let (ty, defaults) = type_constraint(&self.syntax, self.source.id(), &limits(), &mut problems);
        match problems.into_iter().find(Problem::is_error) {
            Some(problem) => Err(self.source.diagnostic(problem)),
            None => Ok(TypeConstraint { ty, defaults }),
        }
    }

    fn uses(&self) -> Uses {
        Uses::of_expression(&self.syntax, self.source.id(), &limits())
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Expression").field(&self.location()).finish()
    }
}
