//! The set functions against the standard library's, on every pair of subsets of a small set.

use std::collections::BTreeSet;

use crate::prelude::*;
use crate::testing::call;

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
