//! What holds for all arguments, tried on every combination of a few.

use std::collections::BTreeSet;

use crate::prelude::*;
use crate::testing::{call, evaluate};

fn list<'a>(words: impl IntoIterator<Item = &'a &'a str>) -> Value {
    Value::list(Type::String, words.into_iter().copied().map(Value::string).collect())
}

#[test]
fn set_functions_agree_with_ordered_sets() {
    const WORDS: [&str; 5] = ["", "10", "9", "B", "é"];
    let subset = |bits: usize| {
        BTreeSet::from_iter((0..WORDS.len()).filter(|at| bits >> at & 1 == 1).map(|at| WORDS[at]))
    };
    for (x, y) in (0..1024).map(|bits| (subset(bits % 32), subset(bits / 32))) {
        let operands = [list(x.iter().rev().chain(&x)), list(&y)];
        let result = |name| call(name, &operands).unwrap();
        assert_eq!(result("setunion").elements(), list(x.union(&y)).elements());
        assert_eq!(result("setintersection").elements(), list(x.intersection(&y)).elements());
        assert_eq!(result("setsubtract").elements(), list(x.difference(&y)).elements());
        assert_eq!(result("setproduct").length(), Value::number(2 * x.len() * y.len()));
        for word in WORDS {
            let found = call("contains", &[result("setunion"), Value::string(word)]).unwrap();
            assert_eq!(found.as_bool(), Some(x.contains(word) || y.contains(word)));
        }
    }
}

/// Arguments of every awkward kind, each standing for an error.
fn awkward_arguments() -> Vec<Value> {
    let closed = r#"[null, 0, -1, "a", [], [null, [1]], ["a", unknown.string], toset([1, 2]), {}, tomap({ a = 1 }),
        secret([1]), unknown.any, unknown.list, unknown.number]"#;
    let open = r#"[1, [null], [{}, {}], tolist([1, 2]), toset([{ a = 1 }]), { a = null }]"#;
    let each = |source, flags| {
        evaluate(source).unwrap().elements().unwrap().iter().map(|each| each.clone().flagged(flags)).collect()
    };
    let both: [Vec<Value>; 2] = [each(closed, Flags::ERROR), each(open, Flags::ERROR | Flags::OPEN)];
    both.concat()
}

#[test]
fn every_call_is_answered_and_keeps_the_tracking_marks() {
    let pool = awkward_arguments();
    let families = [crate::collections::FUNCTIONS, crate::conversion::FUNCTIONS, crate::numeric::FUNCTIONS];
    for function in families.into_iter().flatten() {
        let most = function.parameters.len().max(if function.variadic.is_some() { 2 } else { 0 }) as u32;
        for (count, choice) in
            (0..=most).flat_map(|count| (0..pool.len().pow(count)).map(move |choice| (count, choice)))
        {
            let pick = |position| pool[choice / pool.len().pow(position) % pool.len()].clone();
            let arguments: Vec<Value> = (0..count).map(pick).collect();
            if let Ok(result) = call(function.name, &arguments) {
                assert_eq!(result.has(Flags::ERROR), count > 0, "{}{arguments:?}", function.name);
            }
        }
    }
}
