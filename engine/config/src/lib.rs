//! Loads and compiles modules written in HCL.
