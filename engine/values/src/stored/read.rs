//! From the stored form, which may be damaged, to a value. No message quotes any of it.

use rustc_hash::FxHashSet;

use super::{Content, MARKS, Part, Range, Stored, StoredType};
use crate::collection::Shape;
use crate::{Bound, Flags, Number, Refinement, Type, Value, normalize};

type Read<T> = Result<T, &'static str>;

const TOO_DEEP: &str = "it is nested too deeply";

impl Stored {
    /// The value, or what is wrong with the form. It refuses what is deeper or larger than the two limits.
    pub fn into_value(self, most_depth: u32, most_size: u64) -> Read<Value> {
        self.read(most_depth, most_size, Flags::EPHEMERAL)
    }

    /// The same for a form that may hold ephemeral parts.
    pub fn into_transient_value(self, most_depth: u32, most_size: u64) -> Read<Value> {
        self.read(most_depth, most_size, Flags::NONE)
    }

    fn read(self, most_depth: u32, most_size: u64, withheld: Flags) -> Read<Value> {
        let mut reader = Reader { types: Vec::new(), values: Vec::new() };
        // Equal types are shared, since comparing two that are not takes as long as they are large.
        let mut distinct = FxHashSet::default();
        for stored in self.types {
            let ty = reader.ty(stored)?;
            if ty.depth() > most_depth || ty.size() > most_size {
                return Err(if ty.depth() > most_depth { TOO_DEEP } else { "a type in it is too large" });
            }
            reader.types.push(distinct.get(&ty).cloned().unwrap_or_else(|| ty.clone()));
            distinct.insert(ty);
        }
        for Part(content, marks) in self.parts {
            let flags =
                MARKS.iter().filter(|(mark, _)| marks.contains(mark)).map(|(_, flag)| *flag).collect();
            let value = reader.value(content)?.flagged(flags);
            if value.depth() > most_depth || value.size() > most_size {
                return Err(if value.depth() > most_depth { TOO_DEEP } else { "it is too large" });
            }
            if value.has(withheld) && (value.is_known() || value.refinement().is_some()) {
                return Err("it holds an ephemeral value");
            }
            reader.values.push(value);
        }
        reader.values.pop().filter(|_| reader.values.is_empty()).ok_or("its parts do not make one value")
    }
}

struct Reader {
    types: Vec<Type>,
    /// Those that no collection has taken yet.
    values: Vec<Value>,
}

impl Reader {
    fn named(&self, position: usize) -> Read<Type> {
        self.types.get(position).cloned().ok_or("it names a type that it does not define first")
    }

    fn ty(&self, stored: StoredType) -> Read<Type> {
        Ok(match stored {
            StoredType::Any => Type::Dynamic,
            StoredType::String => Type::String,
            StoredType::Number => Type::Number,
            StoredType::Bool => Type::Bool,
            StoredType::List(element) => Type::list(self.named(element)?),
            StoredType::Set(element) => Type::set(self.named(element)?),
            StoredType::Map(element) => Type::map(self.named(element)?),
            StoredType::Tuple(all) => {
                Type::tuple(all.into_iter().map(|at| self.named(at)).collect::<Read<Vec<_>>>()?)
            }
            StoredType::Object(all) => {
                let attributes = all.into_iter().map(|(name, at)| Ok((normalize(name), self.named(at)?)));
                Type::object(attributes.collect::<Read<Vec<_>>>()?)
            }
        })
    }

    fn value(&mut self, content: Content) -> Read<Value> {
        let entries = |keys: Vec<String>, values| keys.into_iter().map(normalize).zip::<Vec<Value>>(values);
        Ok(match content {
            Content::Null(ty) => Value::null(self.named(ty)?),
            Content::Unknown(ty, None) => Value::unknown(self.named(ty)?),
            Content::Unknown(ty, Some(range)) => match self.named(ty)? {
                // Such a list is known, and is stored with its elements.
                Type::List(_)
                    if range.not_null && range.max_length.is_some_and(|most| most <= range.min_length) =>
                {
                    return Err("an unknown list in it has a known length");
                }
                ty => Value::unknown(ty).refined(refinement(*range)?),
            },
            Content::Bool(truth) => Value::bool(truth),
            Content::Number(text, precision) => Value::number(number(&text, precision)?),
            Content::String(text) => Value::string(text),
            Content::List { element, length } => {
                Value::list(self.named(element)?, self.take(length, Some(element))?)
            }
            Content::Set { element, length } => set(self.named(element)?, self.take(length, Some(element))?),
            Content::Map { element, keys } => {
                let values = self.take(keys.len(), Some(element))?;
                Value::map(self.named(element)?, entries(keys, values))
            }
            Content::Tuple { length } => Value::tuple(self.take(length, None)?),
            Content::Object { keys } => {
                let values = self.take(keys.len(), None)?;
                Value::object(entries(keys, values))
            }
        })
    }

    /// The last `count` values, each of which must fit the type at the position `element`.
    fn take(&mut self, count: usize, element: Option<usize>) -> Read<Vec<Value>> {
        let start = self.values.len().checked_sub(count).ok_or("a collection in it lacks elements")?;
        let wanted = element.map_or(Ok(Type::Dynamic), |position| self.named(position))?;
        let fits = |value: &Value| wanted.has_dynamic() || value.ty().has_dynamic() || value.ty() == wanted;
        let values = self.values.split_off(start);
        if values.iter().all(fits) { Ok(values) } else { Err("an element is not of its collection's type") }
    }
}

/// Only the order of plain members can be worked out again. Any others keep the order in which they were stored.
fn set(element: Type, members: Vec<Value>) -> Value {
    let is_plain = |member: &Value| member.is_wholly_known() && member.deep_flags().is_empty();
    match members.iter().all(is_plain) {
        true => Value::set(element, members),
        false => Value::collection(Shape::Set, Some(Type::set(element)), members),
    }
}

fn number(text: &str, precision: u32) -> Read<Number> {
    Number::from_exact(text, precision).ok_or("a number in it is malformed")
}

fn refinement(range: Range) -> Read<Refinement> {
    let Range { not_null, prefix, lower, upper, min_length, max_length } = range;
    let bound = |(text, precision, inclusive): (String, u32, bool)| {
        Ok(Bound { number: number(&text, precision)?, inclusive })
    };
    Ok(Refinement {
        not_null,
        prefix: prefix.map(normalize),
        lower: lower.map(bound).transpose()?,
        upper: upper.map(bound).transpose()?,
        min_length,
        max_length,
    })
}
