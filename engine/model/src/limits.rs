//! How much input an evaluation accepts.

use crate::{Code, Problem};

/// A bound on the input that an evaluation accepts. Passing one gives a diagnostic that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The bytes in one file. Never more than 4 GiB.
    FileSize,
    /// Nesting in syntax, templates, JSON, YAML, types and values. Never more than 2,048.
    NestingDepth,
    /// How deep module calls nest. Never more than 1,024.
    ModuleDepth,
    /// The nodes in one evaluation.
    Nodes,
    /// The size of one value: 32 bytes for each of its parts, and the bytes of its text.
    ValueSize,
    /// The digits that a number takes when it is written out.
    NumberDigits,
    /// The turns that the `for` loops and `dynamic` blocks of one node take together.
    Iterations,
    /// The bytes of all the values that one evaluation makes and keeps. What several share counts once.
    TotalMemory,
    /// The steps of one evaluation: one for each part of an expression that is evaluated, and one for each
    /// 128 bytes that are read, made or planned.
    TotalWork,
}

/// The limit, its name, the code of its error, its default, and the most that stacks and byte offsets allow.
const TABLE: [(Limit, &str, Code, u64, u64); 9] = [
    (Limit::FileSize, "file size", Code::FileSizeLimit, 64 << 20, u32::MAX as u64),
    (Limit::NestingDepth, "nesting depth", Code::NestingDepthLimit, 512, 2048),
    (Limit::ModuleDepth, "module depth", Code::ModuleDepthLimit, 64, 1024),
    (Limit::Nodes, "node", Code::NodeLimit, 4_000_000, u32::MAX as u64 / 2),
    (Limit::ValueSize, "value size", Code::ValueSizeLimit, 256 << 20, u64::MAX),
    (Limit::NumberDigits, "number digits", Code::NumberDigitsLimit, 10_000, u64::MAX),
    (Limit::Iterations, "iteration", Code::IterationLimit, 10_000_000, u64::MAX),
    (Limit::TotalMemory, "total memory", Code::TotalMemoryLimit, 1280 << 20, u64::MAX),
    (Limit::TotalWork, "total work", Code::TotalWorkLimit, 300_000_000, u64::MAX),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Limits([u64; TABLE.len()]);

impl Default for Limits {
    fn default() -> Limits {
        Limits(TABLE.map(|(.., default, _)| default))
    }
}

impl Limits {
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub fn set(&mut self, limit: Limit, value: u64) {
        self.0[limit as usize] = value.min(TABLE[limit as usize].4);
    }

    pub fn nesting_depth(&self) -> usize {
        self.get(Limit::NestingDepth) as usize
    }

    /// The error for `subject` ("This list") passing a limit. `try` and `can` never catch one.
    pub fn exceeded(&self, limit: Limit, subject: &str) -> Problem {
        let (_, name, code, ..) = TABLE[limit as usize];
        let detail = format!("{subject} goes past the {name} limit of {}.", self.get(limit));
        Problem { limit: Some(limit), ..Problem::error(code, detail) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_variants() {
        assert!(TABLE.iter().enumerate().all(|(at, row)| row.0 as usize == at));
    }
}
