use std::sync::Arc;

use nigari_model::{self as model, AttributeSchema, BlockSchema, Nesting};
use nigari_values::normalize;

use crate::Type;

/// The arguments, computed attributes and nested blocks of a resource type, a provider or any body.
#[derive(Clone, Debug, Default)]
pub struct Schema(Arc<model::Schema>);

impl Schema {
    /// A schema with nothing in it.
    pub fn new() -> Schema {
        Schema::default()
    }

    /// Adds an argument that must be set.
    pub fn required(self, name: &str, ty: Type) -> Schema {
        self.add(name, ty, |attribute| attribute.required = true)
    }

    /// Adds an argument that may be left out.
    pub fn optional(self, name: &str, ty: Type) -> Schema {
        self.add(name, ty, |attribute| attribute.optional = true)
    }

    /// Adds an attribute that the provider fills in. Call [`optional`](Schema::optional) too for one
    /// that may also be set.
    pub fn computed(self, name: &str, ty: Type) -> Schema {
        self.add(name, ty, |attribute| attribute.computed = true)
    }

    /// Adds an attribute whose value is always sensitive, or makes one so.
    pub fn sensitive(self, name: &str, ty: Type) -> Schema {
        self.add(name, ty, |attribute| attribute.sensitive = true)
    }

    /// Adds an argument that takes ephemeral values and is null in the result, or makes one so.
    pub fn write_only(self, name: &str, ty: Type) -> Schema {
        self.add(name, ty, |attribute| attribute.write_only = true)
    }

    /// Adds a kind of nested block.
    pub fn block(self, name: &str, nesting: Nesting, body: Schema) -> Schema {
        let block = BlockSchema { nesting, body: body.0, min_items: 0, max_items: 0 };
        self.edit(|schema| _ = schema.blocks.insert(normalize(name), block))
    }

    /// The object type of a body that follows this schema.
    pub fn ty(&self) -> Type {
        Type(self.0.ty().clone())
    }

    fn add(self, name: &str, ty: Type, set: impl FnOnce(&mut AttributeSchema)) -> Schema {
        self.edit(|schema| {
            let attribute =
                schema.attributes.entry(normalize(name)).or_insert(AttributeSchema::new(ty.0.clone()));
            attribute.ty = ty.0;
            set(attribute);
        })
    }

    /// Starts from a new schema, since the old one may have worked out its type.
    fn edit(self, change: impl FnOnce(&mut model::Schema)) -> Schema {
        let (old, mut new) = (Arc::unwrap_or_clone(self.0), model::Schema::default());
        (new.attributes, new.blocks, new.deprecated) = (old.attributes, old.blocks, old.deprecated);
        change(&mut new);
        Schema(Arc::new(new))
    }
}

wraps!(Schema, Arc<model::Schema>);

#[doc(hidden)]
impl From<Schema> for Arc<model::Schema> {
    fn from(schema: Schema) -> Arc<model::Schema> {
        schema.0
    }
}
