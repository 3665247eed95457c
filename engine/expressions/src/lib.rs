//! Expressions and bodies: their compilation and evaluation.
