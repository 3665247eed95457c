//! Which elements a set keeps, and in what order.

use std::cmp::Reverse;
use std::fmt::Write;

use crate::collection::Shape;
use crate::{Flags, Marks, Members, Number, Type, Value, View, is_printable};

impl Value {
    /// Drops repeats, puts the rest in OpenTofu's order, and moves the elements' marks to the set.
    /// If a provider could change which elements are repeats, or their order, the set is marked as written.
    pub fn set(element: Type, elements: Vec<Value>) -> Value {
        let flags = elements.iter().fold(Flags::NONE, |flags, each| flags | each.deep_flags());
        let marks = Marks {
            flags: flags.passed_on() - Flags::UNSEEN,
            provenance: elements.iter().map(Value::deep_provenance).collect(),
        };
        let is_in_doubt = elements.iter().any(Value::is_provisional)
            && !have_certain_order(&elements, |it| !it.is_provisional());
        let bare = |each: Value| {
            if marks.is_empty() { each } else { each.untracked().deep_unflagged(Flags::LANGUAGE) }
        };
        let (present, mut absent): (Vec<_>, Vec<_>) =
            elements.into_iter().map(bare).partition(|each| each.is_known() && !each.is_null());
        absent.sort_by_key(Value::is_null);
        absent.dedup_by(|later, kept| later.is_null() && kept.is_null());
        let mut members = ordered(&element, present);
        members.append(&mut absent);
        let set = Value::collection(Shape::Set, Some(Type::set(element)), members).with_marks(marks);
        if is_in_doubt { set.flagged(Flags::AS_WRITTEN) } else { set }
    }
}

impl Value {
    /// Whether it is a set whose members, once they are known, may stand in another order or be fewer.
    pub fn is_unordered_set(&self) -> bool {
        let is_whole = |member: &Value| member.is_wholly_known() && !member.is_provisional();
        matches!(self.view(), View::Set(members) if !self.is_wholly_known() && !have_certain_order(members, is_whole))
    }
}

/// Whether any two elements differ before the first part that may change, in those that are not whole.
fn have_certain_order(elements: &[Value], is_whole: impl Fn(&Value) -> bool) -> bool {
    let beginning = |element: &Value| {
        let mut key = sort_key(&element.certain());
        let is_whole = is_whole(element);
        if !is_whole {
            key.truncate(key.find('?').unwrap_or(key.len()));
        }
        (key, is_whole)
    };
    let mut keys: Vec<_> = elements.iter().map(beginning).collect();
    keys.sort();
    keys.is_sorted_by(|(earlier, is_whole), (later, _)| *is_whole || !later.starts_with(earlier.as_str()))
}

fn ordered(element: &Type, mut members: Vec<Value>) -> Vec<Value> {
    match element {
        Type::String | Type::Bool => {
            members.sort_by(|x, y| (x.as_str(), x.as_bool()).cmp(&(y.as_str(), y.as_bool())));
            members.dedup();
            members
        }
        Type::Number => {
            // OpenTofu files zero and negative zero apart, though they are equal.
            let is_negative_zero = |member: &Value| member.as_number().is_some_and(Number::is_negative_zero);
            let mut seen = [Members::default(), Members::default()];
            let mut kept: Vec<&Value> = members
                .iter()
                .filter(|member| seen[usize::from(is_negative_zero(member))].insert(member))
                .collect();
            kept.sort_by_key(|member| (member.as_number(), Reverse(is_negative_zero(member))));
            kept.into_iter().cloned().collect()
        }
        _ => {
            let mut keyed: Vec<_> = members.iter().map(|member| (sort_key(member), member)).collect();
            keyed.sort_by(|x, y| x.0.cmp(&y.0));
            let mut kept = Vec::with_capacity(keyed.len());
            for tied in keyed.chunk_by(|x, y| x.0 == y.0) {
                let mut seen = Members::default();
                for &(_, member) in tied {
                    let may_differ = !member.is_wholly_known() || member.has_open_collection();
                    if tied.len() == 1 || may_differ || seen.insert(member) {
                        kept.push(member.clone());
                    }
                }
            }
            kept
        }
    }
}

/// The text by which OpenTofu orders collections within a set.
fn sort_key(value: &Value) -> String {
    let mut key = String::new();
    write_sort_key(value, &mut key);
    key
}

fn write_sort_key(value: &Value, key: &mut String) {
    let (opening, closing) = match value.view() {
        View::Unknown => return key.push('?'),
        View::Null => return key.push('~'),
        View::Bool(truth) => return key.push(if truth { 'T' } else { 'F' }),
        View::Number(number) => return key.push_str(&number.abbreviated()),
        View::String(text) => return write_go_quoted(text, key),
        View::List(_) | View::Set(_) => ('[', ']'),
        View::Map(_) => ('{', '}'),
        View::Tuple(_) | View::Object(_) => ('<', '>'),
    };
    key.push(opening);
    for (at, element) in value.elements().unwrap_or_default().iter().enumerate() {
        if let View::Map(entries) = value.view() {
            write_go_quoted(&entries.keys[at], key);
            key.push(':');
        }
        write_sort_key(element, key);
        key.push(';');
    }
    key.push(closing);
}

fn write_go_quoted(text: &str, key: &mut String) {
    key.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => key.extend(['\\', character]),
            _ if is_printable(character) => key.push(character),
            '\x07'..='\r' => key.extend(['\\', char::from(b"abtnvfr"[character as usize - 7])]),
            '\0'..='\x7f' => _ = write!(key, "\\x{:02x}", character as u32),
            '\u{80}'..='\u{ffff}' => _ = write!(key, "\\u{:04x}", character as u32),
            _ => _ = write!(key, "\\U{:08x}", character as u32),
        }
    }
    key.push('"');
}
