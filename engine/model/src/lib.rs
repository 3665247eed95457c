//! Addresses, problems, schemas and the interface of a compiled module.
