//! Finds a function by its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Function;

static FAMILIES: &[&[Function]] =
    &[crate::collections::FUNCTIONS, crate::conversion::FUNCTIONS, crate::numeric::FUNCTIONS];

fn all() -> impl Iterator<Item = &'static Function> {
    FAMILIES.iter().copied().flatten()
}

/// The function of this name. One without a namespace is also found under `core::`.
pub fn lookup(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| all().map(|function| (function.name, function)).collect());
    let name = name.strip_prefix("core::").filter(|rest| !rest.contains("::")).unwrap_or(name);
    BY_NAME.get(name).copied()
}

/// Every name, without the `core::` aliases.
pub fn names() -> impl Iterator<Item = &'static str> {
    all().map(Function::name)
}
