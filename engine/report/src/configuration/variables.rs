//! Input variables: what they are declared as, and what the root module's were given.

use std::io::{self, Write};

use nigari_model::Given;
use nigari_model::outline::Variable;
use nigari_values::{Flags, Type};

use super::Configuration;
use crate::writer::Json;

impl Json {
    /// Each as it was given, before it is converted. One that is not known is left out, and what an ephemeral
    /// one was given is never written.
    pub fn variables(&mut self, configuration: &Configuration, out: &mut dyn Write) -> io::Result<()> {
        self.key("variables").raw("{");
        for (declared, given) in
            configuration.root.module.outline().variables.iter().zip(&configuration.inputs)
        {
            let value = match given {
                Given::Value(value, _) if !declared.is_ephemeral => Some(value),
                Given::Anything => None,
                _ => declared.default.as_ref(),
            };
            if let Some(value) = value.filter(|value| value.is_wholly_known()) {
                self.key(&declared.name)
                    .raw("{\"value\":")
                    .known(value, Flags::EPHEMERAL)
                    .raw("}")
                    .drain_if_full(out)?;
            }
        }
        self.raw("}");
        Ok(())
    }

    pub(super) fn declared_variable(&mut self, declared: &Variable) {
        self.string(&declared.name).raw(":{");
        if declared.constraint != Type::Dynamic {
            self.key("type").ty(&declared.constraint);
        }
        if let Some(default) = declared.default.as_ref().filter(|it| it.is_wholly_known()) {
            self.key("default").known(default, Flags::EPHEMERAL);
        }
        self.text("description", declared.description.as_deref()).flag("required", !declared.has_default);
        self.flag("sensitive", declared.is_declared_sensitive).flag("ephemeral", declared.is_ephemeral);
        self.text("deprecated", declared.deprecated.as_deref()).raw("}");
    }
}
