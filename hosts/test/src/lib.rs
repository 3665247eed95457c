//! Runs the test files of modules.
