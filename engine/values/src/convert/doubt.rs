//! Finding one type for several values, where the type of some is known only to a provider.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::unify;
use crate::{Flags, Term, Type, Value, View};

/// The type that some values will share, with `Dynamic` wherever that rests on a type which is in doubt.
///
/// It exists only if some choice of those types lets the values agree. So where it does, a failure to find a
/// shared type is no error, and a type that is found is a guess which [`LooseType::loosen`] takes back.
#[derive(Clone)]
pub struct LooseType(Type);

/// Stands for the type of a null or an unknown that takes whichever type the others have, in OpenTofu too.
/// No value has it, since no value's type has an optional attribute.
static NO_SAY: LazyLock<Type> = LazyLock::new(|| Type::object_with_optional([("".into(), Type::Bool, true)]));

impl LooseType {
    /// `None` if no type in the values is in doubt, or if they cannot agree whatever those types are.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value> + Clone) -> Option<LooseType> {
        if !values.clone().into_iter().any(Value::has_type_in_doubt) {
            return None;
        }
        shared(&values.into_iter().map(certain_type).collect::<Vec<_>>()).map(LooseType)
    }

    pub fn ty(&self) -> &Type {
        &self.0
    }

    /// Whether the doubt has no bearing on the shared type.
    pub fn is_exact(&self) -> bool {
        !self.0.has_dynamic()
    }

    /// Opens what may yet get another type in one of the values, converted as if there were no doubt.
    pub fn loosen(&self, converted: Value) -> Value {
        if self.0.is_dynamic() && converted.has_other_types() {
            return converted.flagged(Flags::OPEN | Flags::UNIFIED);
        }
        loosened(&converted, &self.0)
    }

    /// The same for a list, set or map of all the values.
    pub(super) fn loosen_parts(&self, element: Type, parts: Vec<Value>) -> (Type, Vec<Value>) {
        let parts: Vec<Value> = parts.into_iter().map(|part| self.loosen(part)).collect();
        (if parts.iter().all(|part| part.ty() == element) { element } else { Type::Dynamic }, parts)
    }
}

impl Value {
    /// Whether a provider may give it, or a part of it, a type that is not the one it has now.
    pub fn has_type_in_doubt(&self) -> bool {
        let flags = self.deep_flags();
        flags.has(Flags::OPEN) || flags.has(Flags::UNSEEN) && self.ty().has_dynamic()
    }
}

/// Whether an unknown of type `given` could convert, once the `Dynamic`s in its type are filled in.
pub(super) fn could_convert(given: &Type, wanted: &Type) -> bool {
    let is_kind = match given {
        Type::Tuple(_) => matches!(wanted, Type::List(_) | Type::Set(_)),
        _ => matches!((given, wanted), (Type::Object(_), Type::Map(_))),
    };
    is_kind
        && given.has_dynamic()
        && wanted.element().is_some_and(Type::is_dynamic)
        && shared(given.parts()).is_some()
}

fn certain_type(value: &Value) -> Type {
    if value.may_be_converted() {
        return Type::Dynamic;
    }
    if value.is_open_collection() || value.has(Flags::UNSEEN) {
        return value.ty();
    }
    if !value.has_type_in_doubt() {
        return without_say(&value.ty());
    }
    let parts = || value.elements().unwrap_or_default().iter().map(certain_type).collect::<Vec<_>>();
    let element = || shared(&parts()).unwrap_or(Type::Dynamic);
    match value.view() {
        View::Tuple(_) => Type::tuple(parts()),
        View::Object(entries) => Type::object_of(entries.keys.clone(), parts(), Vec::new()),
        View::List(_) => Type::list(element()),
        View::Set(_) => Type::set(element()),
        View::Map(_) => Type::map(element()),
        _ => value.ty(),
    }
}

fn without_say(ty: &Type) -> Type {
    let parts = || ty.parts().iter().map(without_say);
    match ty {
        _ if !ty.has_dynamic() => ty.clone(),
        Type::List(element) | Type::Set(element) => Type::list(without_say(element)),
        Type::Map(element) => Type::map(without_say(element)),
        Type::Tuple(_) => Type::tuple(parts()),
        Type::Object(object) => Type::object_of(object.names().clone(), parts().collect(), Vec::new()),
        _ => NO_SAY.clone(),
    }
}

/// Like [`unify`], but `Dynamic` stands for whichever type helps.
fn shared<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
    let mut seen = FxHashSet::default();
    let (free, fixed): (Vec<&Type>, Vec<&Type>) =
        types.into_iter().filter(|&ty| *ty != *NO_SAY && seen.insert(ty)).partition(|ty| ty.is_dynamic());
    let all = |test: fn(&Type) -> bool| fixed.iter().copied().all(test);
    let of_all_parts = || shared(fixed.iter().flat_map(|ty| inner_types(ty)).collect::<Vec<_>>());
    let by_position = |first: &Type| -> Option<Vec<Type>> {
        let column = |at| fixed.iter().filter_map(|ty| ty.parts().get(at)).collect::<Vec<_>>();
        (0..first.parts().len()).map(|at| shared(column(at))).collect()
    };
    let found = match fixed[..] {
        [] => NO_SAY.clone(),
        _ if all(Type::is_primitive) && fixed.contains(&&Type::String) => return Some(Type::String),
        _ if all(Type::is_primitive) && !free.is_empty() => Type::Dynamic,
        [only] => only.clone(),
        _ if all(Type::is_primitive) => unify(&fixed.iter().copied().cloned().collect::<Vec<_>>())?,
        [first, ..] if fixed.iter().all(|ty| is_same_shape(ty, first)) => match first {
            Type::Object(object) => Type::object_of(object.names().clone(), by_position(first)?, Vec::new()),
            _ => Type::tuple(by_position(first)?),
        },
        _ if all(|ty| matches!(ty, Type::Map(_) | Type::Object(_))) => Type::map(of_all_parts()?),
        _ if all(|ty| matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_))) => {
            Type::list(of_all_parts()?)
        }
        _ => return None,
    };
    Some(if free.is_empty() { found } else { Type::Dynamic })
}

fn inner_types(ty: &Type) -> &[Type] {
    ty.element().map_or(ty.parts(), std::slice::from_ref)
}

fn is_same_shape(x: &Type, y: &Type) -> bool {
    match (x, y) {
        (Type::Tuple(x), Type::Tuple(y)) => x.elements().len() == y.elements().len(),
        (Type::Object(x), Type::Object(y)) => x.names() == y.names(),
        _ => false,
    }
}

fn loosened(value: &Value, loose: &Type) -> Value {
    let kind_in_doubt = if loose.is_dynamic() { Flags::UNIFIED } else { Flags::NONE };
    match value.view() {
        _ if !loose.has_dynamic() || value.is_open_collection() || value.as_handle().is_some() => {
            value.clone()
        }
        View::Bool(_) | View::Number(_) => value.clone().flagged(Flags::OPEN | Flags::UNIFIED),
        View::Unknown if value.ty() != Type::String => {
            let unknown = Value::UNSEEN.marked(value.marks());
            if value.has_terms() { unknown.traced(|| Term::same(value.clone())) } else { unknown }
        }
        View::Null | View::Unknown | View::String(_) => value.clone(),
        _ if value.is_wholly_known() && !value.has_number_or_bool() => value.clone().flagged(kind_in_doubt),
        _ => {
            let part_type = |at| loose.element().or(loose.parts().get(at)).unwrap_or(&Type::Dynamic);
            let result = value.map_elements(|at, part| loosened(part, part_type(at)));
            let parts = || result.elements().unwrap_or_default().to_vec();
            // The type of the elements was a guess too, which must not outlive that of an unknown among them.
            match result.view() {
                _ if result.is_wholly_known() || !result.deep_flags().has(Flags::UNSEEN) => result,
                View::List(_) => Value::list(Type::Dynamic, parts()).marked(value.marks()),
                View::Map(entries) => {
                    Value::map_of(Type::Dynamic, entries.keys.clone(), parts()).marked(value.marks())
                }
                _ => result,
            }
            .flagged(value.marks().flags | kind_in_doubt)
        }
    }
}
