//! The `checks` of a plan: each block that has rules, with its instances.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nigari_model::{CheckStatus, InstanceKey, ModuleAddress, ResourceMode};

use crate::writer::Json;

/// How the rules of one variable, output, resource instance or `check` block ended.
#[derive(Clone, Debug)]
pub struct Check {
    pub address: String,
    pub module: ModuleAddress,
    /// Inside its module and without a key: `var.x`, `output.y`, `check.c`, `data.a.b`.
    pub name: String,
    pub key: InstanceKey,
    pub status: CheckStatus,
    pub messages: Vec<String>,
}

impl Json {
    pub fn checks(&mut self, checks: &[&Check], out: &mut dyn Write) -> io::Result<()> {
        let mut blocks: BTreeMap<(Vec<&str>, &str), Vec<&Check>> = BTreeMap::new();
        for check in checks {
            let calls = check.module.steps().map(|(call, _)| call).collect();
            blocks.entry((calls, &check.name)).or_default().push(check);
        }
        self.key("checks").raw("[");
        for ((calls, name), instances) in blocks {
            let worst = instances.iter().map(|check| check.status).max().unwrap_or(CheckStatus::Pass);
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
                self.string("resource").resource_kind(mode, type_name).key("name").string(label)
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
        self.raw("{\"address\":{\"to_display\":").string(&check.address);
        if !check.module.is_root() {
            self.raw(",\"module\":\"").escaped_display(&check.module).raw("\"");
        }
        self.instance_key(",\"instance_key\":", &check.key).raw("}").status(check.status);
        if !check.messages.is_empty() {
            self.key("problems").raw("[");
            for message in &check.messages {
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
