//! Finds a function by its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::Function;

static FAMILIES: &[&[Function]] = &[
    crate::collections::FUNCTIONS,
    crate::conversion::FUNCTIONS,
    crate::crypto::FUNCTIONS,
    crate::csv::FUNCTIONS,
    crate::encoding::FUNCTIONS,
    crate::files::FUNCTIONS,
    crate::format::FUNCTIONS,
    crate::hashes::FUNCTIONS,
    crate::json::FUNCTIONS,
    crate::letter_case::FUNCTIONS,
    crate::network::FUNCTIONS,
    crate::numeric::FUNCTIONS,
    crate::paths::FUNCTIONS,
    crate::regex::FUNCTIONS,
    crate::strings::FUNCTIONS,
    crate::templates::FUNCTIONS,
    crate::tfvars::FUNCTIONS,
    crate::time::FUNCTIONS,
    crate::yaml::FUNCTIONS,
];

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
