//! What travels with a value without being part of it.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::Provenance;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const SENSITIVE: Flags = Flags(1);
    pub const EPHEMERAL: Flags = Flags(2);
    /// Derives from an error that has been reported, so its readers report no other.
    pub const ERROR: Flags = Flags(4);
    /// Derives from a stand-in: a request is open, and the next pass decides.
    pub const PENDING: Flags = Flags(8);
    /// Written in a resource that has no schema, so the provider may add to it or convert it.
    /// It passes to the parts that are read out of a value, never to what is computed from it.
    pub const OPEN: Flags = Flags(16);

    /// A name says that it is secret, so people are not shown it. No result or error depends on this.
    pub const HIDDEN: Flags = Flags(128);

    /// The marks for which the language refuses a value.
    pub const DECLARED: Flags = Flags(1 | 2);
    /// Those, and [`Flags::HIDDEN`]. They travel by OpenTofu's rules, even where those drop them.
    pub const LANGUAGE: Flags = Flags(1 | 2 | 128);
    /// Our own marks, which like provenance are never dropped.
    pub const TRACKING: Flags = Flags(4 | 8);

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Flags;
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Flags;
    fn bitand(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }
}

impl Sub for Flags {
    type Output = Flags;
    fn sub(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub flags: Flags,
    pub provenance: Provenance,
}

impl Marks {
    pub const NONE: Marks = Marks { flags: Flags::NONE, provenance: Provenance::NONE };

    /// Adds what `other` gives to a value that is computed from it: all but [`Flags::OPEN`].
    pub fn add(&mut self, other: &Marks) {
        self.flags |= other.flags - Flags::OPEN;
        self.provenance.add(&other.provenance);
    }

    /// Provenance and the tracking flags alone.
    pub fn tracking(&self) -> Marks {
        Marks { flags: self.flags & Flags::TRACKING, provenance: self.provenance.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.flags == Flags::NONE && self.provenance.is_empty()
    }
}

impl From<Provenance> for Marks {
    fn from(provenance: Provenance) -> Marks {
        Marks { flags: Flags::NONE, provenance }
    }
}
