//! The `id` or `identity` of an `import` block.

use nigari_expressions::{Evaluator, Expr};
use nigari_model::{Code, Span};
use nigari_values::{Flags, Type, Value};

use super::demands::{public_primitive, refuse};
use crate::context::Context;
use crate::references::Place;
use crate::syntax::Block;

/// How a block names the object.
pub(crate) enum Identifier {
    Id(Expr),
    Identity(Expr),
    /// Why is already reported.
    Broken,
}

impl Identifier {
    pub fn compile(block: &mut Block, place: Place, context: &mut Context) -> Identifier {
        match ["id", "identity"].map(|name| block.take(name, context)) {
            [Some(id), None] => return Identifier::Id(context.expression(&id, place)),
            [None, Some(identity)] => return Identifier::Identity(context.expression(&identity, place)),
            [None, None] => block.report_missing("id", context),
            [Some(_), Some(_)] => {
                let detail = "`id` and `identity` each name the object to import. Keep only one.";
                context.error(Code::ExclusiveArguments, detail, block.header);
            }
        }
        Identifier::Broken
    }

    /// The `id` and the `identity`, of which one is null.
    pub fn evaluate(&self, evaluator: &mut Evaluator<'_>) -> Option<(Value, Value)> {
        let (id, identity) = match self {
            Identifier::Id(expr) => {
                (public_primitive("`id` of an import", &Type::String, expr, evaluator), Value::NULL)
            }
            Identifier::Identity(expr) => (Value::null(Type::String), identity(expr, evaluator)),
            Identifier::Broken => return None,
        };
        (!(id.deep_flags() | identity.deep_flags()).has(Flags::ERROR)).then_some((id, identity))
    }

    pub fn span(&self) -> Option<Span> {
        match self {
            Identifier::Id(expr) | Identifier::Identity(expr) => Some(expr.span()),
            Identifier::Broken => None,
        }
    }
}

fn identity(expr: &Expr, evaluator: &mut Evaluator<'_>) -> Value {
    let value = evaluator.evaluate(expr);
    let detail = if value.deep_flags().has(Flags::DECLARED) {
        "An `identity` is recorded in the plan, so no part of it can be sensitive or ephemeral.".into()
    } else if value.is_null() || !matches!(value.ty(), Type::Object(_) | Type::Map(_) | Type::Dynamic) {
        format!("An `identity` must be an object, but this is {}.", value.describe())
    } else {
        return value;
    };
    refuse("`identity` of an import", detail, &value, expr, evaluator)
}
