//! `contains` and `index` on a long list, through an index that is made once.

use std::sync::Arc;

use nigari_model::Cost;
use nigari_values::{ArcStr, Fingerprint, Flags, VALUE_SIZE, Value, View};
use rustc_hash::FxHashMap;

use super::keeping::WORTH_KEEPING;
use crate::Evaluator;

/// A value that equals no other.
#[derive(PartialEq, Eq, Hash)]
enum Member {
    Text(ArcStr),
    Integer(i64),
}

fn member(value: &Value) -> Option<Member> {
    value.as_string().cloned().map(Member::Text).or_else(|| value.as_number()?.to_i64().map(Member::Integer))
}

/// Where each member first stands. `None` if the list holds anything else.
fn positions(elements: &[Value]) -> Option<FxHashMap<Member, usize>> {
    elements.iter().enumerate().rev().map(|(at, element)| Some((member(element)?, at))).collect()
}

impl Evaluator<'_> {
    /// `None` leaves the answer, or the error, to the function. The list may then have been emptied for it.
    pub(super) fn search(&self, function: &str, arguments: &mut [Value]) -> Option<Value> {
        let [list, wanted] = arguments else { return None };
        let is_exact = (list.deep_flags() | wanted.deep_flags()) - Flags::LANGUAGE == Flags::NONE;
        if list.size() < WORTH_KEEPING || !list.is_large_and_shared() || !is_exact {
            return None;
        }
        let (View::List(elements) | View::Tuple(elements) | View::Set(elements)) = list.view() else {
            return None;
        };
        let (sought, key) = (member(wanted)?, Fingerprint::new("positions").bare_value(list)?);
        let cost = Cost::of(list.size(), elements.len() as u64 * VALUE_SIZE);
        let index = self.scope.environment().once(key, || (positions(elements).map(Arc::new), cost))?;
        let result = match (function, index.get(&sought), list.view()) {
            ("contains", found, _) => Value::bool(found.is_some()),
            (_, _, View::Set(_)) => return None,
            (_, Some(position), _) => Value::number(*position),
            (_, None, _) => {
                *list = Value::tuple(Vec::new()).marked(&list.deep_marks());
                return None;
            }
        };
        Some(result.marked(&list.deep_marks()).marked(wanted.marks()))
    }
}
