//! Diagnostics and places, in the form of `tofu validate -json`.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Diagnostic, Location, Position};

/// In the form of `tofu validate -json`. It adds `code`, `address` and `others` for the nodes that it
/// arose in, and `cycle` for the members of a cycle.
impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("severity", if self.is_error() { "error" } else { "warning" })?;
        fields.serialize_entry("code", self.code())?;
        fields.serialize_entry("summary", self.summary())?;
        fields.serialize_entry("detail", self.detail())?;
        if let Some(address) = self.address() {
            fields.serialize_entry("address", address)?;
        }
        if self.others() > 0 {
            fields.serialize_entry("others", &self.others())?;
        }
        if let Some(location) = self.location() {
            fields.serialize_entry("range", location)?;
            fields.serialize_entry("snippet", &Snippet(self, location))?;
        }
        if self.cycle_members().len() > 0 {
            fields.serialize_entry("cycle", &Vec::from_iter(self.cycle_members()))?;
        }
        fields.end()
    }
}

/// As a diagnostic's `range`: `filename`, `start` and `end`.
impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(3))?;
        fields.serialize_entry("filename", self.file())?;
        fields.serialize_entry("start", &self.start())?;
        fields.serialize_entry("end", &self.end())?;
        fields.end()
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("line", self.line), ("column", self.column), ("byte", self.byte)])
    }
}

struct Snippet<'a>(&'a Diagnostic, &'a Location);

impl Serialize for Snippet<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Snippet(diagnostic, location) = self;
        let (code, highlight) = location.lines();
        let mut fields = serializer.serialize_map(Some(6))?;
        fields.serialize_entry("context", &None::<&str>)?;
        fields.serialize_entry("code", &code)?;
        fields.serialize_entry("start_line", &location.line())?;
        fields.serialize_entry("highlight_start_offset", &highlight.start)?;
        fields.serialize_entry("highlight_end_offset", &highlight.end)?;
        fields.serialize_entry("values", &diagnostic.values().map(Reference).collect::<Vec<_>>())?;
        fields.end()
    }
}

struct Reference<'a>((&'a str, &'a str));

impl Serialize for Reference<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (traversal, description) = self.0;
        serializer.collect_map([("traversal", traversal), ("statement", &format!("is {description}"))])
    }
}
