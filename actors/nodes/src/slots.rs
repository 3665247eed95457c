//! The nodes that each instance of a module has, in their order.

use nigari_model::{Outline, Owner};

/// What one of a frame's nodes is.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Itself,
    Declared(Owner),
    /// The instance of a resource. It is never asked if the resource is repeated.
    Single(u32),
}

type Kind = (fn(u32) -> Slot, fn(&Outline) -> usize);

/// In the order of their checks. Readers come first, since what they start needs no check of its own.
const KINDS: [Kind; 10] = [
    (|_| Slot::Itself, |_| 1),
    (|at| Slot::Declared(Owner::Output(at)), |outline| outline.outputs.len()),
    (|at| Slot::Declared(Owner::Call(at)), |outline| outline.calls.len()),
    (|at| Slot::Declared(Owner::Resource(at)), |outline| outline.resources.len()),
    (Slot::Single, |outline| outline.resources.len()),
    (|at| Slot::Declared(Owner::Provider(at)), |outline| outline.providers.len()),
    (|at| Slot::Declared(Owner::Local(at)), |outline| outline.locals.len()),
    (|at| Slot::Declared(Owner::Variable(at)), |outline| outline.variables.len()),
    (|at| Slot::Declared(Owner::Check(at)), |outline| outline.checks.len()),
    (|at| Slot::Declared(Owner::Import(at)), |outline| outline.imports.len()),
];

impl Slot {
    /// Its place in [`KINDS`], and its position among those of that kind.
    fn place(self) -> (usize, u32) {
        match self {
            // A `removed` block has no node, and nothing asks for one.
            Slot::Itself | Slot::Declared(Owner::Removed(_)) => (0, 0),
            Slot::Declared(Owner::Output(at)) => (1, at),
            Slot::Declared(Owner::Call(at)) => (2, at),
            Slot::Declared(Owner::Resource(at)) => (3, at),
            Slot::Single(at) => (4, at),
            Slot::Declared(Owner::Provider(at)) => (5, at),
            Slot::Declared(Owner::Local(at)) => (6, at),
            Slot::Declared(Owner::Variable(at)) => (7, at),
            Slot::Declared(Owner::Check(at)) => (8, at),
            Slot::Declared(Owner::Import(at)) => (9, at),
        }
    }
}

/// Where each of [`KINDS`] starts in one module, and where the last one ends.
#[derive(Clone, Copy)]
pub(crate) struct Slots([u32; KINDS.len() + 1]);

impl Slots {
    pub fn of(outline: &Outline) -> Slots {
        let mut starts = [0; KINDS.len() + 1];
        for (kind, (_, count)) in KINDS.iter().enumerate() {
            starts[kind + 1] = starts[kind] + count(outline) as u32;
        }
        Slots(starts)
    }

    pub fn len(&self) -> usize {
        self.0[KINDS.len()] as usize
    }

    pub fn offset(&self, slot: Slot) -> usize {
        let (kind, position) = slot.place();
        (self.0[kind] + position) as usize
    }

    pub fn at(&self, offset: usize) -> Slot {
        let kind = self.0[1..KINDS.len()].partition_point(|start| *start as usize <= offset);
        KINDS[kind].0(offset as u32 - self.0[kind])
    }

    /// Where the declarations of one kind start, and how many there are.
    pub fn of_kind(&self, kind: fn(u32) -> Owner) -> (usize, usize) {
        let (kind, _) = Slot::Declared(kind(0)).place();
        (self.0[kind] as usize, (self.0[kind + 1] - self.0[kind]) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::KINDS;

    #[test]
    fn each_kind_knows_its_place() {
        for (kind, (slot, _)) in KINDS.iter().enumerate().skip(1) {
            assert_eq!(slot(7).place(), (kind, 7));
        }
    }
}
