//! The declarations whose nodes look into another one's code, rather than ask it.

use nigari_model::{Edits, Module, Owner};

use super::Revision;
use crate::Loaded;

pub(super) fn add(module: &dyn Module, edits: &mut Edits) {
    let outline = module.outline();
    let is_edited = |owner| edits.changed.contains(&owner) || edits.in_part.contains_key(&owner);
    if edits.changed.is_empty() && edits.in_part.is_empty() {
        return;
    }
    // A `depends_on` that names an instance which is not there stands for all that its block refers to.
    let waits = |owner: &Owner| {
        let mut keyed = module
            .depends_on(*owner)
            .iter()
            .filter(|it| it.key.is_some() || it.reference.attribute.is_some());
        keyed.any(|it| is_edited(it.reference.symbol.into()))
    };
    let may_wait = |owner: &Owner| !matches!(owner, Owner::Resource(at) if !outline.resources[*at as usize].has_depends_on);
    let waiting = Vec::from_iter(outline.owners().filter(may_wait).filter(waits));
    // An import is held against the other imports, and against its resource's block.
    let bears_on_imports = edits.changed.iter().any(|it| matches!(it, Owner::Import(_) | Owner::Resource(_)));
    edits.changed.extend(waiting);
    edits.changed.extend(imports(module).filter(|_| bears_on_imports));
}

/// Adds all that refer to some blocks. Code that has no instances knows a module's outputs by their names, and a
/// reference to a single resource may ask nothing.
pub(super) fn add_readers(blocks: &[Owner], module: &dyn Module, edits: &mut Edits) {
    if !blocks.is_empty() {
        let reads = |owner: &Owner| {
            module.references(*owner).iter().any(|it| blocks.binary_search(&it.symbol.into()).is_ok())
        };
        edits.changed.extend(module.outline().owners().filter(reads));
        edits.has_other_checks |= !module.outline().actions.is_empty();
    }
}

impl Revision {
    /// An import finds its resource by name, in any module.
    pub(super) fn add_imports(&mut self, loaded: &Loaded) {
        if self.has_other_names() {
            for (id, differences) in &mut self.modules {
                differences.edits.changed.extend(imports(&*loaded.modules[id].tree.module));
            }
        }
    }
}

fn imports(module: &dyn Module) -> impl Iterator<Item = Owner> {
    (0..module.outline().imports.len() as u32).map(Owner::Import)
}
