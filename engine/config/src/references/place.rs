//! Where an expression stands, as far as that decides what it may read.

use nigari_model::Owner;

use crate::syntax::{Block, Declaration};

/// What tells the instances of a block apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Keyed {
    #[default]
    No,
    Count,
    ForEach,
    /// It sets both, which is reported.
    Both,
    /// The block has left the configuration, and may have had either.
    Either,
}

impl Keyed {
    /// Where an override adds one to the other, `count` wins.
    pub fn of(declaration: &Declaration) -> Keyed {
        let any = |test: fn(&Block) -> bool| declaration.layers().any(test);
        if any(|layer| layer.has("count") && layer.has("for_each")) {
            Keyed::Both
        } else if any(|layer| layer.has("count")) {
            Keyed::Count
        } else if any(|layer| layer.has("for_each")) {
            Keyed::ForEach
        } else {
            Keyed::No
        }
    }

    /// Of a block with no overrides.
    pub fn by(has_count: bool, has_for_each: bool) -> Keyed {
        match (has_count, has_for_each) {
            (true, true) => Keyed::Both,
            (true, false) => Keyed::Count,
            (false, true) => Keyed::ForEach,
            (false, false) => Keyed::No,
        }
    }

    pub fn is_repeated(self) -> bool {
        matches!(self, Keyed::Count | Keyed::ForEach)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Part {
    #[default]
    Ordinary,
    /// An argument that is evaluated once for the whole block, by its name.
    Whole(&'static str),
    DependsOn,
    Validation,
    Precondition,
    Postcondition,
    Provisioner,
    DestroyProvisioner,
    /// An `import` block, whose instances are no nodes and so get `each` by name.
    Import,
    Console,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub owner: Option<Owner>,
    pub part: Part,
    pub keyed: Keyed,
    /// The `check` block that it is in.
    pub check: Option<u32>,
    /// The argument of a module call that it is, by position.
    pub argument: Option<u32>,
}

impl Place {
    pub fn of(owner: Owner) -> Place {
        Place { owner: Some(owner), ..Place::default() }
    }

    pub fn part(self, part: Part) -> Place {
        Place { part, ..self }
    }
}
