//! The plan document.

use std::io::{self, Write};

use nigari_values::{Flags, Type, Value};

use super::value::is_open;
use super::writer::Json;
use crate::{Plan, ResourceInstance};

impl Plan {
    /// Writes it as one line of JSON, in the format of `tofu show -json` for a plan from an empty state.
    ///
    /// As in that format, **sensitive values stand beside their flags**. Ephemeral ones are null.
    /// The text is handed to `out` in large pieces as it is made, so `out` needs no buffer.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        self.write_document(Some(self.resources()), &mut out)
    }

    /// Writes the same without `resource_changes`, `deferred_changes` and `planned_values.root_module`.
    pub fn write_summary_json(&self, mut out: impl Write) -> io::Result<()> {
        self.write_document(None, &mut out)
    }

    fn write_document(&self, resources: Option<&[ResourceInstance]>, out: &mut dyn Write) -> io::Result<()> {
        let mut json = Json::default();
        json.raw("{\"format_version\":\"1.2\",\"planned_values\":{\"outputs\":{");
        for (name, value) in self.outputs() {
            json.key(name).planned_output(&value.0).drain_if_full(out)?;
        }
        json.raw("}");
        if let Some(resources) = resources {
            json.root_module(resources, out)?;
        }
        json.raw("}");
        if let Some(resources) = resources {
            json.resource_changes(resources, out)?;
        }
        json.key("output_changes").raw("{");
        for (name, value) in self.outputs() {
            json.key(name).output_change(&value.0).drain_if_full(out)?;
        }
        json.raw("}").checks(self.checks(), out)?;
        json.key("diagnostics").raw("[");
        for diagnostic in self.diagnostics() {
            json.comma().raw(&serde_json::to_string(diagnostic)?).drain_if_full(out)?;
        }
        json.raw("]").key("instance_count").integer(self.instance_count());
        json.key("placeholder_count").integer(self.placeholder_count());
        json.key("errored").bool(self.has_errors()).raw("}\n");
        out.write_all(json.as_str().as_bytes())
    }
}

/// An output is sensitive as a whole or not at all.
fn is_sensitive(output: &Value) -> bool {
    output.deep_flags().has(Flags::SENSITIVE)
}

impl Json {
    fn planned_output(&mut self, value: &Value) -> &mut Json {
        self.raw("{\"sensitive\":").bool(is_sensitive(value));
        if is_open(value) {
            self.raw(",\"open\":true");
        }
        if value.is_wholly_known() && !value.has_open_collection() {
            // A plan does not keep the type of a null output.
            let is_null = value.is_null() || value.has(Flags::EPHEMERAL);
            self.key("type").ty(&if is_null { Type::Dynamic } else { value.ty() });
        }
        if value.is_wholly_known() {
            self.key("value").known(value, Flags::EPHEMERAL);
        }
        self.raw("}")
    }

    fn output_change(&mut self, value: &Value) -> &mut Json {
        self.raw("{\"actions\":[").string(if value.is_null() { "no-op" } else { "create" });
        self.raw("],\"before\":null");
        if value.is_known() {
            self.key("after").known(value, Flags::EPHEMERAL);
        }
        self.key("after_unknown").top_unknown(value, Flags::EPHEMERAL);
        self.key("before_sensitive")
            .bool(is_sensitive(value))
            .key("after_sensitive")
            .bool(is_sensitive(value));
        self.raw(if is_open(value) { ",\"open\":true}" } else { "}" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_output_has_its_written_type_unless_parts_may_be_added() {
        let written =
            |value: Value| Json::default().planned_output(&value.flagged(Flags::OPEN)).as_str().to_owned();
        assert_eq!(
            written(Value::string("a")),
            r#"{"sensitive":false,"open":true,"type":"string","value":"a"}"#
        );
        assert_eq!(written(Value::object([])), r#"{"sensitive":false,"open":true,"value":{}}"#);
    }
}
