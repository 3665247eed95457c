//! What a provider says about the body of a block.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use nigari_values::{ArcStr, Keys, Type, Value};

/// How the blocks of one kind, or the objects of a nested attribute, are gathered into a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Nesting {
    /// One object, or null.
    Single,
    /// One object, whose attributes are null if the block is left out.
    Group,
    /// A list, in the order written.
    List,
    /// A set.
    Set,
    /// A map, keyed by the blocks' labels.
    Map,
}

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub attributes: BTreeMap<ArcStr, AttributeSchema>,
    pub blocks: BTreeMap<ArcStr, BlockSchema>,
    pub deprecated: bool,
    /// Of a whole resource type: the number that its provider gives this shape of it.
    pub version: u32,
    /// Worked out when first asked, so finish the schema before that.
    derived: OnceLock<(Keys, Type)>,
}

#[derive(Clone, Debug)]
pub struct AttributeSchema {
    /// The constraint that an argument is converted to. For a nested attribute, see [`AttributeSchema::nested`].
    pub ty: Type,
    pub nested: Option<(Nesting, Arc<Schema>)>,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
}

#[derive(Clone, Debug)]
pub struct BlockSchema {
    pub nesting: Nesting,
    pub body: Arc<Schema>,
    pub min_items: usize,
    /// Zero for no bound.
    pub max_items: usize,
}

impl Schema {
    /// The names of the attributes and block kinds together.
    pub fn keys(&self) -> &Keys {
        &self.derive().0
    }

    /// The object type of a body's value.
    pub fn ty(&self) -> &Type {
        &self.derive().1
    }

    /// The schema inside the block or nested attribute `name`.
    pub fn nested(&self, name: &str) -> Option<(Nesting, &Schema)> {
        match self.attributes.get(name) {
            Some(attribute) => attribute.nested.as_ref().map(|(nesting, body)| (*nesting, &**body)),
            None => self.blocks.get(name).map(|block| (block.nesting, &*block.body)),
        }
    }

    /// The value of a body with nothing in it.
    pub fn empty_value(&self) -> Value {
        let attributes = self.attributes.iter().map(|(name, it)| (name.clone(), Value::null(it.ty.clone())));
        Value::object(
            attributes.chain(self.blocks.iter().map(|(name, it)| (name.clone(), it.absent_value()))),
        )
    }

    fn derive(&self) -> &(Keys, Type) {
        self.derived.get_or_init(|| {
            let attributes =
                self.attributes.iter().map(|(name, it)| (name.clone(), it.ty.without_optional()));
            let blocks = self.blocks.iter().map(|(name, block)| (name.clone(), block.ty()));
            let (keys, types) = Keys::sort(attributes.chain(blocks));
            (keys.clone(), Type::object_of(keys, types, Vec::new()))
        })
    }
}

impl AttributeSchema {
    /// An attribute with every flag off.
    pub fn new(ty: Type) -> AttributeSchema {
        AttributeSchema {
            ty,
            nested: None,
            required: false,
            optional: false,
            computed: false,
            sensitive: false,
            write_only: false,
            deprecated: false,
        }
    }

    /// An attribute made of objects whose own attributes have schemas, with every flag off.
    pub fn nested(nesting: Nesting, body: Arc<Schema>) -> AttributeSchema {
        let attributes = body.attributes.iter().map(|(name, it)| (name.clone(), it.ty.clone(), !it.required));
        let ty = gathered(nesting, Type::object_with_optional(attributes));
        AttributeSchema { nested: Some((nesting, body)), ..AttributeSchema::new(ty) }
    }
}

impl BlockSchema {
    /// The value when no block of this kind is written.
    pub fn absent_value(&self) -> Value {
        let object = self.body.ty().clone();
        match self.nesting {
            Nesting::Single => Value::null(object),
            Nesting::Group => self.body.empty_value(),
            Nesting::List if object.has_dynamic() => Value::tuple(Vec::new()),
            Nesting::Map if object.has_dynamic() => Value::object([]),
            Nesting::List => Value::list(object, Vec::new()),
            Nesting::Set => Value::set(object, Vec::new()),
            Nesting::Map => Value::map(object, []),
        }
    }

    /// Blocks that may differ in type are gathered in a tuple or object, which only a value can fix.
    pub fn ty(&self) -> Type {
        let body = self.body.ty();
        match self.nesting {
            Nesting::List | Nesting::Map if body.has_dynamic() => Type::Dynamic,
            nesting => gathered(nesting, body.clone()),
        }
    }
}

fn gathered(nesting: Nesting, object: Type) -> Type {
    match nesting {
        Nesting::Single | Nesting::Group => object,
        Nesting::List => Type::list(object),
        Nesting::Set => Type::set(object),
        Nesting::Map => Type::map(object),
    }
}
