//! A policy as the provider spells it.

use nigari_host::Value;
use serde::{Serialize, Serializer};

/// The keys of a document and then those of a statement, in their order. Any other object is sorted by key.
const ORDER: [&str; 12] = [
    "Version",
    "Id",
    "Statement",
    "Sid",
    "Effect",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "Principal",
    "NotPrincipal",
    "Condition",
];

/// Indented, and on one line.
pub fn write(document: &Value) -> Option<(String, String)> {
    let document = Ordered(document.clone());
    let (indented, minified) = (serde_json::to_string_pretty(&document), serde_json::to_string(&document));
    Some((escaped(indented.ok()?), escaped(minified.ok()?)))
}

/// The provider also escapes what HTML and JavaScript would take for their own.
fn escaped(json: String) -> String {
    let escape = |json: String, it: char| json.replace(it, &format!("\\u{:04x}", u32::from(it)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json, escape)
}

/// A document or a statement.
struct Ordered(Value);

impl Serialize for Ordered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut object = serializer.serialize_map(Some(self.0.entries().count()))?;
        for (key, value) in ORDER.into_iter().filter_map(|key| Some((key, self.0.get(key)?))) {
            match key {
                "Statement" => object.serialize_entry(key, &Vec::from_iter(value.elements().map(Ordered)))?,
                _ => object.serialize_entry(key, &value)?,
            }
        }
        object.end()
    }
}
