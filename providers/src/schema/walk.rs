//! Following a schema down a value.

use nigari_model::{Nesting, Schema};
use nigari_values::Value;

/// The schema inside the block or nested attribute `name`.
pub fn nested<'a>(schema: &'a Schema, name: &str) -> Option<(Nesting, &'a Schema)> {
    match schema.attributes.get(name) {
        Some(attribute) => attribute.nested.as_ref().map(|(nesting, body)| (*nesting, &**body)),
        None => schema.blocks.get(name).map(|block| (block.nesting, &*block.body)),
    }
}

/// The objects in the value of a block or nested attribute. Each may be null or unknown.
pub fn bodies(nesting: Nesting, value: &Value) -> &[Value] {
    match nesting {
        Nesting::Single | Nesting::Group => std::slice::from_ref(value),
        _ => value.elements().unwrap_or_default(),
    }
}
