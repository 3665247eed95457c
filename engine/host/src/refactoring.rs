use nigari_model::{self as model, Outline, ResourceAddress, Sources};

use crate::location::locate;
use crate::{Location, Value};

/// A module's `moved`, `removed` and `import` blocks, as data for a host that has state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refactoring {
    /// Its `moved` blocks.
    pub moved: Vec<Moved>,
    /// Its `removed` blocks.
    pub removed: Vec<Removed>,
    /// The instances of its `import` blocks.
    pub imports: Vec<Import>,
}

/// A `moved` block. Its addresses are relative to its module, and name resources or modules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moved {
    /// The old address.
    pub from: String,
    /// The new address.
    pub to: String,
    /// The header of the block.
    pub location: Option<Location>,
}

/// A `removed` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removed {
    /// The resource or module, relative to the block's module.
    pub from: String,
    /// Whether the objects are to be destroyed, rather than forgotten.
    pub destroy: bool,
    /// The header of the block.
    pub location: Option<Location>,
}

/// One instance of an `import` block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The resource instance; a placeholder if its key is not known.
    pub to: ResourceAddress,
    /// The provider's identifier for the object, or null if the block has an `identity`.
    pub id: Value,
    /// The attributes that identify the object, or null if the block has an `id`.
    pub identity: Value,
    /// The header of the block.
    pub location: Option<Location>,
}

pub fn refactoring(outline: &Outline, imports: Vec<model::Import>, sources: &Sources) -> Refactoring {
    let at = |span| locate(sources, span);
    let moved = outline.moves.iter().map(|it| Moved {
        from: it.from.to_string(),
        to: it.to.to_string(),
        location: at(it.span),
    });
    let removed = outline.removals.iter();
    Refactoring {
        moved: moved.collect(),
        removed: removed
            .map(|it| Removed { from: it.from.to_string(), destroy: it.destroy, location: at(it.span) })
            .collect(),
        imports: imports
            .into_iter()
            .map(|it| Import {
                to: it.to,
                id: Value(it.id),
                identity: Value(it.identity),
                location: at(it.span),
            })
            .collect(),
    }
}
