//! The `checks` of a plan: each block that has rules, with its instances.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nigari_model::{CheckStatus, ResourceMode};

use super::writer::Json;
use crate::Check;

impl Json {
    pub fn checks(&mut self, checks: &[Check], out: &mut dyn Write) -> io::Result<()> {
        let mut blocks: BTreeMap<(Vec<&str>, &str), Vec<&Check>> = BTreeMap::new();
        for check in checks {
            let calls = check.0.module.steps().map(|(call, _)| call).collect();
            blocks.entry((calls, &check.0.name)).or_default().push(check);
        }
        self.key("checks").raw("[");
        for ((calls, name), instances) in blocks {
            let worst = instances.iter().map(|check| check.status()).max().unwrap_or(CheckStatus::Pass);
            self.comma().raw("{\"address\":").block_address(&calls, name).status(worst);
            self.key("instances").raw("[");
            for check in instances {
                self.comma().checked_instance(check).drain_if_full(out)?;
            }
            self.raw("]}");
        }
        self.raw("]");
        Ok(())
    }

    fn block_address(&mut self, calls: &[&str], name: &str) -> &mut Json {
        self.raw("{\"kind\":");
        match name.split('.').collect::<Vec<_>>()[..] {
            ["output", label] => self.string("output_value").key("name").string(label),
            [kind @ ("var" | "check"), label] => self.string(kind).key("name").string(label),
            [ref prefix @ .., type_name, label] => {
                let mode = match prefix {
                    ["data"] => ResourceMode::Data,
                    ["ephemeral"] => ResourceMode::Ephemeral,
                    _ => ResourceMode::Managed,
                };
                self.string("resource").resource_names(mode, type_name, label)
            }
            _ => self.string(name),
        };
        let module: String = calls.iter().flat_map(|call| ["module.", call, "."]).collect();
        if let Some(module) = module.strip_suffix('.') {
            self.key("module").string(module);
        }
        self.key("to_display").string(&(module + name)).raw("}")
    }

    fn checked_instance(&mut self, check: &Check) -> &mut Json {
        self.raw("{\"address\":{\"to_display\":").string(check.address());
        if !check.0.module.is_root() {
            self.raw(",\"module\":\"").escaped_display(&check.0.module).raw("\"");
        }
        self.instance_key(",\"instance_key\":", &check.0.key).raw("}").status(check.status());
        if !check.0.messages.is_empty() {
            self.key("problems").raw("[");
            for message in check.messages() {
                self.comma().raw("{\"message\":").string(message).raw("}");
            }
            self.raw("]");
        }
        self.raw("}")
    }

    fn status(&mut self, status: CheckStatus) -> &mut Json {
        self.key("status").string(match status {
            CheckStatus::Pass => "pass",
            CheckStatus::Fail => "fail",
            CheckStatus::Error => "error",
            _ => "unknown",
        })
    }
}
