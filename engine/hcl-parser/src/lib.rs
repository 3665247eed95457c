//! The HCL parser: native syntax, JSON syntax and templates.
