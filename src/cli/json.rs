//! JSON on its way to stdout.

use nigari::Value;
pub use nigari_report::write_line;
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

/// Of the documents that are our own.
pub const FORMAT_VERSION: &str = "1.0";

/// A value without its sensitive parts.
pub struct Masked<'a>(pub &'a Value);

impl Serialize for Masked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = Vec::new();
        self.0.write_json(&mut text).map_err(S::Error::custom)?;
        serde_json::from_slice::<&RawValue>(&text).map_err(S::Error::custom)?.serialize(serializer)
    }
}
