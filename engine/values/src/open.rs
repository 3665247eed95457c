//! Values that a provider may still respell, add to or convert.
//!
//! Such a value may be copied and built upon, but it decides nothing. A collection that has one of the flags
//! [`Flags::UNSETTLED`] *may grow*, and the flags hold for its parts too, which get them as they are read.

use arcstr::ArcStr;
use rustc_hash::FxHashSet;

use crate::collection::Holds;
use crate::{Flags, Number, Refinement, Type, Value, View};

impl Value {
    /// Whether it is an open collection, or holds one at any depth. O(1).
    pub fn has_open_collection(&self) -> bool {
        self.is_open_collection() || self.has_inside(Holds::OPEN_COLLECTION)
    }

    /// Whether it is a collection to which a provider may add, and which it may put in another order.
    pub fn may_grow(&self) -> bool {
        self.has(Flags::UNSETTLED) && self.as_collection().is_some()
    }

    /// Whether it is certain not to be `""`, `[]` or `{}`.
    pub fn is_surely_filled(&self) -> bool {
        !self.has(Flags::REWORKED) && !self.is_blank() && self.is_known()
    }

    fn is_blank(&self) -> bool {
        self.is_null() || self.as_str() == Some("") || self.elements().is_some_and(<[Value]>::is_empty)
    }

    /// Whether a provider may change more of it, at any depth, than the type of a primitive. O(1).
    pub fn is_provisional(&self) -> bool {
        self.deep_flags().has(Flags::AS_WRITTEN) || self.has_open_collection()
    }

    /// What is certain of a resource with this configuration, which is decoded by a schema.
    /// A schema holds no defaults, so what is null or empty is unknown.
    pub fn read_back_with_schema(&self) -> Value {
        self.map_elements(|_, part| match part.view() {
            View::Tuple(_) | View::Object(_) if !part.may_grow() => part.read_back_with_schema(),
            _ => part.read_back_with_schema().inheriting(Flags::AS_WRITTEN),
        })
    }

    /// What is certain of a resource with this configuration and no schema: an opaque object of its arguments.
    pub fn read_back_without_schema(&self, block_names: &[ArcStr]) -> Value {
        let Some(entries) = self.as_entries() else { return self.clone() };
        // An ephemeral value fits only a write-only argument, which does not read back.
        let is_write_only =
            |name: &str, value: &Value| name.ends_with("_wo") || value.deep_flags().has(Flags::EPHEMERAL);
        let stored = entries.iter().filter(|(name, value)| {
            !block_names.contains(name) && !value.is_null() && !is_write_only(name, value)
        });
        let flags = Flags::AS_WRITTEN | Flags::OPEN;
        Value::object(stored.map(|(name, value)| (name.clone(), value.clone().inheriting(flags))))
            .flagged(Flags::OPEN)
    }

    /// A part of this value as a reader would find it, but without this value's other marks.
    pub fn opened(&self, part: &Value) -> Value {
        part.clone().inheriting(self.marks.flags & Flags::UNSETTLED)
    }

    /// What it is as a part of a collection with these flags.
    pub(crate) fn inheriting(self, flags: Flags) -> Value {
        let is_open = flags.has(Flags::OPEN);
        let is_in_doubt = flags.has(Flags::AS_WRITTEN);
        match self.view() {
            _ if flags.is_empty() || flags.has(Flags::INCOMPLETE) || self.as_handle().is_some() => self,
            // A string with a known beginning is not empty, so the provider does not take it for unset.
            View::Unknown if self.refinement().is_some_and(|it| it.not_null && it.prefix.is_some()) => {
                self.unseen(Type::String).not_null()
            }
            View::Unknown | View::Null => self.unseen(if is_open { Type::Dynamic } else { self.ty() }),
            _ if is_in_doubt && self.is_blank() => {
                self.unseen(if is_open { Type::Dynamic } else { self.ty() })
            }
            View::Bool(_) | View::Number(_) if flags.has(Flags::REWORKED) => {
                self.unseen(if is_open { Type::Dynamic } else { self.ty() })
            }
            View::Bool(_) | View::Number(_) => self.flagged(flags & Flags::OPEN),
            _ if self.is_opaque() => self,
            // An exact type leaves these no room to grow.
            View::Tuple(_) | View::Object(_) if !is_open && !self.may_grow() => {
                self.map_elements(|_, part| part.clone().inheriting(flags))
            }
            _ => self.unflagged(Flags::GZIP_OF_EXACT).flagged(flags),
        }
    }

    /// Whether it is a collection that shows only some of its parts, as a resource with no schema does.
    pub fn is_opaque(&self) -> bool {
        self.is_open_collection() && !self.has(Flags::AS_WRITTEN)
    }

    /// An object as an opaque one, whose attributes read as they are. Any other value stays as it is.
    pub fn incomplete(self) -> Value {
        match self.view() {
            View::Object(_) if !self.may_grow() => self.flagged(Flags::OPEN | Flags::INCOMPLETE),
            _ => self,
        }
    }

    fn unseen(&self, ty: Type) -> Value {
        Value::unknown(ty).marked(&self.deep_marks()).flagged(Flags::UNSEEN)
    }

    /// Marks a result that was made from values with these flags. In a collection, that is each string.
    pub fn built_from(self, sources: Flags) -> Value {
        let flags = sources & (Flags::AS_WRITTEN | Flags::REWORKED);
        match self.view() {
            _ if flags.is_empty() => self,
            View::String(text) if text.is_empty() => self.flagged(flags | Flags::REWORKED),
            View::String(_) => self.flagged(flags),
            View::Unknown if self.range().not_null => self.unseen(self.ty()).not_null(),
            View::Unknown => self.unseen(self.ty()),
            _ => self.map_elements(|_, part| part.clone().built_from(flags)),
        }
    }

    /// Marks a result that has the parts of a collection that may grow, or that was cut from marked text.
    pub fn reworked(self) -> Value {
        let flags = Flags::AS_WRITTEN | Flags::REWORKED;
        match self.view() {
            // The type of these would tell how many parts there are.
            View::Tuple(_) | View::Object(_) => self.flagged(flags | Flags::OPEN),
            View::List(_) | View::Set(_) | View::Map(_) => self.flagged(flags),
            _ => self.built_from(flags),
        }
    }

    /// A collection that may grow as one that does not, for making something that is then [`Value::reworked`].
    /// One that is opaque gives an unknown.
    pub fn unpacked(&self) -> Value {
        if self.is_opaque() || !self.may_grow() {
            return self.certain_top();
        }
        self.map_elements(|_, part| self.opened(part)).unflagged(Flags::UNSETTLED)
    }

    /// The value as far as anything may be decided by it: marked text is unknown, and so is a collection that may
    /// grow. The parts of any other collection stay as they are.
    pub fn certain_top(&self) -> Value {
        if self.has(Flags::AS_WRITTEN) || self.may_grow() {
            let unknown = self.unseen(self.ty()).refined(self.range());
            self.term().into_iter().fold(unknown, |unknown, term| unknown.traced(|| term.clone()))
        } else {
            self.clone()
        }
    }

    /// The same at every depth.
    pub fn certain(&self) -> Value {
        if !self.is_provisional() {
            return self.clone();
        }
        self.certain_top().map_elements(|_, part| part.certain())
    }

    /// The value as a plugin can take it: text is as it is written, and an open collection is unknown.
    pub fn settled(&self) -> Value {
        match self.has_open_collection() {
            true if self.is_open_collection() => self.unseen(Type::Dynamic),
            true => self.map_elements(|_, part| part.settled()),
            false => self.clone(),
        }
    }

    /// Whether it is a primitive that may turn out to have another type.
    pub fn may_be_converted(&self) -> bool {
        self.has(Flags::OPEN) && self.has_other_types()
    }

    /// Whether it is a primitive that converts both to a string and to a number or bool.
    pub(crate) fn has_other_types(&self) -> bool {
        match self.view() {
            View::Bool(_) | View::Number(_) => true,
            View::String(text) => matches!(text.as_str(), "true" | "false") || Number::parse(text).is_some(),
            _ => false,
        }
    }

    /// What is true of marked text, or of a collection that may grow, whatever the provider does.
    pub(crate) fn range_for_every_spelling(&self) -> Refinement {
        let min_length = usize::from(self.elements().is_some() && self.is_surely_filled());
        Refinement { min_length, ..Refinement::NOT_NULL }
    }

    /// Whether the elements stay apart whatever a provider does to them. O(1) after the first call.
    pub fn has_distinct_elements(&self) -> bool {
        self.as_collection().is_some_and(|collection| {
            *collection.is_distinct.get_or_init(|| {
                let elements = &*collection.elements;
                let names =
                    elements.first().and_then(Value::as_entries).map_or(&[][..], |entries| entries.keys);
                let attribute = |each: &Value, name| Some(each.opened(each.as_entries()?.get(name)?));
                elements.len() < 2
                    || are_apart(elements.iter().cloned().map(Some))
                    || names.iter().any(|name| are_apart(elements.iter().map(|each| attribute(each, name))))
            })
        })
    }
}

fn are_apart(mut values: impl Iterator<Item = Option<Value>>) -> bool {
    let mut seen = FxHashSet::default();
    values.all(|value| {
        let exact = value.filter(|value| !value.has(Flags::AS_WRITTEN));
        exact.as_ref().and_then(loosest_form).is_some_and(|form| seen.insert(form))
    })
}

/// Text that is the same for any two primitives that some conversion makes equal.
pub(crate) fn loosest_form(value: &Value) -> Option<ArcStr> {
    let of_number =
        |number: &Number| if number.is_zero() { "0".into() } else { format!("{number:?}").into() };
    Some(match value.view() {
        View::Bool(truth) => if truth { "1" } else { "0" }.into(),
        View::Number(number) => of_number(number),
        View::String(text) => match text.as_str() {
            "true" => "1".into(),
            "false" => "0".into(),
            _ => Number::parse(text).as_ref().map_or_else(|| text.clone(), of_number),
        },
        _ => return None,
    })
}
