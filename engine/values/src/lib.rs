//! Types, values, unknowns, marks and conversion.

mod collection;
mod convert;
mod equality;
mod handle;
mod keys;
mod marking;
mod marks;
mod members;
mod number;
mod open;
mod path;
mod provenance;
mod quoting;
mod refinement;
mod set;
mod type_text;
mod types;
mod value;
mod value_text;

pub use arcstr::{ArcStr, literal};
pub use collection::{Entries, VALUE_SIZE};
pub use convert::{ConversionError, Defaults, LooseType, can_convert, convert, unify};
pub use equality::Comparison;
pub use handle::{Handle, Referent};
pub use keys::Keys;
pub use marks::{Flags, Marks};
pub use members::Members;
pub use number::{Decimal, Number, Rounding};
pub use path::PathStep;
pub use provenance::{Origin, Provenance};
pub use quoting::{is_plain_name, is_printable, quote};
pub use refinement::{Bound, Refinement, safe_prefix};
pub use types::{ObjectType, TupleType, Type};
pub use value::{Value, View, normalize};
