//! What travels with a value without being part of it.

use crate::Provenance;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const SENSITIVE = 1;
        const EPHEMERAL = 1 << 1;
        /// Derives from an error that has been reported, so its readers report no other.
        const ERROR = 1 << 2;
        /// Derives from a stand-in: a request is open, and the next pass decides.
        const PENDING = 1 << 3;
        /// On a known value: a provider may give it another type, and add to it if it is a collection.
        const OPEN = 1 << 4;
        /// On a known string or collection: it is what was written, which a provider may respell or add to.
        /// It is not null or empty, and a string converts to the same number or bool in every spelling.
        const AS_WRITTEN = 1 << 5;
        /// Beside `AS_WRITTEN`: it was cut or gathered from such values, so all that is certain is that it is not null.
        const REWORKED = 1 << 6;
        /// Beside `AS_WRITTEN`: the text is as `base64gzip` gave it, and what it holds is exact.
        const GZIP_OF_EXACT = 1 << 7;
        /// Beside `OPEN`, on an object: it has more attributes than it shows, but is not in doubt about those that it does.
        const INCOMPLETE = 1 << 11;
        /// On an unknown: with providers and all its inputs OpenTofu would know more of it, such as its type.
        const UNSEEN = 1 << 8;
        /// On a known value: it had to share a type with one whose type only a provider knows. So a number is as
        /// likely to be a string, and a tuple to be a list or set. Nothing is added to it.
        const UNIFIED = 1 << 9;
        /// A name says that it is secret, so people are not shown it. No result or error depends on this.
        const HIDDEN = 1 << 10;
    }
}

// Two names for one bit would let the dropping of a doubt uncover a secret.
const _: () = assert!(Flags::all().bits().count_ones() as usize == <Flags as bitflags::Flags>::FLAGS.len());

impl Flags {
    pub const NONE: Flags = Flags::empty();
    /// The marks for which the language refuses a value.
    pub const DECLARED: Flags = Flags::SENSITIVE.union(Flags::EPHEMERAL);
    /// Those, and [`Flags::HIDDEN`]. They travel by OpenTofu's rules, even where those drop them.
    pub const LANGUAGE: Flags = Flags::DECLARED.union(Flags::HIDDEN);
    /// Our own marks, which like provenance are never dropped.
    pub const TRACKING: Flags = Flags::ERROR.union(Flags::PENDING);
    /// What is in doubt about a known value. These pass to a result only where the code that makes it says so.
    pub const UNSETTLED: Flags = Flags::OPEN
        .union(Flags::AS_WRITTEN)
        .union(Flags::REWORKED)
        .union(Flags::GZIP_OF_EXACT)
        .union(Flags::INCOMPLETE);

    /// Whether any of `flags` is set.
    pub fn has(self, flags: Flags) -> bool {
        self.intersects(flags)
    }

    /// What they give to a value that is computed from the one that has them.
    pub(crate) fn passed_on(self) -> Flags {
        let doubts = Flags::UNSETTLED | Flags::UNIFIED;
        if self.has(doubts) { (self - doubts) | Flags::UNSEEN } else { self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub flags: Flags,
    pub provenance: Provenance,
}

impl Marks {
    pub const NONE: Marks = Marks { flags: Flags::NONE, provenance: Provenance::NONE };

    /// Adds what `other` gives to a value that is computed from it. Its doubts become [`Flags::UNSEEN`].
    pub fn add(&mut self, other: &Marks) {
        self.flags |= other.flags.passed_on();
        self.provenance.add(&other.provenance);
    }

    /// Provenance, the tracking flags and [`Flags::UNSEEN`] alone.
    pub fn tracking(&self) -> Marks {
        let flags = self.flags.passed_on() & (Flags::TRACKING | Flags::UNSEEN);
        Marks { flags, provenance: self.provenance.clone() }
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
