//! The language alone, with no configuration.

use std::collections::BTreeMap;
use std::sync::Arc;

use nigari_api::language::{Body, Expression, Scope};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Server, on_a_thread};
use crate::wire::{Evaluated, Schema, Value};

fn scope(values: BTreeMap<String, Value>) -> Scope {
    values.into_iter().fold(Scope::new(), |scope, (name, value)| scope.value(name, value))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoneExpression {
    expression: String,
    /// What its names stand for. For `var.x`, make `var` an object.
    #[serde(default)]
    values: BTreeMap<String, Value>,
}

pub fn evaluate(
    _: &Arc<Server>,
    LoneExpression { expression, values }: LoneExpression,
) -> Answer<Evaluated<Value>> {
    on_a_thread(move || {
        let expression = Expression::parse("<expression>", &expression)?;
        Ok(Evaluated::new(scope(values).evaluate(&expression), Value::from))
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoneBody {
    /// The name that diagnostics show. The text is in JSON syntax if it ends in `.json`.
    filename: String,
    text: String,
    /// Without one, the text may hold any arguments and no block.
    schema: Option<Schema>,
    #[serde(default)]
    values: BTreeMap<String, Value>,
}

pub fn decode(
    _: &Arc<Server>,
    LoneBody { filename, text, schema, values }: LoneBody,
) -> Answer<Evaluated<Value>> {
    on_a_thread(move || {
        let parse = if filename.ends_with(".json") { Body::parse_json } else { Body::parse };
        let (body, scope) = (parse(&filename, &text)?, scope(values));
        let decoded =
            schema.map_or_else(|| scope.attributes(&body), |schema| scope.decode(&body, &schema.into()));
        Ok(Evaluated::new(decoded, Value::from))
    })
}
