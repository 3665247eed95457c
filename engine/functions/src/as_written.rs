//! What each kind of function makes of values that a provider may still respell, add to or convert.

use nigari_values::{Flags, Type, Value};

/// How a function uses its arguments. Each says so where it is declared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    /// It compares, matches, counts or digests them, so what is marked is unknown to it.
    Decides,
    /// It makes text that holds all of them, and is marked if they are.
    Builds,
    /// The same, and the text tells `1` from `"1"`.
    Encodes,
    /// It makes text, or a list of it, from a part of them, so its result could even be empty.
    Cuts,
    /// It takes elements out by position or key and does not look at them. It cannot in what may grow.
    Picks,
    /// It puts all their elements in a new collection, which may grow if one of them may.
    Gathers,
    /// Its body sees them as they are, and knows the rules.
    Knows,
}

impl Use {
    /// Makes an argument what the body may see, and gives the flags that the result is owed for it.
    pub fn admit(self, argument: &mut Value) -> Flags {
        let mut owed = Flags::NONE;
        if !argument.deep_flags().has(Flags::UNSETTLED) {
            return owed;
        }
        *argument = match self {
            Use::Decides => argument.certain(),
            Use::Builds | Use::Encodes | Use::Cuts => self.as_material(argument, &mut owed),
            Use::Picks if argument.may_grow() => argument.certain_top(),
            Use::Gathers if argument.may_grow() => {
                owed = Flags::AS_WRITTEN | Flags::REWORKED;
                argument.unpacked()
            }
            Use::Picks | Use::Gathers | Use::Knows => return owed,
        };
        owed
    }

    fn as_material(self, value: &Value, owed: &mut Flags) -> Value {
        if !value.deep_flags().has(Flags::UNSETTLED) {
            return value.clone();
        }
        if self == Use::Encodes && value.may_be_converted() {
            return Value::unknown(Type::Dynamic).marked(value.marks());
        }
        if value.elements().is_none() {
            *owed |= value.marks().flags & (Flags::AS_WRITTEN | Flags::REWORKED);
            return value.clone();
        }
        if value.may_grow() {
            *owed |= Flags::AS_WRITTEN | Flags::REWORKED;
        }
        value.unpacked().map_elements(|_, part| self.as_material(part, owed))
    }

    /// The result, given all that [`Use::admit`] said it is owed.
    pub fn finish(self, result: Value, owed: Flags) -> Value {
        match self {
            _ if owed.is_empty() => result,
            Use::Builds | Use::Encodes if !owed.has(Flags::REWORKED) => result.built_from(owed),
            _ => result.reworked(),
        }
    }
}
