//! Which types convert to which, and the one type that several can share.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use crate::Type;

/// Whether some value of type `from` converts to `to`.
pub fn can_convert(from: &Type, to: &Type) -> bool {
    Leniency::MayFail.converts(from, to)
}

/// The type to which all of `types` convert, if there is one.
pub fn unify(types: &[Type]) -> Option<Type> {
    Leniency::MayFail.unify(types)
}

/// Whether conversions that succeed only for some values count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leniency {
    MayFail,
    Certain,
}

impl Leniency {
    pub fn converts(self, from: &Type, to: &Type) -> bool {
        let may_fail = self == Leniency::MayFail;
        match (from, to) {
            _ if from == to => true,
            (_, Type::Dynamic) | (Type::Number | Type::Bool, Type::String) => true,
            (Type::Dynamic, _) | (Type::String, Type::Number | Type::Bool) => may_fail,
            (Type::List(from), Type::Set(to)) => may_fail && self.converts(from, to),
            (Type::List(from) | Type::Set(from), Type::List(to))
            | (Type::Set(from), Type::Set(to))
            | (Type::Map(from), Type::Map(to)) => self.converts(from, to),
            (Type::Tuple(from), Type::Tuple(to)) => {
                let (from, to) = (from.elements(), to.elements());
                from.len() == to.len() && from.iter().zip(to).all(|(from, to)| self.converts(from, to))
            }
            (Type::Tuple(from), Type::List(element) | Type::Set(element)) => {
                self.all_convert(from.elements(), to, element)
            }
            (Type::Object(from), Type::Map(element)) => self.all_convert(from.types(), to, element),
            (Type::Object(from), Type::Object(to)) => to.iter().enumerate().all(|(at, (name, wanted))| {
                from.get(name).map_or(to.is_optional(at), |given| self.converts(given, wanted))
            }),
            (Type::Map(from), Type::Object(to)) => {
                let fits = |(at, wanted)| to.is_optional(at) || self.converts(from, wanted);
                may_fail && to.types().iter().enumerate().all(fits)
            }
            _ => false,
        }
    }

    fn all_convert(self, parts: &[Type], collection: &Type, element: &Type) -> bool {
        let element = self.element_for(parts, collection, element);
        element.is_some_and(|element| parts.iter().all(|part| self.converts(part, &element)))
    }

    /// The type to give the parts of a tuple or object that becomes a `collection` of `element`.
    pub fn element_for(self, parts: &[Type], collection: &Type, element: &Type) -> Option<Type> {
        if !element.is_dynamic() || parts.is_empty() {
            return Some(element.clone());
        }
        let is_map = matches!(collection, Type::Map(_));
        self.unify(parts)
            .filter(|shared| is_map || !shared.is_dynamic() || parts.iter().all(Type::is_dynamic))
    }

    pub fn unify<'a>(self, types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
        let mut seen = FxHashSet::default();
        let types: Vec<&Type> = types.into_iter().filter(|&ty| seen.insert(ty)).collect();
        if types.len() < 2 {
            return types.first().copied().cloned();
        }
        let concrete = || types.iter().copied().filter(|ty| !ty.is_dynamic());
        let first = concrete().next()?;
        let is_one_kind = concrete().all(|ty| std::mem::discriminant(ty) == std::mem::discriminant(first));
        if is_one_kind && !first.is_primitive() {
            let has_dynamic = concrete().count() < types.len();
            return if has_dynamic { Some(Type::Dynamic) } else { self.unify_one_kind(&types) };
        }
        let shared = if concrete().all(|ty| matches!(ty, Type::Map(_) | Type::Object(_))) {
            self.unify_as_collections(&types, Type::map)
        } else if concrete().all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_))) {
            self.unify_as_collections(&types, Type::list)
        } else if concrete().any(|ty| matches!(ty, Type::Object(_)))
            && concrete().any(|ty| matches!(ty, Type::Tuple(_)))
        {
            return None;
        } else {
            None
        };
        shared.or_else(|| self.choose_among(&types))
    }

    fn unify_one_kind(self, types: &[&Type]) -> Option<Type> {
        let element = || self.unify(types.iter().filter_map(|ty| ty.element()));
        let by_position = |count: usize| -> Option<Vec<Type>> {
            (0..count).map(|at| self.unify(types.iter().filter_map(|ty| ty.parts().get(at)))).collect()
        };
        match types.first()? {
            Type::List(_) => self.reachable(types, Type::list(element()?)),
            Type::Set(_) => self.reachable(types, Type::set(element()?)),
            Type::Map(_) => self.reachable(types, Type::map(element()?)),
            Type::Tuple(first) => {
                let count = first.elements().len();
                let is_one_shape = types.iter().all(|ty| ty.parts().len() == count);
                let tuple =
                    if is_one_shape { self.reachable(types, Type::tuple(by_position(count)?)) } else { None };
                tuple.or_else(|| self.unify_parts(types, Type::list))
            }
            Type::Object(first) => {
                let names = first.names();
                let object =
                    if types.iter().all(|ty| matches!(ty, Type::Object(each) if each.names() == names)) {
                        self.reachable(
                            types,
                            Type::object_of(names.clone(), by_position(names.len())?, Vec::new()),
                        )
                    } else {
                        None
                    };
                object.or_else(|| self.unify_parts(types, Type::map))
            }
            _ => None,
        }
    }

    /// One collection for all the parts of some tuples, or of some objects.
    fn unify_parts(self, types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
        self.reachable(types, collection(self.unify(types.iter().flat_map(|ty| ty.parts()))?))
    }

    /// Makes the tuples among lists a list, or the objects among maps a map, and tries again.
    fn unify_as_collections(self, types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
        let is_structural = |ty: &Type| matches!(ty, Type::Tuple(_) | Type::Object(_));
        let structural: Vec<&Type> = types.iter().copied().filter(|ty| is_structural(ty)).collect();
        let merged = self.unify_parts(&structural, collection)?;
        let replaced = types.iter().map(|&ty| if is_structural(ty) { &merged } else { ty });
        self.unify(replaced.collect::<Vec<_>>()).filter(|shared| !shared.is_dynamic())
    }

    fn reachable(self, types: &[&Type], target: Type) -> Option<Type> {
        types.iter().all(|ty| self.converts(ty, &target)).then_some(target)
    }

    /// The most general of the types themselves to which all the others convert.
    fn choose_among(self, types: &[&Type]) -> Option<Type> {
        let mut best: Option<&Type> = None;
        // What rules out one candidate tends to rule out the next, which keeps this linear.
        let mut obstacle = 0;
        for &candidate in types {
            if best.is_some_and(|best| generality(candidate, best).is_le())
                || !self.converts(types[obstacle], candidate)
            {
                continue;
            }
            match types.iter().position(|ty| !self.converts(ty, candidate)) {
                Some(at) => obstacle = at,
                None => best = Some(candidate),
            }
        }
        best.cloned()
    }
}

/// `Greater` if `x` is the better type for both; `Equal` also where neither is.
fn generality(x: &Type, y: &Type) -> Ordering {
    let by_parts = || {
        let orders = || x.parts().iter().zip(y.parts()).map(|(x, y)| generality(x, y));
        orders().any(Ordering::is_gt).cmp(&orders().any(Ordering::is_lt))
    };
    let outranks = |x: &Type, y: &Type| {
        matches!(
            (x, y),
            (_, Type::Dynamic)
                | (Type::String, Type::Number | Type::Bool)
                | (Type::List(_), Type::Tuple(_) | Type::Set(_))
                | (Type::Tuple(_), Type::Set(_))
                | (Type::Map(_), Type::Object(_))
        )
    };
    match (x, y) {
        (Type::List(x), Type::List(y)) | (Type::Set(x), Type::Set(y)) | (Type::Map(x), Type::Map(y)) => {
            generality(x, y)
        }
        (Type::Object(x), Type::Object(y)) if x.names() == y.names() => by_parts(),
        (Type::Tuple(x), Type::Tuple(y)) if x.elements().len() == y.elements().len() => by_parts(),
        _ => outranks(x, y).cmp(&outranks(y, x)),
    }
}
