//! The root module's outputs, in both of a plan's forms.

use nigari_changes::OutputDecision;
use nigari_values::{Flags, Type, Value};

use crate::value::is_open;
use crate::writer::Json;

/// An output is sensitive as a whole or not at all.
fn is_sensitive(output: &Value) -> bool {
    output.deep_flags().has(Flags::SENSITIVE)
}

impl Json {
    pub fn planned_output(&mut self, value: &Value) -> &mut Json {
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

    pub fn output_change(&mut self, change: &OutputDecision) -> &mut Json {
        let [before, value] =
            [&change.before, &change.after].map(|it| it.as_ref().unwrap_or(const { &Value::NULL }));
        self.raw("{\"actions\":").actions(change.action).key("before").known(before, Flags::EPHEMERAL);
        if value.is_known() {
            self.key("after").known(value, Flags::EPHEMERAL);
        }
        self.key("after_unknown").top_unknown(value, Flags::EPHEMERAL);
        self.key("before_sensitive")
            .bool(change.is_sensitive())
            .key("after_sensitive")
            .bool(change.is_sensitive());
        self.flag("open", is_open(value)).flag("undecided", change.is_undecided).raw("}")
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
