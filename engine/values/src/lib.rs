//! Types, values, unknowns, marks and conversion.
