//! The document of a diff. Unlike a plan's it is for people too, so it holds no secret.

use std::io::{self, Write};

use nigari_changes::diff::{Change, Entry, Subject, Warning};
use nigari_model::{ResourceMode, has_json_secrets};
use nigari_values::{Flags, PathStep};
use serde::Serialize;

use crate::writer::Json;

const FORMAT_VERSION: &str = "1.0";

pub struct Diff<'a, D> {
    pub directory: Option<&'a str>,
    pub stack: Option<&'a str>,
    pub stack_status: Option<&'a str>,
    pub entries: Vec<&'a Entry>,
    pub warnings: Vec<&'a Warning>,
    /// Each with the name of its side.
    pub diagnostics: Vec<(&'static str, &'a D)>,
    pub has_errors: bool,
}

fn list_of(subject: &Subject) -> &'static str {
    match subject {
        Subject::Instance(_) | Subject::Import(_) => "instances",
        Subject::Call(_) => "modules",
        Subject::Output(_) => "outputs",
        Subject::Provider(_) => "providers",
        Subject::Version(_) => "provider_versions",
        Subject::Backend => "backends",
    }
}

impl<D: Serialize> Diff<'_, D> {
    /// One line.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut json = Json::default();
        json.raw("{").key("format_version").string(FORMAT_VERSION);
        json.text("directory", self.directory)
            .text("stack", self.stack)
            .text("stack_status", self.stack_status);
        json.key("unchanged").bool(self.entries.is_empty() && !self.has_errors);
        json.key("errored").bool(self.has_errors);
        for list in ["instances", "modules", "outputs", "providers", "provider_versions", "backends"] {
            json.key(list).raw("[");
            for entry in self.entries.iter().filter(|entry| list_of(&entry.subject) == list) {
                json.comma().entry(entry).drain_if_full(out)?;
            }
            json.raw("]");
        }
        json.key("warnings").raw("[");
        for warning in &self.warnings {
            json.comma().raw("{").key("kind").string(&warning.kind.to_string());
            json.key("addresses").texts(&warning.addresses).key("message").string(&warning.message);
            json.text("moved_block", warning.moved_block.as_deref()).raw("}").drain_if_full(out)?;
        }
        json.raw("]").key("diagnostics").raw("[");
        for (side, diagnostic) in &self.diagnostics {
            let mut fields = Json::default();
            let fields = fields.serialized(diagnostic)?.as_str();
            json.comma().raw("{").key("side").string(side).raw(",").raw(&fields[1..]).drain_if_full(out)?;
        }
        json.raw("]}\n").drain(out)
    }
}

impl Json {
    fn texts(&mut self, texts: &[String]) -> &mut Json {
        texts.iter().fold(self.raw("["), |json, text| json.comma().string(text)).raw("]")
    }

    fn entry(&mut self, entry: &Entry) -> &mut Json {
        self.raw("{").key("address").string(&entry.subject.to_string());
        if let Subject::Instance(address) = &entry.subject {
            let mode = match address.mode() {
                ResourceMode::Data => "data",
                ResourceMode::Ephemeral => "ephemeral",
                _ => "managed",
            };
            self.key("mode").string(mode).flag("placeholder", address.is_placeholder());
        }
        self.key("status").string(&entry.status.to_string());
        self.text("previous_address", entry.previous.as_ref().map(ToString::to_string).as_deref());
        entry
            .changes
            .iter()
            .fold(self.key("changes").raw("["), |json, it| json.comma().difference(it))
            .raw("]");
        if !entry.chain.is_empty() {
            self.key("chain").texts(&entry.chain).key("chain_length").integer(entry.chain_length);
        }
        self.raw("}")
    }

    fn difference(&mut self, change: &Change) -> &mut Json {
        self.raw("{").key("path").raw("[");
        for step in &change.path {
            match step {
                PathStep::Name(name) => self.comma().string(name),
                PathStep::Index(index) => self.comma().integer(*index),
                _ => self.comma().raw("null"),
            };
        }
        self.raw("]");
        for (side, (name, text_name)) in
            [("before", "before_text"), ("after", "after_text")].into_iter().enumerate()
        {
            let value = change.values[side].as_ref().filter(|it| !has_json_secrets(it));
            if let Some(value) =
                value.filter(|it| it.is_wholly_known() && !it.deep_flags().has(Flags::LANGUAGE))
            {
                self.key(name).known(value, Flags::LANGUAGE);
            }
            self.text(text_name, change.texts[side].as_deref());
        }
        self.flag("sensitive", change.is_sensitive()).flag("ignored", change.is_ignored);
        self.flag("volatile", change.is_volatile).raw("}")
    }
}
