//! Reading, adding and removing the marks of a value.

use crate::collection::Holds;
use crate::{Flags, Marks, Provenance, Value};

impl Value {
    /// The marks on the value itself, not those of its parts.
    pub fn marks(&self) -> &Marks {
        &self.marks
    }

    /// Whether any of `flags` is on the value itself.
    pub fn has(&self, flags: Flags) -> bool {
        self.marks.flags.has(flags)
    }

    /// The flags on the value or on any part of it. O(1).
    pub fn deep_flags(&self) -> Flags {
        self.marks.flags | self.as_collection().map_or(Flags::NONE, |collection| collection.inside.flags)
    }

    /// Whether the value or any part of it has provenance. O(1).
    pub fn has_provenance(&self) -> bool {
        !self.marks.provenance.is_empty() || self.has_inside(Holds::PROVENANCE)
    }

    /// O(1) after the first call on a collection.
    pub fn deep_provenance(&self) -> Provenance {
        let mut all = self.as_collection().map_or(Provenance::NONE, |collection| collection.provenance());
        all.add(&self.marks.provenance);
        all
    }

    /// The marks of the value and of all its parts, for a result that mixes them.
    pub fn deep_marks(&self) -> Marks {
        Marks { flags: self.deep_flags().passed_on(), provenance: self.deep_provenance() }
    }

    /// Adds the marks of something that this value was computed from. See [`Marks::add`].
    pub fn marked(mut self, marks: &Marks) -> Value {
        self.marks.add(marks);
        if self.is_known() {
            self.marks.flags -= Flags::UNSEEN;
        }
        self
    }

    /// Adds the marks of the value that this one was read out of.
    pub fn read_from(self, parent: &Marks) -> Value {
        self.inheriting(parent.flags & Flags::UNSETTLED).marked(parent)
    }

    pub fn flagged(mut self, flags: Flags) -> Value {
        self.marks.flags |= flags;
        self
    }

    /// Removes `flags` from the value itself.
    pub fn unflagged(mut self, flags: Flags) -> Value {
        self.marks.flags -= flags;
        self
    }

    /// Replaces the marks on the value itself.
    pub fn with_marks(mut self, marks: Marks) -> Value {
        self.marks = marks;
        self
    }

    /// Removes `flags` at every depth. Only the parts that have them are copied.
    pub fn deep_unflagged(&self, flags: Flags) -> Value {
        let is_inside = self.as_collection().is_some_and(|collection| collection.inside.flags.has(flags));
        let value =
            if is_inside { self.map_elements(|_, part| part.deep_unflagged(flags)) } else { self.clone() };
        value.unflagged(flags)
    }

    /// Removes provenance and the tracking flags at every depth.
    pub fn untracked(&self) -> Value {
        let is_inside = self.as_collection().is_some_and(|collection| {
            collection.inside.holds.contains(Holds::PROVENANCE)
                || collection.inside.flags.has(Flags::TRACKING)
        });
        let data =
            if is_inside { self.map_elements(|_, part| part.untracked()).data } else { self.data.clone() };
        Value {
            data,
            marks: Marks { flags: self.marks.flags - Flags::TRACKING, provenance: Provenance::NONE },
        }
    }
}
